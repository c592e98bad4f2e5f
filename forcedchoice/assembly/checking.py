"""The rules that a form breaks, in words. It checks the search's results and people's edits alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from forcedchoice.assembly.rules import ROUNDING, Rules, even_limits

Blocks = Sequence[Sequence[int]]


def broken_rules(rules: Rules, forms: Sequence[Blocks]) -> Iterator[str]:
    """For a set of parallel forms, or a single form in a list."""
    for blocks in forms:
        for block in blocks:
            yield from broken_in_block(rules, block)
        yield from broken_in_form(rules, blocks)
    used = Counter(index for blocks in forms for index in {index for block in blocks for index in block})
    for index in rules.required.nonzero()[0].tolist():
        if index not in used:
            yield f"Required statement {_item(rules, index)} is missing."
    for index, count in used.items():
        if count > 1:
            yield f"Parallel forms share statement {_item(rules, index)}."
    for entry, locked in zip(rules.options.locked, rules.locked, strict=True):
        if not any(set(locked) <= set(block) for blocks in forms for block in blocks):
            yield f"Locked block {entry} is missing."


def broken_in_block(rules: Rules, block: Sequence[int]) -> Iterator[str]:
    pool, options = rules.pool, rules.options
    for index in block:
        if not rules.usable[index]:
            reason = next(reason for reason, barred in rules.barred.items() if barred[index])
            yield f"Statement {_item(rules, index)} {reason}."
    for first, second in combinations(block, 2):
        both = f"{_item(rules, first)} and {_item(rules, second)}"
        if pool.trait[first] == pool.trait[second]:
            yield f"{both} measure the same trait."
        if second in pool.enemies[first]:
            yield f"{both} are enemies."
        gap = abs(pool.desirability[first] - pool.desirability[second])
        if rules.max_gap is not None and gap > rules.max_gap + ROUNDING:
            locked = any({first, second} <= set(each) for each in rules.locked)
            if options.max_gap is not None or not locked:
                yield f"{both} differ by {gap:.3g} in desirability, more than {rules.max_gap:.3g}."
        if pool.agreement is not None and options.min_agreement is not None:
            agreement = pool.agreement[first, second]
            if not agreement >= options.min_agreement - ROUNDING:
                yield f"{both} have an agreement of {agreement:.2f}, under {options.min_agreement:g}."


def broken_in_form(rules: Rules, blocks: Blocks) -> Iterator[str]:
    pool, options = rules.pool, rules.options
    trait = pool.trait.tolist()
    uses = Counter(index for block in blocks for index in block)
    places = Counter(trait[index] for index in uses.elements())
    for index, (name, low, high) in enumerate(zip(pool.traits, *rules.trait_limits, strict=True)):
        if not low <= places[index] <= high:
            yield f"{name} has {places[index]} statements, not {_range(low, high)}."
    if rules.mixed_blocks is not None and (mixed := count_mixed(rules, blocks)) != rules.mixed_blocks:
        yield f"The number of mixed-keyed blocks is {mixed}, not {rules.mixed_blocks}."
    meetings = Counter(pair for block in blocks for pair in combinations(sorted(block), 2))
    for index, count in uses.items():
        if count > options.reuse:
            yield f"Statement {_item(rules, index)} is used {count} times, more than {options.reuse}."
        for enemy in sorted(pool.enemies[index]) if options.enemies == "form" else ():
            if enemy > index and enemy in uses and (index, enemy) not in meetings:
                yield f"{_item(rules, index)} and {_item(rules, enemy)} are enemies."
    for (first, second), count in meetings.items():
        if count > 1:
            yield f"{_item(rules, first)} and {_item(rules, second)} share {count} blocks."
    if rules.pairing_limits:
        low, high = rules.pairing_limits
        pairings = Counter((trait[first], trait[second]) for first, second in meetings.elements())
        for first, second in combinations(range(len(pool.traits)), 2):
            if not low <= (count := pairings[first, second]) <= high:
                pairing = f"{pool.traits[first]} and {pool.traits[second]}"
                yield f"{pairing} meet in {count} blocks, not {_range(low, high)}."
    for group in rules.tag_groups:
        counts = {value: sum(uses.get(index, 0) for index in own) for value, own in group.members.items()}
        low, high = even_limits(sum(counts.values()), len(counts), options.tolerance)
        for value, count in counts.items():
            if not low <= count <= high:
                yield f"{value} ({group.label}) has {count} statements, not {_range(low, high)}."


def count_mixed(rules: Rules, blocks: Blocks) -> int:
    return sum(len({rules.pool.statements[index].key for index in block}) > 1 for block in blocks)


def _item(rules: Rules, index: int) -> str:
    return rules.pool.statements[index].item


def _range(low: int, high: int) -> str:
    return f"{low}" if low == high else f"{low} to {high}"
