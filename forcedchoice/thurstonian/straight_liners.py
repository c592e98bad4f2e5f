"""Respondents who give one answer throughout, or keep to one side of the scale.

A few of them can ruin an equally keyed fit: a liking for the first or second position then passes for
everyone's overall level, and shows as high reliability. So they are scored, but not calibrated on.
"""

import numpy as np
from numpy.typing import NDArray

from forcedchoice.arrays import Codes, Flags, Integers
from forcedchoice.thurstonian.design import PEOPLE_AT_ONCE, Design
from forcedchoice.thurstonian.model import Model
from forcedchoice.thurstonian.orders import skipped_like

SMALLEST_SHARE = 0.8
FEWEST_BLOCKS = 8
SIMULATED = 5000
# Strong, so that a form whose layout makes honest people repeat themselves loses none of them.
ASSUMED_LOADING = 0.8


def straight_liners(model: Model, answers: Codes, seed: int) -> Flags:
    """Those who keep to one answer or side in most blocks, and more than any simulated honest respondent."""
    design = model.design
    repeats = _repeats(design, answers)
    suspects = repeats >= np.maximum(
        SMALLEST_SHARE * design.answered_blocks(answers).sum(axis=1), FEWEST_BLOCKS
    )
    if suspects.any():
        random = np.random.default_rng(seed)
        start = model.start(answers, ASSUMED_LOADING * design.keys, np.eye(len(design.traits)))
        complete, _ = design.simulate(model.parameters(start), SIMULATED, random)
        honest = skipped_like(design, complete, answers[random.integers(len(answers), size=SIMULATED)])
        suspects &= repeats > _repeats(design, honest).max(axis=1, keepdims=True)
    return np.asarray(suspects.any(axis=0))


def _repeats(design: Design, answers: Codes) -> Integers:
    """(2, respondents): the uses of the commonest answer, and of the commonest side of a graded scale."""
    codes = block_codes(design, answers)
    sides = (np.sign(2 * codes - design.categories - 1) + 2) * (codes > 0) if design.categories > 2 else codes
    return np.array([commonest_counts(codes), commonest_counts(sides)])


def block_codes(design: Design, answers: Codes) -> NDArray[np.int16]:
    """(blocks, respondents): one number for each category or order of positions, and 0 where skipped."""
    starts, sizes = design.column_starts[:-1], np.diff(design.column_starts)
    places = (3 ** (np.arange(design.columns) - np.repeat(starts, sizes))).astype(np.int16)
    batches = np.array_split(answers, len(answers) // PEOPLE_AT_ONCE + 1)
    return np.concatenate(
        [np.add.reduceat(rows * places, starts, axis=1, dtype=np.int16) for rows in batches]
    ).T.copy()


def commonest_counts(codes: NDArray[np.int16]) -> Integers:
    return longest_runs(np.sort(codes, axis=0))


def longest_runs(codes: NDArray[np.int16]) -> Integers:
    """A skipped block does not end a run."""
    last, run, longest = np.zeros((3, codes.shape[1]), np.int16)
    for code in codes:
        answered = code != 0
        run = run * ((code == last) | ~answered) + answered
        last, longest = np.where(answered, code, last), np.maximum(longest, run)
    return longest.astype(np.int64)
