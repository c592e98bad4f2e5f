from functools import cached_property

import numpy as np
from django.db import models
from django.urls import reverse

from apps.jobs.models import Job
from apps.projects.models import ProjectObject
from apps.responses.models import ResponseSet
from forcedchoice import thurstonian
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

    @cached_property
    def options(self) -> thurstonian.FitOptions:
        return thurstonian.FitOptions.model_validate(self.stored_options)

    def require_done(self) -> None:
        if not self.done:
            raise InputError(f"The fit “{self}” has no result: its job's state is {self.job.state}.")

    def load(self) -> thurstonian.Fit:
        self.require_done()
        return thurstonian.Fit.load(self.job.folder)

    def responses(self) -> Responses:
        """Those of the respondents who were not switched off, in the order of the scores."""
        responses, off = self.response_set.load(), set(self.options.exclude_ids)
        return responses.keep(np.array([name not in off for name in responses.ids])) if off else responses
