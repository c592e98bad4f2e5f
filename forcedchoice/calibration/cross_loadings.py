"""What each statement would load on the other traits, if the model let it."""

import numpy as np
from scipy.special import ndtri

from forcedchoice.arrays import Codes, Floats, Integers
from forcedchoice.calibration.moments import category_counts, moments

# The ridge keeps traits that a statement was never answered with at 0, with a huge standard error.
RIDGE = 1e-6


def cross_loadings(
    answers: Codes, categories: int, traits: Integers, loadings: Floats, trait_correlations: Floats
) -> tuple[Floats, Floats]:
    """Each statement's regression on all traits at once, and rough standard errors: (statements, traits).

    A statement with loadings b correlates `loading_j * (R b)[trait_j]` with each other statement j, so
    weighted least squares on those correlations gives b without another fit.
    """
    latent, attenuations, counts = _latent_correlations(answers, categories)
    unique = 1 - (loadings * attenuations) ** 2
    # The traits' own sampling error cancels across pairs, but only as far as they share respondents.
    noise = 1 / np.maximum(counts, 1) - (1 - np.outer(unique, unique)) / len(answers)
    weights = np.where(np.isnan(latent), 0, np.outer(attenuations, attenuations) ** 2 / noise)
    np.fill_diagonal(weights, 0)
    by_trait = np.eye(len(trait_correlations))[traits] * loadings[:, None]
    precisions = (trait_correlations * ((weights * loadings) @ by_trait)[:, None, :]) @ trait_correlations
    covariances = np.linalg.inv(precisions + RIDGE * np.eye(len(trait_correlations)))
    sums = (weights * np.nan_to_num(latent)) @ by_trait @ trait_correlations
    estimates = np.einsum("ist,it->is", covariances, sums)
    of_sample = np.diag(np.linalg.inv(trait_correlations)) / np.diag(counts)[:, None]
    variances = np.diagonal(covariances, axis1=1, axis2=2) + of_sample * (unique / attenuations**2)[:, None]
    return estimates, np.sqrt(variances)


def _latent_correlations(answers: Codes, categories: int) -> tuple[Floats, Floats, Floats]:
    """Polychoric correlations to first order, which is close for the small ones between traits.

    Each answer scores the mean of its slice of the normal curve. The SD of those scores is their correlation
    with the latent variable, which is divided out.
    """
    counts = category_counts(answers, categories)
    shares = counts / counts.sum(axis=1, keepdims=True)
    cuts = ndtri(np.cumsum(np.pad(shares, ((0, 0), (1, 0))), axis=1).clip(0, 1))
    scores = -np.diff(np.exp(-(cuts**2) / 2)) / np.sqrt(2 * np.pi) / np.where(shares > 0, shares, 1)
    attenuations = np.sqrt((shares * scores**2).sum(axis=1))
    observed = moments(answers, np.pad(scores, ((0, 0), (1, 0))))
    return observed.correlations / np.outer(attenuations, attenuations), attenuations, observed.counts
