"""The reliability and ipsativity that a form will have, before anyone has answered it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forcedchoice.arrays import Floats
from forcedchoice.assembly.information import block_information
from forcedchoice.assembly.shrinkage import LoadingPrior, expected_parameters
from forcedchoice.bank import Correlations, Statement, correlation_matrix
from forcedchoice.form import Form
from forcedchoice.planning import planning_thresholds
from forcedchoice.scores import IPSATIVE_BELOW

PEOPLE = 512


@dataclass(frozen=True)
class Prediction:
    """For posterior-mean scores with known parameters. The correlations are None for a single trait."""

    reliability: dict[str, float]
    # The correlation of people's mean score over the traits with their true mean: 0 for ipsative scores.
    person_mean_recovery: float
    score_correlation: float | None
    true_correlation: float | None

    @property
    def mean_reliability(self) -> float:
        return sum(self.reliability.values()) / len(self.reliability)

    @property
    def weakest_trait(self) -> str:
        return min(self.reliability, key=self.reliability.__getitem__)

    @property
    def lowest_reliability(self) -> float:
        return self.reliability[self.weakest_trait]

    @property
    def ipsative(self) -> bool:
        return len(self.reliability) > 1 and self.person_mean_recovery < IPSATIVE_BELOW

    @property
    def ipsative_correlation(self) -> float | None:
        """The mean correlation of scores that sum to the same total for everyone."""
        return -1 / (len(self.reliability) - 1) if len(self.reliability) > 1 else None


def predict(form: Form, categories: int, prior: LoadingPrior | None = None) -> Prediction:
    """`categories` applies to the pairs; larger blocks count as fully ranked."""
    population = Population(form.traits, form.correlations, categories, prior)
    return population.predict(population.precision([block.statements for block in form.blocks]))


class Population:
    """A fixed set of people whose traits have exactly the right means and correlations.

    Each person's posterior covariance is the inverse of their own precision. Inverting the mean precision
    instead would overstate the reliability of binary pairs by up to .03.
    """

    def __init__(
        self,
        traits: Sequence[str],
        correlations: Correlations | None,
        categories: int,
        prior: LoadingPrior | None,
    ) -> None:
        # Sorted, so that the order of a form's blocks cannot change its prediction.
        self.axis = {trait: index for index, trait in enumerate(sorted(traits))}
        self.correlations = correlation_matrix(correlations, list(self.axis))
        self.thresholds = planning_thresholds(categories)
        self.prior = prior
        half = np.random.default_rng(0).standard_normal((max(PEOPLE // 2, 2 * len(traits)), len(traits)))
        white = np.linalg.solve(np.linalg.cholesky(half.T @ half / len(half)), half.T).T
        self.people = np.concatenate([white, -white]) @ np.linalg.cholesky(self.correlations).T

    def precision(self, blocks: Sequence[Sequence[Statement]]) -> Floats:
        """(people, traits, traits): the prior's precision plus the blocks' information."""
        precision = np.tile(np.linalg.inv(self.correlations), (len(self.people), 1, 1))
        for block in blocks:
            self.add(precision, block, 1)
        return precision

    def add(self, precision: Floats, block: Sequence[Statement], sign: int) -> None:
        block = sorted(block, key=lambda statement: statement.item)
        parameters = expected_parameters(block, self.prior)
        traits = [self.axis[statement.trait] for statement in block]
        means = np.ascontiguousarray(parameters.intercepts + parameters.loadings * self.people[:, traits])
        information = block_information(means, parameters.uniquenesses, self.thresholds)
        information *= sign * np.outer(parameters.loadings, parameters.loadings)
        for row, column in np.ndindex(len(block), len(block)):
            precision[:, traits[row], traits[column]] += information[:, row, column]

    def predict(self, precision: Floats) -> Prediction:
        # The law of total variance: what is not error is the covariance of the scores.
        scores = self.correlations - np.linalg.inv(precision).mean(axis=0)
        variances = np.maximum(np.diag(scores), 1e-12)
        return Prediction(
            reliability=dict(zip(self.axis, variances.tolist(), strict=True)),
            person_mean_recovery=float(np.sqrt(max(scores.sum(), 0) / self.correlations.sum())),
            score_correlation=_mean_off_diagonal(scores / np.sqrt(np.outer(variances, variances))),
            true_correlation=_mean_off_diagonal(self.correlations),
        )


def _mean_off_diagonal(matrix: Floats) -> float | None:
    return float(matrix[np.triu_indices(len(matrix), 1)].mean()) if len(matrix) > 1 else None
