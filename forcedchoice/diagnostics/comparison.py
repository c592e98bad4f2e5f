"""Two fits side by side. Traits, statements and respondents are matched by name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forcedchoice.arrays import Floats, Integers
from forcedchoice.diagnostics.dashboard import POINTS, agreement
from forcedchoice.errors import InputError
from forcedchoice.thurstonian import Fit

FEWEST_IN_COMMON = 10


@dataclass(frozen=True, eq=False)
class Comparison:
    """Where an array starts with an axis of 2, that is the first fit and then the second."""

    traits: tuple[str, ...]
    reliabilities: Floats  # (2, traits)
    respondents: int  # who have answers in both
    score_correlations: Floats  # (traits,), NaN with too few respondents
    score_distances: Floats  # (traits,): the root mean square difference
    scores: Floats  # (2, shown, traits)
    items: tuple[str, ...]  # in a block that is switched on in both
    loadings: Floats  # (2, items)

    def records(self) -> list[dict[str, str | float | None]]:
        """One for each trait."""
        columns = {
            "reliability": self.reliabilities[0],
            "other_reliability": self.reliabilities[1],
            "difference": self.reliabilities[0] - self.reliabilities[1],
            "score_correlation": self.score_correlations,
            "score_distance": self.score_distances,
        }
        return [
            {"trait": trait}
            | {
                name: None if np.isnan(each[at]) else round(float(each[at]), 4)
                for name, each in columns.items()
            }
            for at, trait in enumerate(self.traits)
        ]


def compare(first: Fit, second: Fit) -> Comparison:
    traits, trait_places = _in_both(first.scores.traits, second.scores.traits)
    if not traits:
        raise InputError("These fits have no trait in common.")
    fits = first, second
    rows = _in_both(first.scores.ids, second.scores.ids)[1]
    rows = rows[:, (first.scores.answered[rows[0]] > 0) & (second.scores.answered[rows[1]] > 0)]
    scores = np.array([fit.scores.values[rows[at]][:, trait_places[at]] for at, fit in enumerate(fits)])
    correlations = distances = np.full(len(traits), np.nan)
    if rows.shape[1] >= FEWEST_IN_COMMON:
        correlations, distances = agreement(*scores), np.sqrt(np.mean((scores[0] - scores[1]) ** 2, axis=0))
    loadings = [_loadings(fit) for fit in fits]
    items = tuple(item for item in loadings[0] if item in loadings[1])
    return Comparison(
        traits=traits,
        reliabilities=np.array([fit.scores.reliabilities[trait_places[at]] for at, fit in enumerate(fits)]),
        respondents=rows.shape[1],
        score_correlations=correlations,
        score_distances=distances,
        scores=scores[:, :: rows.shape[1] // POINTS + 1],
        items=items,
        loadings=np.array([[own[item] for item in items] for own in loadings]),
    )


def _in_both(first: Sequence[str], second: Sequence[str]) -> tuple[tuple[str, ...], Integers]:
    """The shared names, and (2, names) their places in each."""
    in_second = {name: place for place, name in enumerate(second)}
    places = [(place, in_second[name]) for place, name in enumerate(first) if name in in_second]
    return tuple(first[place] for place, _ in places), np.array(places, dtype=int).reshape(-1, 2).T


def _loadings(fit: Fit) -> dict[str, float]:
    columns = fit.item_columns()
    return {
        item: value
        for item, value in zip(columns["item"], columns["loading"], strict=True)
        if np.isfinite(value)
    }
