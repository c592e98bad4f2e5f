"""Simulated groups, raters and fakers, for the demo, the tests and the benchmarks."""

from collections.abc import Mapping

import numpy as np

from forcedchoice.arrays import Codes, Floats, Integers
from forcedchoice.graded.items import Items
from forcedchoice.responses import Ratings, Responses
from forcedchoice.thurstonian import ScoringKey


def typical_items(count: int, random: np.random.Generator) -> Items:
    """Five-point items with slopes from 1.2 to 2.4."""
    thresholds = np.array([-1.8, -0.7, 0.3, 1.4]) + random.normal(0, 0.35, (count, 1))
    return Items.from_table(random.uniform(1.2, 2.4, count), thresholds)


def shifted(items: Items, shifts: Mapping[int, float]) -> Items:
    """With all the thresholds of some items raised."""
    amounts = np.array([shifts.get(item, 0.0) for item in range(len(items.categories))])
    return Items.from_table(items.slopes, items.thresholds + amounts[:, None])


def rater_answers(
    items: Items, thetas: Floats, ratees: Integers, halo: float, random: np.random.Generator
) -> Codes:
    """A ratee is also better or worse at each item than the trait says, by `halo` SDs, to all raters."""
    own = random.normal(0, halo, (ratees.max() + 1, len(items.categories)))[ratees]
    return items.simulate(thetas[:, None] + own, random)


def rater_traits(ratees: Integers, intraclass: float, random: np.random.Generator) -> Floats:
    """How each rater sees the ratee: standard normal, with this share of the variance between ratees."""
    shared = random.standard_normal(ratees.max() + 1)[ratees]
    return np.asarray(
        np.sqrt(intraclass) * shared + np.sqrt(1 - intraclass) * random.standard_normal(len(ratees))
    )


def as_ratings(answers: Codes, items: tuple[str, ...] = (), **extras: object) -> Ratings:
    items = items or tuple(f"Q{number + 1}" for number in range(answers.shape[1]))
    return Ratings(ids=_ids(answers), answers=answers, categories=5, items=items, extras=_texts(extras))


def as_responses(answers: Codes, categories: int, **extras: object) -> Responses:
    return Responses(ids=_ids(answers), answers=answers, categories=categories, extras=_texts(extras))


def form_answers(
    key: ScoringKey, traits: Floats, pulls: Floats | float, random: np.random.Generator
) -> Codes:
    """The answers of people with these traits, and with `pulls` added to the utility of each slot."""
    design, own = key.design, key.parameters
    utilities = own.slopes * traits[:, design.slot_traits] + pulls
    utilities += np.sqrt(own.error_variances) * random.standard_normal(utilities.shape)
    differences = (design.differences @ utilities.T).T
    return np.asarray(1 + (differences[:, :, None] > own.thresholds).sum(axis=2), dtype=np.int8)


def draw_traits(key: ScoringKey, people: int, random: np.random.Generator) -> Floats:
    factor = np.linalg.cholesky(key.parameters.correlations)
    return random.standard_normal((people, len(factor))) @ factor.T


def honest_and_faking(
    key: ScoringKey, traits: Floats, strength: float, random: np.random.Generator
) -> Responses:
    """Everyone answers twice. Faking adds desirability to the utilities, more for some people than others."""
    people = len(traits)
    desirability = np.array([statement.desirability or 0.0 for statement in key.form.statements])
    pulls = random.uniform(0, 2 * strength, (people, 1)) * desirability[key.design.slot_statements]
    answers = np.vstack([form_answers(key, traits, 0.0, random), form_answers(key, traits, pulls, random)])
    condition = np.repeat(["honest", "faking"], people)
    return as_responses(
        answers, key.categories, condition=condition, person=np.tile(np.arange(people) + 1, 2)
    )


def _ids(answers: Codes) -> tuple[str, ...]:
    return tuple(str(row + 1) for row in range(len(answers)))


def _texts(extras: Mapping[str, object]) -> dict[str, tuple[str, ...]]:
    return {name: tuple(map(str, np.asarray(values).tolist())) for name, values in extras.items()}
