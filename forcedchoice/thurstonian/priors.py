"""The priors, which both engines share. Each is stated on the unconstrained vector of `model.py`."""

from dataclasses import dataclass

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

# R ~ LKJ(LKJ_SHAPE), times det(R)^(n/2) exp(-n/2 trace(R B⁻¹)) where the bank has correlations B: a Wishart
# kernel whose mode is B. Banks come from other samples and formats, so they count as only n people.
LKJ_SHAPE = 2.0
BANK_PEOPLE = 30.0


def mean_correlation_powers(traits: int) -> tuple[float, float]:
    """R's prior is divided by `(1 + (traits - 1) m)^a (1 - m)^b`, with m the mean correlation.

    LKJ pins m at zero (an SD of .015 for twenty traits), and equally keyed answers cannot pull it away. Under
    LKJ `(1 + (traits - 1) m)/traits` is close to beta distributed. These powers make it Beta(2.5, traits + 1),
    so that m is about .1, give or take .18 for five traits and .07 for twenty.
    """
    degrees = traits + 2 * LKJ_SHAPE - 1
    return max(degrees / 2 - 2.5, 0), max((traits - 1) * (degrees - 1) / 2 - traits - 1, 0)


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
