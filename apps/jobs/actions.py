from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.jobs.models import ACTIVE, Job, Queue, State
from apps.jobs.running import Work, end
from apps.projects.models import Project
from fcweb.celery import app
from forcedchoice.errors import InputError

TASK = "jobs.run"
MAX_ATTEMPTS = 3
# Longer than a heartbeat can be kept waiting for SQLite's write lock.
PATIENCE = timedelta(seconds=60)


@transaction.atomic
def start_job(
    work: Work,
    project: Project,
    user: User,
    title: str,
    arguments: Mapping[str, Any] | None = None,
    queue: Queue = Queue.QUICK,
) -> Job:
    """Queues a module-level function once the current transaction commits. `arguments` must be JSON."""
    if Job.objects.filter(created_by=user, state__in=ACTIVE).count() >= settings.JOBS_PER_USER:
        raise InputError(
            f"You already have {settings.JOBS_PER_USER} jobs waiting or running. "
            "Wait for one to end, or cancel one."
        )
    job = Job.objects.create(
        project=project,
        created_by=user,
        title=title[:300],
        work=f"{work.__module__}.{work.__name__}",
        arguments=dict(arguments or {}),
        queue=queue,
    )
    # If the broker is down, the job stays queued and the sweep sends it again.
    transaction.on_commit(lambda: send(job), robust=True)
    return job


def send(job: Job) -> None:
    app.send_task(TASK, args=[job.pk], queue=job.queue)


def cancel_job(job: Job) -> None:
    """From now on no result can be saved, and the supervisor stops the work at its next beat."""
    Job.objects.filter(pk=job.pk, state__in=ACTIVE).update(state=State.CANCELLED, ended_at=timezone.now())
    job.refresh_from_db()


def requeue(unchanged: QuerySet[Job], job: Job) -> bool:
    """`unchanged` selects the job only if nobody else has dealt with it in the meantime."""
    if not unchanged.update(state=State.QUEUED, seen_at=timezone.now(), started_at=None, progress=0, step=""):
        return False
    send(job)
    return True


def sweep(patience: timedelta = PATIENCE) -> None:
    """Queues again each job whose worker or message has been lost."""
    silent = Job.objects.filter(state__in=ACTIVE, seen_at__lte=timezone.now() - patience)
    for job in silent.order_by("pk"):
        if job.state == State.RUNNING and job.attempt >= MAX_ATTEMPTS:
            end(job, State.CRASHED, error=f"The job lost its worker {job.attempt} times, and was given up.")
        elif not requeue(silent.filter(pk=job.pk), job):
            continue
        job.remove_leftovers()
