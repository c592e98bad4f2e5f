"""Respondents who give one answer throughout.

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
    """Those who repeat one answer in most blocks, and more often than any simulated honest respondent."""
    design = model.design
    codes = block_codes(design, answers)
    commonest = commonest_counts(codes)
    suspects = commonest >= np.maximum(SMALLEST_SHARE * np.count_nonzero(codes, axis=0), FEWEST_BLOCKS)
    if not suspects.any():
        return suspects
    random = np.random.default_rng(seed)
    parameters = model.parameters(
        model.start(answers, ASSUMED_LOADING * design.keys, np.eye(len(design.traits)))
    )
    complete, _ = design.simulate(parameters, SIMULATED, random)
    honest = skipped_like(design, complete, answers[random.integers(len(answers), size=SIMULATED)])
    return np.asarray(suspects & (commonest > commonest_counts(block_codes(design, honest)).max()))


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
