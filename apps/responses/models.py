import io
from functools import cached_property

import numpy as np
from django.db import models
from django.urls import reverse

from apps.assembly.models import Form
from apps.projects.models import ProjectObject, project_file
from forcedchoice.arrays import Floats
from forcedchoice.responses import Responses
from forcedchoice.tables import unpack_answers
from forcedchoice.tables.tallies import Tally

FORMAT = 1


class ResponseSet(ProjectObject):
    """Answers to one form. Only its name can change, so a fit always matches it."""

    name = models.CharField(max_length=200)
    form = models.ForeignKey(Form, models.RESTRICT, related_name="response_sets")
    respondents = models.PositiveIntegerField()
    categories = models.PositiveSmallIntegerField(help_text="2 unless the answers are graded pairs.")
    layout = models.CharField(max_length=20, help_text="The layout that it came in, and is downloaded in.")
    layouts = models.JSONField(help_text="The layouts that hold its answers without loss.")
    simulated = models.BooleanField()
    options = models.JSONField(help_text="How it was read or simulated.")
    notes = models.JSONField()
    set_aside = models.JSONField()
    stored_tally = models.JSONField()
    file = models.FileField(upload_to=project_file, max_length=200)
    true_scores_file = models.FileField(upload_to=project_file, max_length=200, blank=True)
    format = models.PositiveSmallIntegerField(default=FORMAT)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("responses:detail", args=[self.pk])

    def load(self) -> Responses:
        with self.file.open("rb") as stream:
            return unpack_answers(stream.read(), Responses)

    def true_scores(self) -> Floats | None:
        """(respondents, the form's traits), if the set was simulated."""
        if not self.true_scores_file:
            return None
        with self.true_scores_file.open("rb") as stream:
            scores: Floats = np.load(io.BytesIO(stream.read()))
        return scores

    @cached_property
    def tally(self) -> Tally:
        return Tally.model_validate(self.stored_tally)
