"""The change of variables that makes the posterior close to independent normals, from the fast fit.

Nothing here has to be exact. The Stan program accounts for whatever it is given, and only its speed suffers.
"""

import numpy as np
from scipy.special import log_ndtr

from forcedchoice.arrays import Codes, Floats
from forcedchoice.responses import SKIPPED
from forcedchoice.stan.answers import StanData, answer_data
from forcedchoice.thurstonian import priors as constants
from forcedchoice.thurstonian.design import Design
from forcedchoice.thurstonian.ep.likelihood import Likelihood, Posteriors
from forcedchoice.thurstonian.fast import Estimate
from forcedchoice.thurstonian.model import Model
from forcedchoice.thurstonian.priors import Priors

# Traits and dice far outnumber the parameters and so limit the step size, though they mix with ease. The
# integrator's error falls with the fourth power of their pace.
TRAIT_PACE = 0.6
DICE_PACE = 0.45
# How strongly the program's coordinates curve for the loadings and for the correlations.
BEND = 2.5
FLARE = 2.0
FAR = 30.0


def parameter_data(model: Model, priors: Priors, estimate: Estimate) -> StanData:
    """The joint normal approximation of the vector and the coefficients, and how the spread bears on it."""
    guides, degrees = priors.guides, constants.LOADING_DEGREES
    loading_root = estimate.root[model.parts.loadings]
    residuals = estimate.vector[model.parts.loadings] - guides @ estimate.coefficients
    variances = np.sum(loading_root**2, axis=1)
    precisions = (degrees + 1) / (degrees * estimate.spread**2 + residuals**2 + variances)
    covariance = np.linalg.inv(guides.T * precisions @ guides + np.diag(priors.coefficient_sds**-2))
    regression = covariance @ guides.T * precisions @ loading_root
    unrelated = np.zeros((model.size, len(covariance)))
    reliance = np.clip(np.sum((loading_root - guides @ regression) ** 2, axis=1) * precisions, 0, 1)
    spread_information = 2 * degrees / (degrees + 3) * np.sum((1 - reliance) ** 2)
    # The likelihood is closer to normal in the loading than in x, its inverse tanh.
    bend = BEND * np.tanh(estimate.vector[model.parts.loadings])
    mode, root, part = estimate.vector.copy(), estimate.root.copy(), model.parts.correlations
    mode[part], jacobian = _unflared(mode[part], len(model.design.traits))
    root[part] = jacobian @ root[part]
    return {
        "mode": np.concatenate([mode, estimate.coefficients]),
        "root": np.block([[root, unrelated], [regression, np.linalg.cholesky(covariance)]]).round(7),
        "mode_residuals": residuals,
        "reliance": reliance,
        "bend": np.copysign(np.maximum(np.abs(bend), 0.01), bend),
        "flare": FLARE,
        "mode_log_spread": np.log(estimate.spread),
        "log_spread_step": (spread_information + constants.LOG_SPREAD_SD**-2) ** -0.5,
    }


def respondent_data(model: Model, answers: Codes, vector: Floats) -> StanData:
    """The answers, and how each person's traits follow the parameters as these move away from `vector`."""
    design, parameters = model.design, model.parameters(vector)
    people = Likelihood(design, answers).posteriors(parameters)
    error_sds = np.sqrt(parameters.error_variances[design.column_slots].sum(axis=1, keepdims=True))
    weights, cuts = design.trait_weights(parameters) / error_sds, parameters.thresholds / error_sds
    differences = people.means @ weights.T
    precision = np.linalg.inv(parameters.correlations)

    pulls, information, cut_level, cut_slope = _answer_derivatives(design, answers, differences, cuts)
    # Comparisons within a block overlap, so scale them to the information that the fast fit found.
    found = np.linalg.inv(people.covariances).mean(axis=0) - precision
    shares = 2 / np.repeat(design.sizes, np.diff(design.column_starts))
    shares *= max(np.trace(found), 0) / max(np.sum((shares * information) @ weights**2), 1e-9)
    pulls, informed = pulls * shares, weights.T * shares * information
    # At `vector` the pulls of the answers and of the prior must cancel at each person's posterior mean.
    pulls += (
        (people.means @ precision - pulls @ weights) @ np.linalg.pinv(informed @ weights, 1e-6) @ informed
    )
    return {
        "people": len(answers),
        "mode_traits": people.means.round(4),
        "trait_steps": TRAIT_PACE * _relative_sds(people, precision + informed @ weights).round(3),
        "dice_step": DICE_PACE,
        "pulls": pulls.round(4),
        "information": shares * information,
        "informed_weights": informed,
        "mode_cuts": cuts.ravel(),
        "cut_level": (shares[:, None] * cut_level).ravel(),
        "sloped_weights": (weights.T[:, :, None] * shares[:, None] * cut_slope).reshape(len(precision), -1),
        **answer_data(design, answers, differences, cuts),
    }


def _unflared(entries: Floats, traits: int) -> tuple[Floats, Floats]:
    """The inverse of the flare, which takes a row's length r to sinh(FLARE r)/FLARE, and its Jacobian."""
    rows = np.tril_indices(traits, -1)[0]
    same_row = rows[:, None] == rows
    squares = same_row @ entries**2 + 1e-14
    radii = FLARE * np.sqrt(squares)
    across, along = np.arcsinh(radii) / radii, 1 / np.hypot(1, radii)
    return across * entries, np.diag(across) + same_row * np.outer(
        entries * (along - across) / squares, entries
    )


def _answer_derivatives(
    design: Design, answers: Codes, differences: Floats, cuts: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Derivatives of each answer's own log probability.

    A pull is the derivative in the utility difference, and a column's information is the mean rate at which
    it falls. The pull's derivative in each threshold is summarised as a level plus a slope on the difference.
    """
    bounds = np.pad(cuts, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
    columns, given = np.arange(design.columns), answers != SKIPPED
    low = np.clip(np.where(given, bounds[columns, answers - 1], -np.inf) - differences, -FAR, FAR - 1)
    high = np.clip(np.where(given, bounds[columns, answers], np.inf) - differences, 1 - FAR, FAR)
    near, far = log_ndtr(np.minimum(high, -low)), log_ndtr(np.minimum(low, -high))
    log_chances = near + np.log1p(1e-12 - np.exp(far - near)) + 0.5 * np.log(2 * np.pi)
    at_low, at_high = np.exp(-0.5 * low**2 - log_chances), np.exp(-0.5 * high**2 - log_chances)
    pulls = at_low - at_high
    by_low, by_high = at_low * (pulls - low), at_high * (high - pulls)
    levels, slopes = np.empty((2, *cuts.shape))
    for cut in range(design.categories - 1):
        by_cut = by_low * (answers == cut + 2) + by_high * (answers == cut + 1)
        levels[:, cut] = by_cut.mean(axis=0)
        slopes[:, cut] = np.sum(by_cut * differences, axis=0) / (np.sum(differences**2, axis=0) + 1e-9)
    return pulls, levels.sum(axis=1), levels, slopes


def _relative_sds(people: Posteriors, typical_precision: Floats) -> Floats:
    """Each person's posterior SDs along the axes on which a typical person's are 1."""
    root = np.linalg.cholesky(typical_precision)
    return np.asarray(np.sqrt(np.sum(people.covariances @ root * root, axis=1)))
