from functools import lru_cache
from pathlib import Path

from django.db import models
from django.urls import reverse

from apps.assembly.models import Form
from apps.fitting.models import Fit
from apps.jobs.models import Job
from apps.projects.models import ProjectObject
from apps.responses.models import ResponseSet
from forcedchoice.coding import Coding
from forcedchoice.normed_key import NormedKey, NormedScores

FORMAT = 1


class Key(ProjectObject):
    """Holds its own copy of the parameters and norms, so it outlives the fit and the norm group."""

    name = models.CharField(max_length=200)
    form = models.ForeignKey(Form, models.RESTRICT, related_name="+")
    fit = models.ForeignKey(Fit, models.SET_NULL, null=True, related_name="+")
    job = models.ForeignKey(Job, models.RESTRICT, related_name="+")
    categories = models.PositiveSmallIntegerField()
    norm_group = models.CharField(max_length=200, help_text="The name of the responses that gave the norms.")
    norm_people = models.PositiveIntegerField()
    simulated = models.BooleanField(help_text="Whether the parameters or norms come from simulated answers.")
    reliability = models.JSONField(help_text="The fit's, by trait.")
    warnings = models.JSONField(help_text="The fit's.")
    coding = models.JSONField(help_text="How the codes in the fit's file differed from the plain ones.")
    format = models.PositiveSmallIntegerField(default=FORMAT)

    class Meta(ProjectObject.Meta):
        verbose_name = "scoring key"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("scoring:key", args=[self.pk])

    def fit_coding(self) -> Coding:
        return Coding(options=self.coding)

    def load(self) -> NormedKey:
        return _key_in(self.job.folder)


@lru_cache(maxsize=16)
def _key_in(folder: Path) -> NormedKey:
    """A key never changes, and reading it takes longer than scoring one person."""
    return NormedKey.load(folder)


class ScoreSet(ProjectObject):
    """A response set scored with a key."""

    key = models.ForeignKey(Key, models.RESTRICT, related_name="score_sets")
    response_set = models.ForeignKey(ResponseSet, models.RESTRICT, related_name="+")
    job = models.ForeignKey(Job, models.RESTRICT, related_name="+")
    format = models.PositiveSmallIntegerField(default=FORMAT)

    def __str__(self) -> str:
        return self.response_set.name

    def get_absolute_url(self) -> str:
        return reverse("scoring:scores", args=[self.pk])

    def load(self) -> NormedScores:
        return NormedScores.load(self.job.folder)
