"""The gradient of the marginal likelihood. At the fixed point the sites may be held still."""

from forcedchoice.arrays import Codes, Floats
from forcedchoice.compiling import without_allocation
from forcedchoice.thurstonian.ep.gaussian import Inputs, State, felt_precision
from forcedchoice.thurstonian.ep.lanes import WIDTH, LaneArray
from forcedchoice.thurstonian.ep.sites import Matches


@without_allocation
def add_pair_gradient(inputs: Inputs, state: State, matches: Matches, by_slope: LaneArray) -> None:
    traits, slopes, covariance = inputs.slot_traits, inputs.slopes, state.covariance
    for column in inputs.pair_columns:
        first = inputs.column_slots[column, 0]
        t, s, a, b = traits[first], traits[first + 1], -slopes[first], slopes[first + 1]
        residual, weight = 0.0 - matches.by_low[column] - matches.by_high[column], state.precisions[column]
        by_slope[first] -= residual * state.mean[t] - weight * (a * covariance[t, t] + b * covariance[t, s])
        by_slope[first + 1] += residual * state.mean[s] - weight * (
            a * covariance[t, s] + b * covariance[s, s]
        )


@without_allocation
def add_ranked_gradient(inputs: Inputs, state: State, by_slope: LaneArray, by_error: LaneArray) -> None:
    traits, slopes, felt = inputs.slot_traits, inputs.slopes, state.vector
    error_row = 0
    for block in inputs.ranked_blocks:
        start, stop = inputs.slot_starts[block], inputs.slot_starts[block + 1]
        for slot in range(start, stop):
            own = felt_precision(inputs, state.within[slot, slot - start], slot, slot)
            residual = state.within_means[slot] * inputs.error_precisions[slot]
            for other in range(start, stop):
                k = other - start
                felt[k] = felt_precision(inputs, state.within[slot, k], slot, other) * slopes[other]
                residual -= felt[k] * state.mean[traits[other]]
            explained = 0.0
            for other in range(start, stop):
                pulled = 0.0
                for third in range(start, stop):
                    pulled = pulled + felt[third - start] * state.covariance[traits[other], traits[third]]
                explained = explained + felt[other - start] * pulled
                if other == slot:
                    by_slope[slot] += residual * state.mean[traits[slot]] - pulled
            error_row += 1
            by_error[error_row] += 0.5 * (residual * residual - own + explained)


@without_allocation
def add_threshold_gradient(answers: Codes, by_low: Floats, by_high: Floats, by_threshold: Floats) -> None:
    """Each respondent moves other thresholds, so this works on plain (rows, WIDTH) arrays."""
    count = len(by_threshold) // len(answers)
    for column in range(len(answers)):
        for lane in range(WIDTH):
            # The gradient in an open bound is zero, so it does no harm at the nearest threshold.
            answer = answers[column, lane]
            by_threshold[column * count + max(answer - 2, 0), lane] += by_low[column, lane]
            by_threshold[column * count + max(min(answer, count) - 1, 0), lane] += by_high[column, lane]


@without_allocation
def add_moments(inputs: Inputs, state: State, moments: LaneArray) -> None:
    row = 0
    for t in range(len(state.mean)):
        for s in range(t + 1):
            moments[row] += state.mean[t] * state.mean[s] + state.covariance[t, s] - inputs.correlations[t, s]
            row += 1
