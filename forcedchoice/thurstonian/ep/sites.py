"""Match each answer's Gaussian site to its interval, for all answers at once, until none moves."""

from typing import NamedTuple

from forcedchoice.compiling import without_allocation
from forcedchoice.thurstonian.ep.gaussian import Inputs, State, difference_posteriors, trait_posterior
from forcedchoice.thurstonian.ep.lanes import LaneArray, Lanes, largest, maximum, sqrt
from forcedchoice.thurstonian.ep.normal import SQRT_2PI, interval, log

MAX_SWEEPS = 200


class Matches(NamedTuple):
    """Each answer's interval, and what matching it gave. Every array is (columns,)."""

    lows: LaneArray
    highs: LaneArray
    by_low: LaneArray  # the gradient of the log likelihood in each bound
    by_high: LaneArray
    factors: LaneArray  # the answer's squared share of the likelihood is `factor * exp(exponent)`
    exponents: LaneArray


@without_allocation
def converge(inputs: Inputs, state: State, matches: Matches, tolerance: float) -> Lanes:
    """Returns the log marginal likelihood."""
    step, previous, log_likelihood = 1.0, 1e300, 0.0
    for _ in range(MAX_SWEEPS):
        log_likelihood = trait_posterior(inputs, state)
        difference_posteriors(inputs, state)
        movement = _match(inputs, state, matches, step)
        if not movement > tolerance**2:
            break
        # Sites that repeat each other overshoot together, and shorter steps cure that.
        if movement > 0.3 * previous:
            step = max(0.75 * step, 0.3)
        previous = movement
    for column in range(len(matches.lows)):
        log_likelihood = log_likelihood + 0.5 * (log(matches.factors[column]) + matches.exponents[column])
    return log_likelihood


@without_allocation
def _match(inputs: Inputs, state: State, matches: Matches, step: float) -> float:
    """Update every site. Returns the squared distance moved, in posterior SDs, by whoever moved most."""
    movement = 0.0
    for column in range(len(matches.lows)):
        mean, variance = state.difference_means[column], state.difference_variances[column]
        precision, shift = state.precisions[column], state.shifts[column]
        widening = 1.0 / maximum(1.0 - precision * variance, 1e-12)
        cavity_mean, cavity_variance = widening * (mean - variance * shift), widening * variance
        scale = 1.0 / sqrt(inputs.noise[column] + cavity_variance)
        low, high = (
            scale * (matches.lows[column] - cavity_mean),
            scale * (matches.highs[column] - cavity_mean),
        )
        at_low, at_high, near, mass = interval(low, high)

        slope = scale * (at_low - at_high)
        curvature = slope * slope + scale * scale * (high * at_high - low * at_low)
        gain = 1.0 / maximum(1.0 - curvature * cavity_variance, 1e-6)
        precision_change = maximum(gain * curvature, 0.0) - precision
        shift_change = gain * (slope + curvature * cavity_mean) - shift
        state.precisions[column] = precision + step * precision_change
        state.shifts[column] = shift + step * shift_change
        pull, squeeze = shift_change - precision_change * mean, precision_change * variance
        movement = movement + pull * pull * variance + 0.5 * squeeze * squeeze

        matches.by_low[column], matches.by_high[column] = 0.0 - scale * at_low, scale * at_high
        matches.factors[column] = mass * mass * widening * (1 / SQRT_2PI**2)
        site_at_cavity = shift * (mean + (1.0 - precision * variance) * cavity_mean)
        site_at_cavity -= precision * cavity_mean * (mean - variance * shift)
        matches.exponents[column] = 0.0 - near * near - site_at_cavity
    return float(largest(movement))
