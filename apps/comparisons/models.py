from django.db import models
from django.urls import reverse

from apps.calibration.models import Pilot
from apps.fitting.models import Fit
from apps.items.models import StoredRatings
from apps.jobs.models import Job
from apps.projects.models import ProjectObject
from apps.responses.models import ResponseSet
from forcedchoice.dfit.report import Parameters, Report
from forcedchoice.errors import InputError

FORMAT = 1
REPORT_FILE, SCORES_FILE = "report.json", "scores.json"


class RatingSet(StoredRatings):
    """Rating-scale answers to a file's own columns, with no bank behind them."""

    def get_absolute_url(self) -> str:
        return reverse("comparisons:scale", args=[self.pk])


class ParameterTable(ProjectObject):
    """One group's graded response parameters, estimated elsewhere."""

    name = models.CharField(max_length=200)
    items = models.PositiveIntegerField(editable=False)
    content = models.TextField(editable=False)
    format = models.PositiveSmallIntegerField(default=FORMAT, editable=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("comparisons:tables", args=[self.pk])

    def load(self) -> Parameters:
        return Parameters.model_validate_json(self.content)


class Kind(models.TextChoices):
    SCALE = "scale", "Rating scale"
    BLOCKS = "blocks", "Forced-choice form"
    TABLES = "tables", "Parameter tables"
    IMPACT = "impact", "Scores in use"


class Comparison(ProjectObject):
    """The row exists from the moment its job is queued. The result is the job's files."""

    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=10, choices=Kind, editable=False)
    job = models.OneToOneField(Job, models.CASCADE, editable=False, related_name="+")
    options = models.JSONField(editable=False)
    summary = models.JSONField(null=True, editable=False)

    rating_set = models.ForeignKey(RatingSet, models.RESTRICT, null=True, editable=False)
    pilot = models.ForeignKey(Pilot, models.RESTRICT, null=True, editable=False)
    response_set = models.ForeignKey(ResponseSet, models.RESTRICT, null=True, editable=False)
    focal_set = models.ForeignKey(ResponseSet, models.RESTRICT, null=True, editable=False, related_name="+")
    reference_table = models.ForeignKey(ParameterTable, models.RESTRICT, null=True, editable=False)
    focal_table = models.ForeignKey(
        ParameterTable, models.RESTRICT, null=True, editable=False, related_name="+"
    )
    fit = models.ForeignKey(Fit, models.RESTRICT, null=True, editable=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("comparisons:detail", args=[self.pk])

    @property
    def source(self) -> RatingSet | Pilot | ResponseSet | ParameterTable | Fit | None:
        return self.rating_set or self.pilot or self.response_set or self.reference_table or self.fit

    def load(self) -> Report:
        if self.summary is None:
            raise InputError(f"The comparison “{self}” has no result: its job's state is {self.job.state}.")
        return Report.read(self.job.folder / REPORT_FILE)
