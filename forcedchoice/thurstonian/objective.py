"""The log posterior that the fast engine climbs, and its expected curvature.

A point is the loading prior's coefficients followed by the model's vector.
"""

import numpy as np
from scipy.linalg import block_diag

from forcedchoice.arrays import Codes, Floats
from forcedchoice.thurstonian import priors as constants
from forcedchoice.thurstonian.ep.likelihood import TOTAL_TOLERANCE, Likelihood
from forcedchoice.thurstonian.loading_prior import LoadingPrior
from forcedchoice.thurstonian.model import Model
from forcedchoice.thurstonian.orders import skipped_like
from forcedchoice.thurstonian.priors import Priors

SIMULATED_PER_PARAMETER = 6
SIMULATED_LIMITS = (2000, 20_000)
INFORMATION_TOLERANCE = 0.1


class Objective:
    def __init__(self, model: Model, priors: Priors, answers: Codes) -> None:
        self.model, self.priors, self.answers = model, priors, answers
        self._likelihoods = [Likelihood(model.design, answers)]
        self.answered_share = float(model.design.answered_blocks(answers).mean())
        self.offset = len(priors.coefficient_means)
        self.size = self.offset + model.size
        self.loadings = LoadingPrior(priors)
        self._plain_precisions = np.zeros(model.size)
        self._plain_precisions[model.parts.log_sds] = constants.LOG_SD_SD**-2
        self._plain_precisions[model.parts.intercepts] = constants.INTERCEPT_SD**-2

    def average(self, probes: Floats, centre: Floats) -> tuple[float, Floats]:
        """The log posterior and its gradient, averaged over `centre + probes`."""
        # Each probe keeps its own sites, which then have little way to go at the next evaluation.
        self._likelihoods += [self.new_likelihood() for _ in probes[len(self._likelihoods) :]]
        values, gradients = zip(*map(self._evaluate, centre + probes, self._likelihoods), strict=True)
        return float(np.mean(values)), np.mean(gradients, axis=0)

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        """The log posterior and its gradient."""
        return self._evaluate(point, self._likelihoods[0])

    def new_likelihood(self) -> Likelihood:
        return self._likelihoods[0].copy()

    def _evaluate(self, point: Floats, likelihood: Likelihood) -> tuple[float, Floats]:
        value, gradient = self.without_loading_prior(point, likelihood)
        of_prior, by_prior = self.loadings.as_normal(point)
        return value + of_prior, gradient + by_prior

    def without_loading_prior(
        self, point: Floats, likelihood: Likelihood, tolerance: float = TOTAL_TOLERANCE
    ) -> tuple[float, Floats]:
        model, design, vector = self.model, self.model.design, point[self.offset :]
        parameters = model.parameters(vector)
        value, statistics = likelihood.gradient(parameters, tolerance)

        thresholds, gaps = model.pair_thresholds(vector)
        value += np.log(gaps).sum() - 0.5 * np.sum(thresholds**2) / constants.THRESHOLD_SD**2
        by_threshold = statistics[design.statistics.thresholds].reshape(design.columns, -1)
        by_threshold[design.pair_columns] -= thresholds / constants.THRESHOLD_SD**2

        of_correlations, moments = self.priors.of_correlations(parameters.correlations)
        value += of_correlations
        statistics[design.statistics.moments] += moments[design.moment_traits]

        by_vector = model.pull_back(vector, statistics[:, None])[:, 0] - self._plain_precisions * vector
        by_vector[model.parts.thresholds].reshape(-1, design.categories - 1)[:, 1:] += 1
        value -= 0.5 * self._plain_precisions @ vector**2
        return float(value), np.concatenate([np.zeros(self.offset), by_vector])

    def information(self, point: Floats, seed: int) -> Floats:
        """The answers' Fisher information about the vector, from the gradients of simulated respondents.

        The real respondents' gradients would not do: there can be fewer of them than parameters.
        """
        model, design, vector = self.model, self.model.design, point[self.offset :]
        random, parameters = np.random.default_rng(seed), model.parameters(vector)
        needed = SIMULATED_PER_PARAMETER * model.size / max(self.answered_share, 0.2)
        people = int(max(np.clip(len(self.answers), *SIMULATED_LIMITS), needed))
        answers, _ = design.simulate(parameters, people, random)
        if not self.answers.all():
            answers = skipped_like(
                design, answers, self.answers[random.integers(len(self.answers), size=people)]
            )
        products = Likelihood(design, answers).gradient_products(parameters, INFORMATION_TOLERANCE)
        # Dividing by the degrees of freedom makes the inverse unbiased, as for any Wishart matrix.
        products *= len(self.answers) / (people - model.size)
        return model.pull_back(vector, np.ascontiguousarray(model.pull_back(vector, products).T))

    def curvature(self, point: Floats, information: Floats, for_errors: bool = False) -> Floats:
        """The information plus the priors' curvature, the latter kept positive where it would not be."""
        model, vector = self.model, point[self.offset :]
        curvature = np.zeros((self.size, self.size))
        curvature[self.offset :, self.offset :] = information
        of_vector = curvature[self.offset :, self.offset :]
        of_vector[np.diag_indices(model.size)] += self._plain_precisions

        gaps = model.pair_thresholds(vector)[1]
        ones = np.ones((len(gaps), 1, gaps.shape[1] + 1))
        jacobians = np.concatenate([ones, gaps[:, :, None] * model.gap_signs], axis=1)
        by_pair = jacobians @ jacobians.swapaxes(1, 2) / constants.THRESHOLD_SD**2
        by_pair += np.diag([0.0, *[1.0] * gaps.shape[1]])
        rows = np.arange(model.size)[model.parts.thresholds].reshape(by_pair.shape[:2])
        of_vector[rows[:, :, None], rows[:, None, :]] += by_pair

        factor = model.cholesky(vector)
        people = constants.wishart_degrees(len(factor)) + self.priors.bank_people
        by_row = [row[t] ** 2 * (np.eye(t) - np.outer(row[:t], row[:t])) for t, row in enumerate(factor)]
        of_vector[model.parts.correlations, model.parts.correlations] += people * block_diag(*by_row)

        self.loadings.add_curvature(
            curvature, self.loadings.curvatures if for_errors else self.loadings.precisions
        )
        return curvature
