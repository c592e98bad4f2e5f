"""The marginal likelihood on a grid, with its exact gradient and observed information (Louis's identity)."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from forcedchoice.arrays import Codes, Floats, Integers
from forcedchoice.compiling import in_parallel
from forcedchoice.graded import kernels
from forcedchoice.graded.items import Items

PEOPLE_AT_ONCE = 2500
SMALLEST_CHANCE = 1e-30


def normal_weights(nodes: Floats) -> Floats:
    density = np.exp(-0.5 * nodes**2)
    return np.asarray(density / density.sum())


class Likelihood:
    """At one set of parameters. Theta is standard normal."""

    def __init__(self, items: Items, answers: Codes, nodes: Floats) -> None:
        self.items, self.nodes = items, nodes
        self._chunks = np.array_split(np.ascontiguousarray(answers), -(-len(answers) // PEOPLE_AT_ONCE))
        self._bounds = items.bounds(nodes)
        self._chances = np.maximum(-np.diff(self._bounds, axis=1), SMALLEST_CHANCE)
        table = np.pad(self._chances, ((0, 0), (1, 0), (0, 0)), constant_values=1)
        prior = normal_weights(nodes)
        found = in_parallel(lambda chunk: kernels.posterior_weights(chunk, table, prior), self._chunks)
        self.value = float(sum(value for value, _ in found))
        self._weights = [weights for _, weights in found]

    def scores(self) -> tuple[Floats, Floats]:
        """Each respondent's posterior mean and SD."""
        powers = np.column_stack([self.nodes, self.nodes**2])
        means, squares = np.concatenate([weights @ powers for weights in self._weights]).T
        return means, np.sqrt(np.maximum(squares - means**2, 0))

    def gradients(self) -> Iterator[Floats]:
        """(respondents, vector), a chunk at a time."""
        size = len(self.items.vector)
        for chunk, weights in zip(self._chunks, self._weights, strict=True):
            yield kernels.person_gradients(chunk, weights, self._scores, self._places, size)

    def derivatives(self) -> tuple[Floats, Floats, Floats]:
        """The gradient, the observed information, and the information that known thetas would give."""
        scores, places, size = self._scores, self._places, len(self.items.vector)
        rows = np.arange(scores.shape[1])

        def sums(number: int) -> tuple[Floats, Floats, Floats]:
            answers, weights = self._chunks[number], self._weights[number]
            gradients = kernels.person_gradients(answers, weights, scores, places, size)
            products, counts = np.zeros((size, size)), np.empty_like(scores[:, :, 0])
            for item in range(len(scores)):
                joint = kernels.joint_counts(answers, weights, item, len(rows))
                kernels.add_score_products(joint, scores, places, item, products)
                counts[item] = joint[rows, 0, rows]
            return gradients.sum(axis=0), gradients.T @ gradients - products - products.T, counts

        totals = sums(0)
        for start in range(1, len(self._chunks), 8):
            parts = in_parallel(sums, range(start, min(start + 8, len(self._chunks))))
            totals = tuple(map(sum, zip(totals, *parts, strict=True)))  # type: ignore[assignment]
        gradient, between, counts = totals
        own = self._scattered((scores * counts[:, :, None]) @ scores.swapaxes(2, 3))
        bends = self._scattered(self._bends(counts[:, 1:]))
        return gradient, between - bends, own - bends

    @cached_property
    def _places(self) -> Integers:
        """(items, 1 + categories, 3): the slope, the intercept below the answer, and the one above.

        Where there is no such intercept the gradient is zero, so any of the item's places will do.
        """
        items, answers = self.items, np.arange(self._bounds.shape[1])
        within = np.column_stack([0 * answers, answers - 1, answers])
        return np.asarray(items.starts[:-1, None, None] + within.clip(0, items.categories[:, None, None] - 1))

    @cached_property
    def _scores(self) -> Floats:
        rises = self._bounds * (1 - self._bounds)
        below, above = rises[:, :-1] / self._chances, -rises[:, 1:] / self._chances
        scores = np.stack([(below + above) * self.nodes, below, above], axis=2)
        return np.pad(scores, ((0, 0), (1, 0), (0, 0), (0, 0)))

    def _bends(self, counts: Floats) -> Floats:
        """The second derivatives of each answer's chance, over that chance, summed over respondents."""
        bend, ratios = self._bounds * (1 - self._bounds) * (1 - 2 * self._bounds), counts / self._chances
        powers = np.vander(self.nodes, 3, increasing=True)
        table = np.zeros((*self._places.shape, 3))
        for part, side in ((1, ratios * bend[:, :-1]), (2, -ratios * bend[:, 1:])):
            moments = side @ powers
            table[:, 1:, part, part] = moments[..., 0]
            table[:, 1:, 0, part] = table[:, 1:, part, 0] = moments[..., 1]
            table[:, 1:, 0, 0] += moments[..., 2]
        return table

    def _scattered(self, table: Floats) -> Floats:
        total = np.zeros((len(self.items.vector),) * 2)
        np.add.at(total, (self._places[..., None], self._places[..., None, :]), table)
        return total
