"""Exploratory factor analysis of a correlation matrix: extraction, rotation and the number of factors."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize

from forcedchoice.analysis import Progress, silent
from forcedchoice.arrays import Codes, Floats
from forcedchoice.compiling import in_parallel
from forcedchoice.responses import SKIPPED

MIN_UNIQUENESS = 0.005
ROTATION_STARTS = 10
SHUFFLES = 40
SHUFFLES_AT_ONCE = 4


@dataclass(frozen=True, eq=False)
class Extraction:
    """`loadings` is (statements, factors), unrotated."""

    loadings: Floats
    uniquenesses: Floats
    converged: bool


def most_factors(statements: int) -> int:
    """The Ledermann bound: more factors would have more parameters than there are correlations."""
    return int((2 * statements + 1 - np.sqrt(8 * statements + 1)) / 2 + 1e-9)


def extract(correlations: Floats, factors: int) -> Extraction:
    """Maximum likelihood, with the loadings profiled out (Jöreskog 1967).

    The constant log determinant of the data is left out, so pairwise correlations need no smoothing.
    """
    size = len(correlations)

    def leading(uniquenesses: Floats) -> tuple[Floats, Floats]:
        errors = np.sqrt(uniquenesses)
        scaled = correlations / np.outer(errors, errors)
        values, vectors = eigh(scaled, subset_by_index=(size - factors, size - 1))
        values = np.maximum(values[::-1], 1)
        return values, errors[:, None] * vectors[:, ::-1] * np.sqrt(values - 1)

    def discrepancy(logs: Floats) -> tuple[float, Floats]:
        uniquenesses = np.exp(logs)
        values, loadings = leading(uniquenesses)
        value = (logs + 1 / uniquenesses).sum() + (np.log(values) + 1 - values).sum()
        return float(value), ((loadings**2).sum(axis=1) + uniquenesses - 1) / uniquenesses

    start = 1 - np.abs(correlations - np.eye(size)).max(axis=1)
    found = minimize(
        discrepancy,
        np.log(np.clip(start, 0.2, 0.9)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(np.log(MIN_UNIQUENESS), 0.0)] * size,
        options={"ftol": 1e-14, "gtol": 1e-6, "maxiter": 1000},
    )
    uniquenesses = np.exp(found.x)
    free = uniquenesses > MIN_UNIQUENESS * 1.001
    return Extraction(leading(uniquenesses)[1], uniquenesses, bool((np.abs(found.jac[free]) < 1e-3).all()))


def rotate(loadings: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Direct oblimin (quartimin), the best of several starts: the pattern and the factors' correlations.

    Factors come largest first, each pointing the way of most of its loadings.
    """
    factors = loadings.shape[1]

    def axes_of(flat: Floats) -> tuple[Floats, Floats]:
        raw = flat.reshape(factors, factors)
        lengths = np.linalg.norm(raw, axis=0)
        return raw / lengths, lengths

    def complexity(flat: Floats) -> tuple[float, Floats]:
        axes, lengths = axes_of(flat)
        inverse = np.linalg.inv(axes)
        pattern = loadings @ inverse.T
        squares = pattern**2
        elsewhere = squares.sum(axis=1, keepdims=True) - squares
        slope = -(pattern.T @ (pattern * elsewhere) @ inverse).T
        along_sphere = (slope - axes * (axes * slope).sum(axis=0)) / lengths
        return float((squares * elsewhere).sum() / 4), along_sphere.ravel()

    starts = [np.linalg.qr(random.normal(size=(factors, factors)))[0] for _ in range(ROTATION_STARTS)]
    tries = [
        minimize(
            complexity, start.ravel(), jac=True, method="L-BFGS-B", options={"ftol": 1e-13, "gtol": 1e-7}
        )
        for start in starts
    ]
    axes = axes_of(min(tries, key=lambda found: found.fun).x)[0]
    pattern = loadings @ np.linalg.inv(axes).T
    order = np.argsort(-explained(pattern, axes.T @ axes))
    signs = np.where((pattern**3).sum(axis=0) < 0, -1, 1)
    axes = (axes * signs)[:, order]
    return (pattern * signs)[:, order], axes.T @ axes


def explained(pattern: Floats, correlations: Floats) -> Floats:
    """Each oblique factor's share of the total variance. The shares add up to the mean communality."""
    return np.diag(correlations @ pattern.T @ pattern) / len(pattern)


def eigenvalues(correlations: Floats) -> Floats:
    """Largest first."""
    return np.linalg.eigvalsh(correlations)[::-1].astype(float)


def chance_eigenvalues(answers: Codes, counts: Floats, seed: int, progress: Progress = silent) -> Floats:
    """Parallel analysis: the 95th percentile of each eigenvalue when each statement's answers are shuffled.

    Skipped answers stay in place, so every correlation keeps its number of respondents (`counts`).
    """
    columns = np.ascontiguousarray(answers.T)
    answered = columns != SKIPPED
    given = [column[mask].astype(np.float32) for column, mask in zip(columns, answered, strict=True)]
    given = [(values - values.mean()) / values.std() for values in given]

    def shuffled(number: int) -> Floats:
        random = np.random.default_rng([seed, number])
        scores = np.zeros(columns.shape, np.float32)
        for row, mask, values in zip(scores, answered, given, strict=True):
            row[mask] = random.permutation(values)
        return eigenvalues(scores @ scores.T / counts)

    draws: list[Floats] = []
    for start in range(0, SHUFFLES, SHUFFLES_AT_ONCE):
        progress(start / SHUFFLES, "Comparing with shuffled answers")
        draws += in_parallel(shuffled, range(start, start + SHUFFLES_AT_ONCE))
    percentiles: Floats = np.quantile(draws, 0.95, axis=0)
    return percentiles
