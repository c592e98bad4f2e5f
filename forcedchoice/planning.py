"""What is assumed about a form before it has data. Predictions and simulations both start here.

Statement i has utility `u = intercept + loading * trait + error`, the error normal with variance
`uniqueness`. A ranking is the order of the block's utilities. A pair's answer is

    1 + the number of planning thresholds below u_2 - u_1

The utilities are standardised already (loading² + uniqueness is 1 by default), so their difference is not
divided by anything. The intercepts are part of the utilities: they shift the difference, and the thresholds
stay centred on zero. In units of the pair's error the thresholds are therefore
`(threshold - intercept_2 + intercept_1) / sqrt(uniqueness_1 + uniqueness_2)`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forcedchoice.arrays import Floats
from forcedchoice.bank import Statement
from forcedchoice.errors import InputError

# The size of a typical standardised loading in personality inventories.
ASSUMED_LOADING = 0.5
THRESHOLD_SPAN = 5.0
# The tag of a loading that was estimated with the bank as its prior, and so must not be shrunk again.
ALREADY_SHRUNK = {"loading_estimate": "posterior"}


@dataclass(frozen=True, eq=False)
class UtilityParameters:
    """One entry for each statement."""

    loadings: Floats
    intercepts: Floats
    uniquenesses: Floats


def planning_thresholds(categories: int) -> Floats:
    """The `categories - 1` evenly spaced thresholds: -1.5, -.5, .5 and 1.5 for five, and 0 for two."""
    return THRESHOLD_SPAN * (np.arange(1, categories) / categories - 0.5)


def utility_parameters(statements: Sequence[Statement]) -> UtilityParameters:
    """A statement with only a key gets `ASSUMED_LOADING`; a missing uniqueness is 1 - loading²."""
    loadings = np.array([_loading(statement) for statement in statements], dtype=float)
    given = np.array([statement.uniqueness for statement in statements], dtype=float)
    return UtilityParameters(
        loadings=loadings,
        intercepts=np.array([statement.intercept for statement in statements], dtype=float),
        uniquenesses=np.where(np.isnan(given), 1 - loadings**2, given),
    )


def _loading(statement: Statement) -> float:
    if statement.loading is not None:
        return statement.loading
    if statement.keying is None:
        raise InputError(f"Statement {statement.item} needs a keying or a loading.")
    return ASSUMED_LOADING * statement.keying
