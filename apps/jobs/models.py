import shutil
from pathlib import Path
from typing import Any

from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone

from apps.projects.models import ProjectObject, project_folder


class Queue(models.TextChoices):
    """Each has workers of its own, so that a quick job never waits behind a Stan fit."""

    QUICK = "quick"
    STAN = "stan"


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed", "Failed"  # on input that the user can mend
    CRASHED = "crashed", "Crashed"  # through no fault of the input
    CANCELLED = "cancelled"


ACTIVE = (State.QUEUED, State.RUNNING)


class Job(ProjectObject):
    """The truth about a piece of work. A Celery message only says which row to look at."""

    title = models.CharField(max_length=300)
    work = models.CharField(max_length=200, help_text="The dotted path of the function to run.")
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=10, choices=Queue, default=Queue.QUICK)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveSmallIntegerField(default=0)
    progress = models.FloatField(default=0, help_text="The share of the work done, from 0 to 1.")
    step = models.CharField(max_length=200, blank=True)
    seen_at = models.DateTimeField(default=timezone.now, help_text="The last message sent, or heartbeat.")
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    error = models.TextField(blank=True)
    problems = models.JSONField(default=list)
    result_id = models.BigIntegerField(null=True, help_text="The id of what the job made.")
    result_url = models.CharField(max_length=200, blank=True, help_text="The page of what the job made.")

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("jobs:detail", args=[self.pk])

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        """Also removes its files, and stops it if it is running."""
        folder = self.folder
        deleted = super().delete(*args, **kwargs)
        transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))
        return deleted

    @property
    def active(self) -> bool:
        return self.state in ACTIVE

    @property
    def done(self) -> bool:
        return self.state == State.DONE

    @property
    def seconds(self) -> float | None:
        return (
            ((self.ended_at or timezone.now()) - self.started_at).total_seconds() if self.started_at else None
        )

    @property
    def folder(self) -> Path:
        """The files that the work wrote. They appear all at once, when the job is done."""
        return project_folder(self.project_id) / "jobs" / str(self.pk)

    @property
    def scratch_folder(self) -> Path:
        return self.folder.with_name(f"{self.pk}.attempt-{self.attempt}")

    @property
    def temporary_folder(self) -> Path:
        """Stands in for the system's, where a killed job would leave respondents' answers behind."""
        return self.folder.with_name(f"{self.pk}.temporary-{self.attempt}")

    def remove_leftovers(self) -> None:
        for folder in (self.scratch_folder, self.temporary_folder):
            shutil.rmtree(folder, ignore_errors=True)

    def this_attempt(self) -> "models.QuerySet[Job]":
        """Empty once the job has ended or been requeued, so that a late attempt can change nothing."""
        return Job.objects.filter(pk=self.pk, attempt=self.attempt, state=State.RUNNING)
