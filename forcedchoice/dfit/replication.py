"""Cutoffs by parameter replication: what the indices would be if the groups differed by chance alone.

Both groups' parameters are drawn around a common value and linked again. To first order an index is then a
quadratic form in normal errors, so a replication is a weighted sum of squared normal draws.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import prod

import numpy as np

from forcedchoice.arrays import Flags, Floats
from forcedchoice.dfit.indices import Linked, Noise
from forcedchoice.dfit.options import FlagOptions

# Directions beyond these add so little each that their mean serves.
DIRECTIONS = 24
MOST_REPLICATIONS = 200_000
# Keeps rounding error from being flagged where the link leaves an anchor no room to differ.
SMALLEST_INDEX = 1e-10


@dataclass(frozen=True, eq=False)
class Verdicts:
    """For each unit. `p_values` are NaN where there are no sampling errors."""

    p_values: Floats
    cutoffs: Floats
    flagged: Flags
    surprise: Floats  # NCDIF over what chance gives on average


class Replications:
    def __init__(self, linked: Linked, noise: Noise, options: FlagOptions) -> None:
        self.linked, self.noise, self.alpha = linked, noise, options.alpha
        # A lone flag needs a p value under alpha / units, which too few replications could never give.
        needed = min(int(2 * len(linked.units.names) / options.alpha), MOST_REPLICATIONS)
        self.count = max(options.replications, needed)
        self._squares = _squares(options.seed, self.count, noise.degrees)

    def of_units(self) -> Verdicts:
        """Benjamini and Hochberg's rule, turned into a cutoff for each unit."""
        ncdif, start, replicated = self.linked.ncdif, 0, []
        for jacobian in self.noise.jacobians:
            own, flat = slice(start, start := start + len(jacobian)), self._weighted(jacobian)
            replicated.append(self._draw(flat @ flat.T / jacobian.shape[1], self.noise.covariance[own, own]))
        null = np.array(replicated)
        p_values = (1 + (null >= ncdif[:, None]).sum(axis=1)) / (self.count + 1)
        levels = self.alpha * np.arange(1, len(ncdif) + 1) / len(ncdif)
        level = levels[np.flatnonzero(np.sort(p_values) <= levels).max(initial=0)]
        cutoffs = self._cutoffs(null, level)
        return Verdicts(p_values, cutoffs, ncdif > cutoffs, ncdif / null.mean(axis=1))

    def of_test(self) -> float:
        """The cutoff for DTF."""
        units, size = self.linked.units, len(self.noise.covariance)
        form = np.zeros((size, size))
        for scoring in units.scoring.T:
            parts = zip(self.noise.jacobians, units.columns, strict=True)
            moves = np.concatenate([scoring[columns] @ jacobian for jacobian, columns in parts])
            rows = np.flatnonzero(moves.any(axis=1))
            flat = self._weighted(moves[rows])
            form[np.ix_(rows, rows)] += flat @ flat.T
        return float(self._cutoffs(self._draw(form, self.noise.covariance), self.alpha))

    def _weighted(self, values: Floats) -> Floats:
        return np.reshape(values * np.sqrt(self.linked.weights), (len(values), prod(values.shape[1:])))

    def _draw(self, form: Floats, covariance: Floats) -> Floats:
        values, vectors = np.linalg.eigh(form)
        half = vectors * np.sqrt(np.maximum(values, 0))
        weights = np.maximum(np.linalg.eigvalsh(half.T @ covariance @ half)[::-1], 0)
        leading = weights[:DIRECTIONS]
        rest = weights[DIRECTIONS:].sum() * self._squares[-1]
        return np.asarray(leading @ self._squares[: len(leading)] + rest + SMALLEST_INDEX)

    def _cutoffs(self, null: Floats, level: float) -> Floats:
        """An index above this has a p value of at most `level`."""
        rank = self.count - max(int(level * (self.count + 1) + 1e-9), 1)
        return np.partition(null, rank, axis=-1)[..., rank]


@lru_cache(maxsize=2)
def _squares(seed: int, count: int, degrees: float | None) -> Floats:
    """(DIRECTIONS + 1, count), the last row their mean. Estimated variances widen them, as t widens z."""
    random = np.random.default_rng(seed)
    squares = np.vstack([random.standard_normal((DIRECTIONS, count)) ** 2, np.ones(count)])
    return squares if degrees is None else squares * degrees / random.chisquare(degrees, count)


def flag_units(linked: Linked, options: FlagOptions) -> Verdicts:
    """By replication or, without sampling errors, by the fixed cutoffs."""
    if linked.noise:
        return Replications(linked, linked.noise, options).of_units()
    ncdif, cutoffs = linked.ncdif, linked.units.fixed_cutoffs
    return Verdicts(np.full(len(ncdif), np.nan), cutoffs, ncdif > cutoffs, ncdif / cutoffs)


def dtf_cutoff(linked: Linked, options: FlagOptions) -> float:
    if linked.noise:
        return Replications(linked, linked.noise, options).of_test()
    return float(linked.units.fixed_cutoffs.sum())
