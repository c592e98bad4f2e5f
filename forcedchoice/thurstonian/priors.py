"""The priors, which both engines share. Each is stated on the unconstrained vector of `model.py`."""

from dataclasses import dataclass, replace

import numpy as np

from forcedchoice.arrays import Floats
from forcedchoice.thurstonian.model import Model

# x_i ~ Student t(LOADING_DEGREES, guides[i] @ coefficients, spread). Learning the coefficients and the spread
# from the data avoids the bias of a tight prior with a wrong mean, and the heavy tails let a miskeyed
# statement show itself. Coefficients are normal, and so is the log of the spread.
LOADING_DEGREES = 6.0
TYPICAL_X = 0.6
TYPICAL_X_SD = 0.3
TRAIT_X_SD = 0.05
BANK_SLOPE = 0.7
BANK_SLOPE_SD = 0.4
SPREAD = 0.25
LOG_SPREAD_SD = 0.6

LOG_SD_SD = 0.2
INTERCEPT_SD = 1.5
THRESHOLD_SD = 3.0

# R is the correlation matrix of an inverse Wishart with `wishart_degrees`. Unlike LKJ, that allows the few
# large factors that traits share, and it keeps R well away from singular. It is tilted by
# (sum(R)/traits)^GENERAL_POWER, because traits in their desirable direction tend to correlate positively.
# Where the bank has correlations B it is also multiplied by det(R)^(n/2) exp(-n/2 trace(R B⁻¹)), whose mode
# is B. Banks come from other samples and formats, so n is at most BANK_PEOPLE, and less where the answers
# disagree with B.
GENERAL_POWER = 0.75
BANK_PEOPLE = 20.0


def wishart_degrees(traits: int) -> float:
    """A correlation's prior SD is then about .45 with five traits and .3 with thirty."""
    return 1.25 * traits + 2


@dataclass(frozen=True, eq=False)
class Priors:
    guides: Floats  # (statements, coefficients)
    coefficient_means: Floats
    coefficient_sds: Floats
    bank_correlations: Floats  # the identity where `bank_people` is 0
    bank_people: float

    @classmethod
    def of(cls, model: Model, use_loadings: bool, correlations: Floats | None) -> "Priors":
        """Loadings centre on the key times a typical size, adjusted by trait and by the bank's own values."""
        design = model.design
        keys, traits = design.keys, len(design.traits)
        guides = [keys, *(keys * (design.statement_traits == trait) for trait in range(traits))]
        means, sds = [TYPICAL_X, *[0.0] * traits], [TYPICAL_X_SD, *[TRAIT_X_SD] * traits]
        banked = np.arctanh(np.array([statement.loading for statement in design.statements], dtype=float))
        if use_loadings and np.isfinite(banked).any():
            means[0] = float(np.nanmean(np.abs(banked)))
            guides.append(np.nan_to_num(np.copysign(banked, keys) - keys * means[0]))
            means.append(BANK_SLOPE)
            sds.append(BANK_SLOPE_SD)
        return cls(
            np.column_stack(guides),
            np.array(means),
            np.array(sds),
            np.eye(traits) if correlations is None else correlations,
            0.0 if correlations is None else BANK_PEOPLE,
        )

    def weighed_against(self, correlations: Floats) -> "Priors":
        """With the bank counting as the number of people whose correlations would be this far from it."""
        if not self.bank_people or len(correlations) == 1:
            return self
        ratio = np.linalg.solve(self.bank_correlations, correlations)
        distance = np.trace(ratio) - np.linalg.slogdet(ratio)[1] - len(ratio)
        people = len(ratio) * (len(ratio) - 1) / 2 / max(distance, 1e-9)
        return replace(self, bank_people=float(min(people, BANK_PEOPLE)))

    def of_correlations(self, correlations: Floats) -> tuple[float, Floats]:
        """R's log density on the vector, and its gradient G in the likelihood's form of moments, 2 R G R."""
        degrees, people = wishart_degrees(len(correlations)), self.bank_people
        precisions, sums = np.diag(np.linalg.inv(correlations)), correlations.sum(axis=1)
        against_bank = np.linalg.solve(self.bank_correlations, correlations)
        value = (
            (people - degrees) / 2 * np.linalg.slogdet(correlations)[1]
            - degrees / 2 * np.log(precisions).sum()
            - people / 2 * np.trace(against_bank)
            + GENERAL_POWER * np.log(sums.mean())
        )
        moments = (
            (people - degrees) * correlations
            + np.diag(degrees / precisions)
            - people * correlations @ against_bank
            + 2 * GENERAL_POWER * np.outer(sums, sums) / sums.sum()
        )
        return float(value), moments
