"""Convergence diagnostics of the quantities that a fit reports."""

from collections.abc import Iterator

import numpy as np
from arviz_stats.base.array import array_stats

from forcedchoice.arrays import Floats
from forcedchoice.stan.report import Kind, Quantity, Trace
from forcedchoice.thurstonian.model import Model

TRACES_PER_KIND = {"correlation": 3, "loading": 3, "threshold": 1, "utility SD": 1, "spread": 1}
TRACE_POINTS = 250
# Stands in for the R-hat of chains that never moved, which is infinite or undefined.
STUCK_R_HAT = 99.0


def diagnose(model: Model, vectors: Floats, spreads: Floats) -> tuple[list[Quantity], list[int], list[Trace]]:
    """From (chains, draws, ...) arrays: every quantity, the draws that are traced, and the worst traces."""
    traced = np.arange(0, spreads.shape[1], -(-spreads.shape[1] // TRACE_POINTS))
    quantities, traces = [], []
    for kind, names, draws in _quantities(model, vectors, spreads):
        found = [_quantity(kind, name, values) for name, values in zip(names, draws, strict=True)]
        worst = sorted(range(len(found)), key=lambda index: -found[index].r_hat)[: TRACES_PER_KIND[kind]]
        quantities += found
        traces += [
            Trace(quantity=found[index], chains=draws[index][:, traced].round(4).tolist()) for index in worst
        ]
    return quantities, (traced + 1).tolist(), sorted(traces, key=lambda trace: -trace.quantity.r_hat)


def _quantity(kind: Kind, name: str, values: Floats) -> Quantity:
    if not np.ptp(values, axis=1).all():
        return Quantity(kind=kind, name=name, r_hat=STUCK_R_HAT, bulk_ess=len(values), tail_ess=len(values))
    return Quantity(
        kind=kind,
        name=name,
        r_hat=min(STUCK_R_HAT, float(array_stats.rhat(values))),
        bulk_ess=float(array_stats.ess(values, method="bulk")),
        tail_ess=float(array_stats.ess(values, method="tail", prob=(0.05, 0.95))),
    )


def _quantities(model: Model, vectors: Floats, spreads: Floats) -> Iterator[tuple[Kind, list[str], Floats]]:
    """Each kind with its names and its (quantities, chains, draws) values."""
    design, parts = model.design, model.parts
    items = [statement.item for statement in design.statements]
    rows, columns = np.triu_indices(len(design.traits), 1)
    thresholds, correlations = [], []
    for vector in vectors.reshape(-1, model.size):
        parameters = model.parameters(vector)
        thresholds.append(parameters.thresholds.ravel())
        correlations.append(parameters.correlations[rows, columns])

    def by_quantity(draws: Floats | list[Floats]) -> Floats:
        return np.moveaxis(np.reshape(draws, (*spreads.shape, -1)), -1, 0)

    pairs = [
        f"{design.traits[row]} with {design.traits[column]}"
        for row, column in zip(rows, columns, strict=True)
    ]
    numbers = [f" (number {cut})" for cut in range(1, design.categories)] if design.categories > 2 else [""]
    compared = design.slot_statements[design.column_slots]
    cuts = [
        f"{items[first]} against {items[second]}{number}" for first, second in compared for number in numbers
    ]
    ranked = [items[statement] for statement in model.ranked_statements]
    yield "loading", items, by_quantity(np.tanh(vectors[..., parts.loadings]))
    yield "correlation", pairs, by_quantity(correlations)
    yield "threshold", cuts, by_quantity(thresholds)
    yield "utility SD", ranked, by_quantity(np.exp(vectors[..., parts.log_sds]))
    yield "spread", ["the loadings"], by_quantity(spreads)
