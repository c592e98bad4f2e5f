"""What a Celery worker loads: the one task, and the timer that sweeps for lost jobs."""

from multiprocessing import forkserver
from typing import Any

from celery import bootsteps
from celery.signals import worker_shutting_down
from django.db import close_old_connections

from apps.jobs.actions import TASK, sweep
from apps.jobs.running import claim
from apps.jobs.supervision import shutting_down, supervise
from fcweb.celery import app

SWEEP_SECONDS = 15


@app.task(name=TASK)
def run(job_id: int) -> None:
    if not shutting_down.is_set() and (job := claim(job_id)):
        supervise(job)


@worker_shutting_down.connect
def hand_back_jobs(**details: Any) -> None:
    """Celery would wait for running tasks, and a Stan fit can take hours."""
    shutting_down.set()


class Housekeeping(bootsteps.StartStopStep):
    requires = ("celery.worker.components:Timer",)

    def start(self, parent: Any) -> None:
        forkserver.ensure_running()  # now, so that the first job does not wait for its imports
        parent.timer.call_repeatedly(SWEEP_SECONDS, _sweep)


def _sweep() -> None:
    close_old_connections()
    sweep()


app.steps["worker"].add(Housekeeping)
