"""Respondents who give the same answer again and again, whatever the statements say."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from forcedchoice.arrays import Codes, Flags, Floats, Integers
from forcedchoice.diagnostics.sample import Sample, batches
from forcedchoice.thurstonian.design import Design

# Both limits also lie beyond all but this share of the model's own respondents.
FALSE_FLAGS = 0.001
SHORTEST_RUN = 8
SMALLEST_SHARE = 0.8
MOST_SIMULATED = 20_000


class StraightLining(NamedTuple):
    longest_runs: Integers  # of blocks in a row with the same answer; a skipped block does not end a run
    same_shares: Floats  # of the answered blocks, those with the respondent's commonest answer
    flagged: Flags
    run_limit: int


def straight_lining(sample: Sample) -> StraightLining:
    """The same answer is the same category, or the same order of positions."""
    runs, commonest, answered = _repeats(sample.design, sample.answers)
    usual_runs, usual_commonest, _ = _repeats(sample.design, sample.simulated[:MOST_SIMULATED])
    run_limit, count_limit = map(_limit, (usual_runs, usual_commonest))
    shares = commonest / np.where(answered, answered, np.nan)
    # The share catches those whose blocks were shown in another order than the form's.
    flagged = (runs >= run_limit) | ((commonest >= count_limit) & (shares >= SMALLEST_SHARE))
    return StraightLining(runs, shares, flagged, run_limit)


def _limit(usual: Integers) -> int:
    return max(int(np.quantile(usual, 1 - FALSE_FLAGS, method="higher")) + 1, SHORTEST_RUN)


def _repeats(design: Design, answers: Codes) -> tuple[Integers, Integers, Integers]:
    """Each respondent's longest run, uses of their commonest answer, and blocks answered."""
    starts, sizes = design.column_starts[:-1], np.diff(design.column_starts)
    places = (3 ** (np.arange(design.columns) - np.repeat(starts, sizes))).astype(np.int16)
    codes = np.concatenate(
        [
            np.add.reduceat(answers[rows] * places, starts, axis=1, dtype=np.int16)
            for rows in batches(len(answers))
        ]
    ).T.copy()
    return _longest_runs(codes), _longest_runs(np.sort(codes, axis=0)), np.count_nonzero(codes, axis=0)


def _longest_runs(codes: NDArray[np.int16]) -> Integers:
    """`codes` is (blocks, respondents), and 0 where skipped."""
    last, run, longest = np.zeros((3, codes.shape[1]), np.int16)
    for code in codes:
        answered = code != 0
        run = run * ((code == last) | ~answered) + answered
        last, longest = np.where(answered, code, last), np.maximum(longest, run)
    return longest.astype(np.int64)
