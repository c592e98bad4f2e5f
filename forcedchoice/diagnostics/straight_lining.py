"""Respondents who give the same answer again and again, whatever the statements say."""

from typing import NamedTuple

import numpy as np

from forcedchoice.arrays import Codes, Flags, Floats, Integers
from forcedchoice.diagnostics.sample import Sample
from forcedchoice.thurstonian.design import Design
from forcedchoice.thurstonian.straight_liners import block_codes, commonest_counts, longest_runs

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
    codes = block_codes(design, answers)
    return longest_runs(codes), commonest_counts(codes), np.count_nonzero(codes, axis=0)
