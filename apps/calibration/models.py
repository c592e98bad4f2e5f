from typing import ClassVar, Self

from django.db import models
from django.urls import reverse

from apps.items.models import Bank, StoredRatings
from apps.projects.access import Row
from apps.projects.models import ProjectObject
from forcedchoice.calibration import exploration, result


class Pilot(StoredRatings):
    """Respondents' answers to a bank's statements on a rating scale."""

    bank = models.ForeignKey(Bank, models.CASCADE, related_name="pilots")

    def get_absolute_url(self) -> str:
        return reverse("calibration:list", args=[self.bank_id])


class AnalysisManager(models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().select_related("pilot").defer("result", "pilot__packed")


class Analysis(ProjectObject):
    """A finished analysis of a pilot. Its result holds all that it shows, whatever is edited later."""

    bank = models.ForeignKey(Bank, models.CASCADE, related_name="%(class)ss")
    pilot = models.ForeignKey(Pilot, models.RESTRICT, related_name="%(class)ss")
    outcome = models.CharField(max_length=200, help_text="The result in a few words.")
    result = models.TextField(help_text="Versioned JSON.")

    objects: ClassVar[AnalysisManager[Self]] = AnalysisManager()

    class Meta(ProjectObject.Meta):
        abstract = True

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} of {self.pilot}"

    def get_absolute_url(self) -> str:
        return reverse(f"calibration:{self.kind}", args=[self.pk])

    @property
    def kind(self) -> str:
        return str(self._meta.model_name)


class Calibration(Analysis):
    def load(self) -> result.Calibration:
        return result.Calibration.model_validate_json(self.result)


class Exploration(Analysis):
    def load(self) -> exploration.Exploration:
        return exploration.Exploration.model_validate_json(self.result)
