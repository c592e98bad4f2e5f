"""Do answers to different blocks go together as the model says?

A residual is the correlation of two comparisons' answers less the one that the model implies, and SRMSR is
the root mean square of those between blocks.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel
from scipy.special import chdtri, ndtri

from forcedchoice.arrays import Codes, Flags, Floats
from forcedchoice.bank import Statement
from forcedchoice.diagnostics.implied import Implied, implied_by
from forcedchoice.diagnostics.sample import ROWS_AT_ONCE, Sample, batches, leanings
from forcedchoice.form import Form
from forcedchoice.storage import Stored, StoredFloats
from forcedchoice.thurstonian.design import Parameters
from forcedchoice.thurstonian.uncertainty import PULL

FALSE_ALARMS = 0.05  # for all residuals together
FEWEST_IN_COMMON = 20
NOTABLE_RESIDUAL = 0.1
CLOSE_FIT = 0.05
PAIRS_KEPT = 100
DRAWS = 32


class BlockPair(BaseModel):
    """Two blocks, by index, at the two of their comparisons whose residual is clearest."""

    first: int
    second: int
    columns: tuple[int, int]
    observed: float
    expected: float
    z: float
    dependent: bool

    def compared(self, form: Form) -> list[tuple[Statement, Statement]]:
        """The statements of the two comparisons. An answer is high where the second is preferred."""
        return [
            (form.blocks[block].statements[first], form.blocks[block].statements[second])
            for block, first, second in (form.comparisons[column] for column in self.columns)
        ]

    @property
    def residual(self) -> float:
        return self.observed - self.expected


class Associations(Stored):
    srmsr: float
    noise: float  # the SRMSR that sampling alone would give if the model were true
    noise_limit: float  # which it would pass in about one sample of 20
    by_block: StoredFloats  # (blocks,): the SRMSR of each block's own residuals
    pairs: tuple[BlockPair, ...]  # the dependent ones first, then by the size of z
    dependent_pairs: int
    partners: tuple[tuple[int, ...], ...]  # for each block, those that it depends on
    edges: StoredFloats  # a histogram of the residuals
    counts: StoredFloats

    @property
    def beyond_noise(self) -> float:
        """The SRMSR that an endless sample would show."""
        return float(np.sqrt(max(self.srmsr**2 - self.noise**2, 0)))

    @property
    def verdict(self) -> Literal["good", "close", "poor"]:
        if self.srmsr <= self.noise_limit:
            return "good"
        return "close" if self.beyond_noise <= CLOSE_FIT else "poor"


class _Observed(NamedTuple):
    """Each is (columns, columns), among those who answered both blocks."""

    correlations: Floats  # NaN where too few did, or where an answer never varies
    variances: Floats  # their sampling variances
    people: Floats


def associations(sample: Sample, implied: Implied, nearby: Sequence[Parameters]) -> Associations | None:
    """None if no two blocks have enough respondents in common. `nearby` is the fit's."""
    observed, own_variances, people = _observe(sample, sample.answers)
    expected, simulation_variances = _expected(sample, implied)
    variances = own_variances + simulation_variances
    residuals = observed - expected
    used = np.isfinite(residuals) & (sample.column_blocks[:, None] != sample.column_blocks)
    if not used.any():
        return None
    residuals = np.where(used, residuals, 0)
    srmsr = np.sqrt(np.mean(residuals[used] ** 2))

    # The fit follows part of the noise. For an efficient estimate, that part is its own variance.
    followed = _variance_of_implied(sample, nearby, used)
    noise = np.sqrt(max(variances[used].mean() - followed, 0.1 * variances[used].mean()))
    degrees = _degrees_of_freedom(implied.correlations, variances[used], used.any(axis=0))

    # A chance extreme shrinks its own variance estimate, so the test also takes the model's into account.
    usual = _observe(sample, sample.simulated[:ROWS_AT_ONCE])
    cautious = np.fmax(variances, usual.variances * usual.people / people + simulation_variances)
    z = np.where(used, residuals / np.sqrt(cautious), 0)
    clear = np.abs(z) > -ndtri(FALSE_ALARMS / used.sum())  # two tails, but `used` holds each residual twice
    dependent = clear & (np.abs(residuals) >= NOTABLE_RESIDUAL)
    starts = sample.design.column_starts[:-1]
    linked = np.logical_or.reduceat(np.logical_or.reduceat(dependent, starts), starts, axis=1)
    squares, counted = (np.add.reduceat(part.sum(axis=1), starts) for part in (residuals**2, used))
    counts, edges = np.histogram(residuals[np.triu(used)], bins=41, range=_around_zero(residuals))
    return Associations(
        srmsr=srmsr,
        noise=noise,
        noise_limit=noise * np.sqrt(chdtri(degrees, 0.05) / degrees),
        by_block=np.sqrt(squares / np.where(counted, counted, np.nan)),
        pairs=_clearest_pairs(sample, observed, expected, z, dependent),
        dependent_pairs=int(linked.sum()) // 2,
        partners=tuple(tuple(np.flatnonzero(row).tolist()) for row in linked),
        edges=edges,
        counts=counts.astype(float),
    )


def _observe(sample: Sample, answers: Codes, with_variances: bool = True) -> _Observed:
    scale, size = leanings(sample.design.categories), sample.design.columns
    totals = np.zeros((3, size))
    for rows in batches(len(answers)):
        values = scale.take(answers[rows])
        totals += (
            sample.in_answered_block(answers[rows]).sum(axis=0),
            values.sum(axis=0),
            (values**2).sum(axis=0),
        )
    means, squares = totals[1:] / np.maximum(totals[0], 1)
    varies = squares - means**2 > 1e-4
    sds = np.sqrt(np.where(varies, squares - means**2, np.inf))

    sums = np.zeros((4, size, size))
    for rows in batches(len(answers)):
        given = sample.in_answered_block(answers[rows]).astype(np.float32)
        z = (scale.take(answers[rows]) - means.astype(np.float32)) / sds.astype(np.float32) * given
        sums[0] += given.T @ given
        sums[1] += z.T @ z
        if with_variances:
            square = z * z
            sums[2] += square.T @ square
            sums[3] += (square * z).T @ z
    people = np.where((sums[0] >= FEWEST_IN_COMMON) & np.outer(varies, varies), sums[0], np.nan)
    r, both_squared, cubed = sums[1:] / people
    # The delta method's variance of a correlation, which assumes no normal distribution.
    fourth = np.diag(both_squared)
    variances = (
        both_squared * (1 + r**2 / 2) - r * (cubed + cubed.T) + r**2 / 4 * np.add.outer(fourth, fourth)
    )
    return _Observed(r, np.maximum(variances, 1e-3) / people, people)


def _expected(sample: Sample, implied: Implied) -> tuple[Floats, Floats]:
    """The implied correlations, and the variance that simulating them adds.

    A comparison that most and least leave open counts as a tie. What that does to a correlation is simulated,
    as a difference within one simulated sample, so that most of the simulation's noise cancels.
    """
    answered = sample.in_answered_block(sample.simulated)
    still_open = (answered & ~sample.simulated.astype(bool)).sum(axis=0) / np.maximum(answered.sum(axis=0), 1)
    if not still_open.any():
        return implied.correlations, np.zeros_like(implied.correlations)
    partial, variances, _ = _observe(sample, sample.simulated)
    whole = _observe(sample, sample.complete * answered, with_variances=False).correlations
    kept = np.sqrt(1 - still_open)
    return implied.correlations + partial - whole, 2 * (1 - np.outer(kept, kept)) * variances


def _variance_of_implied(sample: Sample, nearby: Sequence[Parameters], used: Flags) -> float:
    """The mean posterior variance of the implied correlations."""

    def roughly(parameters: Parameters) -> Floats:
        return implied_by(sample.design, parameters, terms=2).correlations[used]

    centre, draws = roughly(sample.parameters), nearby[:: max(len(nearby) // DRAWS, 1)]
    return float(np.mean([np.mean((roughly(draw) - centre) ** 2) for draw in draws]) / PULL**2)


def _degrees_of_freedom(correlations: Floats, variances: Floats, columns: Flags) -> float:
    """Satterthwaite's, for a sum of squared residuals that are correlated and differ in variance."""
    correlations = correlations[np.ix_(columns, columns)]
    independence = (len(correlations) / np.sum(correlations**2)) ** 2
    return max(float(variances.sum() ** 2 / np.sum(variances**2) / 2 * independence), 1.0)


def _clearest_pairs(
    sample: Sample, observed: Floats, expected: Floats, z: Floats, dependent: Flags
) -> tuple[BlockPair, ...]:
    rows, columns = np.nonzero(np.triu(z))
    pairs: dict[tuple[int, int], BlockPair] = {}
    for at in np.lexsort((-np.abs(z[rows, columns]), ~dependent[rows, columns])):
        cell = int(rows[at]), int(columns[at])
        first, second = sample.column_blocks[list(cell)].tolist()
        if (first, second) not in pairs:
            pairs[first, second] = BlockPair(
                first=first,
                second=second,
                columns=cell,
                observed=observed[cell],
                expected=expected[cell],
                z=z[cell],
                dependent=bool(dependent[cell]),
            )
        if len(pairs) == PAIRS_KEPT:
            break
    return tuple(pairs.values())


def _around_zero(residuals: Floats) -> tuple[float, float]:
    reach = float(np.abs(residuals).max())
    return -reach, reach
