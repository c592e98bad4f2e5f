"""From a purified link to what is reported about it, alike for items and blocks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from forcedchoice.arrays import Floats
from forcedchoice.dfit.indices import FIXED_ALPHA, Linked
from forcedchoice.dfit.options import FlagOptions
from forcedchoice.dfit.purification import Purified
from forcedchoice.dfit.replication import dtf_cutoff
from forcedchoice.dfit.report import GRID, Contrast, Curves, Direction, Drop, Unit
from forcedchoice.errors import listed

# Curves count as crossing when their mean difference is under this share of their typical distance.
ONE_SIDED = 0.7


def curves(reference: Floats, focal: Floats, mean: float, sd: float, about: str = "") -> Curves:
    density = np.exp(-0.5 * ((GRID - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))
    return Curves(about=about, reference=reference.round(4), focal=focal.round(4), density=density.round(4))


def telling_columns(linked: Linked) -> list[int]:
    """Each unit's column with the largest difference, which its direction and its curves are about."""
    sizes = linked.differences**2 @ linked.weights
    return [int(columns.start + sizes[columns].argmax()) for columns in linked.units.columns]


def fixed_flags(linked: Linked, focal_size: int | None) -> list[bool]:
    """Raju's rule: NCDIF above the fixed cutoff, and a significant χ²."""
    flags = linked.ncdif > linked.units.fixed_cutoffs
    if focal_size:
        flags &= linked.chi_squares(focal_size)[1] < FIXED_ALPHA
    return [bool(flag) for flag in flags]


def contrast_of(
    purified: Purified,
    unit_curves: Sequence[Curves],
    options: FlagOptions,
    focal_size: int | None,
    score_effect: float,
    warnings: Sequence[str],
    **parts: Any,
) -> Contrast:
    """`parts` are the fields of Contrast that differ between items and blocks."""
    linked, flagged = purified.linked, purified.verdicts.flagged
    cutoff, names = dtf_cutoff(linked, options), linked.units.names
    return Contrast(
        focal_size=focal_size,
        replicated=linked.noise is not None,
        clustered=bool(linked.noise and linked.noise.degrees),
        units=_units(purified, unit_curves, options, focal_size),
        dtf=linked.dtf,
        dtf_cutoff=cutoff,
        dtf_fixed_cutoff=float(linked.units.fixed_cutoffs.sum()),
        score_effect=score_effect,
        score_matters=bool(flagged.any()) and score_effect >= options.score_effect,
        drops=tuple(Drop(name=names[unit], dtf=dtf) for unit, dtf in linked.drops(flagged, cutoff)),
        steps=purified.steps,
        ending=purified.ending,
        warnings=(*warnings, *_link_warnings(purified)),
        **parts,
    )


def _units(
    purified: Purified, unit_curves: Sequence[Curves], options: FlagOptions, focal_size: int | None
) -> tuple[Unit, ...]:
    linked, verdicts = purified.linked, purified.verdicts
    chi_squares = linked.chi_squares(focal_size) if focal_size else None
    cdif, effects, fixed = linked.cdif, linked.effects, fixed_flags(linked, focal_size)
    return tuple(
        Unit(
            name=linked.units.names[at],
            ncdif=linked.ncdif[at],
            cdif=cdif[at],
            cutoff=verdicts.cutoffs[at],
            p_value=verdicts.p_values[at] if linked.noise else None,
            flagged=bool(verdicts.flagged[at]),
            mean_difference=linked.mean_differences[column],
            direction=_direction(linked, column),
            effect=effects[at],
            matters=bool(verdicts.flagged[at] and effects[at] >= options.item_effect),
            anchor=bool(purified.anchors[at]),
            chi_square=chi_squares[0][at] if chi_squares else None,
            chi_square_p=chi_squares[1][at] if chi_squares else None,
            fixed_cutoff=linked.units.fixed_cutoffs[at],
            fixed_flagged=fixed[at],
            curves=unit_curves[at],
        )
        for at, column in enumerate(telling_columns(linked))
    )


def _direction(linked: Linked, column: int) -> Direction:
    mean = linked.mean_differences[column]
    if mean**2 <= ONE_SIDED**2 * (linked.differences[column] ** 2 @ linked.weights):
        return "crossing"
    return "higher" if mean > 0 else "lower"


def _link_warnings(purified: Purified) -> list[str]:
    names = np.array(purified.linked.units.names)
    warnings = []
    if doubtful := names[purified.anchors & purified.verdicts.flagged].tolist():
        warnings.append(
            f"The link rests partly on anchors that are flagged themselves ({listed(doubtful)}), so the "
            "groups' true difference, and the direction of the DIF, are less sure."
        )
    if purified.ending in ("cycle", "limit"):
        warnings.append("Purification did not settle. Flags near their cutoff depend on the anchors chosen.")
    return warnings
