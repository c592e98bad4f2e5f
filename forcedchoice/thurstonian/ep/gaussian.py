"""Given the Gaussian sites: the posterior of the traits and of each comparison's utility difference.

A pair's site sits on the part of its difference that the traits explain. A larger block's sites sit on the
differences themselves, errors included, and the errors are integrated out together. With site precision Ω and
shift η on the block's utilities and error variances Ψ, the utilities given the traits have covariance
E = (Ψ⁻¹ + Ω)⁻¹, and their means feel the precision Ψ⁻¹ - Ψ⁻¹EΨ⁻¹ and the shift Ψ⁻¹Eη.
"""

from typing import NamedTuple

from forcedchoice.arrays import Floats, Integers
from forcedchoice.compiling import inlined, without_allocation
from forcedchoice.thurstonian.ep.lanes import LaneArray, Lanes
from forcedchoice.thurstonian.ep.normal import log


class Inputs(NamedTuple):
    """A design and its parameters as the kernels read them."""

    slot_starts: Integers
    column_starts: Integers
    column_slots: Integers
    slot_traits: Integers
    pair_columns: Integers
    ranked_blocks: Integers
    slopes: Floats
    error_precisions: Floats
    noise: Floats  # (columns,): 1 for a pair, whose site leaves out the error, and otherwise 0
    bounds: Floats  # (columns, categories + 1, 2): each answer's interval; a skipped answer's is unbounded
    correlations: Floats
    prior_precision: Floats
    prior_log_scale: float  # -log det(correlations)/2


class State(NamedTuple):
    """Eight respondents' posterior."""

    precisions: LaneArray  # (columns,), the sites
    shifts: LaneArray
    mean: LaneArray  # (traits,)
    covariance: LaneArray  # (traits, traits)
    difference_means: LaneArray  # (columns,)
    difference_variances: LaneArray
    within: LaneArray  # (slots, 4): E
    within_means: LaneArray  # (slots,): Eη
    matrix: LaneArray  # (4, 4) of scratch
    other_matrix: LaneArray
    vector: LaneArray  # scratch, at least 4 and as long as `mean`
    trait_shift: LaneArray


@inlined
def _invert(matrix: LaneArray, size: int, column: LaneArray) -> Lanes:
    """Invert in place by the sweep operator, reading the lower triangle. Returns the determinant."""
    determinant = 1.0
    for k in range(size):
        determinant = determinant * matrix[k, k]
        pivot = 1.0 / matrix[k, k]
        for i in range(size):
            column[i] = matrix[max(i, k), min(i, k)]
        for i in range(size):
            factor = column[i] * pivot
            for j in range(i + 1):
                matrix[i, j] -= factor * column[j]
        for i in range(size):
            matrix[max(i, k), min(i, k)] = column[i] * pivot
        matrix[k, k] = 0.0 - pivot
    for i in range(size):
        for j in range(i + 1):
            matrix[i, j] = matrix[j, i] = 0.0 - matrix[i, j]
    return determinant


@without_allocation
def trait_posterior(inputs: Inputs, state: State) -> Lanes:
    """Fill the traits' mean and covariance. Returns the log of the sites' expectation under the prior."""
    traits, slopes = inputs.slot_traits, inputs.slopes
    precision, shift, size = state.covariance, state.trait_shift, len(state.mean)
    for t in range(size):
        shift[t] = 0.0
        for s in range(t + 1):
            precision[t, s] = inputs.prior_precision[t, s]
    for column in inputs.pair_columns:
        first = inputs.column_slots[column, 0]
        t, s, a, b = traits[first], traits[first + 1], -slopes[first], slopes[first + 1]
        weight = state.precisions[column]
        precision[t, t] += weight * (a * a)
        precision[s, s] += weight * (b * b)
        precision[max(t, s), min(t, s)] += weight * (a * b * (2 if t == s else 1))
        shift[t] += state.shifts[column] * a
        shift[s] += state.shifts[column] * b
    twice_log = _add_ranked_blocks(inputs, state)
    twice_log -= log(_invert(precision, size, state.vector))
    for t in range(size):
        total = 0.0
        for s in range(size):
            total = total + state.covariance[t, s] * shift[s]
        state.mean[t] = total
        twice_log += total * shift[t]
    return 0.5 * twice_log + inputs.prior_log_scale


@without_allocation
def _add_ranked_blocks(inputs: Inputs, state: State) -> Lanes:
    traits, slopes, errors = inputs.slot_traits, inputs.slopes, inputs.error_precisions
    within, shift = state.matrix, state.other_matrix
    twice_log = 0.0
    for block in inputs.ranked_blocks:
        start = inputs.slot_starts[block]
        size = inputs.slot_starts[block + 1] - start
        unconstrained = 1.0
        for i in range(size):
            within[i, i], shift[0, i] = errors[start + i], 0.0
            unconstrained /= errors[start + i]
        for column in range(inputs.column_starts[block], inputs.column_starts[block + 1]):
            i, j = inputs.column_slots[column, 0] - start, inputs.column_slots[column, 1] - start
            within[i, i] += state.precisions[column]
            within[j, j] += state.precisions[column]
            within[j, i] = 0.0 - state.precisions[column]
            shift[0, i] -= state.shifts[column]
            shift[0, j] += state.shifts[column]
        twice_log = twice_log - log(_invert(within, size, state.vector) * unconstrained)
        for i in range(size):
            slot, mean = start + i, 0.0
            for j in range(size):
                other = start + j
                state.within[slot, j] = within[i, j]
                mean = mean + within[i, j] * shift[0, j]
                if traits[slot] >= traits[other]:
                    felt = felt_precision(inputs, within[i, j], slot, other)
                    state.covariance[traits[slot], traits[other]] += felt * (slopes[slot] * slopes[other])
            state.within_means[slot] = mean
            state.trait_shift[traits[slot]] += mean * (errors[slot] * slopes[slot])
            twice_log = twice_log + mean * shift[0, i]
    return twice_log


@inlined
def felt_precision(inputs: Inputs, within: Lanes, slot: int, other: int) -> Lanes:
    """An entry of Ψ⁻¹ - Ψ⁻¹EΨ⁻¹."""
    errors = inputs.error_precisions
    return (errors[slot] if slot == other else 0.0) - within * (errors[slot] * errors[other])


@without_allocation
def difference_posteriors(inputs: Inputs, state: State) -> None:
    traits, slopes, covariance = inputs.slot_traits, inputs.slopes, state.covariance
    for column in inputs.pair_columns:
        first = inputs.column_slots[column, 0]
        t, s, a, b = traits[first], traits[first + 1], -slopes[first], slopes[first + 1]
        state.difference_means[column] = a * state.mean[t] + b * state.mean[s]
        state.difference_variances[column] = (
            a * a * covariance[t, t] + 2 * a * b * covariance[t, s] + b * b * covariance[s, s]
        )
    weights = state.vector
    for block in inputs.ranked_blocks:
        start, stop = inputs.slot_starts[block], inputs.slot_starts[block + 1]
        for column in range(inputs.column_starts[block], inputs.column_starts[block + 1]):
            first, second = inputs.column_slots[column, 0], inputs.column_slots[column, 1]
            i, j = first - start, second - start
            mean = state.within_means[second] - state.within_means[first]
            variance = state.within[first, i] + state.within[second, j] - 2.0 * state.within[first, j]
            for k in range(stop - start):
                slot = start + k
                weights[k] = (state.within[second, k] - state.within[first, k]) * (
                    inputs.error_precisions[slot] * slopes[slot]
                )
                mean += weights[k] * state.mean[traits[slot]]
                row = 0.5 * weights[k] * covariance[traits[slot], traits[slot]]
                for m in range(k):
                    row += weights[m] * covariance[traits[slot], traits[start + m]]
                variance += 2.0 * weights[k] * row
            state.difference_means[column], state.difference_variances[column] = mean, variance
