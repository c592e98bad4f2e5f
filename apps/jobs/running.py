"""One attempt at a job, from the claim to the result or the reason."""

import errno
import logging
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import F, Model
from django.utils import timezone
from django.utils.module_loading import import_string

from apps.jobs.models import Job, State
from apps.web.errors import problem_records
from forcedchoice.analysis import Progress
from forcedchoice.errors import InputError

logger = logging.getLogger(__name__)

OUT_OF_MEMORY = "The machine ran out of memory. Try again with less data, or when fewer jobs are running."
DISK_FULL = "The disk is full. Free some space and try again."
FAULT = "The job stopped on a fault in the program, not in your data. The server's log has the details."


@dataclass(frozen=True)
class Run:
    """What a work function is given. What it writes into `folder` becomes `job.folder`."""

    job: Job
    folder: Path
    progress: Progress


# A work function computes without writing to the database, and may return a function that does. That one
# runs in the transaction that marks the job done, and may return the row that is the job's result.
Save = Callable[[], Model | None]
Work = Callable[[Run], Save | None]


def claim(job_id: int) -> Job | None:
    """None if the job is no longer queued, as when its message arrives twice."""
    now = timezone.now()
    with transaction.atomic():
        claimed = Job.objects.filter(pk=job_id, state=State.QUEUED).update(
            state=State.RUNNING, attempt=F("attempt") + 1, started_at=now, seen_at=now, progress=0, step=""
        )
        return Job.objects.get(pk=job_id) if claimed else None


def execute(job: Job, progress: Progress) -> None:
    """Runs a claimed job and records how it ended. A crash is also raised again."""
    try:
        job.scratch_folder.mkdir(parents=True)
        work: Work = import_string(job.work)
        _finish(job, work(Run(job, job.scratch_folder, progress)))
    except InputError as error:
        end(job, State.FAILED, error=error.message, problems=problem_records(error))
    except Exception as exception:
        # Logged first, because the supervisor may stop this process as soon as the job has ended.
        logger.exception("Job %s crashed.", job.pk)
        end(job, State.CRASHED, error=_explain(exception))
        raise
    finally:
        job.remove_leftovers()


def end(job: Job, state: State, **fields: Any) -> bool:
    """False if this attempt no longer counts."""
    return bool(job.this_attempt().update(state=state, ended_at=timezone.now(), **fields))


@transaction.atomic
def _finish(job: Job, save: Save | None) -> None:
    if not end(job, State.DONE, progress=1, step=""):
        return
    # An earlier attempt may have died between its rename and its commit.
    shutil.rmtree(job.folder, ignore_errors=True)
    job.scratch_folder.rename(job.folder)
    try:
        result = save() if save else None
    except Exception:
        shutil.rmtree(job.folder)
        raise
    if result:
        url = result.get_absolute_url() if hasattr(result, "get_absolute_url") else ""
        Job.objects.filter(pk=job.pk).update(result_id=result.pk, result_url=url)


def _explain(exception: Exception) -> str:
    if isinstance(exception, MemoryError):
        return OUT_OF_MEMORY
    return DISK_FULL if isinstance(exception, OSError) and exception.errno == errno.ENOSPC else FAULT
