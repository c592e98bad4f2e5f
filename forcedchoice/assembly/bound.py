"""A limit that no form of pairs can pass under the same rules.

With J the prior precision plus the pairs' mean information, tr(L' J⁻¹ L) >= 2 tr(Y'L) - tr(Y' J Y) for
every matrix Y. The right side is linear in the choice of pairs. Putting a price on each counting rule then
frees the choice: a pair is taken if its worth exceeds its price. So every Y and every set of prices gives a
valid limit, however early the optimiser stops, and the lowest is the optimum with fractional pairs.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse, special
from threadpoolctl import threadpool_limits

from forcedchoice.arrays import Floats, Integers
from forcedchoice.assembly.rules import Rules
from forcedchoice.assembly.search.objective import pair_weight
from forcedchoice.assembly.search.problem import EMPTY, Goal, Limits, goal_of, limits_of
from forcedchoice.compiling import compiled

MOST_PAIRS = 3_000_000
# The kink at worth = price is rounded off by these shares of a typical worth, in turn.
SMOOTHING = (0.1, 0.03, 0.01, 0.004, 0.002)


class Candidates(NamedTuple):
    """Rows are pairs. `information` holds their flat matrices, and `counts` what they add to each rule."""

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
    candidates = _candidates(limits, goal_of(rules, limits.members, "reliability"))
    with threadpool_limits(1):
        bound = _minimise(rules, candidates)
    return float(np.sqrt(bound) if rules.options.objective == "ipsativity" else bound)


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
    return Candidates(information, _rows(cells, np.ones(cells.shape), len(low)), low, high)


def _rows(columns: Integers, entries: Floats, width: int) -> Any:
    starts = np.arange(0, columns.size + 1, columns.shape[1])
    return sparse.csr_array((entries.ravel(), columns.ravel(), starts), shape=(len(columns), width))


@compiled
def _weights(goal: Goal, first: Integers, second: Integers) -> Floats:
    weights = np.empty(len(first))
    for pair in range(len(first)):
        weights[pair] = pair_weight(goal, first[pair], second[pair])
    return weights


def _minimise(rules: Rules, candidates: Candidates) -> float:
    correlations, objective = rules.pool.correlations, rules.options.objective
    traits, prior = len(correlations), np.linalg.inv(correlations)
    target = np.diag(np.sqrt(rules.trait_weights))
    if objective == "ipsativity":
        target = np.ones((traits, 1)) / np.sqrt(correlations.sum())
    pairs = candidates.information.shape[0]
    typical = candidates.information.sum(axis=0).reshape(traits, traits) * rules.options.blocks / pairs
    guess = np.linalg.solve(prior + 2 * typical, target)
    worths = np.sort(candidates.information @ (guess @ guess.T).ravel())
    unit, size = max(worths[int(0.9 * pairs)], 1e-12), np.abs(guess).max()
    # A rule that counts many pairs has a stiff price, so its steps are shortened.
    price_units = unit / np.sqrt(np.maximum(candidates.high, 1))

    def unpack(point: Floats, among: Candidates) -> tuple[Floats, Floats, Floats, Floats]:
        matrix = size * point[: guess.size].reshape(guess.shape)
        above, below = point[guess.size :].reshape(2, -1) * price_units
        profits = among.information @ (matrix @ matrix.T).ravel() - among.counts @ (above - below)
        return matrix, above, below, profits

    def without_pairs(matrix: Floats, above: Floats, below: Floats) -> tuple[float, Floats]:
        # The weakest trait is below every weighted mean, so the most telling weights can be used.
        aim = np.diag(np.diag(matrix) / np.linalg.norm(np.diag(matrix))) if objective == "weakest" else target
        value = (
            1 + np.sum(matrix * (prior @ matrix - 2 * aim)) + above @ candidates.high - below @ candidates.low
        )
        return float(value), 2 * (prior @ matrix - aim)

    def smoothed(point: Floats, among: Candidates, width: float) -> tuple[float, Floats]:
        matrix, above, below, profits = unpack(point, among)
        value, slope = without_pairs(matrix, above, below)
        taken = special.expit(profits / width)
        value += np.maximum(profits, 0).sum() - width * np.log(np.maximum(taken, 1 - taken)).sum()
        slope += 2 * (among.information.T @ taken).reshape(traits, traits) @ matrix
        counts = among.counts.T @ taken
        slopes = [
            size * slope.ravel(),
            price_units * (among.high - counts),
            price_units * (counts - among.low),
        ]
        return value / unit, np.concatenate(slopes) / unit

    point = np.concatenate([guess.ravel() / size, np.zeros(2 * len(price_units))])
    bounds = optimize.Bounds(np.where(np.arange(len(point)) < guess.size, -np.inf, 0), np.inf)
    working = np.zeros(pairs, dtype=bool)
    working[:: max(pairs // (10 * len(price_units)), 1)] = True
    best = 1.0
    for share in SMOOTHING:
        for _ in range(6):
            rows = np.flatnonzero(working)
            among = candidates._replace(
                information=candidates.information[rows], counts=candidates.counts[rows]
            )
            settings = {"maxiter": 80, "ftol": 1e-10}
            point = optimize.minimize(
                smoothed, point, (among, share * unit), "L-BFGS-B", jac=True, bounds=bounds, options=settings
            ).x
            matrix, above, below, profits = unpack(point, candidates)
            best = min(best, without_pairs(matrix, above, below)[0] + np.maximum(profits, 0).sum())
            # Only the pairs near a profit are worked on, but the limit always counts them all.
            missed = np.maximum(profits[~working], 0).sum()
            working[np.argsort(-np.where(working, -np.inf, profits))[: 4 * len(price_units)]] = True
            if missed < share * unit:
                break
    return float(best)
