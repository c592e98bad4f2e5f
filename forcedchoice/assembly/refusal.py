"""Why a request is impossible: the rules that bind, and the nearest values that were found to work."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from forcedchoice.assembly.checking import count_mixed
from forcedchoice.assembly.feasibility import Start, attempt, obstacles
from forcedchoice.assembly.options import MAX_BLOCKS, MAX_REUSE, AssemblyOptions
from forcedchoice.assembly.pool import Pool
from forcedchoice.assembly.rules import NO_DEFAULTS, Rules
from forcedchoice.errors import InputError, Problem, listed


@dataclass(frozen=True)
class Remedy:
    """Changes to the options with which a form was found."""

    changes: dict[str, Any]
    description: str


class Impossible(InputError):
    def __init__(self, message: str, remedies: Sequence[Remedy]) -> None:
        super().__init__(message, [Problem(remedy.description) for remedy in remedies])
        self.remedies = tuple(remedies)


def refusal(pool: Pool, options: AssemblyOptions) -> Impossible:
    ladders = _ladders(pool, options)
    found = [change for name in ladders if (change := _nearest(pool, options, name, ladders[name]))]
    if length := _nearest_length(pool, options):
        found.append(length)
    if not found:
        found = _several_at_once(pool, options, ladders)
    remedies = [Remedy(changes, _describe(options, changes)) for changes in found]
    obstacle = next(obstacles(Rules(pool, options, NO_DEFAULTS)), None)
    message = (
        f"No form can keep these rules. {obstacle}"
        if obstacle
        else "No form was found that keeps these rules."
    )
    if remedies:
        message += (
            " The nearest request that works:"
            if len(remedies) == 1
            else " These rules bind, and each has a nearest value that works:"
        )
    return Impossible(message, remedies)


def _try(pool: Pool, options: AssemblyOptions, **changes: Any) -> Start | None:
    if len(options.locked) and changes.get("size", options.size) < options.size:
        return None
    return attempt(Rules(pool, options.but(**changes), NO_DEFAULTS))


def _ladders(pool: Pool, options: AssemblyOptions) -> dict[str, list[Any]]:
    """For each rule in force, its looser values from the nearest to the loosest."""
    ladders: dict[str, list[Any]] = {}
    if options.max_gap is not None:
        span = float(np.ptp(pool.desirability))
        digits = 2 - math.floor(math.log10(span)) if span else 0
        gaps = [round(step / 10**digits, digits) for step in range(math.ceil(span * 10**digits) + 1)]
        ladders["max_gap"] = [*(gap for gap in gaps if gap > options.max_gap), None]
    if options.min_agreement is not None:
        ladders["min_agreement"] = [*_hundredths_below(options.min_agreement, -100), None]
    if options.mixed_share is not None:
        ladders["mixed_share"] = [None]
    if options.min_loading:
        ladders["min_loading"] = _hundredths_below(options.min_loading, 0)
    if options.balance in ("traits", "pairings") or options.balance_tags:
        ladders["tolerance"] = list(range(options.tolerance + 1, options.blocks * options.size + 1))
    if options.min_per_trait:
        ladders["min_per_trait"] = list(range(options.min_per_trait - 1, 0, -1))
    if options.max_per_trait:
        ladders["max_per_trait"] = list(range(options.max_per_trait + 1, options.blocks + 1))
    if options.enemies == "form" and any(pool.enemies):
        ladders["enemies"] = ["block"]
    if options.per_trait:
        ladders["per_trait"] = [{}]
    for name in ("required", "locked", "excluded"):
        entries = getattr(options, name)
        step = len(entries) // 200 + 1
        ladders[name] = [entries[:count] for count in reversed(range(0, len(entries), step))]
    ladders["forms"] = list(range(options.forms - 1, 0, -1))
    if len(pool.traits) < options.size:
        ladders["size"] = list(range(len(pool.traits), 1, -1))[:1]
    ladders["reuse"] = list(range(options.reuse + 1, MAX_REUSE + 1))
    return {name: ladder for name, ladder in ladders.items() if ladder}


def _hundredths_below(value: float, lowest: int) -> list[float]:
    return [step / 100 for step in range(100, lowest - 1, -1) if step / 100 < value]


def _nearest(pool: Pool, options: AssemblyOptions, name: str, ladder: list[Any]) -> dict[str, Any] | None:
    if not (loosest := _try(pool, options, **{name: ladder[-1]})):
        return None
    if name == "mixed_share":
        ladder = _shares_toward(options, loosest)
    # Some conflicts are one of parity, which bisection would step over.
    if len(ladder) == 1 or _try(pool, options, **{name: ladder[0]}):
        return {name: ladder[0]}
    value = _first(ladder[1:], lambda value: _try(pool, options, **{name: value}))
    if name in ("required", "locked", "excluded"):
        entries = getattr(options, name)
        if _try(pool, options, **{name: (one_fewer := value + entries[len(value) + 1 :])}):
            value = one_fewer
    return {name: value}


def _first(ladder: Sequence[Any], works: Callable[[Any], Start | None]) -> Any:
    """By bisection, given that the last value works."""
    return ladder[bisect_left(ladder, True, hi=len(ladder) - 1, key=lambda value: works(value) is not None)]


def _shares_toward(options: AssemblyOptions, free: Start) -> list[float | None]:
    """From the stated share to that of a form that was found without the rule."""
    stated = Rules(free.rules.pool, options, NO_DEFAULTS).mixed_blocks or 0
    found = count_mixed(free.rules, free.slots[: options.blocks].tolist())
    step = 1 if found > stated else -1
    digits = 2 if options.blocks < 100 else 4
    return [
        *(round(count / options.blocks, digits) for count in range(stated + step, found + step, step)),
        None,
    ]


def _nearest_length(pool: Pool, options: AssemblyOptions) -> dict[str, Any] | None:
    def works(blocks: int) -> Start | None:
        return _try(pool, options, blocks=blocks)

    most = min(len(pool.statements) * options.reuse // (options.size * options.forms), MAX_BLOCKS)
    # A length can also be too short, or be ruled out by exact numbers of statements.
    lengths = sorted(range(1, most + 1), key=lambda blocks: abs(blocks - options.blocks))
    failed = options.blocks
    while lengths:
        blocks = lengths.pop(0)
        if blocks == options.blocks or next(
            obstacles(Rules(pool, options.but(blocks=blocks), NO_DEFAULTS)), None
        ):
            continue
        if works(blocks):
            return {"blocks": blocks}
        failed = blocks
        break
    shortest = math.ceil(len(pool.traits) * (options.min_per_trait or 1) / options.size)
    tries = {failed * share // 8 for share in (6, 4, 2, 1)} | {min(failed * 2, most), shortest}
    for blocks in sorted(tries - {0, failed}, key=lambda blocks: abs(blocks - failed)):
        if works(blocks):
            step = 1 if blocks > failed else -1
            return {"blocks": _first(range(failed + step, blocks + step, step), works)}
    return None


def _several_at_once(
    pool: Pool, options: AssemblyOptions, ladders: dict[str, list[Any]]
) -> list[dict[str, Any]]:
    """Loosen everything, then take back each change that is not needed and shorten the others."""
    changes = {name: ladder[-1] for name, ladder in ladders.items()}
    if not _try(pool, options, **changes):
        return []
    for name in reversed(ladders):
        others = {other: value for other, value in changes.items() if other != name}
        if _try(pool, options, **others):
            changes = others
    for name in changes:
        others = {other: value for other, value in changes.items() if other != name}
        changes |= _nearest(pool, options.but(**others), name, ladders[name]) or {}
    return [changes]


def _describe(options: AssemblyOptions, changes: dict[str, Any]) -> str:
    parts = []
    for name, value in changes.items():
        label, before = str(AssemblyOptions.model_fields[name].title), getattr(options, name)
        if name not in label.lower():
            label += f" ({name.replace('_', '-')})"
        if isinstance(value, list):
            parts.append(f"{label}: without {listed(sorted(set(before) - set(value)))}")
        elif value in (None, {}):
            parts.append(f"{label}: without this rule")
        else:
            parts.append(f"{label}: {value} in place of {before}")
    return ", together with ".join(parts) + "."
