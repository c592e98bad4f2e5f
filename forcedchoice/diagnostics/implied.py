"""The shares and correlations of complete answers that a model implies, with no simulation."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from forcedchoice.arrays import Floats
from forcedchoice.diagnostics.sample import leanings
from forcedchoice.thurstonian.design import Design, Parameters


class Implied(NamedTuple):
    shares: Floats  # (columns, categories)
    means: Floats  # (columns,), of the leanings
    sds: Floats
    correlations: Floats  # (columns, columns)
    with_traits: Floats  # (columns, traits): more correlations


def implied_by(design: Design, parameters: Parameters, terms: int = 24) -> Implied:
    """An answer is a step function of a normal difference, so Mehler's series gives the covariances.

    With steps at the standardised thresholds t, the covariance of two answers whose differences correlate ρ
    is Σ a_k b_k ρ^k, where a_k is the step height times Σ_t φ(t) He_(k-1)(t)/√k!.
    """
    covariance = design.difference_covariance(parameters)
    spreads = np.sqrt(np.diag(covariance))
    latent, cuts = covariance / np.outer(spreads, spreads), parameters.thresholds / spreads[:, None]
    shares = np.diff(ndtr(cuts), prepend=0, append=1)
    scale = leanings(design.categories)[1:]
    means = shares @ scale
    sds = np.sqrt(np.maximum(shares @ scale**2 - means**2, 1e-9))

    # Hermite polynomials over √k!, times the density, by their recurrence.
    before, current = np.zeros_like(cuts), np.exp(-0.5 * cuts**2) / np.sqrt(2 * np.pi)
    step = (scale[1] - scale[0]) / sds
    with_traits = design.trait_weights(parameters) @ parameters.correlations
    with_traits *= (current.sum(axis=1) * step / spreads)[:, None]
    power, correlations = np.ones_like(latent), np.zeros_like(latent)
    for k in range(1, terms + 1):
        coefficients = current.sum(axis=1) * step / np.sqrt(k)
        power *= latent
        correlations += power * np.outer(coefficients, coefficients)
        before, current = current, (cuts * current - np.sqrt(k - 1) * before) / np.sqrt(k)
    np.fill_diagonal(correlations, 1)
    return Implied(shares, means, sds, correlations, with_traits)
