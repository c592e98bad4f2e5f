"""Work functions for the job tests. Real children import them by name."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from apps.projects.models import Project
from forcedchoice.errors import InputError, Problem


def succeed(run):
    run.progress(0.5, "halfway")
    (run.folder / "result.txt").write_text(f"attempt {run.job.attempt}")
    return lambda: Project.objects.create(name=f"Made by job {run.job.pk}")


def refuse(run):
    (run.folder / "half.txt").touch()
    raise InputError("The <bank> is too small.", [Problem("No trait.", 3, "trait")])


def fail_while_saving(run):
    def save():
        Project.objects.create(name="Half saved")
        raise InputError("The bank has been deleted.")

    return save


def crash(run):
    raise KeyError("a private detail")


def die(run):
    os.kill(os.getpid(), signal.SIGKILL)


def linger(run):
    """Waits with a subprocess, as Stan does, and leaves the ids of both. A second attempt succeeds."""
    if run.job.attempt > 1:
        return succeed(run)
    helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
    Path(run.job.arguments["pids"]).write_text(f"{os.getpid()} {helper.pid}")
    tempfile.mkdtemp(prefix="answers-")
    run.progress(0.25, "lingering")
    time.sleep(120)
