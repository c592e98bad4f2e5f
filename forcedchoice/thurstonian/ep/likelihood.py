"""The marginal likelihood of a set of answers, evaluated in chunks on all cores."""

from collections.abc import Callable
from copy import copy
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from forcedchoice.arrays import Codes, Floats
from forcedchoice.compiling import in_parallel
from forcedchoice.thurstonian.design import Design, Parameters
from forcedchoice.thurstonian.ep.gaussian import Inputs
from forcedchoice.thurstonian.ep.groups import run_groups
from forcedchoice.thurstonian.ep.lanes import WIDTH
from forcedchoice.thurstonian.orders import without_implied

# How far, in posterior SDs, a respondent's sites may still move when they count as settled. In a sum over
# respondents the errors add up, so there the tolerance is for all of them together.
TOTAL_TOLERANCE = 0.1
SCORING_TOLERANCE = 1e-5
UNBOUNDED = 1e4
GROUPS_PER_CHUNK = 64
FEW = 200  # respondents: not worth waking a second thread

Result = TypeVar("Result")


class Posteriors(NamedTuple):
    log_likelihoods: Floats  # (respondents,)
    means: Floats  # (respondents, traits)
    covariances: Floats  # (respondents, traits, traits)


class Likelihood:
    """Keeps every respondent's sites, so that the next evaluation at nearby parameters starts from them."""

    def __init__(self, design: Design, answers: Codes) -> None:
        self.design = design
        self.respondents = len(answers)
        padded = np.pad(without_implied(design, answers), ((0, -len(answers) % WIDTH), (0, 0)))
        self._answers = np.ascontiguousarray(padded.reshape(-1, WIDTH, design.columns).swapaxes(1, 2))
        self.sites = np.zeros((len(self._answers), 2, design.columns, WIDTH))
        # Chunks depend on the data alone, so sums come out the same on any number of cores.
        count = 2 * -(-len(self._answers) // (2 * GROUPS_PER_CHUNK)) if len(answers) > FEW else 1
        length = -(-len(self._answers) // count)
        self._chunks = [slice(start, start + length) for start in range(0, len(self._answers), length)]
        self._part_starts = np.array([part.start for part in design.statistics])

    def copy(self) -> "Likelihood":
        twin = copy(self)
        twin.sites = self.sites.copy()
        return twin

    def gradient(self, parameters: Parameters, tolerance: float = TOTAL_TOLERANCE) -> tuple[float, Floats]:
        """The log likelihood, and its gradient as `Design.statistics` lays it out."""
        inputs = self._inputs(parameters)

        def total(chunk: slice) -> tuple[float, Floats]:
            posteriors, gradients = self._run(inputs, chunk, tolerance / self.respondents**0.5, 1, 1)
            return posteriors.log_likelihoods.sum(), gradients[0].sum(axis=1)

        values, gradients = zip(*in_parallel(total, self._chunks), strict=True)
        return float(sum(values)), np.sum(gradients, axis=0)

    def gradients(self, parameters: Parameters, tolerance: float = SCORING_TOLERANCE) -> Floats:
        """(respondents, statistics): each respondent's own gradient."""
        inputs = self._inputs(parameters)
        chunks = in_parallel(lambda chunk: self._own_gradients(inputs, chunk, tolerance).T, self._chunks)
        return np.concatenate(chunks, dtype=float)[: self.respondents]

    def gradient_products(self, parameters: Parameters, tolerance: float) -> Floats:
        """The sum over respondents of the outer products of their own gradients."""
        inputs = self._inputs(parameters)

        def products(chunks: list[slice]) -> Floats:
            total = np.zeros((self.design.statistics.moments.stop,) * 2)
            for chunk in chunks:
                rows = self._own_gradients(inputs, chunk, tolerance)
                total += rows @ rows.T
            return total

        first, second = in_parallel(products, [self._chunks[::2], self._chunks[1::2]])
        return first + second

    def summarise(
        self,
        parameters: Parameters,
        summary: Callable[[Posteriors], Result],
        tolerance: float = SCORING_TOLERANCE,
    ) -> list[Result]:
        """A summary of each chunk's posteriors, so that everyone's covariances are never held at once."""
        inputs = self._inputs(parameters)
        return in_parallel(
            lambda chunk: summary(self._run(inputs, chunk, tolerance, len(self._answers[chunk]), 0)[0]),
            self._chunks,
        )

    def posteriors(self, parameters: Parameters, tolerance: float = SCORING_TOLERANCE) -> Posteriors:
        chunks = self.summarise(parameters, lambda posteriors: posteriors, tolerance)
        return Posteriors(*map(np.concatenate, zip(*chunks, strict=True)))

    def _own_gradients(self, inputs: Inputs, chunk: slice, tolerance: float) -> NDArray[np.float32]:
        gradients = self._run(inputs, chunk, tolerance, 1, len(self._answers[chunk]))[1].swapaxes(0, 1)
        return gradients.astype(np.float32, order="C").reshape(len(gradients), -1)

    def _run(
        self, inputs: Inputs, chunk: slice, tolerance: float, posterior_groups: int, gradient_groups: int
    ) -> tuple[Posteriors, Floats]:
        answers, traits = self._answers[chunk], len(self.design.traits)
        values = np.empty((len(answers), WIDTH))
        means = np.empty((posterior_groups, traits, WIDTH))
        covariances = np.empty((posterior_groups, traits, traits, WIDTH))
        gradients = np.zeros((gradient_groups, self.design.statistics.moments.stop, WIDTH))
        run_groups(
            inputs,
            answers,
            self.sites[chunk],
            tolerance,
            values,
            means,
            covariances,
            gradients,
            self._part_starts,
        )
        real = self.respondents - chunk.start * WIDTH
        return Posteriors(
            values.ravel()[:real],
            means.transpose(0, 2, 1).reshape(-1, traits)[:real],
            covariances.transpose(0, 3, 1, 2).reshape(-1, traits, traits)[:real],
        ), gradients

    def _inputs(self, parameters: Parameters) -> Inputs:
        design = self.design
        bounds = np.full((design.columns, design.categories + 1, 2), UNBOUNDED)
        bounds[:, :2, 0] = -UNBOUNDED
        bounds[:, 2:, 0] = bounds[:, 1:-1, 1] = parameters.thresholds
        noise = np.zeros(design.columns)
        noise[design.pair_columns] = 1
        return Inputs(
            design.slot_starts,
            design.column_starts,
            design.column_slots,
            design.slot_traits,
            design.pair_columns,
            np.flatnonzero(design.sizes > 2),
            parameters.slopes,
            1 / np.maximum(parameters.error_variances, 1e-6),
            noise,
            bounds,
            np.ascontiguousarray(parameters.correlations),
            np.asarray(np.linalg.inv(parameters.correlations), dtype=float),
            -0.5 * float(np.linalg.slogdet(parameters.correlations)[1]),
        )
