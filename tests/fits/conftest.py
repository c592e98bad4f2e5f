from dataclasses import replace

import numpy as np
import pytest

from apps.assembly.actions import create_form
from apps.fitting.actions import start_fit
from apps.responses.actions import create_response_set
from forcedchoice.simulation import SimulationOptions, random_form, simulate
from forcedchoice.thurstonian import FitOptions


@pytest.fixture
def make_set(project, owner):
    """Simulated answers with ids p1, p2, ... and a group. p3 is a straight-liner, and p4 answered nothing."""

    def make(form=None, people=160, known_truth=True):
        form = form or random_form(20, 2, 3, mixed=True, seed=1)
        simulation = simulate(form, SimulationOptions(people=people))
        answers = simulation.responses.answers.copy()
        answers[2], answers[3] = 1, 0
        responses = replace(
            simulation.responses,
            ids=tuple(f"p{number}" for number in range(1, people + 1)),
            answers=answers,
            extras={"group": tuple(np.resize(["staff", "=applicant"], people).tolist())},
        )
        row = create_form(project, owner, "Working styles", form)
        truth = simulation.true_scores if known_truth else None
        return create_response_set(row, owner, "Norm study", responses, true_scores=truth)

    return make


@pytest.fixture
def fitted(owner, run_jobs):
    def finish(response_set, **options):
        fit = start_fit(response_set, owner, FitOptions(**{"posterior": "normal"} | options))
        run_jobs()
        fit.refresh_from_db()
        return fit

    return finish


@pytest.fixture
def fit(make_set, fitted):
    return fitted(make_set())
