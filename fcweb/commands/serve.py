"""`fcweb serve`: the web server on loopback, with a Celery worker for each queue."""

import argparse
import os
import signal
import socket
from contextlib import ExitStack
from datetime import timedelta

import django
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import get_resolver
from filelock import FileLock, Timeout
from waitress.server import create_server

from fcweb.data_folder import data_folder
from fcweb.local_workers import local_workers
from forcedchoice.errors import InputError
from forcedchoice.stan import toolchain
from forcedchoice.tables.limits import MAX_BYTES

HOST = "127.0.0.1"
PORTS = range(2**16)
# A file a little too large gets the importer's message; one far too large is not even received.
LARGEST_BODY = MAX_BYTES * 5 // 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, default=8000, metavar="N", help="0 takes any free port. Default: 8000."
    )


def run(arguments: argparse.Namespace) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with ExitStack() as held:
        listener = held.enter_context(_listen(arguments.port))
        try:
            held.enter_context(FileLock(data_folder() / "serve.lock", blocking=False))
        except Timeout:
            raise InputError(
                f"Another server is using {data_folder()}. Stop it, or set FCWEB_DATA to another folder."
            ) from None
        _prepare_data()
        held.enter_context(local_workers())
        server = create_server(
            get_wsgi_application(), sockets=[listener], threads=8, max_request_body_size=LARGEST_BODY
        )
        _ = get_resolver().url_patterns  # imports the apps now, so that the first visitor does not wait
        _announce(f"http://{HOST}:{listener.getsockname()[1]}")
        server.run()
        print("Stopping. Unfinished jobs start again next time.", flush=True)


def _listen(port: int) -> socket.socket:
    if port not in PORTS:
        raise InputError(f"The port must be from 0 to {PORTS[-1]}.")
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(f"Port {port} cannot be used ({reason}). Choose another with --port.") from None


def _prepare_data() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "fcweb.settings"
    django.setup()
    from apps.jobs.actions import sweep
    from apps.jobs.models import Queue
    from fcweb.celery import app

    call_command("migrate", verbosity=0, skip_checks=True)
    if not settings.REDIS_URL:
        # This broker never drops old messages. No worker is running yet and the job rows are the truth, so
        # empty it (which also makes its tables before two workers race to) and queue what is unfinished.
        with app.connection_for_write() as broker:
            for queue in Queue.values:
                broker.SimpleQueue(queue).clear()
        sweep(patience=timedelta(0))


def _announce(address: str) -> None:
    from apps.projects.actions import setup_path

    lines = [f"fcweb is running at {address}/", f"Its data is in {settings.DATA_FOLDER}"]
    if toolchain.find_cmdstan() is None:
        lines.append(f"CmdStan is not installed. {toolchain.HOW_TO_ADD}")
    if path := setup_path():
        lines += ["", "Create the administrator's account with this one-time link:", f"  {address}{path}", ""]
    connection.close()
    print(*lines, "Press Ctrl+C to stop.", sep="\n", flush=True)
