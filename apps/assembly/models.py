from functools import cached_property
from typing import Any

from django.db import models
from django.urls import reverse
from pydantic import TypeAdapter

from apps.items.models import Bank, DesirabilityContext
from apps.jobs.models import Job
from apps.projects.models import ProjectObject
from forcedchoice import form as core
from forcedchoice.assembly import Assembly, Summary
from forcedchoice.assembly.options import CurveOptions

FORMAT_VERSION = 1
CONTENT = TypeAdapter(core.Form)


def stored(assembly: Assembly) -> dict[str, Any]:
    """The fields in which a row keeps a form."""
    content = {"format_version": FORMAT_VERSION, "form": CONTENT.dump_python(assembly.form, mode="json")}
    return {"content": content, "stored_summary": assembly.summary.model_dump(mode="json")}


class WithoutContent(models.Manager[Any]):
    """Lists need only the summaries."""

    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().defer("content")


class FromBank(ProjectObject):
    """Forms hold copies of their statements, so they outlive their bank."""

    name = models.CharField(max_length=200)
    bank = models.ForeignKey(Bank, models.SET_NULL, null=True, editable=False, related_name="+")
    context = models.ForeignKey(
        DesirabilityContext, models.SET_NULL, null=True, editable=False, related_name="+"
    )

    class Meta(ProjectObject.Meta):
        abstract = True

    def __str__(self) -> str:
        return self.name


class Form(FromBank):
    """Only its name can change, so responses and fits always match it. An edit makes a new form."""

    categories = models.PositiveSmallIntegerField(editable=False, help_text="2 unless its pairs are graded.")
    content = models.JSONField(editable=False)
    stored_summary = models.JSONField(editable=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, editable=False, related_name="+")
    edited_from = models.ForeignKey("self", models.SET_NULL, null=True, editable=False, related_name="+")
    parallel_to = models.ManyToManyField("self", editable=False)

    objects = WithoutContent()

    def get_absolute_url(self) -> str:
        return reverse("assembly:form", args=[self.pk])

    def load(self) -> core.Form:
        return CONTENT.validate_python(self.content["form"])

    @cached_property
    def summary(self) -> Summary:
        return Summary.model_validate(self.stored_summary)


class Curve(FromBank):
    stored_options = models.JSONField(editable=False)

    class Meta(FromBank.Meta):
        verbose_name = "decision chart"

    def get_absolute_url(self) -> str:
        return reverse("assembly:curve", args=[self.pk])

    @cached_property
    def options(self) -> CurveOptions:
        return CurveOptions.model_validate(self.stored_options)


class Point(models.Model):
    """The form at one value of a chart's setting. It has no content if no form keeps the rules there."""

    curve = models.ForeignKey(Curve, models.CASCADE, related_name="points")
    value = models.FloatField()
    content = models.JSONField(null=True)
    stored_summary = models.JSONField(null=True)
    kept_as = models.ForeignKey(Form, models.SET_NULL, null=True, related_name="+")

    objects = WithoutContent()
    project_path = "curve__project"

    class Meta:
        ordering = ["value"]

    @cached_property
    def summary(self) -> Summary | None:
        return Summary.model_validate(self.stored_summary) if self.stored_summary else None
