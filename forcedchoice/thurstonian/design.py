"""A form or a rating scale as index arrays, and the parameters that its likelihood reads.

A slot is a statement's place in a block, and a column is a comparison of two slots. A rating-scale item is a
pair whose first slot is empty, so that one likelihood serves both.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, combinations, pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from forcedchoice.arrays import Codes, Flags, Floats, Integers
from forcedchoice.bank import Statement, traits_of
from forcedchoice.form import Form
from forcedchoice.responses import SKIPPED
from forcedchoice.storage import StoredFloats

EMPTY = -1
PEOPLE_AT_ONCE = 1000


class Parameters(NamedTuple):
    """A slot's utility is `slope * trait + error`. Each block's error variances sum to 1."""

    slopes: StoredFloats  # (slots,)
    error_variances: StoredFloats  # (slots,)
    thresholds: StoredFloats  # (columns, categories - 1), on the second utility less the first
    correlations: StoredFloats  # (traits, traits)


class Statistics(NamedTuple):
    """The rows of a likelihood gradient."""

    slopes: slice
    error_variances: slice  # a row of zeros for the pairs, then a row for each slot of a larger block
    thresholds: slice
    moments: slice  # the lower triangle of the traits' posterior second moments less their correlations


@dataclass(frozen=True, eq=False)
class Design:
    statements: tuple[Statement, ...]
    slot_statements: Integers
    sizes: Integers  # (blocks,)
    categories: int

    @classmethod
    def of_form(cls, form: Form, categories: int) -> "Design":
        index = {statement.item: number for number, statement in enumerate(form.statements)}
        slots = [index[statement.item] for block in form.blocks for statement in block.statements]
        sizes = [len(block.statements) for block in form.blocks]
        return cls(form.statements, np.array(slots), np.array(sizes), categories)

    @classmethod
    def of_ratings(cls, statements: Sequence[Statement], categories: int) -> "Design":
        slots = [slot for number in range(len(statements)) for slot in (EMPTY, number)]
        return cls(tuple(statements), np.array(slots), np.full(len(statements), 2), categories)

    @cached_property
    def traits(self) -> tuple[str, ...]:
        return traits_of(self.statements)

    @cached_property
    def statement_traits(self) -> Integers:
        return np.array([self.traits.index(statement.trait) for statement in self.statements])

    @cached_property
    def keys(self) -> Floats:
        return np.array([statement.key for statement in self.statements], dtype=float)

    @cached_property
    def slot_traits(self) -> Integers:
        return self.statement_traits[self.slot_statements]

    @cached_property
    def slot_blocks(self) -> Integers:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def slot_starts(self) -> Integers:
        return np.cumsum([0, *self.sizes])

    @cached_property
    def column_starts(self) -> Integers:
        return np.cumsum([0, *(self.sizes * (self.sizes - 1) // 2)])

    @property
    def columns(self) -> int:
        return int(self.column_starts[-1])

    @cached_property
    def pair_columns(self) -> Integers:
        return self.column_starts[np.flatnonzero(self.sizes == 2)]

    @cached_property
    def column_slots(self) -> Integers:
        """(columns, 2): the first and second slot of each comparison."""
        blocks = pairwise(self.slot_starts.tolist())
        return np.array([pair for ends in blocks for pair in combinations(range(*ends), 2)])

    @cached_property
    def differences(self) -> csr_array:
        """(columns, slots): turns utilities into each comparison's second less its first."""
        rows, signs = np.repeat(np.arange(self.columns), 2), np.tile([-1.0, 1.0], self.columns)
        return csr_array((signs, (rows, self.column_slots.ravel())))

    @cached_property
    def mixed_keyed(self) -> Flags:
        """(columns,): whether the comparison's two statements have different keys."""
        return np.asarray(self.differences @ self.keys[self.slot_statements] != 0)

    @cached_property
    def block_sums(self) -> csr_array:
        return _sums(self.slot_blocks)

    @cached_property
    def statement_sums(self) -> csr_array:
        return _sums(self.slot_statements)

    @cached_property
    def error_rows(self) -> Integers:
        """Each slot's row within `statistics.error_variances`."""
        ranked = self.sizes[self.slot_blocks] > 2
        return np.where(ranked, np.cumsum(ranked), 0)

    @cached_property
    def moment_traits(self) -> tuple[Integers, Integers]:
        """The two traits of each row of `statistics.moments`."""
        return np.tril_indices(len(self.traits))

    @cached_property
    def moment_rows(self) -> Integers:
        """(traits, traits): each entry's row within `statistics.moments`."""
        index = np.arange(len(self.traits))
        larger = np.maximum.outer(index, index)
        rows: Integers = larger * (larger + 1) // 2 + np.minimum.outer(index, index)
        return rows

    @cached_property
    def statistics(self) -> Statistics:
        lengths = (
            len(self.slot_statements),
            int(self.error_rows.max()) + 1,
            self.columns * (self.categories - 1),
            int(self.moment_rows.max()) + 1,
        )
        return Statistics(*(slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))))

    def rescaled(self, loadings: Floats, uniquenesses: Floats) -> tuple[Floats, Floats, Floats]:
        """Each slot's slope, its error variance, and the scale that its utility was divided by."""
        filled = self.slot_statements != EMPTY
        errors = uniquenesses[..., self.slot_statements] * filled
        scales = np.sqrt(np.add.reduceat(errors, self.slot_starts[:-1], axis=-1))[..., self.slot_blocks]
        return loadings[..., self.slot_statements] * filled / scales, errors / scales**2, scales

    def trait_weights(self, parameters: Parameters) -> Floats:
        """(columns, traits): how each comparison's utility difference depends on the traits."""
        by_slot = np.eye(len(self.traits))[self.slot_traits] * parameters.slopes[:, None]
        return np.asarray(self.differences @ by_slot)

    def difference_covariance(self, parameters: Parameters) -> Floats:
        """(columns, columns): the population covariance of the utility differences."""
        weights = self.trait_weights(parameters)
        errors = (self.differences * parameters.error_variances) @ self.differences.T
        return np.asarray(weights @ parameters.correlations @ weights.T + errors.toarray())

    def simulate(
        self, parameters: Parameters, people: int, random: np.random.Generator
    ) -> tuple[Codes, Floats]:
        """Complete answers of simulated respondents, and their true scores."""
        scores = (
            random.standard_normal((people, len(self.traits))) @ np.linalg.cholesky(parameters.correlations).T
        )
        answers = np.ones((people, self.columns), dtype=np.int8)
        weights = self.trait_weights(parameters).T
        # A pair's two errors act as one, which halves the random numbers.
        errors = self.differences * np.sqrt(parameters.error_variances) if self.error_rows.any() else None
        for start in range(0, people, PEOPLE_AT_ONCE):
            rows = slice(start, start + PEOPLE_AT_ONCE)
            differences = scores[rows] @ weights
            if errors is None:
                differences += random.standard_normal(differences.shape)
            else:
                differences += (errors @ random.standard_normal((errors.shape[1], len(differences)))).T
            for thresholds in parameters.thresholds.T:
                answers[rows] += differences > np.ascontiguousarray(thresholds)
        return answers, scores

    def answered_blocks(self, answers: Codes) -> Flags:
        """(respondents, blocks): whether any of the block's comparisons has an answer."""
        return np.logical_or.reduceat(answers != SKIPPED, self.column_starts[:-1], axis=1)

    def counts(self, answers: Codes) -> Integers:
        """(columns, categories): how often each answer was given."""
        return np.array([np.bincount(column, minlength=self.categories + 1)[1:] for column in answers.T])


def _sums(groups: Integers) -> csr_array:
    slots = np.flatnonzero(groups != EMPTY)
    shape = (int(groups.max()) + 1, len(groups))
    return csr_array((np.ones(len(slots)), (groups[slots], slots)), shape=shape)
