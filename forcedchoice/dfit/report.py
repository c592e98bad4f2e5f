"""What a comparison found. Each part is there only if the data and the options called for it."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from forcedchoice.analysis import versions
from forcedchoice.storage import Stored, StoredFloats

GRID = np.linspace(-4, 4, 41)

Ending = Literal["settled", "as_asked", "given", "cycle", "limit", "unlinked"]
Direction = Literal["higher", "lower", "crossing"]


class Step(Stored):
    """One link. The focal group's trait means and SDs are, on a rating scale, Stocking-Lord's B and A."""

    left_out: tuple[str, ...]
    flagged: tuple[str, ...]
    means: StoredFloats
    sds: StoredFloats


class Curves(Stored):
    """Expected scores along GRID, and the focal group's density there."""

    about: str = ""
    reference: StoredFloats
    focal: StoredFloats
    density: StoredFloats


class Unit(Stored):
    """An item or a block."""

    name: str
    ncdif: float
    cdif: float
    cutoff: float
    p_value: float | None
    flagged: bool
    mean_difference: float  # in score points, focal less reference
    direction: Direction
    effect: float
    matters: bool
    anchor: bool
    chi_square: float | None
    chi_square_p: float | None
    fixed_cutoff: float
    fixed_flagged: bool
    curves: Curves


class Trait(Stored):
    """A trait of a form, or the one of a rating scale."""

    name: str
    mean: float
    sd: float
    effect: float  # how much higher DIF makes the focal group's scores, in SDs
    curves: Curves


class Drop(Stored):
    name: str
    dtf: float


class ConditionTrait(Stored):
    name: str
    shift: float
    shift_error: float
    honest_reliability: float
    faking_reliability: float
    stability: float | None
    top_kept: float | None


class Conditions(Stored):
    """Honest against faking. The arrays run over the blocks, with NaN where desirability is unknown."""

    pairs: int
    traits: tuple[ConditionTrait, ...]
    gaps: StoredFloats
    toward_desirable: StoredFloats
    gap_correlation: float | None
    gap_p_value: float | None

    @property
    def has_gaps(self) -> bool:
        return bool(np.isfinite(self.gaps).any())


class Parameters(Stored):
    """A row for each item: a, then each b, with NaN past the last. `errors` allow for any ratees."""

    items: tuple[str, ...]
    values: StoredFloats
    errors: StoredFloats

    def rows(self) -> list[tuple[str, list[list[float]]]]:
        """Each item with its values, each beside its error."""
        return list(zip(self.items, np.stack([self.values, self.errors], axis=2).tolist(), strict=True))


class Contrast(Stored):
    """One focal group against the reference."""

    noun: Literal["item", "block"]
    reference: str
    focal: str
    reference_size: int | None
    focal_size: int | None
    replicated: bool
    clustered: bool
    units: tuple[Unit, ...]
    traits: tuple[Trait, ...]
    dtf: float
    dtf_cutoff: float
    dtf_fixed_cutoff: float
    score_difference: float | None  # in score points, on a rating scale
    score_effect: float
    score_matters: bool
    drops: tuple[Drop, ...]
    steps: tuple[Step, ...]
    ending: Ending
    merged: dict[str, tuple[str, ...]] = {}
    parameters: tuple[Parameters, ...] = ()  # the reference group's, then the focal group's unlinked
    conditions: Conditions | None = None
    warnings: tuple[str, ...] = ()

    @property
    def flagged(self) -> list[Unit]:
        return [unit for unit in self.units if unit.flagged]

    @property
    def mattering(self) -> list[Unit]:
        return [unit for unit in self.units if unit.matters]


class Scale(Stored):
    """The graded response model, fitted to everyone."""

    respondents: int
    parameters: Parameters
    labels: tuple[tuple[str, ...], ...]
    reversed_items: tuple[str, ...]
    log_likelihood: float
    reliability: float
    eigenvalues: StoredFloats
    unidimensional: bool


class RaterCell(Stored):
    """One rater against all raters at one size and length. Shares are of items, over all draws."""

    size: int
    length: int
    draws: int
    mean_ncdif: float
    largest_ncdif: float
    mean_dtf: float
    flagged: float
    any_flagged: float  # a share of the draws
    chi_square_significant: float
    fixed_flagged: float


class Raters(Stored):
    ratees: int
    median_raters: float
    most_raters: int
    intraclass: float | None
    intraclass_of_mean: float | None
    item_intraclass: StoredFloats
    error_inflation: float  # robust over plain standard errors, the median
    cells: tuple[RaterCell, ...] = ()
    note: str = ""


class Estimate(Stored):
    value: float | None
    low: float | None
    high: float | None


class Validity(Stored):
    score: str
    criterion: str
    respondents: int
    correlation: Estimate


class GroupImpact(Stored):
    score: str
    group: str
    respondents: int
    difference: Estimate
    cut: float
    rate: float
    reference_rate: float
    ratio: Estimate
    p_value: float
    adverse: bool


class Impact(Stored):
    reference: str | None
    reference_size: int | None
    validities: tuple[Validity, ...]
    groups: tuple[GroupImpact, ...]


class Report(Stored):
    version: Literal[1] = 1
    options: dict[str, Any]
    versions: dict[str, str] = Field(default_factory=versions)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    scale: Scale | None = None
    raters: Raters | None = None
    contrasts: tuple[Contrast, ...] = ()
    impact: Impact | None = None
