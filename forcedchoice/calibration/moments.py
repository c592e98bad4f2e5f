"""Covariances of rating-scale answers, each pair from the respondents who answered both."""

from dataclasses import dataclass

import numpy as np

from forcedchoice.arrays import Codes, Floats
from forcedchoice.responses import SKIPPED

# A correlation from fewer respondents is mostly noise, and counts as unknown.
MIN_SHARED = 10
ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Moments:
    """`counts` and `correlations` are (statements, statements); an unknown correlation is NaN."""

    counts: Floats
    means: Floats
    deviations: Floats
    correlations: Floats


def moments(answers: Codes, values: Floats | None = None) -> Moments:
    """`values` (statements, categories + 1) gives each answer a value other than its number."""
    size = answers.shape[1]
    counts, sums, squares, products = np.zeros((4, size, size))
    for start in range(0, len(answers), ROWS_AT_ONCE):
        codes = answers[start : start + ROWS_AT_ONCE]
        answered = (codes != SKIPPED).astype(float)
        scores = answered * (codes if values is None else values[np.arange(size), codes])
        products += scores.T @ scores
        if answered.all():
            counts += len(codes)
            sums += scores.sum(axis=0)[:, None]
            squares += (scores**2).sum(axis=0)[:, None]
        else:
            counts += answered.T @ answered
            sums += scores.T @ answered
            squares += (scores**2).T @ answered
    with np.errstate(divide="ignore", invalid="ignore"):
        scatter = np.maximum(squares - sums**2 / counts, 0)
        known = (counts >= MIN_SHARED) & (np.minimum(scatter, scatter.T) > 1e-8)
        correlations = (products - sums * sums.T / counts) / np.sqrt(scatter * scatter.T)
        return Moments(
            counts,
            np.diag(sums) / np.diag(counts),
            np.sqrt(np.diag(scatter) / (np.diag(counts) - 1)),
            np.where(known, correlations, np.nan),
        )


def category_counts(answers: Codes, categories: int) -> Floats:
    """(statements, categories): how often each answer was given."""
    return np.array([(answers == code).sum(axis=0) for code in range(1, categories + 1)], dtype=float).T
