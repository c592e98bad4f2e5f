"""A worker only watches: the work runs in a child, so that it can be stopped and may die alone."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from django.conf import settings
from django.db import OperationalError, close_old_connections
from django.utils import timezone

from apps.jobs.actions import requeue
from apps.jobs.models import Job, State
from apps.jobs.running import end

logger = logging.getLogger(__name__)

BEAT_SECONDS = 0.4

# The fork server has imported everything and runs no threads, so a child starts at once, and safely.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["apps.jobs.child"])

shutting_down = threading.Event()


def supervise(job: Job) -> None:
    reports, reporter = processes.Pipe(duplex=False)
    child = processes.Process(target=_work, args=(job.pk, job.attempt, reporter))
    with reports, reporter:
        child.start()
        try:
            _watch(job, child, reports)
        finally:
            _stop(child)
            job.remove_leftovers()
    # Neither has any effect on a job that has already ended.
    if shutting_down.is_set():
        requeue(job.this_attempt(), job)
    else:
        end(job, State.CRASHED, error=_explain_death(child.exitcode))


def _work(job_id: int, attempt: int, reporter: Connection) -> None:
    from apps.jobs.child import main  # the worker itself has no use for its heavy imports

    main(job_id, attempt, reporter)


def _watch(job: Job, child: BaseProcess, reports: Connection) -> None:
    hours = settings.JOB_HOURS[job.queue]
    deadline = time.monotonic() + 3600 * hours
    while child.is_alive() and not shutting_down.is_set():
        if time.monotonic() > deadline:
            end(job, State.FAILED, error=f"The job was stopped at its time limit of {hours:g} hours.")
            return
        latest = _listen(child, reports)
        try:
            if not job.this_attempt().update(seen_at=timezone.now(), **latest):
                child.join(BEAT_SECONDS)  # if it ended the job itself, let it tidy up
                return
        except OperationalError:
            logger.warning("Job %s missed a heartbeat: the database is busy.", job.pk)
            close_old_connections()


def _listen(child: BaseProcess, reports: Connection) -> dict[str, Any]:
    """The last progress reported during one beat."""
    latest = {}
    until = time.monotonic() + BEAT_SECONDS
    while (left := until - time.monotonic()) > 0 and child.is_alive():
        if reports in wait([reports, child.sentinel], left):
            share, step = reports.recv()
            latest = {"progress": min(1.0, max(0.0, share)), "step": step[:200]}
    return latest


def _stop(child: BaseProcess) -> None:
    """The child first, in case it has no group of its own yet; then whatever it has started."""
    child.kill()
    with suppress(ProcessLookupError, PermissionError):
        if child.pid:
            os.killpg(child.pid, signal.SIGKILL)
    child.join()


def _explain_death(exit_code: int | None) -> str:
    if exit_code == -signal.SIGKILL:
        return "The system killed the job, most likely because the machine ran out of memory."
    return f"The job's process died with exit code {exit_code}. The server's log may say why."
