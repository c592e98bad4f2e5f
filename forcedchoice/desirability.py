"""What raters' judgements say about statements: how desirable each is, and how alike two are.

The judgements are `Ratings` with one row per rater. Any of them may be missing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from forcedchoice.arrays import Columns, Flags, Floats, Integers
from forcedchoice.bank import Bank
from forcedchoice.errors import InputError
from forcedchoice.responses import SKIPPED, Ratings

Index = Literal["bp", "ac"]
Weights = Literal["linear", "quadratic"]


@dataclass(frozen=True, eq=False)
class Desirability:
    """Arrays run over `items`, except `rater_agreement`. NaN means too few ratings to say."""

    items: tuple[str, ...]
    counts: Integers
    means: Floats
    spreads: Floats
    # The reliability of one rater's ratings, and that of the statements' means.
    single_reliability: float
    mean_reliability: float
    # Each rater's correlation with the mean of the others; below 0, they probably read the scale backwards.
    rater_agreement: Floats

    def means_by_item(self) -> dict[str, float]:
        means = zip(self.items, self.means.round(4).tolist(), self.counts, strict=True)
        return {item: mean for item, mean, count in means if count}

    def columns(self) -> Columns:
        return {"item": self.items, "raters": self.counts, "desirability": self.means, "sd": self.spreads}


def summarise(ratings: Ratings) -> Desirability:
    rated = ratings.answers != SKIPPED
    values = ratings.answers.astype(float)
    counts = rated.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        means = values.sum(axis=0) / counts
        squares = np.where(rated, (values - means) ** 2, 0).sum(axis=0)
        spreads = np.where(counts > 1, np.sqrt(squares / (counts - 1)), np.nan)
        others = (values.sum(axis=0) - values) / (counts - 1)
        rater_agreement = _row_correlations(values, others, rated & (counts > 1))
    used = np.ix_(rated.any(axis=1), rated.any(axis=0))
    single, mean = _reliability(values[used], rated[used].astype(float))
    return Desirability(ratings.items, counts, means, spreads, single, mean, rater_agreement)


def with_means(bank: Bank, means: Mapping[str, float]) -> Bank:
    """Unrated statements get no desirability, as values from another scale would not be comparable."""
    return replace(
        bank, statements=tuple(replace(one, desirability=means.get(one.item)) for one in bank.statements)
    )


def agreement(
    ratings: Ratings,
    items: Sequence[str],
    index: Index = "bp",
    weights: Weights = "linear",
    others: Sequence[str] | None = None,
) -> Floats:
    """Chance-corrected agreement (Pavlov et al. 2021) of `items` with `others`, by default with each other.

    Each pair uses the raters who rated both statements, and is NaN if there are none.
    """
    if ratings.categories < 2:
        raise InputError("Agreement needs a rating scale of at least two points.")
    column_of = {item: column for column, item in enumerate(ratings.items)}
    padded = np.pad(ratings.answers, ((0, 0), (0, 1)), constant_values=SKIPPED)
    first, second = (
        padded[:, [column_of.get(item, -1) for item in names]]
        for names in (items, items if others is None else others)
    )

    def raters_with(left: Flags, right: Flags) -> Floats:
        return np.asarray(left.T.astype(float) @ right.astype(float))

    size = ratings.categories
    points = np.arange(size + 1)
    credit = 1 - (np.abs(points[:, None] - points) / (size - 1)) ** (1 if weights == "linear" else 2)
    credit[SKIPPED] = credit[:, SKIPPED] = 0
    shared = raters_with(first != SKIPPED, second != SKIPPED)
    shared[shared == 0] = np.nan
    observed, concentration = np.zeros_like(shared), np.zeros_like(shared)
    for point in points[1:]:
        observed += (first == point).T.astype(float) @ credit[point][second]
        if index == "ac":
            uses = raters_with(first == point, second != SKIPPED) + raters_with(
                first != SKIPPED, second == point
            )
            concentration += (uses / (2 * shared)) ** 2
    chance = credit.sum() * (1 / size**2 if index == "bp" else (1 - concentration) / (size * (size - 1)))
    result: Floats = (observed / shared - chance) / (1 - chance)
    return result


def _row_correlations(first: Floats, second: Floats, used: Flags) -> Floats:
    def centred(values: Floats) -> Floats:
        means = np.where(used, values, 0).sum(axis=1, keepdims=True) / used.sum(axis=1, keepdims=True)
        return np.where(used, values - means, 0)

    first, second = centred(first), centred(second)
    scale = np.sqrt((first**2).sum(axis=1) * (second**2).sum(axis=1))
    return np.where((used.sum(axis=1) > 2) & (scale > 1e-9), (first * second).sum(axis=1) / scale, np.nan)


def _reliability(values: Floats, rated: Floats) -> tuple[float, float]:
    """G(q, k) of Putka et al. (2008), from variance components by fitting constants (Henderson's method 3).

    With every rating present these are the consistency intraclass correlations ICC(3, 1) and ICC(3, k).
    Otherwise raters' leniency counts as error to the degree that statements had different raters.
    """
    raters, statements = values.shape
    if min(raters, statements) < 2:
        return np.nan, np.nan
    total = rated.sum()
    unexplained, rank = _additive_fit(*((values, rated) if statements <= raters else (values.T, rated.T)))
    if total <= rank:
        return np.nan, np.nan
    error = unexplained / (total - rank)

    def component(rows: Floats, present: Floats) -> float:
        gain = (_within_rows(rows, present) ** 2).sum() - unexplained
        return max(float(gain - (rank - len(rows)) * error) / (total - len(rows)), 0.0)

    signal, leniency = component(values, rated), component(values.T, rated.T)
    if signal + error < 1e-12:
        return np.nan, np.nan
    shares = rated / rated.sum(axis=0)
    per_rater = float((shares**2).sum() / statements)  # 1/k, with k the harmonic mean number of raters
    overlap = float((shares.sum(axis=1) ** 2).sum() - (shares**2).sum()) / (statements * (statements - 1))
    noise = (per_rater - overlap) * leniency + per_rater * error
    return signal / (signal + noise / per_rater), signal / (signal + noise)


def _within_rows(values: Floats, present: Floats) -> Floats:
    deviations: Floats = (values - (values.sum(axis=1) / present.sum(axis=1))[:, None]) * present
    return deviations


def _additive_fit(values: Floats, present: Floats) -> tuple[float, int]:
    """The residual sum of squares and the rank of the model `row effect + column effect`."""
    deviations = _within_rows(values, present)
    normal = np.diag(present.sum(axis=0)) - (present.T / present.sum(axis=1)) @ present
    sums = deviations.sum(axis=0)
    effects, _, rank, _ = np.linalg.lstsq(normal, sums, rcond=1e-10)
    return max(float((deviations**2).sum() - effects @ sums), 0.0), len(values) + int(rank)
