"""The parameters as they are reported: standardised, with standard errors."""

from collections.abc import Callable

import numpy as np

from forcedchoice.arrays import Floats
from forcedchoice.storage import Stored, StoredFloats
from forcedchoice.thurstonian.design import EMPTY
from forcedchoice.thurstonian.model import Model

DIFFERENCE_STEP = 1e-4


class Reported(Stored):
    """Utilities are standardised, so a uniqueness is 1 - loading².

    Only differences between a block's intercepts show in the answers, so they are centred in each block, as
    are the logs of its utility SDs. A rating-scale item's intercept is minus its mean threshold.
    """

    loadings: StoredFloats  # (statements,)
    intercepts: StoredFloats  # (slots,), or (statements,) for ratings
    utility_sds: StoredFloats  # as the intercepts; 1 in a form of pairs
    thresholds: StoredFloats  # (columns, categories - 1), on the second utility less the first
    correlations: StoredFloats  # (traits, traits)


def report_normal(model: Model, vector: Floats, root: Floats) -> tuple[Reported, Reported]:
    """Values and errors by the delta method: a small step along each column of the covariance's root."""
    values = _standardised(model, vector)
    squares = _summed(
        model, vector + DIFFERENCE_STEP * root.T, lambda name, moved: (moved - values[name]) ** 2
    )
    errors = {name: np.sqrt(total) / DIFFERENCE_STEP for name, total in squares.items()}
    # A loading's posterior mean lies a little nearer zero than the loading at the mean x, since tanh bends.
    x, x_sds = vector[model.parts.loadings], np.linalg.norm(root[model.parts.loadings], axis=1)
    values["loadings"] = (np.tanh(x + x_sds) + np.tanh(x - x_sds)) / 2
    return Reported(**values), Reported(**errors)


def report_draws(model: Model, draws: Floats) -> tuple[Reported, Reported]:
    """Posterior means and SDs."""
    values = {
        name: total / len(draws) for name, total in _summed(model, draws, lambda _, drawn: drawn).items()
    }
    squares = _summed(model, draws, lambda name, drawn: (drawn - values[name]) ** 2)
    return Reported(**values), Reported(
        **{name: np.sqrt(total / (len(draws) - 1)) for name, total in squares.items()}
    )


def _summed(model: Model, vectors: Floats, term: Callable[[str, Floats], Floats]) -> dict[str, Floats]:
    totals: dict[str, Floats] = {}
    for batch in np.array_split(vectors, len(vectors) // 200 + 1):
        for name, values in _standardised(model, batch).items():
            totals[name] = totals.get(name, 0) + term(name, values).sum(axis=0)
    return totals


def _standardised(model: Model, vectors: Floats) -> dict[str, Floats]:
    design, starts = model.design, model.design.slot_starts[:-1]
    loadings, sds = model.utilities(vectors)
    scales = design.rescaled(sds * loadings, sds**2 * (1 - loadings**2))[2]
    slot_sds = sds[..., design.slot_statements]
    typical = np.exp(np.add.reduceat(np.log(slot_sds), starts, axis=-1) / design.sizes)[
        ..., design.slot_blocks
    ]
    thresholds = model.thresholds(vectors) * (scales / typical)[..., design.column_slots[:, 0], None]
    intercepts = -(design.differences.T @ thresholds.mean(axis=-1).T).T
    filled = design.slot_statements != EMPTY
    members = (design.block_sums @ filled)[design.slot_blocks]
    return {
        "loadings": loadings,
        "intercepts": (intercepts / members)[..., filled],
        "utility_sds": (slot_sds / typical)[..., filled],
        "thresholds": thresholds,
        "correlations": model.correlations(vectors),
    }
