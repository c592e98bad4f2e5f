"""A request and a search's state, as the plain arrays that the kernels work on."""

from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from forcedchoice.arrays import Flags, Floats, Integers
from forcedchoice.assembly.options import PRECISION_OBJECTIVES
from forcedchoice.assembly.rules import ROUNDING, Rules
from forcedchoice.planning import planning_thresholds

EMPTY = -1

# What the kernels maximise: nothing, a function of the error covariance, or a sum over comparisons.
NOTHING, PRECISION, DIFFERENCE, AGREEMENT = range(4)


class Limits(NamedTuple):
    """The rules. Statements are numbered within `members`, the usable part of the pool."""

    members: Integers
    trait: Integers
    key: Integers
    # (statements, traits, 2): the range of each trait's statements that lie within the gap.
    windows: Integers
    # (statements, statements): enemies, and pairs whose agreement is too low.
    apart: Flags
    # (statements, most enemies), padded with EMPTY; no columns if enemies may share a form.
    enemies: Integers
    required: Flags
    # (blocks of all forms, size): the locked statements, and EMPTY elsewhere.
    locked: Integers
    # (traits, 2): the range of each trait's statements, and its fewest and most places.
    trait_ranges: Integers
    trait_limits: Integers
    # (statements, tags) gives each statement's tag values, and (values, 2) the range of a value's group.
    tags: Integers
    tag_groups: Integers
    pairing_limits: tuple[int, int]
    mixed_limits: tuple[int, int]
    tolerance: int
    reuse: int
    blocks: int


class Goal(NamedTuple):
    kind: int
    trait: Integers
    loading: Floats
    intercept: Floats
    uniqueness: Floats
    correlations: Floats
    thresholds: Floats
    # (statements, statements): each pair's mean information, worked out when it is first needed.
    information: NDArray[np.float32]
    # The weights of each trait's reliability, of the weakest trait's, and of the person mean's.
    trait_weights: Floats
    weakest_weight: float
    level_weight: float
    # DIFFERENCE is `direction * |feature_1 - feature_2|`.
    feature: Floats
    direction: float
    agreement: Floats


class Tally(NamedTuple):
    """The forms as they stand, with the counts that the rules limit."""

    slots: Integers
    # One slot that each statement was put in; it may since have left.
    last_slot: Integers
    uses: Integers
    uses_in_form: Integers
    traits: Integers
    pairings: Integers
    tags: Integers
    mixed: Integers
    meetings: NDArray[np.int16]


def limits_of(rules: Rules) -> Limits:
    pool, options = rules.pool, rules.options
    members = np.flatnonzero(rules.usable)
    number = np.where(rules.usable, np.cumsum(rules.usable) - 1, EMPTY)
    trait, desirability = pool.trait[members], pool.desirability[members]

    gap = np.inf if rules.max_gap is None else rules.max_gap + ROUNDING / 2
    windows = np.zeros((len(members), len(pool.traits), 2), dtype=np.int64)
    ranges = np.searchsorted(trait, np.arange(len(pool.traits))[:, None] + [0, 1])
    for index, (start, end) in enumerate(ranges):
        windows[:, index, 0] = start + np.searchsorted(desirability[start:end], desirability - gap, "left")
        windows[:, index, 1] = start + np.searchsorted(desirability[start:end], desirability + gap, "right")
        windows[start:end, index] = 0

    apart = np.zeros((len(members), len(members)), dtype=bool)
    if pool.agreement is not None and options.min_agreement is not None:
        apart |= ~(pool.agreement[np.ix_(members, members)] >= options.min_agreement - ROUNDING)
    enemies = np.full((len(members), max(map(len, pool.enemies))), EMPTY)
    for row, index in enumerate(members.tolist()):
        if own := [number[enemy] for enemy in sorted(pool.enemies[index]) if rules.usable[enemy]]:
            enemies[row, : len(own)] = own
            apart[row, own] = True

    locked = np.full((options.forms * options.blocks, options.size), EMPTY)
    for row, block in enumerate(rules.locked):
        locked[row, : len(block)] = number[list(block)]

    tags, tag_groups = _tags(rules)
    return Limits(
        members=members,
        trait=trait,
        key=pool.key[members],
        windows=windows,
        apart=apart,
        enemies=enemies if options.enemies == "form" else np.empty((len(members), 0), dtype=np.int64),
        required=rules.required[members],
        locked=locked,
        trait_ranges=ranges,
        trait_limits=np.column_stack(rules.trait_limits),
        tags=tags[members],
        tag_groups=tag_groups,
        pairing_limits=rules.pairing_limits or (0, rules.places * options.size),
        mixed_limits=(0, options.blocks) if rules.mixed_blocks is None else (rules.mixed_blocks,) * 2,
        tolerance=options.tolerance,
        reuse=options.reuse,
        blocks=options.blocks,
    )


def _tags(rules: Rules) -> tuple[Integers, Integers]:
    tags = np.full((len(rules.pool.statements), len(rules.options.balance_tags)), EMPTY)
    filled = np.zeros(len(tags), dtype=np.int64)
    ranges: list[tuple[int, int]] = []
    for group in rules.tag_groups:
        span = (len(ranges), len(ranges) + len(group.members))
        for own in group.members.values():
            tags[own, filled[own]] = len(ranges)
            filled[own] += 1
            ranges.append(span)
    return tags, np.array(ranges, dtype=np.int64).reshape(-1, 2)


def goal_of(rules: Rules, members: Integers, objective: str) -> Goal:
    pool = rules.pool
    kinds = {"random": NOTHING, "agreement": AGREEMENT} | dict.fromkeys(PRECISION_OBJECTIVES, PRECISION)
    kind = kinds.get(objective, DIFFERENCE)
    agreement = np.zeros((0, 0))
    if pool.agreement is not None and kind == AGREEMENT:
        agreement = np.nan_to_num(pool.agreement[np.ix_(members, members)], nan=-1.0)
    # A little weight on the mean keeps the other traits from being neglected for nothing.
    mean_weight = {"weakest": 0.05, "ipsativity": 0.02}.get(objective, 1.0)
    return Goal(
        kind=kind,
        trait=pool.trait[members],
        loading=pool.parameters.loadings[members],
        intercept=pool.parameters.intercepts[members],
        uniqueness=pool.parameters.uniquenesses[members],
        correlations=np.ascontiguousarray(pool.correlations),
        thresholds=planning_thresholds(rules.options.answer_categories),
        information=np.zeros((len(members), len(members)), dtype=np.float32),
        trait_weights=mean_weight * rules.trait_weights,
        weakest_weight=float(objective == "weakest"),
        level_weight=float(objective == "ipsativity") / float(pool.correlations.sum()),
        feature=(pool.desirability if objective == "desirability" else pool.parameters.loadings)[members],
        direction=-1.0 if objective == "desirability" else 1.0,
        agreement=agreement,
    )


def empty_tally(limits: Limits) -> tuple[Tally, int]:
    """Forms with no statements yet, and the violations that they start with."""
    statements, traits, _ = limits.windows.shape
    forms = len(limits.locked) // limits.blocks
    tally = Tally(
        slots=np.full_like(limits.locked, EMPTY),
        last_slot=np.zeros(statements, dtype=np.int64),
        uses=np.zeros(statements, dtype=np.int64),
        uses_in_form=np.zeros((forms, statements), dtype=np.int64),
        traits=np.zeros((forms, traits), dtype=np.int64),
        pairings=np.zeros((forms, traits, traits), dtype=np.int64),
        tags=np.zeros((forms, len(limits.tag_groups)), dtype=np.int64),
        mixed=np.zeros(forms, dtype=np.int64),
        meetings=np.zeros((statements, statements) if limits.reuse > 1 else (0, 0), dtype=np.int16),
    )
    pairings = limits.pairing_limits[0] * comb(traits, 2)
    lacking = limits.trait_limits[:, 0].sum() + pairings + limits.mixed_limits[0]
    return tally, int(forms * lacking + limits.required.sum())
