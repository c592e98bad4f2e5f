"""How the calibration's own uncertainty enters the scores.

Scoring everyone under every parameter draw would be slow. A score moves almost linearly with the parameters,
and the move is almost a linear function of the respondent's scores plus noise. So a few reference respondents
are scored under each draw, and the variance that this adds is kept as a quadratic form that serves anyone.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh, hadamard

from forcedchoice.arrays import Codes, Floats
from forcedchoice.storage import Stored, StoredFloats
from forcedchoice.thurstonian.design import Design, Parameters
from forcedchoice.thurstonian.ep.likelihood import Likelihood, Posteriors
from forcedchoice.thurstonian.model import Model

NORMAL_DRAWS = 32
MOST_DRAWS = 128
REFERENCE_RESPONDENTS = 160
# Draws are pulled in to this share of their distance, where the posterior's ridges are still straight.
PULL = 0.2
DRAW_TOLERANCE = 5e-3


class Allowance(Stored):
    """The targets are the traits and then their mean, the respondent's overall level."""

    forms: StoredFloats  # (targets, 1 + traits, 1 + traits)
    explained: StoredFloats  # (targets,): how much a typical respondent's answers reduce each variance
    shrinkage: StoredFloats  # (traits, traits)

    @classmethod
    def of(
        cls, design: Design, parameters: Parameters, nearby: Sequence[Parameters], answers: Codes, seed: int
    ) -> "Allowance":
        """`nearby` holds posterior draws, pulled in toward `parameters`."""
        rows = np.random.default_rng(seed).permutation(len(answers))[:REFERENCE_RESPONDENTS]
        likelihood = Likelihood(design, answers[rows])
        centre = likelihood.posteriors(parameters)
        moves = [
            (likelihood.copy().posteriors(draw, DRAW_TOLERANCE).means - centre.means) / PULL
            for draw in nearby
        ]
        changes = with_level(np.array(moves)).transpose(2, 1, 0)  # (targets, respondents, draws)

        predictors = _predictors(centre.means)
        ridge = np.eye(predictors.shape[1])
        slopes = np.linalg.solve(predictors.T @ predictors + ridge, predictors.T) @ changes
        forms = slopes @ slopes.swapaxes(1, 2) / len(nearby)
        forms[:, 0, 0] += np.mean((changes - predictors @ slopes) ** 2, axis=(1, 2))

        # Scores and their errors must still add up to the traits' variance, so what the errors gain the
        # scores give up. Otherwise chance patterns in the loadings would count as reliability.
        flat = changes[:-1].reshape(len(changes) - 1, -1)
        added, known = (
            flat @ flat.T / flat.shape[1],
            parameters.correlations - centre.covariances.mean(axis=0),
        )
        ratios, directions = eigh(added, known + 1e-6 * np.eye(len(known)))
        shrinkage = directions * np.sqrt(np.maximum(1 - ratios, 0.1)) @ np.linalg.inv(directions)
        explained = np.maximum(target_variances(known), 1e-6)
        return cls(forms=forms, explained=explained, shrinkage=shrinkage)

    def applied(self, posteriors: Posteriors, correlations: Floats) -> tuple[Floats, Floats]:
        """The scores, and the error variances of the targets. Fewer answers lean less on the calibration."""
        variances, predictors = target_variances(posteriors.covariances), _predictors(posteriors.means)
        added = np.einsum("tnk,nk->nt", predictors @ self.forms, predictors)
        share = np.clip((target_variances(correlations) - variances) / self.explained, 0, 2)
        return posteriors.means @ self.shrinkage, variances + share * added


def around_normal(
    model: Model, vector: Floats, root: Floats, seed: int
) -> tuple[Parameters, tuple[Parameters, ...]]:
    """The parameters, and nearby stand-ins for normal draws. Orthogonal signs need far fewer of them."""
    signs = np.random.default_rng(seed).choice([-1.0, 1.0], len(root))
    deviations = (signs * hadamard(NORMAL_DRAWS)[:, np.arange(len(root)) % NORMAL_DRAWS]) @ root.T
    return model.parameters(vector), tuple(map(model.parameters, vector + PULL * deviations))


def around_draws(model: Model, draws: Floats) -> tuple[Parameters, tuple[Parameters, ...]]:
    """The posterior mean of the parameters, and some of the draws pulled in toward it."""
    drawn = [np.array(part) for part in zip(*map(model.parameters, draws), strict=True)]
    means = [part.mean(axis=0) for part in drawn]
    kept = slice(None, None, max(len(draws) // MOST_DRAWS, 1))
    pulled = (mean + PULL * (part[kept] - mean) for part, mean in zip(drawn, means, strict=True))
    return Parameters(*means), tuple(map(Parameters._make, zip(*pulled, strict=True)))


def with_level(scores: Floats) -> Floats:
    return np.concatenate([scores, scores.mean(axis=-1, keepdims=True)], axis=-1)


def target_variances(covariances: Floats) -> Floats:
    of_level = covariances.mean(axis=(-2, -1))[..., None]
    return np.concatenate([np.einsum("...tt->...t", covariances), of_level], axis=-1)


def _predictors(scores: Floats) -> Floats:
    return np.column_stack([np.ones(len(scores)), scores])
