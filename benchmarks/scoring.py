"""How long the real server takes to score one person, and how much a quick job adds to its computing time.

python -m benchmarks.scoring
"""

import http.client
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import django
import numpy as np

from forcedchoice.simulation import SimulationOptions, random_form, simulate
from forcedchoice.tables import Layout, response_columns
from forcedchoice.thurstonian import FitOptions

CASES = [(30, 2, 5), (90, 2, 5), (90, 2, 30), (20, 3, 6), (30, 4, 10)]  # blocks, their size, traits
PEOPLE, CALLS = 500, 200


@contextmanager
def server() -> Iterator[http.client.HTTPConnection]:
    command = [str(Path(sys.executable).with_name("fcweb")), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            address = re.search(r"http://([\d.:]+)", process.stdout.readline())
            assert address, "the server did not start"
            yield http.client.HTTPConnection(address[1])
        finally:
            process.terminate()


def measure(connection: http.client.HTTPConnection) -> None:
    from django.contrib.auth.models import User

    from apps.assembly.actions import create_form
    from apps.fitting.actions import start_fit
    from apps.jobs.models import Job
    from apps.projects.actions import create_project, create_token
    from apps.responses.actions import simulate_response_set
    from apps.scoring.actions import freeze_fit

    def finished(job: Job) -> Job:
        while job.active:
            time.sleep(0.05)
            job.refresh_from_db()
        assert job.done and job.ended_at, job.error
        return job

    user = User.objects.create_user("benchmark")
    project = create_project(user, "Benchmark")
    headers = {
        "Authorization": f"Bearer {create_token(user, 'Benchmark')}",
        "Content-Type": "application/json",
    }
    print("| Form | One person, median (ms) | 95th percentile (ms) | Fit (s) | Its job, queued to done (s) |")
    print("|---|---|---|---|---|")
    for number, (blocks, size, traits) in enumerate(CASES):
        form = random_form(blocks, size, traits, mixed=True)
        sample = simulate_response_set(
            create_form(project, user, "Form", form), user, SimulationOptions(people=PEOPLE)
        )
        if number == 0:
            finished(start_fit(sample, user, FitOptions()).job)  # waits for the workers to start
        fit = start_fit(sample, user, FitOptions())
        job = finished(fit.job)
        fit.refresh_from_db()
        key = finished(freeze_fit(fit, user, "Key")).result_id

        layout: Layout = "graded" if size == 2 else "ranks"
        columns = response_columns(
            form, simulate(form, SimulationOptions(people=CALLS, seed=2)).responses, layout
        )
        milliseconds = []
        for person in range(CALLS):
            body = json.dumps({"answers": {name: int(cells[person]) for name, cells in columns.items()}})
            started = time.perf_counter()
            connection.request("POST", f"/api/v1/keys/{key}/score/", body.encode(), headers)
            response = connection.getresponse()
            assert len(json.load(response)["traits"]) == traits
            milliseconds.append(1000 * (time.perf_counter() - started))
        median, slow = np.percentile(milliseconds, [50, 95])
        assert job.ended_at
        waited = (job.ended_at - job.created_at).total_seconds()
        name = f"{blocks} blocks of {size}, {traits} traits"
        print(f"| {name} | {median:.1f} | {slow:.1f} | {fit.load().record.seconds:.2f} | {waited:.2f} |")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ |= {"FCWEB_DATA": folder, "DJANGO_SETTINGS_MODULE": "fcweb.settings"}
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        with server() as connection:
            django.setup()
            measure(connection)
