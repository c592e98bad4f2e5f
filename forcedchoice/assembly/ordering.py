"""The order of the blocks, and of the statements within them, with traits and keying spread evenly."""

import math
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from forcedchoice.arrays import Floats, Integers
from forcedchoice.assembly.pool import Pool
from forcedchoice.compiling import compiled

SWAPS_PER_BLOCK = 300


def spread_evenly(pool: Pool, slots: Integers, seed: int) -> Integers:
    """`slots` is (blocks, size) of pool indices."""
    random = np.random.default_rng(seed)
    slots = random.permuted(random.permutation(slots), axis=1)
    trait, negative = pool.trait[slots], pool.key[slots] < 0
    keying = negative.any(axis=1).astype(int) + negative.all(axis=1)
    likeness = _shared(trait) + 0.5 * (keying[:, None] == keying) + 5 * _shared(slots)
    order = _order(likeness, random.random((SWAPS_PER_BLOCK * len(slots), 3)))
    # A trait, a key, and a trait with a key should each fall on every position equally often.
    traits = len(pool.traits)
    kinds = np.stack([trait, traits + negative, traits + 2 + 2 * trait + negative], axis=2)
    arrangements = np.array(list(permutations(range(slots.shape[1]))))
    draws = random.random((SWAPS_PER_BLOCK * len(arrangements) * len(slots) // 2, 3))
    positions = arrangements[_arrange(kinds, (1.0, 1.0, 0.1), arrangements, draws)]
    return np.take_along_axis(slots, positions, axis=1)[order]


def _shared(values: Integers) -> Floats:
    shared: Floats = (values[:, None, :, None] == values[None, :, None, :]).sum(axis=(2, 3), dtype=float)
    return shared


@compiled
def _order(likeness: Floats, draws: Floats) -> Integers:
    """Anneal the blocks around a circle, where like blocks repel each other."""
    blocks = len(likeness)
    order, force = np.arange(blocks), np.zeros(blocks)
    for distance in range(1, blocks):
        force[distance] = 1 / min(distance, blocks - distance)
    for step in range(len(draws)):
        one, other = int(draws[step, 0] * blocks), int(draws[step, 1] * blocks)
        change = 0.0
        for third in range(blocks):
            if third not in (one, other):
                closer = force[abs(other - third)] - force[abs(one - third)]
                change += closer * (likeness[order[one], order[third]] - likeness[order[other], order[third]])
        if change < -0.2 * (1 - step / len(draws)) * math.log(1 - draws[step, 2]):
            order[one], order[other] = order[other], order[one]
    return order


@compiled
def _arrange(kinds: Integers, weights: Sequence[float], arrangements: Integers, draws: Floats) -> Integers:
    """Anneal each block's arrangement, for the least sum of squared counts of kinds by position."""
    blocks, size, _ = kinds.shape
    chosen, counts = np.zeros(blocks, dtype=np.int64), np.zeros((kinds.max() + 1, size))

    def count(block: int, arrangement: int, step: int) -> float:
        change = 0.0
        for position in range(size):
            for column in range(len(weights)):
                kind = kinds[block, arrangements[arrangement, position], column]
                change += weights[column] * (2 * step * counts[kind, position] + 1)
                counts[kind, position] += step
        return change

    for block in range(blocks):
        count(block, 0, 1)
    for step in range(len(draws)):
        block, arrangement = int(draws[step, 0] * blocks), int(draws[step, 1] * len(arrangements))
        change = count(block, chosen[block], -1) + count(block, arrangement, 1)
        if change <= -2 * (1 - step / len(draws)) * math.log(1 - draws[step, 2]):
            chosen[block] = arrangement
        else:
            count(block, arrangement, -1)
            count(block, chosen[block], 1)
    return chosen
