"""The process that does a job's work. Importing this module prepares the server that it is forked from."""

import multiprocessing
import os
import signal
import tempfile
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

import django
from django.urls import get_resolver
from numba.core.registry import cpu_target

django.setup()
# Every job would otherwise spend seconds on these: the apps with their libraries, and numba's tables.
_ = get_resolver().url_patterns
cpu_target.target_context.refresh()


def main(job_id: int, attempt: int, supervisor: Connection) -> None:
    from apps.jobs.models import Job
    from apps.jobs.running import execute

    os.setpgid(0, 0)
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    sending = threading.Lock()

    def progress(share: float, step: str) -> None:
        with sending:
            supervisor.send((float(share), step))

    if job := Job.objects.filter(pk=job_id, attempt=attempt).first():
        job.temporary_folder.mkdir(parents=True)
        tempfile.tempdir = os.environ["TMPDIR"] = str(job.temporary_folder)
        with suppress(Exception):  # already in the log and on the job
            execute(job, progress)


def _end_with_supervisor() -> None:
    """Waits for the supervisor's pipe to close, and takes along whatever the work has started."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os.killpg(0, signal.SIGKILL)
