"""Whether any form keeps the rules, and how far the defaults have to give way for one to exist."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np

from forcedchoice.arrays import Integers
from forcedchoice.assembly.checking import broken_in_block
from forcedchoice.assembly.options import AssemblyOptions
from forcedchoice.assembly.pool import Pool
from forcedchoice.assembly.rules import NO_DEFAULTS, Defaults, Rules
from forcedchoice.assembly.search.annealing import find_sound

# From the usual defaults to none: gap in SDs, rated only, least loading, trait tolerance, equal keying.
STEPS = (
    Defaults(),
    Defaults(0.625, True, 0.15, 1, True),
    Defaults(0.75, False, 0.1, 2, True),
    Defaults(1.0, False, 0.0, 3, True),
    Defaults(1.5, False, 0.0, 6, True),
    Defaults(2.0, False, 0.0, None, False),
    NO_DEFAULTS,
)


class Start(NamedTuple):
    rules: Rules
    slots: Integers


def attempt(rules: Rules) -> Start | None:
    if next(obstacles(rules), None):
        return None
    slots = find_sound(rules)
    return None if slots is None else Start(rules, slots)


def find_start(pool: Pool, options: AssemblyOptions) -> Start | None:
    """Forms that keep the stated rules, and as much of the defaults as can be kept."""
    if start := attempt(Rules(pool, options, STEPS[0])):
        return start
    if not (loosest := attempt(Rules(pool, options, NO_DEFAULTS))):
        return None
    # All defaults give way together, so that none is given up entirely for another's sake.
    start = next(filter(None, (attempt(Rules(pool, options, step)) for step in STEPS[1:-1])), loosest)
    for name in (field.name for field in fields(Defaults)):
        for value in dict.fromkeys(getattr(step, name) for step in STEPS):
            if value == getattr(start.rules.defaults, name):
                break
            if tighter := attempt(Rules(pool, options, replace(start.rules.defaults, **{name: value}))):
                start = tighter
                break
    return start


def obstacles(rules: Rules) -> Iterator[str]:
    """Proofs by counting that no form exists."""
    pool, options = rules.pool, rules.options
    if len(pool.traits) < options.size:
        yield f"A block needs {options.size} different traits, and the bank offers {len(pool.traits)}."
    yield from _conflicts_among_required(rules)
    needed, usable = rules.places * options.forms, int(rules.usable.sum())
    left_out = "".join(f" {count}" for count in describe_barred(rules))
    if usable * options.reuse < needed:
        yield f"There are {needed} places to fill, and {usable} usable statements.{left_out}"
    low, high = rules.trait_limits
    required = np.bincount(pool.trait[rules.required], minlength=len(pool.traits))
    for index, trait in enumerate(pool.traits):
        if low[index] > high[index]:
            yield f"{trait} would need at least {low[index]} statements and at most {high[index]}."
        if low[index] > rules.supply[index]:
            yield f"Trait {trait} can fill {rules.supply[index]} of its {low[index]} places.{left_out}"
        if required[index] > high[index] * options.forms:
            yield f"{trait} has {required[index]} required statements, and room for {high[index]}."
    if low.sum() > rules.places:
        yield f"The traits need {low.sum()} places, and the form has {rules.places}."
    supply = np.bincount(pool.trait[rules.usable], minlength=len(pool.traits)) * options.reuse
    if (most := np.minimum(supply, high * options.forms).sum()) < needed:
        yield f"The traits can fill {most} of the {needed} places."
    rarer_key = min(int((pool.key[rules.usable] == key).sum()) for key in (1, -1))
    if rules.mixed_blocks and rarer_key * options.reuse < rules.mixed_blocks * options.forms:
        yield f"Mixed-keyed blocks need statements of both keys, and the rarer key has {rarer_key}."


def _conflicts_among_required(rules: Rules) -> Iterator[str]:
    pool, options = rules.pool, rules.options
    for index in np.flatnonzero(rules.required).tolist():
        yield from (f"{reason} It is also required." for reason in broken_in_block(rules, [index]))
    for block in rules.locked:
        yield from (f"{reason} They are also locked together." for reason in broken_in_block(rules, block))
    if len(rules.locked) > options.blocks * options.forms:
        yield f"There are {len(rules.locked)} locked blocks, more than the form holds."
    for index, count in Counter(index for block in rules.locked for index in block).items():
        if count > options.reuse:
            yield f"Statement {pool.statements[index].item} is locked in {count} blocks."


def describe_barred(rules: Rules) -> Iterator[str]:
    counted = np.zeros_like(rules.usable)
    for reason, barred in rules.barred.items():
        if count := int((barred & ~counted).sum()):
            yield f"Any statement that {reason} is left out ({count:,} in all)."
        counted |= barred
