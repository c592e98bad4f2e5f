"""The correction for choosing statements on loadings that are only estimates.

The largest estimates tend to be too large and the smallest too small, and assembly seeks out both. A
loading's posterior mean, with the whole bank as its prior, is unbiased however the statement was chosen.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forcedchoice.bank import Statement
from forcedchoice.planning import ALREADY_SHRUNK, UtilityParameters, utility_parameters

# With fewer, the bank's spread is itself too uncertain to shrink toward.
FEWEST_ESTIMATES = 8


@dataclass(frozen=True)
class LoadingPrior:
    """The distribution of a bank's true loadings, in the direction of their keys."""

    mean: float
    variance: float


def loading_prior(statements: Sequence[Statement]) -> LoadingPrior | None:
    """By the method of moments; None if the bank has too few standard errors."""
    estimates = [
        (statement.key * statement.loading, error**2)
        for statement in statements
        if statement.loading is not None and (error := _error(statement))
    ]
    if len(estimates) < FEWEST_ESTIMATES:
        return None
    loadings, errors = np.array(estimates).T
    # A few very uncertain estimates must not swamp the rest.
    weights = 1 / (loadings.var() + errors + 1e-9)
    mean = np.average(loadings, weights=weights)
    variance = np.average((loadings - mean) ** 2 - errors, weights=weights**2)
    return LoadingPrior(float(mean), max(float(variance), 1e-4))


def expected_parameters(statements: Sequence[Statement], prior: LoadingPrior | None) -> UtilityParameters:
    given = utility_parameters(statements)
    if prior is None:
        return given
    errors = np.array([_error(statement) for statement in statements]) ** 2
    centres = prior.mean * np.array([statement.key for statement in statements])
    loadings = given.loadings + (centres - given.loadings) * errors / (errors + prior.variance)
    uniquenesses = given.uniquenesses * (1 - loadings**2) / (1 - given.loadings**2)
    return UtilityParameters(loadings, given.intercepts, uniquenesses)


def _error(statement: Statement) -> float:
    """The standard error that has not been allowed for yet."""
    return 0.0 if ALREADY_SHRUNK.items() <= statement.tags.items() else statement.loading_se or 0.0
