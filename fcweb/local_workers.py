"""The Celery workers that `fcweb serve` keeps running beside the web server."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

JOBS_AT_ONCE = {"quick": 2, "stan": 1}
SECONDS_TO_STOP = 10


@contextmanager
def local_workers() -> Iterator[None]:
    stopping = threading.Event()
    keepers = [threading.Thread(target=_keep, args=(queue, stopping)) for queue in JOBS_AT_ONCE]
    try:
        for keeper in keepers:
            keeper.start()
        yield
    finally:
        stopping.set()
        for keeper in keepers:
            keeper.join()


def _keep(queue: str, stopping: threading.Event) -> None:
    """Starts the queue's worker, and again whenever it dies."""
    while not stopping.is_set():
        worker = multiprocessing.get_context("spawn").Process(target=_work, args=(queue,))
        worker.start()
        while not stopping.wait(2) and worker.is_alive():
            pass
        worker.terminate()
        worker.join(SECONDS_TO_STOP)
        worker.kill()
        worker.join()


def _work(queue: str) -> None:
    os.setsid()  # Ctrl+C reaches the server alone, which then stops us
    threading.Thread(target=_end_with_server, daemon=True).start()
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would import every app's libraries
    from fcweb.celery import app

    options = f"--pool threads --queues {queue} --concurrency {JOBS_AT_ONCE[queue]} --hostname {queue}@%h"
    app.start(["--quiet", "worker", *options.split(), "--without-heartbeat"])


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os.kill(os.getpid(), signal.SIGTERM)
