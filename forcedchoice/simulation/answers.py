"""Answers that simulated respondents give to a form."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from forcedchoice.analysis import Options
from forcedchoice.arrays import Floats
from forcedchoice.form import MAX_CATEGORIES, Form
from forcedchoice.responses import Responses
from forcedchoice.thurstonian import ScoringKey, true_key


class SimulationOptions(Options):
    people: int = Field(
        default=500, ge=1, le=200_000, title="Respondents", description="How many to simulate."
    )
    categories: int = Field(
        default=5,
        ge=2,
        le=MAX_CATEGORIES,
        title="Categories",
        description="The points on a pair's answer scale. A form with larger blocks is ranked instead.",
    )


@dataclass(frozen=True, eq=False)
class Simulation:
    responses: Responses
    true_scores: Floats  # (respondents, traits), in the order of `Form.traits`


def simulate(form: Form, options: SimulationOptions, thresholds: Floats | None = None) -> Simulation:
    """Answers from the form's own parameters, with the planning thresholds unless others are given."""
    key = true_key(form, options.categories, thresholds) if form.all_pairs else true_key(form, 2)
    return simulate_key(key, options.people, options.seed)


def simulate_key(key: ScoringKey, people: int, seed: int) -> Simulation:
    """Complete answers from a key's parameters, such as a fit's."""
    answers, scores = key.design.simulate(key.parameters, people, np.random.default_rng(seed))
    ids = tuple(str(number) for number in range(1, people + 1))
    return Simulation(Responses(ids=ids, answers=answers, categories=key.categories), scores)
