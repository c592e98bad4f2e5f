"""What an answer to one block says about its comparisons.

Each layout is described by the cells that every complete ranking would give. An answer then stands for the
rankings that match its filled cells. It settles the comparisons on which they all agree, and is impossible
if none matches. That one rule covers partial answers, ties, cycles and transitive closure.
"""

from functools import cache
from itertools import combinations, permutations, product
from typing import Literal

import numpy as np

from forcedchoice.arrays import Codes, Flags
from forcedchoice.responses import SKIPPED

Coding = Literal["ranks", "orders", "most-least", "pairwise"]


def translate(answers: Codes, size: int, source: Coding, target: Coding) -> tuple[Codes, Flags]:
    """(respondents, cells) in one coding to the other, and whether each answer is possible.

    Pairwise cells are 1 if the first statement wins and 2 if the second does.
    """
    settled, possible = _translations(size, source, target)
    patterns = np.ravel_multi_index(tuple(answers.T), possible.shape)
    return settled[patterns], possible.ravel()[patterns]


@cache
def _translations(size: int, source: Coding, target: Coding) -> tuple[Codes, Flags]:
    given, wanted = _complete(size, source), _complete(size, target)
    shape = (int(given.max()) + 1,) * given.shape[1]
    patterns = np.array(list(product(*map(range, shape))))[:, None, :]
    matches = ((patterns == given) | (patterns == SKIPPED)).all(axis=2)
    lowest = np.where(matches[:, :, None], wanted, size + 1).min(axis=1)
    highest = np.where(matches[:, :, None], wanted, 0).max(axis=1)
    return np.where(lowest == highest, lowest, SKIPPED).astype(np.int8), matches.any(axis=1).reshape(shape)


def _complete(size: int, coding: Coding) -> Codes:
    ranks = np.array(list(permutations(range(1, size + 1))))
    orders = ranks.argsort(axis=1) + 1
    first, second = np.array(list(combinations(range(size), 2))).T
    cells = {
        "ranks": ranks,
        "orders": orders,
        "most-least": orders[:, [0, -1]],
        "pairwise": 1 + (ranks[:, first] > ranks[:, second]),
    }
    return np.asarray(cells[coding], np.int8)
