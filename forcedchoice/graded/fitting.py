"""Marginal maximum likelihood by Newton's method, with no priors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import LinAlgError, cho_solve, cholesky, solve_triangular
from scipy.special import ndtri

from forcedchoice.arrays import Codes, Floats, Integers
from forcedchoice.calibration.moments import category_counts, moments
from forcedchoice.compiling import single_threaded_algebra
from forcedchoice.errors import InputError, listed
from forcedchoice.graded.clusters import Clusters
from forcedchoice.graded.items import Items
from forcedchoice.graded.likelihood import Likelihood

NODES = np.linspace(-6, 6, 61)
# A grid integrates a posterior well while its steps are shorter than this many posterior SDs.
COARSEST = 1.75
MAX_STEPS = 60
# The fit ends when Newton's next step is shorter than this many standard errors.
SETTLED = 0.003
STEEPEST = 15.0
LOGISTIC_SCALE = 1.702
# Shares of the information with known thetas, mixed in until the step is safe. At 1 the step is EM's.
DAMPING = (0.0, 0.01, 0.05, 0.2, 1.0)


@dataclass(frozen=True, eq=False)
class GradedFit:
    likelihood: Likelihood
    factor: Floats  # the upper Cholesky factor of the observed information

    @property
    def items(self) -> Items:
        return self.likelihood.items

    @cached_property
    def root(self) -> Floats:
        """For independent respondents, the parameters' covariance is `root @ root.T`."""
        return np.asarray(solve_triangular(self.factor, np.eye(len(self.factor))))

    def robust_root(self, clusters: Clusters) -> Floats:
        """(vector, clusters): the sandwich estimate, as each cluster's pull on the parameters."""
        return np.asarray(self.root @ (self.root.T @ clusters.sums(self.likelihood.gradients()).T))


@single_threaded_algebra()
def fit_graded(answers: Codes, categories: Integers, names: Sequence[str]) -> GradedFit:
    """Item i has answers from 1 to `categories[i]`, each given at least once. `names` are for messages."""
    fit = _climb(_start(answers, categories), answers, NODES, names)
    sharpest = fit.items.information(NODES).sum(axis=0).max() ** -0.5
    if NODES[1] - NODES[0] > COARSEST * sharpest:
        nodes = np.linspace(NODES[0], NODES[-1], int(np.ptp(NODES) / sharpest))
        return _climb(fit.items, answers, nodes, names)
    return fit


def leading_loadings(correlations: Floats) -> Floats:
    """Loadings on the first principal axis, most of them positive, or else the first."""
    reduced = np.nan_to_num(correlations) * (1 - np.eye(len(correlations)))
    values, vectors = np.linalg.eigh(reduced + np.diag(np.abs(reduced).max(axis=1)))
    loadings: Floats = vectors[:, -1] * np.sqrt(values[-1])
    return -loadings if (np.sign(loadings).sum() or loadings[0]) < 0 else loadings


def _start(answers: Codes, categories: Integers) -> Items:
    # Correlations of coarse answers are about a tenth lower than those of what lies behind them.
    loadings = np.clip(1.05 * leading_loadings(moments(answers).correlations), -0.9, 0.9)
    counts = category_counts(answers, int(categories.max()))
    below = np.cumsum(counts, axis=1)[:, :-1] / counts.sum(axis=1, keepdims=True)
    table = LOGISTIC_SCALE * np.column_stack([loadings, -ndtri(below)]) / np.sqrt(1 - loadings**2)[:, None]
    return Items(categories, table[np.isfinite(table)])


def _climb(items: Items, answers: Codes, nodes: Floats, names: Sequence[str]) -> GradedFit:
    current = Likelihood(items, answers, nodes)
    for _ in range(MAX_STEPS):
        gradient, observed, complete = current.derivatives()
        for damping in DAMPING:
            try:
                factor = cholesky(observed + damping * (complete - observed))
            except LinAlgError:
                continue
            step = cho_solve((factor, False), gradient)
            if not damping and step @ gradient < SETTLED**2:
                return GradedFit(current, factor)
            if better := _advance(current, step, answers):
                current = better
                break
        else:
            break
        if steep := np.flatnonzero(np.abs(current.items.slopes) > STEEPEST).tolist():
            raise InputError(
                f"The slope of {listed([names[item] for item in steep])} grows without limit, as when an "
                "item repeats another, or few people differ on it. Leave it out."
            )
    raise InputError(
        "The graded response model has no clear solution. These items share too little, or have too few "
        "respondents in common."
    )


def _advance(current: Likelihood, step: Floats, answers: Codes) -> Likelihood | None:
    step = step / max(1.0, np.abs(step).max() / 2)
    for share in (1, 0.5, 0.2, 0.05):
        items = replace(current.items, vector=current.items.vector + share * step)
        if items.ordered and (moved := Likelihood(items, answers, current.nodes)).value > current.value:
            return moved
    return None
