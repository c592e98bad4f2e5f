"""Reliability of a scale's keyed sum score, for a respondent who answers all of its statements."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from forcedchoice.arrays import Floats


@dataclass(frozen=True, eq=False)
class Consistency:
    """NaN where a scale is too short for the statistic."""

    alpha: float
    item_rest: Floats
    alpha_if_dropped: Floats


def consistency(correlations: Floats, deviations: Floats, keys: Floats) -> Consistency:
    """Cronbach's alpha and item-rest correlations, from covariances so that incomplete rows count too.

    Two statements that nobody saw together get the correlation that their other correlations suggest.
    """
    covariances = _completed(correlations * np.outer(keys, keys)) * np.outer(deviations, deviations)
    size = len(keys)
    variances = np.diag(covariances)
    with_rest = covariances.sum(axis=1) - variances
    rest = covariances.sum() - 2 * with_rest - variances
    undefined = np.full(size, np.nan)
    if size < 2:
        return Consistency(np.nan, undefined, undefined)
    with np.errstate(divide="ignore", invalid="ignore"):
        return Consistency(
            float(size / (size - 1) * (1 - variances.sum() / covariances.sum())),
            with_rest / np.sqrt(variances * rest),
            (size - 1) / (size - 2) * (1 - (variances.sum() - variances) / rest) if size > 2 else undefined,
        )


def omega(loadings: Floats, thresholds: Floats, keys: Floats) -> float:
    """Categorical omega (Green & Yang 2009): the share of the sum's variance that the trait explains.

    `thresholds` is (statements, categories - 1), on the scale of `loading * trait + error`.
    """
    levels = np.linspace(-6, 6, 241)
    density = np.exp(-(levels**2) / 2)
    density /= density.sum()
    errors = np.sqrt(1 - loadings**2)[:, None]
    above = ndtr((levels[:, None, None] * loadings[:, None] - thresholds) / errors)
    expected = above.sum(axis=2)
    squared = above @ (2 * np.arange(thresholds.shape[1]) + 1)
    true_scores = expected @ keys
    true_variance = density @ (true_scores - density @ true_scores) ** 2
    return float(true_variance / (true_variance + density @ (squared - expected**2).sum(axis=1)))


def _completed(correlations: Floats) -> Floats:
    """Fills the gaps from a one-factor model of the known correlations."""
    gaps = np.isnan(correlations)
    known = ~gaps & ~np.eye(len(correlations), dtype=bool)
    if not gaps.any() or not known.any():
        return correlations
    given = np.where(known, correlations, 0)
    loadings = np.full(len(given), 0.6)
    for _ in range(200):
        # Least squares for each loading given the others; half steps keep it from oscillating.
        loadings = (loadings + np.clip(given @ loadings / (known @ loadings**2 + 1e-9), -1, 1)) / 2
    return np.where(gaps, np.outer(loadings, loadings), correlations)
