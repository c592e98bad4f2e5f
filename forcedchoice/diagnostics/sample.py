"""The answers of a fit, beside those that its model would give."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from forcedchoice.arrays import Codes, Flags, Integers
from forcedchoice.responses import SKIPPED
from forcedchoice.thurstonian.design import Design, Parameters
from forcedchoice.thurstonian.orders import skipped_like

ROWS_AT_ONCE = 2000
SIMULATED_PER_RESPONDENT = 5
FEWEST_SIMULATED, MOST_SIMULATED = 4000, 100_000

Singles = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Sample:
    """Simulated respondents skip what real ones skipped, so a statistic means the same in both."""

    design: Design
    parameters: Parameters
    answers: Codes
    complete: Codes  # the simulated answers, before anything is hidden
    simulated: Codes
    seed: int

    @classmethod
    def of(cls, design: Design, parameters: Parameters, answers: Codes, seed: int) -> "Sample":
        # A stream of its own: the answers may have been simulated with this very seed.
        random = np.random.default_rng([seed, 1])
        people = min(max(SIMULATED_PER_RESPONDENT * len(answers), FEWEST_SIMULATED), MOST_SIMULATED)
        simulated = complete = design.simulate(parameters, people, random)[0]
        if not answers.all():
            examples = np.resize(random.permutation(np.flatnonzero(answers.any(axis=1))), people)
            simulated = np.concatenate(
                [skipped_like(design, complete[rows], answers[examples[rows]]) for rows in batches(people)]
            )
        return cls(design, parameters, answers, complete, simulated, seed)

    @cached_property
    def column_blocks(self) -> Integers:
        return self.design.slot_blocks[self.design.column_slots[:, 0]]

    def in_answered_block(self, answers: Codes) -> Flags:
        """Unlike `answers != SKIPPED`, this includes the comparisons that most and least leave open."""
        if len(self.design.sizes) == self.design.columns:
            return np.asarray(answers != SKIPPED)
        return self.design.answered_blocks(answers)[:, self.column_blocks]


def batches(rows: int) -> Iterator[slice]:
    return (slice(start, start + ROWS_AT_ONCE) for start in range(0, rows, ROWS_AT_ONCE))


def leanings(categories: int) -> Singles:
    """For each answer code: from -1 for the first statement to 1 for the second, and 0 if skipped."""
    return np.insert(np.linspace(-1, 1, categories, dtype=np.float32), SKIPPED, 0)
