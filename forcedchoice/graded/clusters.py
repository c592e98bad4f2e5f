"""Rows that are not independent, because they rate the same person or come from the same person."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from forcedchoice.arrays import Flags, Floats, Integers


@dataclass(frozen=True, eq=False)
class Clusters:
    """`owners` gives each row's cluster, from 0 to `count` - 1. Two groups may share clusters."""

    owners: Integers
    count: int

    def keep(self, rows: Flags | Integers) -> "Clusters":
        return Clusters(self.owners[rows], self.count)

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.owners, minlength=self.count)

    @property
    def used(self) -> int:
        return int(np.count_nonzero(self.sizes))

    def sums(self, gradients: Iterable[Floats]) -> Floats:
        """(clusters, parameters), from chunks of rows. Each is enlarged for its own pull on the estimate."""
        total, start = np.zeros(0), 0
        for chunk in gradients:
            if not start:
                total = np.zeros((self.count, chunk.shape[1]))
            np.add.at(total, self.owners[start : start + len(chunk)], chunk)
            start += len(chunk)
        return np.asarray(total / np.sqrt(1 - self.sizes / len(self.owners))[:, None])


def degrees_of_freedom(first: Clusters, second: Clusters) -> float:
    """Satterthwaite's, for the robust variance of a difference between two groups."""
    shares = sum(group.sizes / len(group.owners) ** 2 for group in (first, second))
    return max(float(np.sum(shares) ** 2 / np.sum(shares**2)) - 2, 1.0)


def intraclass_correlation(values: Floats, clusters: Clusters) -> tuple[float, float]:
    """ICC(1), of one rating, and ICC(2), of a cluster's mean, from a one-way analysis of variance."""
    known = np.isfinite(values)
    values, clusters = values[known], clusters.keep(known)
    sizes, groups, total = clusters.sizes, clusters.used, len(values)
    if groups < 2 or total == groups or not values.var():
        return np.nan, np.nan
    means = np.bincount(clusters.owners, values, clusters.count) / np.maximum(sizes, 1)
    between = sizes @ (means - values.mean()) ** 2 / (groups - 1)
    within = np.sum((values - means[clusters.owners]) ** 2) / (total - groups)
    typical = (total - sizes @ sizes / total) / (groups - 1)
    single = (between - within) / (between + (typical - 1) * within)
    return float(single), float(1 - within / between) if between else np.nan
