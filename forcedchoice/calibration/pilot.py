"""Matching a bank's statements with the columns of a pilot's answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from forcedchoice.bank import Statement
from forcedchoice.calibration.moments import MIN_SHARED, category_counts
from forcedchoice.errors import InputError, listed
from forcedchoice.responses import SKIPPED, Ratings

# With fewer, honest respondents give one answer throughout too often.
FEWEST_SAME_ANSWERS = 15
FEWEST_OF_EACH_KEY = 4


@dataclass(frozen=True, eq=False)
class Pilot:
    """The statements that can be analysed, and `ratings` with one column for each, in their order."""

    statements: tuple[Statement, ...]
    ratings: Ratings
    warnings: tuple[str, ...]


def match(statements: Sequence[Statement], ratings: Ratings) -> Pilot:
    """Whatever is left out, statement or respondent, is named in a warning."""
    counts = category_counts(ratings.answers, ratings.categories)
    counts_of = dict(zip(ratings.items, counts, strict=True))
    left_out: dict[str, list[str]] = {}
    usable = []
    for statement in statements:
        given = counts_of.get(statement.item, np.zeros(1))
        if not given.any():
            reason = "nobody answered them"
        elif given.sum() < MIN_SHARED:
            reason = f"fewer than {MIN_SHARED} respondents answered them"
        elif np.count_nonzero(given) == 1:
            reason = "everyone gave the same answer"
        else:
            usable.append(statement)
            continue
        left_out.setdefault(reason, []).append(statement.item)
    warnings = [f"Statements left out because {why}: {listed(items)}." for why, items in left_out.items()]
    if len(usable) < 3:
        raise InputError(" ".join(["The analysis needs answers to at least 3 statements.", *warnings]))
    column_of = {item: column for column, item in enumerate(ratings.items)}
    items = tuple(statement.item for statement in usable)
    ratings = replace(ratings, items=items, answers=ratings.answers[:, [column_of[item] for item in items]])
    answered = np.any(ratings.answers != SKIPPED, axis=1)
    if not answered.all():
        silent = [ratings.ids[row] for row in np.flatnonzero(~answered)]
        warnings.append(f"Respondents left out because they answered nothing: id {listed(silent)}.")
        ratings = ratings.keep(answered)
    return Pilot(tuple(usable), ratings, tuple(warnings))


def without_straight_liners(pilot: Pilot) -> Pilot:
    """Agreeing with everything, or with nothing, pulls opposite statements together until keys turn.

    Only statements of both keys tell that from an extreme trait. The scale's middle does little harm.
    """
    ratings, keys = pilot.ratings, np.array([statement.key for statement in pilot.statements])
    answered, highest = ratings.answers != SKIPPED, ratings.answers.max(axis=1)
    liners = np.all(~answered | (ratings.answers == highest[:, None]), axis=1)
    liners &= (highest != (ratings.categories + 1) / 2) & (answered.sum(axis=1) >= FEWEST_SAME_ANSWERS)
    for key in (1, -1):
        liners &= answered[:, keys == key].sum(axis=1) >= FEWEST_OF_EACH_KEY
    if not liners.any():
        return pilot
    ids = listed([ratings.ids[row] for row in np.flatnonzero(liners)])
    note = (
        f"Respondents left out because they gave one answer to every statement, whatever its key: id {ids}."
    )
    rest = match(pilot.statements, ratings.keep(~liners))
    return Pilot(rest.statements, rest.ratings, (*pilot.warnings, note, *rest.warnings))


def defined(value: float) -> float | None:
    """Stored results hold None where arrays hold NaN."""
    return float(value) if np.isfinite(value) else None
