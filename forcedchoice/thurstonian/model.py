"""The Thurstonian model: from one unconstrained vector to the parameters that the likelihood reads.

Statement i has utility `sd_i * (loading_i * trait + sqrt(1 - loading_i²) * error)`, with `loading = tanh(x)`.
Pairs cannot tell `sd` from the loadings, so it is 1 unless the statement is in a larger block. Each block is
rescaled so that its error variances sum to 1. An answer says between which thresholds the second utility of a
comparison, less the first, fell. A pair has ordered thresholds of its own. In a larger block each position
has an intercept, and a comparison's one threshold is the first intercept less the second.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtri

from forcedchoice.arrays import Codes, Floats, Integers
from forcedchoice.thurstonian.design import Design, Parameters

# Beyond these a loading or a correlation is all but 1. Only a trial step of the optimiser goes so far.
LARGEST_X = 6.0
LARGEST_Y = 100.0


class Parts(NamedTuple):
    """The ranges of the unconstrained vector."""

    loadings: slice  # x, per statement
    log_sds: slice  # per statement in `Model.ranked_statements`
    intercepts: slice  # per slot in `Model.ranked_slots`
    thresholds: slice  # per pair: its middle threshold, then the logs of its `categories - 2` gaps
    correlations: slice  # the lower triangle, row by row, of a Cholesky factor with rows (y, 1) normalised


@dataclass(frozen=True, eq=False)
class Model:
    """Methods that only read a vector also take a stack of vectors, except `parameters`."""

    design: Design

    @cached_property
    def ranked_slots(self) -> Integers:
        return np.flatnonzero(self.design.sizes[self.design.slot_blocks] > 2)

    @cached_property
    def ranked_statements(self) -> Integers:
        return np.unique(self.design.slot_statements[self.ranked_slots])

    @cached_property
    def parts(self) -> Parts:
        traits = len(self.design.traits)
        lengths = (
            len(self.design.statements),
            len(self.ranked_statements),
            len(self.ranked_slots),
            len(self.design.pair_columns) * (self.design.categories - 1),
            traits * (traits - 1) // 2,
        )
        return Parts(*(slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))))

    @property
    def size(self) -> int:
        return int(self.parts.correlations.stop)

    @cached_property
    def gap_signs(self) -> Floats:
        """(gaps, thresholds): a pair's thresholds are its middle one plus `gaps @ gap_signs`."""
        count = self.design.categories - 1
        above = np.arange(count - 1)[:, None] < np.arange(count)
        signs: Floats = above.astype(float) - above[:, [(count - 1) // 2]]
        return signs

    def pair_thresholds(self, vector: Floats) -> tuple[Floats, Floats]:
        """The pairs' thresholds and the gaps between them."""
        shape = (*vector.shape[:-1], len(self.design.pair_columns), self.design.categories - 1)
        free = vector[..., self.parts.thresholds].reshape(shape)
        gaps = np.exp(np.clip(free[..., 1:], -12, 5))
        return free[..., :1] + gaps @ self.gap_signs, gaps

    def thresholds(self, vector: Floats) -> Floats:
        thresholds = np.empty((*vector.shape[:-1], self.design.columns, self.design.categories - 1))
        thresholds[..., 0] = (self._intercept_contrasts @ vector[..., self.parts.intercepts].T).T
        thresholds[..., self.design.pair_columns, :] = self.pair_thresholds(vector)[0]
        return thresholds

    def cholesky(self, vector: Floats) -> Floats:
        rows = np.tile(np.eye(len(self.design.traits)), (*vector.shape[:-1], 1, 1))
        rows[..., *self._below_diagonal] = np.clip(
            vector[..., self.parts.correlations], -LARGEST_Y, LARGEST_Y
        )
        factor: Floats = rows / np.linalg.norm(rows, axis=-1, keepdims=True)
        return factor

    def correlations(self, vector: Floats) -> Floats:
        factor = self.cholesky(vector)
        return factor @ factor.swapaxes(-1, -2)

    def utilities(self, vector: Floats) -> tuple[Floats, Floats]:
        """Each statement's standardised loading and the SD of its utility."""
        loadings = np.tanh(np.clip(vector[..., self.parts.loadings], -LARGEST_X, LARGEST_X))
        sds = np.ones_like(loadings)
        sds[..., self.ranked_statements] = np.exp(np.clip(vector[..., self.parts.log_sds], -5, 5))
        return loadings, sds

    def parameters(self, vector: Floats) -> Parameters:
        loadings, sds = self.utilities(vector)
        slopes, errors, _ = self.design.rescaled(sds * loadings, sds**2 * (1 - loadings**2))
        return Parameters(slopes, errors, self.thresholds(vector), self.correlations(vector))

    def oriented(self, vector: Floats) -> Floats:
        """Mirror each trait whose loadings go against its keys, which leaves the likelihood as it is."""
        design, oriented = self.design, vector.copy()
        agreement = np.bincount(design.statement_traits, design.keys * self.utilities(vector)[0])
        signs = np.where(agreement < 0, -1, 1)
        oriented[self.parts.loadings] *= signs[design.statement_traits]
        oriented[self.parts.correlations] *= np.outer(signs, signs)[self._below_diagonal]
        return oriented

    def pull_back(self, vector: Floats, gradients: Floats) -> Floats:
        """The chain rule. Each column of `gradients` is laid out as `Design.statistics` says."""
        design, parts, columns = self.design, self.parts, gradients.shape[1]
        by_slope, by_error, by_threshold, moments = (gradients[part] for part in design.statistics)
        result = np.empty((self.size, columns))

        loadings, sds = self.utilities(vector)
        slopes, errors, scales = design.rescaled(sds * loadings, sds**2 * (1 - loadings**2))
        by_log_error = errors[:, None] * by_error[design.error_rows]
        by_log_sd = slopes[:, None] * by_slope + 2 * by_log_error
        by_rescaling = errors[:, None] * (design.block_sums @ by_log_sd)[design.slot_blocks]
        by_loading = design.statement_sums @ (by_slope / scales[:, None]) * (sds * (1 - loadings**2))[:, None]
        by_uniqueness = design.statement_sums @ (2 * by_log_error - by_rescaling) * loadings[:, None]
        result[parts.loadings] = by_loading - by_uniqueness
        result[parts.log_sds] = (design.statement_sums @ (by_log_sd - by_rescaling))[self.ranked_statements]

        by_threshold = by_threshold.reshape(design.columns, -1, columns)
        result[parts.intercepts] = self._intercept_sums @ by_threshold[:, 0]
        of_pairs = by_threshold[design.pair_columns]
        by_gap = self.pair_thresholds(vector)[1][:, :, None] * (self.gap_signs @ of_pairs)
        by_free = np.concatenate([of_pairs.sum(axis=1, keepdims=True), by_gap], axis=1)
        result[parts.thresholds] = by_free.reshape(-1, columns)
        result[parts.correlations] = self._pull_back_correlations(vector, moments)
        return result

    def _pull_back_correlations(self, vector: Floats, moments: Floats) -> Floats:
        """With M the posterior second moments less R, the gradient in the factor L is R⁻¹ M R⁻¹ L."""
        factor = self.cholesky(vector)
        inverse = np.linalg.inv(factor)
        by_factor = inverse.T @ inverse @ moments.T[:, self.design.moment_rows] @ inverse.T
        along_rows = (by_factor * factor).sum(axis=2, keepdims=True)
        by_row: Floats = (by_factor - along_rows * factor) * np.diag(factor)[:, None]
        return by_row[:, *self._below_diagonal].T

    def correlation_vector(self, correlations: Floats) -> Floats:
        factor = np.linalg.cholesky(correlations)
        free: Floats = (factor / np.diag(factor)[:, None])[self._below_diagonal]
        return free

    def start(self, answers: Codes, loadings: Floats, correlations: Floats) -> Floats:
        """The vector with these loadings and correlations that gives the answers' own proportions."""
        vector = np.zeros(self.size)
        vector[self.parts.loadings] = np.arctanh(loadings)
        vector[self.parts.correlations] = self.correlation_vector(correlations)
        counts = self.design.counts(answers) + 0.5
        below = np.cumsum(counts, axis=1)[:, :-1] / counts.sum(axis=1, keepdims=True)
        spreads = np.sqrt(np.diag(self.design.difference_covariance(self.parameters(vector))))
        thresholds = ndtri(below) * spreads[:, None]
        of_pairs = thresholds[self.design.pair_columns]
        middle = of_pairs[:, [(of_pairs.shape[1] - 1) // 2]]
        vector[self.parts.thresholds] = np.hstack([middle, np.log(np.diff(of_pairs))]).ravel()
        sizes = self.design.sizes[self.design.slot_blocks[self.ranked_slots]]
        vector[self.parts.intercepts] = self._intercept_sums @ thresholds[:, 0] / sizes
        return vector

    @cached_property
    def _below_diagonal(self) -> tuple[Integers, Integers]:
        return np.tril_indices(len(self.design.traits), -1)

    @cached_property
    def _intercept_contrasts(self) -> csr_array:
        return -self.design.differences[:, self.ranked_slots]

    @cached_property
    def _intercept_sums(self) -> csr_array:
        return self._intercept_contrasts.T.tocsr()
