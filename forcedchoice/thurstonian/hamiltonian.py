"""A short run of Hamiltonian Monte Carlo, for samples too small for the normal approximation.

With many traits and few respondents, the normal approximation overstates the loadings and understates their
errors. The approximation is still close enough to whiten the posterior, and the respondents' traits are
integrated out, so a few gradients give an almost independent draw.
"""

from functools import partial

import numpy as np

from forcedchoice.analysis import Progress
from forcedchoice.arrays import Floats
from forcedchoice.compiling import in_parallel
from forcedchoice.thurstonian.model import Model
from forcedchoice.thurstonian.objective import Objective

FEW_RESPONDENTS = 100
FEW_PER_CORRELATION = 3
HIGH_LOADING = 0.65
FEW_MIXED = 0.1
FEW_FOR_HIGH_LOADINGS = 2000

CHAINS = 2
WARMUP = 15
DRAWS = 64
LEAPFROGS = (3, 4, 5)
TARGET_ACCEPTANCE = 0.75
LEAST_ACCEPTANCE = 0.25
# Accepting a draw needs only the log posterior, whose error is of second order in the sites.
TOLERANCE = 2.0


def needed(model: Model, vector: Floats, respondents: int) -> bool:
    """High, equally keyed loadings are nearly alike, which leaves a long ridge that no normal follows."""
    correlations = model.size - model.parts.correlations.start
    if respondents < max(FEW_RESPONDENTS, FEW_PER_CORRELATION * correlations):
        return True
    high = np.abs(model.utilities(vector)[0]).mean() > HIGH_LOADING
    return bool(high and model.design.mixed_keyed.mean() < FEW_MIXED and respondents < FEW_FOR_HIGH_LOADINGS)


def sample(
    objective: Objective, centre: Floats, root: Floats, seed: int, progress: Progress
) -> tuple[Floats, bool]:
    """(draws, size) points, and whether every chain kept moving."""
    chains = in_parallel(partial(_chain, objective, centre, root, seed, progress), range(CHAINS))
    positions, gradients, accepted = map(np.array, zip(*chains, strict=True))
    # The gradient averages zero, and is nearly minus the position, so adding it cancels most of the noise.
    whitened = (positions + gradients.mean(axis=(0, 1))).reshape(CHAINS * DRAWS, -1)[:, :-1]
    return centre + whitened @ root.T, bool(accepted.mean(axis=1).min() > LEAST_ACCEPTANCE)


def _chain(
    objective: Objective, centre: Floats, root: Floats, seed: int, progress: Progress, chain: int
) -> tuple[Floats, Floats, Floats]:
    """A position is the whitened point, and then the loading prior's log spread."""
    random, likelihood, prior = (
        np.random.default_rng([seed, chain]),
        objective.new_likelihood(),
        objective.loadings,
    )
    spread_step = (len(prior.precisions) + 3) ** -0.5

    def at(position: Floats) -> tuple[float, Floats]:
        point = centre + root @ position[:-1]
        value, gradient = objective.without_loading_prior(point, likelihood, TOLERANCE)
        of_prior, by_point, by_spread = prior.exact(point, np.log(prior.spread) + spread_step * position[-1])
        return value + of_prior, np.append((gradient + by_point) @ root, spread_step * by_spread)

    position, step = 0.7 * random.standard_normal(len(centre) + 1), 1.6 * len(centre) ** -0.25
    value, gradient = at(position)
    kept = []
    for iteration in range(WARMUP + DRAWS):
        momentum = random.standard_normal(len(position))
        energy, moved, new_gradient = 0.5 * momentum @ momentum - value, position, gradient
        # Where the steps must be short, more of them keep the distance.
        for _ in range(round(random.choice(LEAPFROGS) * np.clip(0.35 / step, 1, 3))):
            momentum = momentum + 0.5 * step * new_gradient
            moved = moved + step * momentum
            new_value, new_gradient = at(moved)
            momentum = momentum + 0.5 * step * new_gradient
            if not (gain := energy + new_value - 0.5 * momentum @ momentum) > -100:
                gain = -np.inf
                break
        acceptance = np.exp(min(gain, 0))
        if random.random() < acceptance:
            position, value, gradient = moved, new_value, new_gradient
        # Tuning fades but never stops, because a falling spread calls for shorter steps.
        step *= np.exp(0.3 * min(1, WARMUP / (iteration + 1)) * (acceptance - TARGET_ACCEPTANCE))
        if iteration >= WARMUP:
            kept.append((position, gradient, acceptance))
        if chain == 0:
            progress((iteration + 1) / (WARMUP + DRAWS), "Sampling the parameters")
    positions, gradients, accepted = map(np.array, zip(*kept, strict=True))
    return positions, gradients, accepted
