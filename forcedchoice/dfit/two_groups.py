"""The Thurstonian model for two groups at once.

A point is the reference group's vector, the focal group's trait means and log SDs, and the focal group's
vector less the reference's. Anchor blocks have no such difference. One fit of both groups survives the ridge
"all traits high", along which two separate fits would wander apart and their loadings with them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from forcedchoice.arrays import Codes, Flags, Floats, Integers
from forcedchoice.graded.clusters import Clusters
from forcedchoice.thurstonian.climbing import climb
from forcedchoice.thurstonian.design import Parameters
from forcedchoice.thurstonian.ep.likelihood import Likelihood
from forcedchoice.thurstonian.model import Model
from forcedchoice.thurstonian.orders import skipped_like

# Wide normal priors, which only hold what the answers leave open. In the order of `Model.parts`.
AROUND_START = (0.4, 0.3, 1.5, 1.5, 0.2)
BETWEEN_GROUPS = (0.5, 0.3, 1.0, 1.0, 0.3)
MEAN_SD, LOG_SD_SD = 1.0, 0.3
SIMULATED_PER_PARAMETER, FEWEST_SIMULATED = 8, 4000
MAX_ROUNDS = 8
# The information is computed again while a round moves the parameters by this many errors, typically.
STILL_MOVING = 0.5


@dataclass(frozen=True, eq=False)
class Population:
    """A group's blocks, and its traits on the reference group's scale."""

    model: Model
    vector: Floats
    means: Floats
    sds: Floats

    @cached_property
    def parameters(self) -> Parameters:
        return self.model.parameters(self.vector)

    @property
    def covariance(self) -> Floats:
        return self.parameters.correlations * np.outer(self.sds, self.sds)

    @cached_property
    def folded(self) -> Parameters:
        """The parameters that give the same answers with standardised traits."""
        design, own = self.model.design, self.parameters
        shifts = design.trait_weights(own) @ self.means
        slopes = own.slopes * self.sds[design.slot_traits]
        return own._replace(slopes=slopes, thresholds=own.thresholds - shifts[:, None])

    def pull_back(self, gradients: Floats) -> Floats:
        """From columns of gradients at `folded` to those in the vector, the means and the log SDs."""
        design, rows = self.model.design, self.model.design.statistics
        traits, sums = design.slot_traits, np.eye(len(self.means))[design.slot_traits].T
        by_shift = gradients[rows.thresholds].reshape(design.columns, -1, gradients.shape[1]).sum(axis=1)
        by_utility, by_slope = -(design.differences.T @ by_shift), gradients[rows.slopes]
        unfolded = gradients.copy()
        unfolded[rows.slopes] = by_slope * self.sds[traits, None] + by_utility * self.means[traits, None]
        by_traits = sums * self.parameters.slopes @ by_utility, sums * self.folded.slopes @ by_slope
        return np.vstack([self.model.pull_back(self.vector, unfolded), *by_traits])

    def information(self, answers: Codes, random: np.random.Generator) -> Floats:
        """The Fisher information of these respondents, from the gradients of simulated ones."""
        design, size = self.model.design, self.model.size
        share = max(float(design.answered_blocks(answers).mean()), 0.2)
        people = int(max(FEWEST_SIMULATED, SIMULATED_PER_PARAMETER * size / share))
        simulated, _ = design.simulate(self.folded, people, random)
        if not answers.all():
            simulated = skipped_like(design, simulated, answers[random.integers(len(answers), size=people)])
        products = Likelihood(design, simulated).gradient_products(self.folded, 0.1)
        # Dividing by the degrees of freedom makes the inverse unbiased.
        return self.pull_back(self.pull_back(products).T) * len(answers) / (people - size)


class TwoGroups:
    """Keeps its point, so that a fit with other anchors starts from the last."""

    def __init__(self, model: Model, start: Floats, reference: Codes, focal: Codes, seed: int) -> None:
        self.model, self.answers, self.seed = model, (reference, focal), seed
        self.likelihoods = [Likelihood(model.design, answers) for answers in self.answers]
        traits, lengths = len(model.design.traits), [part.stop - part.start for part in model.parts]
        self.offset = model.size + 2 * traits  # where the differences start
        self.centre = np.concatenate([start, np.zeros(self.offset)])
        sds = np.repeat(
            [*AROUND_START, MEAN_SD, LOG_SD_SD, *BETWEEN_GROUPS], [*lengths, traits, traits, *lengths]
        )
        self.precisions: Floats = sds**-2.0
        self.point = self.centre.copy()
        self.curvature = self._curvature()

    @cached_property
    def owners(self) -> Integers:
        """The block of each entry of a vector, up to the correlations. Each slot has its own statement."""
        design = self.model.design
        ranked = design.slot_blocks[self.model.ranked_slots]
        pairs = np.repeat(np.flatnonzero(design.sizes == 2), design.categories - 1)
        return np.concatenate([design.slot_blocks, ranked, ranked, pairs])

    def populations(self, point: Floats) -> tuple[Population, Population]:
        vector, traits, differences = np.split(point, [self.model.size, self.offset])
        means, log_sds = np.split(traits, 2)
        return (
            Population(self.model, vector, np.zeros(len(means)), np.ones(len(means))),
            Population(self.model, vector + differences, means, np.exp(log_sds.clip(-3, 3))),
        )

    def log_posterior(self, point: Floats) -> tuple[float, Floats]:
        away = point - self.centre
        value, gradients = -0.5 * float(self.precisions @ away**2), []
        for population, likelihood in zip(self.populations(point), self.likelihoods, strict=True):
            own, statistics = likelihood.gradient(population.folded)
            value += own
            gradients.append(population.pull_back(statistics[:, None])[:, 0])
        return value, self._joined(*gradients) - self.precisions * away

    def fit(self, anchors: Flags) -> Flags:
        """Moves to the best point with these anchors, and returns which of its entries were free.

        With no anchors, both groups are taken to have the same distribution of traits.
        """
        free = np.ones(len(self.point), bool)
        free[self.model.size : self.offset] = free[self.offset + len(self.owners) :] = anchors.any()
        free[self.offset + np.flatnonzero(anchors[self.owners])] = False
        self.point[~free] = 0

        def within(values: Floats) -> tuple[float, Floats]:
            point = np.zeros(len(free))
            point[free] = values
            value, gradient = self.log_posterior(point)
            return value, gradient[free]

        for _ in range(MAX_ROUNDS):
            root = solve_triangular(cholesky(self.curvature[np.ix_(free, free)]), np.eye(free.sum()))
            self.point[free], move = climb(within, self.point[free], root, 60)
            if np.mean(move**2) < STILL_MOVING**2:
                break
            self.curvature = self._curvature()
        return free

    def cluster_gradients(self, reference: Clusters, focal: Clusters) -> Floats:
        """(point, clusters)"""
        sums = []
        parts = zip(self.populations(self.point), self.likelihoods, (reference, focal), strict=True)
        for population, likelihood, clusters in parts:
            sums.append(
                population.pull_back(clusters.sums([likelihood.gradients(population.folded, 1e-2)]).T)
            )
        return self._joined(*sums)

    def _joined(self, reference: Floats, focal: Floats) -> Floats:
        size = self.model.size
        return np.concatenate([reference[:size] + focal[:size], focal[size:], focal[:size]])

    def _curvature(self) -> Floats:
        random = np.random.default_rng(self.seed)
        first, second = (
            population.information(answers, random)
            for population, answers in zip(self.populations(self.point), self.answers, strict=True)
        )
        halves = self._joined(first, 0 * second).T, self._joined(0 * first, second).T
        return self._joined(*halves) + np.diag(self.precisions)
