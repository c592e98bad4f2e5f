"""Jobs on the real `fcweb serve`, with real workers and children."""

import os
import signal
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from django.conf import settings
from django.contrib.auth.models import User

from apps.jobs.actions import cancel_job, send, start_job, sweep
from apps.jobs.models import Job, Queue
from apps.projects.actions import create_project
from apps.projects.models import Project
from tests.platform import work
from tests.platform.waiting import wait_for


@pytest.fixture
def start(server):
    user = User.objects.create_user("olivia")
    project = create_project(user, "Workers")
    return lambda function, **more: start_job(function, project, user, function.__name__, **more)


@pytest.fixture
def linger(start, tmp_path):
    """Gives the running job, and the ids of its process and of that one's subprocess."""

    def started(queue=Queue.QUICK):
        job = start(work.linger, arguments={"pids": str(tmp_path / "pids")}, queue=queue)
        wait_for(lambda: Job.objects.filter(pk=job.pk, step="lingering", progress=0.25).exists())
        job.refresh_from_db()
        return job, [int(pid) for pid in (tmp_path / "pids").read_text().split()]

    return started


def ended(job):
    wait_for(lambda: job.refresh_from_db() or not job.active)
    return job


def ps(field, pid):
    return subprocess.run(
        ["ps", "-o", f"{field}=", "-p", str(pid)], capture_output=True, text=True
    ).stdout.strip()


def gone(pids):
    return all(ps("stat", pid)[:1] in ("", "Z") for pid in pids)


def worker_of(child):
    fork_server = ps("ppid", child)
    return int(ps("ppid", fork_server))


def test_duplicate_message_runs_once(start):
    job = start(work.succeed)
    send(job)
    ended(job)
    send(job)
    ended(start(work.refuse))
    assert (ended(job).state, job.attempt) == ("done", 1)
    assert Project.objects.filter(name__startswith="Made").count() == 1


def test_crash_and_death_end_with_a_reason(start, server):
    crashing, dying = start(work.crash), start(work.die)
    assert (ended(crashing).state, ended(dying).state) == ("crashed", "crashed")
    assert "fault in the program" in crashing.error and "memory" in dying.error
    wait_for(lambda: "a private detail" in server.log.read_text())


def test_quick_job_passes_a_stan_job_which_cancel_then_ends(start, linger):
    job, pids = linger(Queue.STAN)
    assert ended(start(work.succeed)).state == "done"
    assert not gone(pids) and list(job.temporary_folder.glob("answers-*"))
    cancel_job(job)
    wait_for(lambda: gone(pids) and not list(job.folder.parent.glob(f"{job.pk}.*")), 30)
    assert ended(job).state == "cancelled"


def test_job_outlives_its_worker(linger, server):
    job, pids = linger()
    worker = worker_of(pids[0])
    assert int(ps("ppid", worker)) == server.process.pid
    os.kill(worker, signal.SIGKILL)
    wait_for(lambda: gone(pids), 30)
    sweep(patience=timedelta(0))
    assert (ended(job).state, job.attempt) == ("done", 2)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_job_outlives_the_server(linger, server, how):
    job, pids = linger()
    pids += [worker_of(pids[0]), ps("ppid", pids[0])]
    server.process.send_signal(how)
    assert server.process.wait(60) == (0 if how == signal.SIGINT else -how)
    wait_for(lambda: gone(pids), 30)
    server.start()
    assert (ended(job).state, job.attempt) == ("done", 2)


def test_data_is_private_and_has_one_server(start, server):
    ended(start(work.succeed))
    assert [path for path in settings.DATA_FOLDER.rglob("*") if path.stat().st_mode & 0o077] == []
    command = [Path(sys.executable).with_name("fcweb"), "serve", "--port"]
    for port, cause in [("0", "Another server"), (server.address.rpartition(":")[2], "already in use")]:
        second = subprocess.run([*command, port], capture_output=True, text=True, timeout=60)
        assert second.returncode == 1 and cause in second.stderr and "Traceback" not in second.stderr
