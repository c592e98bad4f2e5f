"""A limit that no form of pairs can pass under the same rules.

With J the prior precision plus the pairs' mean information, tr(L' J⁻¹ L) >= 2 tr(Y'L) - tr(Y' J Y) for
every matrix Y. The right side is linear in the choice of pairs. Putting a price on each counting rule then
frees the choice: a pair is taken if its worth exceeds its price. So every Y and every set of prices gives a
valid limit, however early the optimiser stops, and the lowest is the optimum with fractional pairs.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse, special
from scipy.sparse import csgraph

from forcedchoice.arrays import Floats, Integers
from forcedchoice.assembly.rules import Rules
from forcedchoice.assembly.search.objective import pair_weight
from forcedchoice.assembly.search.problem import EMPTY, Goal, Limits, goal_of, limits_of
from forcedchoice.compiling import compiled, single_threaded_algebra

MOST_PAIRS = 3_000_000
# The kink at worth = price is rounded off by these shares of a typical worth, in turn.
SMOOTHING = (0.1, 0.03, 0.01, 0.003)
CUTTING_ROUNDS = 4


class Candidates(NamedTuple):
    """Rows are pairs. `information` holds their flat matrices, and `counts` what they add to each rule."""

    pairs: Integers
    information: Any
    counts: Any
    low: Floats
    high: Floats


def upper_bound(rules: Rules) -> float | None:
    """On what the objective measures, or on mean reliability for the published criteria.

    None for blocks larger than pairs, for parallel forms, and past `MOST_PAIRS` possible pairs.
    """
    if rules.options.size != 2 or rules.options.forms != 1:
        return None
    limits = limits_of(rules)
    if np.diff(limits.windows).sum() > 2 * MOST_PAIRS:
        return None
    relaxation = _Relaxation(rules, _candidates(limits, goal_of(rules, limits.members, "reliability")))
    with single_threaded_algebra():
        for smoothing in SMOOTHING:
            for _ in range(CUTTING_ROUNDS):
                taken = relaxation.lower(smoothing)
                if limits.reuse > 1 or not relaxation.cut_odd_sets(taken):
                    break
    return float(np.sqrt(relaxation.bound) if rules.options.objective == "ipsativity" else relaxation.bound)


def _candidates(limits: Limits, goal: Goal) -> Candidates:
    statements, traits = len(limits.trait), len(limits.trait_limits)
    column = np.arange(statements)
    possible = ~limits.apart
    for row, window in enumerate(limits.windows):
        possible[row] &= (
            (column > row) & (window[limits.trait, 0] <= column) & (column < window[limits.trait, 1])
        )
    locked = np.sort(limits.locked[(limits.locked != EMPTY).all(axis=1)], axis=1)
    possible[locked[:, 0], locked[:, 1]] = True
    first, second = np.nonzero(possible)
    a, b, one, other = limits.trait[first], limits.trait[second], goal.loading[first], goal.loading[second]
    cells = np.column_stack([a * traits + a, a * traits + b, b * traits + a, b * traits + b])
    entries = np.column_stack([one**2, -one * other, -one * other, other**2])
    information = _rows(cells, entries * _weights(goal, first, second)[:, None], traits**2)

    # Each family of rules: the cells that a pair counts in, and each cell's fewest and most.
    mixed = limits.key[first] != limits.key[second]
    lock = np.zeros(len(first), dtype=np.int64)
    lock[np.searchsorted(first * statements + second, locked @ [statements, 1])] = 1
    families = [
        ([first, second], np.column_stack([limits.required, np.full(statements, limits.reuse)])),
        ([a, b], limits.trait_limits),
        ([mixed], np.array([limits.blocks - np.array(limits.mixed_limits[::-1]), limits.mixed_limits])),
        ([lock], np.array([[limits.blocks - len(locked)] * 2, [len(locked)] * 2])),
    ]
    if limits.pairing_limits[1] < limits.blocks:
        pairing = b * (b - 1) // 2 + a
        families.append(([pairing], np.tile(limits.pairing_limits, (traits * (traits - 1) // 2, 1))))
    starts = np.cumsum([0, *(len(ranges) for _, ranges in families)])
    cells = np.column_stack(
        [start + each for start, (own, _) in zip(starts, families, strict=False) for each in own]
    )
    low, high = np.concatenate([ranges for _, ranges in families]).T.astype(float)
    return Candidates(
        np.column_stack([first, second]), information, _rows(cells, np.ones(cells.shape), len(low)), low, high
    )


def _rows(columns: Integers, entries: Floats, width: int) -> Any:
    starts = np.arange(0, columns.size + 1, columns.shape[1])
    return sparse.csr_array((entries.ravel(), columns.ravel(), starts), shape=(len(columns), width))


@compiled
def _weights(goal: Goal, first: Integers, second: Integers) -> Floats:
    weights = np.empty(len(first))
    for pair in range(len(first)):
        weights[pair] = pair_weight(goal, first[pair], second[pair])
    return weights


class _Relaxation:
    """The limit as a function of a point, which holds Y and each rule's prices from above and below."""

    def __init__(self, rules: Rules, candidates: Candidates) -> None:
        correlations = rules.pool.correlations
        self.candidates, self.traits = candidates, len(correlations)
        self.precision, self.weakest = np.linalg.inv(correlations), rules.options.objective == "weakest"
        self.target = np.diag(np.sqrt(rules.trait_weights))
        if rules.options.objective == "ipsativity":
            self.target = np.ones((self.traits, 1)) / np.sqrt(correlations.sum())
        pairs = len(candidates.pairs)
        average = candidates.information.sum(axis=0).reshape(self.traits, -1) * rules.options.blocks / pairs
        guess = np.linalg.solve(self.precision + 2 * average, self.target)
        self.worth = max(np.quantile(candidates.information @ (guess @ guess.T).ravel(), 0.9), 1e-12)
        self.size = np.abs(guess).max()
        self.point = np.concatenate([guess.ravel() / self.size, np.zeros(2 * len(candidates.low))])
        # Only pairs near a profit are worked on, but the limit always counts them all.
        self.working = np.zeros(pairs, dtype=bool)
        self.working[:: max(pairs // (10 * len(candidates.low)), 1)] = True
        self.bound = 1.0

    def lower(self, smoothing: float) -> Floats:
        """Improves the bound, and returns the fraction of each pair that is taken."""
        width, everything = smoothing * self.worth, self.candidates
        limits = optimize.Bounds(np.where(np.arange(len(self.point)) < self.target.size, -np.inf, 0), np.inf)
        for _ in range(6):
            rows = np.flatnonzero(self.working)
            some = everything._replace(
                information=everything.information[rows], counts=everything.counts[rows]
            )
            self.point = optimize.minimize(
                self._smoothed,
                self.point,
                (some, width),
                "L-BFGS-B",
                jac=True,
                bounds=limits,
                options={"maxiter": 80, "ftol": 1e-10},
            ).x
            value, _, _, profits = self._parts(self.point, everything)
            self.bound = min(self.bound, value + np.maximum(profits, 0).sum())
            neglected = np.where(self.working, -np.inf, profits)
            self.working[np.argsort(-neglected)[: 4 * len(everything.low)]] = True
            if np.maximum(neglected, 0).sum() < width:
                break
        taken: Floats = special.expit(profits / width)
        return taken

    def cut_odd_sets(self, taken: Floats) -> bool:
        """Five statements make two pairs, not two and a half. Adds that rule where the fractions break it."""
        pairs, cuts = self.candidates.pairs, {}
        for least in (0.02, 0.1, 0.3):
            first, second = pairs[taken > least].T
            graph = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(pairs.max() + 1,) * 2)
            groups = csgraph.connected_components(graph, directed=False)[1]
            sizes = np.bincount(groups)
            within = np.where(groups[pairs[:, 0]] == groups[pairs[:, 1]], groups[pairs[:, 0]], len(sizes))
            inside = np.bincount(within, taken, len(sizes) + 1)[:-1]
            for group in np.flatnonzero((sizes % 2 == 1) & (inside > sizes // 2 + 0.2)):
                cuts[(groups == group).tobytes()] = (
                    sparse.csr_array((within == group)[:, None]),
                    sizes[group] // 2,
                )
        if cuts:
            columns, most = zip(*cuts.values(), strict=True)
            self.candidates = self.candidates._replace(
                counts=sparse.hstack([self.candidates.counts, *columns], format="csr"),
                low=np.append(self.candidates.low, np.zeros(len(cuts))),
                high=np.append(self.candidates.high, most),
            )
            self.point = np.append(self.point, np.zeros(2 * len(cuts)))
        return bool(cuts)

    def _price_units(self) -> Floats:
        # A rule that counts many pairs has a stiff price, so its steps are shortened.
        units: Floats = self.worth / np.sqrt(np.maximum(self.candidates.high, 1))
        return units

    def _parts(self, point: Floats, among: Candidates) -> tuple[float, Floats, Floats, Floats]:
        """The limit without any pair, its derivative by Y, Y itself, and each pair's worth less its price."""
        matrix = self.size * point[: self.target.size].reshape(self.target.shape)
        above, below = point[self.target.size :].reshape(-1, 2).T * self._price_units()
        # The weakest trait is below every weighted mean, so the most telling weights can be used.
        aim = np.diag(np.diag(matrix) / np.linalg.norm(np.diag(matrix))) if self.weakest else self.target
        value = (
            1 + np.sum(matrix * (self.precision @ matrix - 2 * aim)) + above @ among.high - below @ among.low
        )
        profits = among.information @ (matrix @ matrix.T).ravel() - among.counts @ (above - below)
        return float(value), 2 * (self.precision @ matrix - aim), matrix, profits

    def _smoothed(self, point: Floats, among: Candidates, width: float) -> tuple[float, Floats]:
        value, slope, matrix, profits = self._parts(point, among)
        taken = special.expit(profits / width)
        value += np.maximum(profits, 0).sum() - width * np.log(np.maximum(taken, 1 - taken)).sum()
        slope += 2 * (among.information.T @ taken).reshape(self.traits, -1) @ matrix
        counts = among.counts.T @ taken
        slack = np.column_stack([among.high - counts, counts - among.low]) * self._price_units()[:, None]
        return value / self.worth, np.concatenate([self.size * slope.ravel(), slack.ravel()]) / self.worth
