"""The fast engine: a normal approximation to the posterior of the parameters.

The mode itself is a poor centre. In equally keyed forms it slides along the ridge "all traits high" to
where the many loadings are most sharply determined, which is not where the posterior's mass is. So the centre
is the point with the best log posterior on average over a few probes, spread as the other parameters are
given the trait correlations. That is a variational approximation whose precision is the Fisher information.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from forcedchoice.analysis import Progress, portion, silent
from forcedchoice.arrays import Codes, Flags, Floats
from forcedchoice.errors import InputError
from forcedchoice.thurstonian import hamiltonian
from forcedchoice.thurstonian.climbing import climb
from forcedchoice.thurstonian.model import Model
from forcedchoice.thurstonian.objective import Objective
from forcedchoice.thurstonian.options import Posterior
from forcedchoice.thurstonian.priors import Priors

MAX_PARAMETERS = 8000
MAX_ROUNDS = 30
# With this many answers a block for each parameter, probes would move nothing by a tenth of its error.
PLENTY_PER_PARAMETER = 15
# The answers set no upper limit on the x of a loading near 1, and longer probes would chase it away.
LONGEST_PROBE = 0.5
# The information is computed again once the parameters have moved this far.
STALE_DISTANCE = 0.03
# In standard errors: the largest move of a correlation, and the typical move, that count as standing still.
SETTLED_CORRELATION = 0.15
SETTLED_TYPICAL = 0.05


@dataclass(frozen=True, eq=False)
class Estimate:
    vector: Floats
    root: Floats  # upper triangular; the vector's covariance is `root @ root.T`
    coefficients: Floats
    spread: float
    converged: bool
    bank_people: float = 0.0
    draws: Floats | None = None  # (draws, parameters), if sampling followed


def estimate(
    model: Model,
    priors: Priors,
    answers: Codes,
    seed: int,
    progress: Progress = silent,
    posterior: Posterior = "normal",
) -> Estimate:
    if model.size > MAX_PARAMETERS:
        raise InputError(
            f"This model has {model.size:,} parameters, and the limit is {MAX_PARAMETERS:,}. "
            "Fit some of the traits at a time."
        )
    objective, split = Objective(model, priors, answers), 1.0 if posterior == "normal" else 0.5
    point, root, converged = _approximate(objective, seed, portion(progress, 0, split))
    offset, draws = objective.offset, None
    if posterior == "sampled" or (
        posterior == "auto" and hamiltonian.needed(model, point[offset:], len(answers))
    ):
        points, converged = hamiltonian.sample(objective, point, root, seed, portion(progress, split, 1))
        draws = points[:, offset:]
    return Estimate(
        point[offset:],
        root[offset:, offset:],
        point[:offset],
        objective.loadings.spread,
        converged,
        objective.priors.bank_people,
        draws,
    )


def _approximate(objective: Objective, seed: int, progress: Progress) -> tuple[Floats, Floats, bool]:
    """The centre, the root of the covariance, and whether they settled."""
    model, answers, offset = objective.model, objective.answers, objective.offset
    is_correlation = np.arange(objective.size) >= offset + model.parts.correlations.start
    signs = _probe_signs(is_correlation, seed)
    if len(answers) * objective.answered_share > PLENTY_PER_PARAMETER * model.size:
        signs = np.zeros((1, objective.size))

    progress(0.0, "Finding starting values")
    point = informed_at = _start(objective)
    progress(0.2, "Measuring the information")
    information = objective.information(point, seed)
    for turn in range(MAX_ROUNDS):
        progress(1 - 0.7 * 0.6**turn, f"Estimating parameters, round {turn + 1}")
        # Full updates can swing between two states for ever where loadings are near 1.
        weight = 1.0 if turn < 2 else 0.5 if turn < 12 else 0.25
        if _distance(model, point[offset:], informed_at[offset:]) > STALE_DISTANCE:
            information += weight * (objective.information(point, seed) - information)
            informed_at = point
        objective.priors = objective.priors.weighed_against(model.correlations(point[offset:]))
        objective.loadings.learn(point, _root(objective.curvature(point, information)), weight)
        root = _root(objective.curvature(point, information))
        probes = np.clip(signs @ root.T, -LONGEST_PROBE, LONGEST_PROBE)
        top, move = climb(partial(objective.average, probes), point, root, 40)
        point = top if turn < 6 else (point + top) / 2
        still = np.all(np.abs(move[is_correlation]) < SETTLED_CORRELATION)
        if converged := bool(still and np.mean(move**2) < SETTLED_TYPICAL**2):
            break
    return point, _root(objective.curvature(point, information, for_errors=True)), converged


def _start(objective: Objective) -> Floats:
    """A few cheap steps from the prior's centre, with every trait pointing the way that its keys do."""
    model, priors, offset = objective.model, objective.priors, objective.offset
    loadings = np.tanh(priors.guides @ priors.coefficient_means)
    correlations = 0.7 * priors.bank_correlations + 0.3 * np.eye(len(model.design.traits))
    objective.priors = priors.weighed_against(correlations)
    vector = model.start(objective.answers, loadings, correlations)
    point = np.concatenate([priors.coefficient_means, vector])
    typical_information = np.eye(model.size) * len(objective.answers) * objective.answered_share / 3
    scales = np.diag(objective.curvature(point, typical_information)) ** -0.5
    point, _ = climb(objective, point, np.diag(scales), 10)
    return np.concatenate([point[:offset], model.oriented(point[offset:])])


def _probe_signs(is_correlation: Flags, seed: int) -> Floats:
    """Two patterns and their mirror images. Neighbours, such as a pair's loadings, agree in just one."""
    signs = np.random.default_rng(seed).choice([-1.0, 1.0], len(is_correlation)) * ~is_correlation
    alternating = signs * (-1) ** np.arange(len(signs))
    return np.array([signs, alternating, -signs, -alternating])


def _distance(model: Model, vector: Floats, other: Floats) -> float:
    """The typical change in the blocks' parameters, or the largest in a correlation."""
    typical = np.sqrt(np.mean((vector - other)[: model.parts.correlations.start] ** 2))
    return float(max(typical, np.abs(model.correlations(vector) - model.correlations(other)).max()))


def _root(curvature: Floats) -> Floats:
    """Where the answers say nothing, rounding can outweigh the prior. A small ridge then mends that."""
    for ridge in 0, *np.logspace(-6, 0, 7):
        factor, failed_at = dpotrf(curvature + np.diag(ridge * np.abs(np.diag(curvature))), overwrite_a=True)
        if not failed_at:
            return np.asarray(dtrtri(factor, overwrite_c=True)[0])
    raise InputError("These answers cannot be fitted: they show no pattern that the model can follow.")
