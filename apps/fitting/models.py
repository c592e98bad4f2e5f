from functools import cached_property
from pathlib import Path
from statistics import fmean

from django.db import models
from django.urls import reverse

from apps.jobs.models import Job
from apps.projects.models import ProjectObject
from apps.responses.models import ResponseSet
from forcedchoice import thurstonian
from forcedchoice.diagnostics.dashboard import DASHBOARD_FILE, Dashboard
from forcedchoice.diagnostics.result import FINDINGS_FILE, RESPONDENTS_FILE, Findings, Respondents
from forcedchoice.errors import InputError
from forcedchoice.responses import Responses


class Fit(ProjectObject):
    """The row exists from the moment its job is queued. The result is the job's files."""

    name = models.CharField(max_length=200)
    response_set = models.ForeignKey(ResponseSet, models.RESTRICT, editable=False, related_name="fits")
    job = models.OneToOneField(Job, models.CASCADE, editable=False, related_name="+")
    refit_of = models.ForeignKey("self", models.SET_NULL, null=True, editable=False, related_name="+")
    stored_options = models.JSONField(editable=False)
    summary = models.JSONField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("fitting:overview", args=[self.pk])

    @property
    def done(self) -> bool:
        return self.summary is not None

    @property
    def mean_reliability(self) -> float | None:
        return fmean(self.summary["reliability"].values()) if self.summary else None

    @cached_property
    def options(self) -> thurstonian.FitOptions:
        return thurstonian.FitOptions.model_validate(self.stored_options)

    def require_done(self) -> None:
        if not self.done:
            raise InputError(f"The fit “{self}” has no result: its job’s state is {self.job.state}.")

    @property
    def folder(self) -> Path:
        self.require_done()
        return self.job.folder

    def load(self) -> thurstonian.Fit:
        return thurstonian.Fit.load(self.folder)

    def dashboard(self) -> Dashboard:
        return Dashboard.read(self.folder / DASHBOARD_FILE)

    def findings(self) -> Findings:
        return Findings.read(self.folder / FINDINGS_FILE)

    def respondents(self) -> Respondents:
        return Respondents.read(self.folder / RESPONDENTS_FILE)

    def responses(self) -> Responses:
        """Those of the respondents who were not switched off, in the order of the scores."""
        return self.response_set.load().without(self.options.exclude_ids)
