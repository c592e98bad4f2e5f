"""Raju, van der Linden and Fleer's (1995) indices, for two groups that are on one scale.

A unit is an item or a block. A column is an item, or one of a block's comparisons. With d the focal group's
expected answer less the reference's, D its sum into scores, and means taken over the focal group:

    NCDIF = E[d²]        CDIF = E[d D]        DTF = E[D²] = the sum of CDIF
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.special import chdtrc

from forcedchoice.arrays import Flags, Floats, Integers

# Times (categories - 1)², which gives Raju's .096 for five categories.
FIXED_CUTOFF = 0.006
FIXED_ALPHA = 0.01


@dataclass(frozen=True, eq=False)
class Units:
    names: tuple[str, ...]
    categories: Integers
    column_starts: Integers
    scoring: Floats  # (columns, scores): what each expected answer adds to each score
    traits: Flags  # (units, traits): what each unit measures

    @classmethod
    def of_scale(cls, names: tuple[str, ...], categories: Integers) -> "Units":
        count = len(names)
        return cls(names, categories, np.arange(count + 1), np.ones((count, 1)), np.ones((count, 1), bool))

    @property
    def columns(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(self.column_starts)]

    @property
    def fixed_cutoffs(self) -> Floats:
        return FIXED_CUTOFF * (self.categories - 1.0) ** 2

    def mean(self, by_column: Floats) -> Floats:
        return np.asarray(np.add.reduceat(by_column, self.column_starts[:-1]) / np.diff(self.column_starts))


@dataclass(frozen=True, eq=False)
class Noise:
    """How far the linked groups' parameters would differ by chance, the error of the link included."""

    covariance: Floats  # (parameters, parameters), unit by unit
    jacobians: list[Floats]  # for each unit, (parameters, columns, nodes): how its expected answers move
    degrees: float | None = None  # of freedom, where the covariance comes from clusters


@dataclass(frozen=True, eq=False)
class Linked:
    """Both groups at nodes that stand for the focal group's traits."""

    units: Units
    weights: Floats  # (nodes,)
    reference: Floats  # (columns, nodes): expected answers
    differences: Floats  # (columns, nodes)
    variances: Floats  # (columns,): of an answer given the traits
    means: Floats  # (traits,): the focal group's, in the reference group's SDs
    sds: Floats
    noise: Noise | None

    @cached_property
    def ncdif(self) -> Floats:
        return self.units.mean(self.differences**2 @ self.weights)

    @cached_property
    def mean_differences(self) -> Floats:
        """For each column."""
        return self.differences @ self.weights

    @cached_property
    def products(self) -> Floats:
        """(units, units): the mean product of two units' effects on the scores."""
        scoring, starts = self.units.scoring, self.units.column_starts[:-1]
        by_column = (self.differences * self.weights) @ self.differences.T * (scoring @ scoring.T)
        return np.asarray(np.add.reduceat(np.add.reduceat(by_column, starts), starts, axis=1))

    @property
    def cdif(self) -> Floats:
        return np.asarray(self.products.sum(axis=1))

    @property
    def dtf(self) -> float:
        return float(self.products.sum())

    @property
    def effects(self) -> Floats:
        """The root of NCDIF, in SDs of the answers."""
        return np.sqrt(self.ncdif / self.units.mean(self._variance(self.reference) + self.variances))

    @property
    def score_variance(self) -> float:
        scoring = self.units.scoring
        return float(self._variance(scoring.T @ self.reference).sum() + (self.variances @ scoring**2).sum())

    def chi_squares(self, focal_size: int) -> tuple[Floats, Floats]:
        """Raju's `N NCDIF / var(d)` on N degrees of freedom, and its p value."""
        spread = self.units.mean(self._variance(self.differences))
        values = focal_size * self.ncdif / np.maximum(spread, 1e-12)
        return values, np.asarray(chdtrc(focal_size, values))

    def drops(self, candidates: Flags, target: float) -> Iterator[tuple[int, float]]:
        """Units to drop, the most helpful first, with the DTF that remains, until it reaches `target`."""
        kept, dtf = np.ones(len(candidates), bool), self.dtf
        while dtf > target and (candidates & kept).any():
            changes = np.where(candidates & kept, np.diag(self.products) - 2 * self.products @ kept, np.inf)
            if changes[best := int(changes.argmin())] >= 0:
                return
            kept[best], dtf = False, max(dtf + float(changes[best]), 0.0)
            yield best, dtf

    def _variance(self, values: Floats) -> Floats:
        return (values - (values @ self.weights)[:, None]) ** 2 @ self.weights
