"""The hierarchical prior on the loadings, which reads the head of a point: the coefficients, then the x."""

import numpy as np

from forcedchoice.arrays import Floats
from forcedchoice.thurstonian.priors import LOADING_DEGREES, LOG_SPREAD_SD, SPREAD, Priors


class LoadingPrior:
    """For climbing, the Student t is a normal with a precision for each statement, kept up by `learn`."""

    def __init__(self, priors: Priors) -> None:
        self._priors = priors
        self._deviations = np.hstack([-priors.guides, np.eye(len(priors.guides))])
        self._count, self._head = len(priors.coefficient_means), self._deviations.shape[1]
        self.spread = SPREAD
        self.precisions = np.full(len(priors.guides), SPREAD**-2)
        # The t's heavy tails bend less than the normal that stands in for it, which matters for the errors.
        self.curvatures = self.precisions

    def as_normal(self, point: Floats) -> tuple[float, Floats]:
        deviations = self._deviations_at(point)
        return self._with_coefficients(
            point, -0.5 * self.precisions @ deviations**2, -self.precisions * deviations
        )

    def exact(self, point: Floats, log_spread: float) -> tuple[float, Floats, float]:
        """The log density, its gradient in the point, and that in the log spread."""
        deviations, scale = self._deviations_at(point), LOADING_DEGREES * np.exp(2 * log_spread)
        standard = (log_spread - np.log(SPREAD)) / LOG_SPREAD_SD
        value = -(LOADING_DEGREES + 1) / 2 * np.log1p(deviations**2 / scale).sum()
        value -= len(deviations) * log_spread + 0.5 * standard**2
        by_deviation = -(LOADING_DEGREES + 1) * deviations / (scale + deviations**2)
        by_spread = -by_deviation @ deviations - len(deviations) - standard / LOG_SPREAD_SD
        return *self._with_coefficients(point, value, by_deviation), float(by_spread)

    def add_curvature(self, curvature: Floats, precisions: Floats) -> None:
        curvature[: self._head, : self._head] += self._deviations.T * precisions @ self._deviations
        curvature[np.diag_indices(self._count)] += self._priors.coefficient_sds**-2

    def learn(self, point: Floats, root: Floats, weight: float) -> None:
        """Move `weight` of the way to the variational precisions, given the covariance `root @ root.T`."""
        variances = np.sum((self._deviations @ root[: self._head]) ** 2, axis=1)
        from_data = np.maximum(1 / variances - self.precisions, 0)
        shifts, precisions = self._deviations_at(point) / variances, self.precisions
        for _ in range(25):
            variances = 1 / (from_data + precisions)
            squares = (shifts * variances) ** 2
            seen, expected = precisions @ squares, from_data @ variances
            slope = seen - expected - np.log(self.spread / SPREAD) / LOG_SPREAD_SD**2
            self.spread *= float(np.exp(slope / (seen + expected + LOG_SPREAD_SD**-2)))
            precisions = (LOADING_DEGREES + 1) / (LOADING_DEGREES * self.spread**2 + squares + variances)
        self.precisions = self.precisions ** (1 - weight) * precisions**weight
        self.curvatures = self.precisions * np.maximum(
            1 - 2 * precisions * squares / (LOADING_DEGREES + 1), 0.2
        )

    def _deviations_at(self, point: Floats) -> Floats:
        return point[self._count : self._head] - self._priors.guides @ point[: self._count]

    def _with_coefficients(self, point: Floats, value: float, by_deviation: Floats) -> tuple[float, Floats]:
        priors, gradient = self._priors, np.zeros(len(point))
        standard = (point[: self._count] - priors.coefficient_means) / priors.coefficient_sds
        gradient[: self._count] = -standard / priors.coefficient_sds - by_deviation @ priors.guides
        gradient[self._count : self._head] = by_deviation
        return float(value - 0.5 * standard @ standard), gradient
