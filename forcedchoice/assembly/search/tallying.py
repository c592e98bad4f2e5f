"""Kernels that count by how much the forms break the rules, one block at a time."""

from forcedchoice.arrays import Integers
from forcedchoice.assembly.search.problem import EMPTY, Limits, Tally
from forcedchoice.compiling import inlined


@inlined
def fit_together(limits: Limits, first: int, second: int) -> bool:
    trait = limits.trait[second]
    within = limits.windows[first, trait, 0] <= second < limits.windows[first, trait, 1]
    return bool(within and not limits.apart[first, second])


@inlined
def misfits(limits: Limits, row: Integers, block: int) -> int:
    """The pairs in `row` that may not share a block. Locked pairs were checked before the search."""
    count = 0
    for second in range(len(row)):
        if limits.locked[block, second] == EMPTY:
            for first in range(second):
                count += not fit_together(limits, row[first], row[second])
    return count


@inlined
def is_mixed(limits: Limits, row: Integers) -> bool:
    balance = 0
    for position in range(len(row)):
        balance += limits.key[row[position]]
    return abs(balance) < len(row)


@inlined
def put(limits: Limits, tally: Tally, block: int, row: Integers) -> int:
    """Fill an empty block with `row`. Returns the change in violations, as `take` does."""
    for position in range(len(row)):
        tally.slots[block, position] = row[position]
        tally.last_slot[row[position]] = block * len(row) + position
    return _count(limits, tally, block, 1)


@inlined
def take(limits: Limits, tally: Tally, block: int) -> int:
    return _count(limits, tally, block, -1)


@inlined
def _count(limits: Limits, tally: Tally, block: int, step: int) -> int:
    row, form = tally.slots[block], block // limits.blocks
    change = step * misfits(limits, row, block)
    if is_mixed(limits, row):
        change += _shift(tally.mixed, form, step, limits.mixed_limits[0], limits.mixed_limits[1])
    for position in range(len(row)):
        statement = row[position]
        change += _count_statement(limits, tally, form, statement, step)
        for earlier in range(position):
            # Statements are sorted by trait, so this orders the traits too.
            first, second = min(statement, row[earlier]), max(statement, row[earlier])
            if limits.trait[first] != limits.trait[second]:
                low, high = limits.pairing_limits
                change += _shift(
                    tally.pairings[form, limits.trait[first]], limits.trait[second], step, low, high
                )
            if limits.reuse > 1:
                change += _shift(tally.meetings[first], second, step, 0, 1)
    return change


@inlined
def _count_statement(limits: Limits, tally: Tally, form: int, statement: int, step: int) -> int:
    trait, uses = limits.trait[statement], tally.uses_in_form[form]
    change = _shift(
        tally.traits[form], trait, step, limits.trait_limits[trait, 0], limits.trait_limits[trait, 1]
    )
    change += step * (tally.uses[statement] - uses[statement])  # Its uses in the parallel forms.
    change += _shift(tally.uses, statement, step, int(limits.required[statement]), limits.reuse)
    uses[statement] += step
    for column in range(limits.enemies.shape[1]):
        if limits.enemies[statement, column] == EMPTY:
            break
        change += step * uses[limits.enemies[statement, column]]
    for column in range(limits.tags.shape[1]):
        value = limits.tags[statement, column]
        if value != EMPTY:
            group = tally.tags[form, limits.tag_groups[value, 0] : limits.tag_groups[value, 1]]
            change -= _unevenness(group, limits.tolerance)
            tally.tags[form, value] += step
            change += _unevenness(group, limits.tolerance)
    return int(change)


@inlined
def _shift(counts: Integers, index: int, step: int, low: int, high: int) -> int:
    before = _outside(counts[index], low, high)
    counts[index] += step
    return _outside(counts[index], low, high) - before


@inlined
def _unevenness(counts: Integers, tolerance: int) -> int:
    total = excess = 0
    for index in range(len(counts)):
        total += counts[index]
    low, high = total // len(counts) - tolerance, -(-total // len(counts)) + tolerance
    for index in range(len(counts)):
        excess += _outside(counts[index], low, high)
    return excess


@inlined
def _outside(count: int, low: int, high: int) -> int:
    return max(low - count, count - high, 0)
