"""Items of the graded response model: `P(answer > k) = logistic(slope * theta + intercept_k)`.

Tables give the same as `a = slope` and `b_k = -intercept_k / slope`. An item's score runs from 0.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from forcedchoice.arrays import Codes, Flags, Floats, Integers


@dataclass(frozen=True, eq=False)
class Items:
    """`vector` holds each item's slope and then its falling intercepts: as many numbers as categories."""

    categories: Integers
    vector: Floats

    @classmethod
    def from_table(cls, a: Floats, b: Floats) -> "Items":
        """`b` is (items, thresholds), with NaN past an item's last."""
        table = np.column_stack([a, -a[:, None] * b])
        return cls(np.isfinite(table).sum(axis=1), table[np.isfinite(table)])

    @cached_property
    def starts(self) -> Integers:
        return np.cumsum([0, *self.categories])

    @cached_property
    def owners(self) -> Integers:
        """The item of each entry of the vector."""
        return np.repeat(np.arange(len(self.categories)), self.categories)

    @property
    def slopes(self) -> Floats:
        return self.vector[self.starts[:-1]]

    @property
    def intercepts(self) -> Floats:
        return self.padded(self.vector, -np.inf)[:, 1:]

    @property
    def thresholds(self) -> Floats:
        thresholds: Floats = -self.padded(self.vector, np.nan)[:, 1:] / self.slopes[:, None]
        return thresholds

    @property
    def ordered(self) -> bool:
        return not (np.diff(self.padded(self.vector, np.nan)[:, 1:]) >= 0).any()

    def padded(self, values: Floats, filler: float) -> Floats:
        """Values laid out as the vector is, with a row for each item."""
        table = np.full((len(self.categories), self.categories.max()), filler)
        table[np.arange(table.shape[1]) < self.categories[:, None]] = values
        return table

    def above(self, thetas: Floats) -> Floats:
        """(items, thresholds, thetas): the chance of an answer above each threshold."""
        return expit(self.slopes[:, None, None] * thetas + self.intercepts[:, :, None])

    def bounds(self, thetas: Floats) -> Floats:
        """`above`, from the 1 under the first category to the 0 over the last."""
        return np.pad(self.above(thetas), ((0, 0), (1, 1), (0, 0)), constant_values=((0, 0), (1, 0), (0, 0)))

    def probabilities(self, thetas: Floats) -> Floats:
        """(items, categories, thetas)"""
        return -np.diff(self.bounds(thetas), axis=1)

    def expected(self, thetas: Floats) -> Floats:
        """(items, thetas)"""
        return np.asarray(self.above(thetas).sum(axis=1))

    def variances(self, thetas: Floats) -> Floats:
        """(items, thetas): of the score at a given theta."""
        above = self.above(thetas)
        return np.asarray((2 * np.arange(above.shape[1]) + 1) @ above - above.sum(axis=1) ** 2)

    def jacobian(self, thetas: Floats) -> Floats:
        """(vector, thetas): the derivative of an item's expected score in each of its parameters."""
        above = self.above(thetas)
        rises = above * (1 - above)
        table = np.concatenate([rises.sum(axis=1, keepdims=True) * thetas, rises], axis=1)
        return np.asarray(table[np.arange(table.shape[1]) < self.categories[:, None]])

    def information(self, thetas: Floats) -> Floats:
        """(items, thetas)"""
        bounds = self.bounds(thetas)
        sensitivities = 1 - bounds[:, :-1] - bounds[:, 1:]
        return np.asarray(
            self.slopes[:, None] ** 2 * (-np.diff(bounds, axis=1) * sensitivities**2).sum(axis=1)
        )

    def moved(self, values: Floats, scale: float, shift: float) -> Floats:
        """Rows laid out as the vector is, on the scale `scale * theta + shift`: `a / A` and `A b + B`."""
        slopes = values[self.starts[:-1]] / scale
        moved = values - shift * slopes[self.owners]
        moved[self.starts[:-1]] = slopes
        return moved

    def linked(self, scale: float, shift: float) -> "Items":
        return replace(self, vector=self.moved(self.vector, scale, shift))

    def turned(self, which: Flags) -> "Items":
        """With the answer scale of some items reversed."""
        parts = np.split(self.vector, self.starts[1:-1])
        rows = [-np.r_[row[0], row[:0:-1]] if turn else row for row, turn in zip(parts, which, strict=True)]
        return replace(self, vector=np.concatenate(rows))

    def errors(self, root: Floats) -> Floats:
        """(items, categories): the standard errors of a and each b, if the covariance is `root @ root.T`."""
        slopes, of_slopes = self.slopes[self.owners, None], root[self.starts[self.owners]]
        rows = (self.vector[:, None] / slopes * of_slopes - root) / slopes
        rows[self.starts[:-1]] = root[self.starts[:-1]]
        return self.padded(np.linalg.norm(rows, axis=1), np.nan)

    def simulate(self, thetas: Floats, random: np.random.Generator) -> Codes:
        """(people, items), from 1. `thetas` has one column, or one for each item."""
        latent = thetas * self.slopes + random.logistic(size=(len(thetas), len(self.categories)))
        return np.asarray(1 + (latent[:, :, None] + self.intercepts > 0).sum(axis=2), dtype=np.int8)
