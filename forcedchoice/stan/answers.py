"""Answers, sorted into the three kinds that the Stan program evaluates a whole vector at a time.

A tail is a comparison that fell beyond one threshold, an interval one that fell between two, and an order is
two or three comparisons of one block, whose errors are correlated. Stan counts from 1.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from forcedchoice.arrays import Codes, Floats, Integers
from forcedchoice.responses import SKIPPED
from forcedchoice.thurstonian.design import Design

StanData = dict[str, Any]

# The most comparisons that an order of four statements needs.
LONGEST = 3


def answer_data(design: Design, answers: Codes, differences: Floats, cuts: Floats) -> StanData:
    """`differences` (people, columns) and `cuts` (columns, categories - 1) are expected values.

    They only choose among equivalent ways to write a probability the one that is most accurate and regular.
    """
    people, per_column = len(answers), design.categories - 1
    alone = np.zeros_like(answers)
    alone[:, design.pair_columns] = answers[:, design.pair_columns]
    groups = []
    for rows, start, alternatives in _ranked_answers(design, answers):
        if np.count_nonzero(alternatives) == 1:
            alone[rows, start : start + alternatives.shape[1]] = alternatives
        else:
            groups.append([_orders(rows, start, order, differences, cuts) for order in alternatives])

    column, person = np.nonzero(alone.T)
    answer = alone[person, column].astype(int)
    cell, below = column * people + person + 1, column * per_column + answer - 1
    highest = answer == design.categories
    tail = highest | (answer == 1)
    # Two normal tails are subtracted on the side where both are small, which keeps far-out answers exact.
    upper = cuts.ravel()[below[~tail] - 1] > differences[person[~tail], column[~tail]]
    return {
        "tails": np.count_nonzero(tail),
        "tail_cell": cell[tail],
        "tail_threshold": (below + ~highest)[tail],
        "tail_sign": np.where(highest[tail], 1, -1),
        "intervals": len(upper),
        "interval_cell": cell[~tail],
        "near_threshold": below[~tail] + ~upper,
        "far_threshold": below[~tail] + upper,
        "interval_sign": np.where(upper, 1, -1),
        **_order_data(design, people, groups),
    }


def simplest_orders(pattern: Codes, size: int) -> Codes:
    """A block's comparisons as one row without those that follow from others, or as two such rows.

    Four remain of, for example, most and least among four. That is one row too many for three independent
    differences, so the answer is split on a comparison that it leaves open.
    """
    first, second = np.triu_indices(size, 1)
    beats = np.zeros((size, size), dtype=bool)
    beats[first, second], beats[second, first] = pattern == 1, pattern == 2
    beats |= beats @ beats | beats @ beats @ beats
    direct = beats & ~(beats @ beats)
    if direct.sum() <= LONGEST:
        return np.array([direct[first, second] + 2 * direct[second, first]], dtype=np.int8)
    unknown = np.arange(len(pattern)) == np.argmin((beats | beats.T)[first, second])
    return np.vstack([simplest_orders(np.where(unknown, answer, pattern), size) for answer in (1, 2)])


def _ranked_answers(design: Design, answers: Codes) -> Iterator[tuple[Integers, int, Codes]]:
    """For each answer to a larger block: who gave it, the block's first column, and its simplest orders."""
    for block in np.flatnonzero(design.sizes > 2):
        start, stop = design.column_starts[block : block + 2]
        patterns, numbers = np.unique(answers[:, start:stop], axis=0, return_inverse=True)
        for number, pattern in enumerate(patterns):
            if (pattern != SKIPPED).any():
                yield np.flatnonzero(numbers == number), start, simplest_orders(pattern, design.sizes[block])


def _orders(rows: Integers, start: int, order: Codes, differences: Floats, cuts: Floats) -> Integers:
    """(3, rows, LONGEST): each comparison's person, column and sign, which is 0 past the end of the order.

    The least likely comparison comes first, so that the later ones pull least on its dice.
    """
    columns, signs = start + np.flatnonzero(order), 2 * order[order != SKIPPED] - 3
    sequence = np.argsort(signs * (differences[np.ix_(rows, columns)] - cuts[columns, 0]), axis=1)
    result = np.zeros((3, len(rows), LONGEST), dtype=int)
    result[0] = rows[:, None]
    result[1:, :, : len(columns)] = columns[sequence], signs[sequence]
    return result


def _order_data(design: Design, people: int, groups: list[list[Integers]]) -> StanData:
    """The first of each twin, then the second of each, the other long orders, and the short ones."""
    twins = [group for group in groups if len(group) == 2]
    singles = sorted((group[0] for group in groups if len(group) == 1), key=lambda part: not part[2, 0, -1])
    parts = [
        np.zeros((3, 0, LONGEST), dtype=int),
        *(twin[side] for side in (0, 1) for twin in twins),
        *singles,
    ]
    person, column, sign = np.concatenate(parts, axis=1)
    twin_count = sum(twin[0].shape[1] for twin in twins)
    shapes, shape = np.unique(np.hstack([column, sign]), axis=0, return_inverse=True)
    data: StanData = {
        "orders": len(sign),
        "long_orders": np.count_nonzero(sign[:, -1]),
        "twins": twin_count,
        "dice": np.r_[:twin_count, : len(sign) - twin_count] + 1,
        "shapes": len(shapes),
        "shape": shape + 1,
    }
    for step in range(LONGEST):
        used = sign[:, step] != 0
        data[f"cell_{step + 1}"] = (column * people + person)[used, step] + 1
        data[f"threshold_{step + 1}"] = column[used, step] + 1
        data[f"sign_{step + 1}"] = sign[used, step]
        data[f"column_{step + 1}"] = shapes[:, step] + 1
    contrasts = design.differences.toarray()[shapes[:, :LONGEST]] * shapes[:, LONGEST:, None]
    for earlier, later in combinations(range(LONGEST), 2):
        shared = contrasts[:, earlier] * contrasts[:, later]
        data[f"slot_{later + 1}{earlier + 1}"] = np.abs(shared).argmax(axis=1) + 1
        data[f"sign_{later + 1}{earlier + 1}"] = shared.sum(axis=1)
    return data
