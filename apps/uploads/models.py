from django.db import models
from django.urls import reverse

from apps.projects.models import ProjectObject, project_file

FORMAT = 1


class Upload(ProjectObject):
    """A file between its upload and its import. Once imported, only the way to the result is left."""

    kind = models.CharField(max_length=40)
    target = models.PositiveBigIntegerField()
    target_version = models.PositiveIntegerField(default=0)
    filename = models.CharField(max_length=255)
    file = models.FileField(upload_to=project_file, max_length=200)
    options = models.JSONField(default=dict)
    format = models.PositiveSmallIntegerField(default=FORMAT)
    result_url = models.CharField(max_length=200, blank=True)

    def __str__(self) -> str:
        return self.filename

    def get_absolute_url(self) -> str:
        return reverse("uploads:review", args=[self.pk])


class SavedMapping(ProjectObject):
    """The options of one import, kept for the next file like it."""

    name = models.CharField(max_length=200)
    table = models.CharField(max_length=40)
    options = models.JSONField()
    format = models.PositiveSmallIntegerField(default=FORMAT)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["project", "table", "name"], name="one_mapping_per_name")
        ]

    def __str__(self) -> str:
        return self.name
