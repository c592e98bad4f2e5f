"""Kernels that propose a change to one or two blocks, mostly one that keeps the rules."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from forcedchoice.arrays import Integers
from forcedchoice.assembly.search.problem import EMPTY, Limits, Tally
from forcedchoice.assembly.search.tallying import is_mixed, misfits
from forcedchoice.compiling import inlined

Stream = NDArray[np.uint64]

EITHER = -1


class Move(NamedTuple):
    """The blocks that change, with their contents before and after."""

    blocks: Integers
    before: Integers
    after: Integers


@inlined
def uniform(stream: Stream) -> float:
    """SplitMix64. A chain owns its stream, so no result depends on the thread that runs it."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64(bits >> np.uint64(11))) / 2.0**53


@inlined
def below(stream: Stream, count: int) -> int:
    return int(uniform(stream) * count)


@inlined
def propose(limits: Limits, tally: Tally, move: Move, stream: Stream, mending: bool) -> int:
    """Fill `move`, and return the number of blocks that it changes, which may be 0."""
    block = below(stream, len(tally.slots))
    if mending and uniform(stream) < 0.5:
        for _ in range(30):
            if misfits(limits, tally.slots[block], block) or _wrongly_keyed(limits, tally, block):
                break
            block = below(stream, len(tally.slots))
    _start(tally, move, 0, block)
    row = move.after[0]
    position = below(stream, len(row))
    if limits.locked[block, position] != EMPTY:
        return 0
    keying = _wanted_keying(limits, tally, block, stream)
    if uniform(stream) < 0.2:
        return _rebuild(limits, tally, move, keying, stream)
    leaving = row[position]
    trait = limits.trait[leaving] if uniform(stream) < 0.5 else EITHER
    arriving = _draw(limits, tally, row, position, trait, keying, False, stream)
    if arriving == EMPTY and mending:
        arriving = below(stream, len(limits.trait))
    if arriving in (EMPTY, leaving):
        return 0
    row[position] = arriving
    if tally.uses[arriving] == 0 or (tally.uses[arriving] < limits.reuse and uniform(stream) < 0.5):
        return 1
    other, place = divmod(_slot_of(tally, arriving), len(row))
    if other == block or limits.locked[other, place] != EMPTY:
        return 0
    # The arrival leaves a hole, for the statement that it displaces or else for an unused one.
    _start(tally, move, 1, other)
    row = move.after[1]
    row[place] = leaving
    if misfits(limits, row, other) or uniform(stream) < 0.3:
        keying = _wanted_keying(limits, tally, other, stream)
        unused = _draw(limits, tally, row, place, limits.trait[leaving], keying, True, stream)
        if unused != EMPTY:
            row[place] = unused
    return 2


@inlined
def _start(tally: Tally, move: Move, index: int, block: int) -> None:
    move.blocks[index] = block
    for position in range(tally.slots.shape[1]):
        move.before[index, position] = move.after[index, position] = tally.slots[block, position]


@inlined
def _rebuild(limits: Limits, tally: Tally, move: Move, keying: int, stream: Stream) -> int:
    """A block of unused statements: the only way to another key or another level of desirability."""
    row = move.after[0]
    for position in range(len(row)):
        row[position] = limits.locked[move.blocks[0], position]
    for position in range(len(row)):
        if row[position] == EMPTY:
            trait = limits.trait[move.before[0, position]] if uniform(stream) < 0.85 else EITHER
            row[position] = _draw(limits, tally, row, position, trait, keying, True, stream)
            if row[position] == EMPTY:
                return 0
    return 1


@inlined
def _draw(
    limits: Limits,
    tally: Tally,
    row: Integers,
    position: int,
    trait: int,
    keying: int,
    unused: bool,
    stream: Stream,
) -> int:
    """A statement that suits the rest of `row`, or EMPTY if a few tries find none."""
    for _ in range(8):
        chosen = below(stream, len(limits.trait_limits)) if trait == EITHER else trait
        start, end = limits.trait_ranges[chosen, 0], limits.trait_ranges[chosen, 1]
        filled = balance = 0
        for place in range(len(row)):
            if place != position and row[place] != EMPTY:
                start = max(start, limits.windows[row[place], chosen, 0])
                end = min(end, limits.windows[row[place], chosen, 1])
                filled += 1
                balance += limits.key[row[place]]
        if start >= end:
            trait = EITHER
            continue
        statement = start + below(stream, end - start)
        mixed = abs(balance + limits.key[statement]) <= filled
        if (unused and tally.uses[statement] >= limits.reuse) or (keying == 0 and mixed):
            continue
        if keying != 1 or mixed or filled < len(row) - 1:
            return int(statement)
    return EMPTY


@inlined
def _wrongly_keyed(limits: Limits, tally: Tally, block: int) -> bool:
    """Whether the form has too many blocks that are keyed as this one is."""
    count = tally.mixed[block // limits.blocks]
    if is_mixed(limits, tally.slots[block]):
        return bool(count > limits.mixed_limits[1])
    return bool(count < limits.mixed_limits[0])


@inlined
def _wanted_keying(limits: Limits, tally: Tally, block: int, stream: Stream) -> int:
    """1 for mixed, 0 for equal, or EITHER."""
    low, high = limits.mixed_limits
    if low < high or (0 < low < limits.blocks and uniform(stream) < 0.2):
        return EITHER
    return int(is_mixed(limits, tally.slots[block]) != _wrongly_keyed(limits, tally, block))


@inlined
def _slot_of(tally: Tally, statement: int) -> int:
    size = tally.slots.shape[1]
    slot = int(tally.last_slot[statement])
    while tally.slots[slot // size, slot % size] != statement:
        slot = (slot + 1) % tally.slots.size
    return slot
