from collections.abc import Callable
from datetime import timedelta

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from apps.assembly.actions import start_assembly, start_curve
from apps.assembly.models import Form
from apps.calibration.actions import create_pilot, start_calibration, start_exploration
from apps.demo import comparisons, content
from apps.fitting.actions import start_fit
from apps.fitting.models import Fit
from apps.items.actions import create_bank, create_context
from apps.jobs.actions import start_job
from apps.jobs.models import Job
from apps.jobs.running import Run, Save, claim, execute
from apps.projects.actions import create_project
from apps.responses.actions import simulate_response_set
from apps.scoring.actions import freeze_fit, score_response_set
from apps.scoring.models import Key
from forcedchoice.analysis import portion
from forcedchoice.assembly import AssemblyOptions
from forcedchoice.assembly.options import CurveOptions
from forcedchoice.calibration.options import CalibrationOptions, ExplorationOptions
from forcedchoice.errors import InputError
from forcedchoice.simulation import SimulationOptions
from forcedchoice.thurstonian import FitOptions

NAME = "Demo: working styles"
DESCRIPTION = (
    "A five-trait test from item bank to candidates’ scores. A language model wrote its statements, and "
    "every loading, rating and answer is simulated, so it measures nobody."
)
BLOCKS = 30
JOBS = 8 + comparisons.JOBS


@transaction.atomic
def start_demo(user: User) -> Job:
    return start_job(build_demo, create_project(user, NAME, DESCRIPTION), user, "Build the demo project")


def build_demo(run: Run) -> Save:
    """Does what a user would. Unlike other work it saves as it goes, as each step needs the one before."""
    project, user = run.job.project, run.job.created_by
    if user is None or run.job.attempt > 1:
        raise InputError("Building the demo was interrupted. Delete this project and add a new demo.")
    finish, random = _finisher(run), np.random.default_rng(1)

    statements = content.simulated_bank(random)
    bank = create_bank(project, user, "Working styles (simulated parameters)", statements)
    create_context(
        bank, user, "Job applicants (simulated)", content.desirability_ratings(statements, 30, random)
    )
    pilot = create_pilot(bank, user, "Pilot (simulated)", content.pilot_ratings(statements, 400, random))
    finish(lambda: start_exploration(pilot, user, ExplorationOptions()))
    finish(lambda: start_calibration(pilot, user, CalibrationOptions()))

    finish(
        lambda: start_curve(bank, user, CurveOptions(blocks=BLOCKS, vary="length"), "How long should it be?")
    )
    assembly = AssemblyOptions(blocks=BLOCKS, max_gap=0.5, mixed_share=0.3)
    form = Form.objects.get(
        pk=finish(lambda: start_assembly(bank, user, assembly, "Working styles, 30 pairs"))
    )

    sample = simulate_response_set(form, user, SimulationOptions(people=600), "Norm study (simulated)")
    shorter = FitOptions(exclude_blocks=tuple(block.name for block in form.load().blocks[-10:]))
    finish(lambda: start_fit(sample, user, shorter, "Norm study, first 20 pairs").job)
    fit = Fit.objects.get(
        pk=finish(lambda: start_fit(sample, user, FitOptions(), "Norm study, all 30 pairs").job)
    )

    key = Key.objects.get(pk=finish(lambda: freeze_fit(fit, user, "Working styles, demo norms")))
    candidates = simulate_response_set(
        form, user, SimulationOptions(people=40, seed=2), "Candidates (simulated)"
    )
    finish(lambda: score_response_set(key, user, candidates))
    comparisons.add_comparisons(form, user, finish)
    return lambda: project


def _finisher(run: Run) -> Callable[[Callable[[], Job]], int]:
    """A function that starts a job, runs it in this process, and gives its result's id."""
    turns = iter(range(JOBS))

    def finish(start: Callable[[], Job]) -> int:
        with transaction.atomic():  # claimed before any worker can see it
            job = claim(start().pk)
        assert job
        # No supervisor beats for it, so keep the sweep away for longer than a step can take.
        job.this_attempt().update(seen_at=timezone.now() + timedelta(minutes=10))
        turn = next(turns)
        progress = portion(run.progress, turn / JOBS, (turn + 1) / JOBS)
        execute(job, lambda share, step: progress(share, job.title))
        job.refresh_from_db()
        if job.result_id is None:
            raise InputError(f"The step “{job}” did not finish. {job.error}")
        return job.result_id

    return finish
