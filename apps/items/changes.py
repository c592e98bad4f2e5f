"""What would change if one version of a bank replaced another."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from itertools import combinations
from typing import Any, Literal

from forcedchoice.bank import Bank, Statement, correlation_matrix
from forcedchoice.errors import InputError, listed

LABELS = {"loading_se": "SE"}


@dataclass(frozen=True)
class Difference:
    field: str
    before: Any
    after: Any

    @property
    def label(self) -> str:
        return LABELS.get(self.field, self.field)

    @property
    def shown_before(self) -> str:
        return _shown(self.before)

    @property
    def shown_after(self) -> str:
        return _shown(self.after)


@dataclass(frozen=True)
class Change:
    kind: Literal["added", "changed", "removed"]
    item: str
    trait: str
    text: str
    differences: tuple[Difference, ...] = ()
    flags: Sequence[str] = ()


@dataclass(frozen=True)
class CorrelationChange:
    trait: str
    other_trait: str
    before: float | None
    after: float


@dataclass(frozen=True)
class Changes:
    statements: tuple[Change, ...]
    correlations: tuple[CorrelationChange, ...]
    added: int
    changed: int
    removed: int
    unchanged: int

    def __bool__(self) -> bool:
        return bool(self.statements or self.correlations)

    def records(self) -> dict[str, Any]:
        return asdict(self)


def compare(old: Bank, new: Bank, flags: Mapping[str, Sequence[str]] = {}) -> Changes:
    """What a user must not overlook comes first: removals, and among the changes those with `flags`."""
    before = {statement.item: statement for statement in old.statements}
    kept = {statement.item for statement in new.statements}
    removed = [
        Change("removed", one.item, one.trait, one.text) for one in old.statements if one.item not in kept
    ]
    added = [
        Change("added", one.item, one.trait, one.text) for one in new.statements if one.item not in before
    ]
    changed = [
        Change(
            "changed",
            one.item,
            one.trait,
            one.text,
            differences(before[one.item], one),
            flags.get(one.item, ()),
        )
        for one in new.statements
        if before.get(one.item, one) != one
    ]
    return Changes(
        (*removed, *added, *sorted(changed, key=lambda change: not change.flags)),
        _correlation_changes(old, new),
        len(added),
        len(changed),
        len(removed),
        len(new.statements) - len(added) - len(changed),
    )


def differences(old: Statement, new: Statement) -> tuple[Difference, ...]:
    before, after = _cells(old), _cells(new)
    return tuple(
        Difference(name, before.get(name), after.get(name))
        for name in before | after
        if before.get(name) != after.get(name)
    )


def except_for(old: Bank, new: Bank, items: Collection[str], keep_correlations: bool = False) -> Bank:
    """`new`, but with `items` as they are in `old`."""
    own = {statement.item: statement for statement in old.statements if statement.item in items}
    if unknown := [item for item in items if item not in own]:
        raise InputError(f"The bank has no statement {listed(unknown)}.")
    statements = tuple(own.get(statement.item, statement) for statement in new.statements)
    return Bank(statements, None if keep_correlations else new.correlations)


def merged(old: Bank, new: Bank, absent: Collection[str]) -> Bank:
    """`new` laid over `old`, whose other statements and tags stay, as do the fields in `absent`."""
    statements = {statement.item: statement for statement in old.statements}
    for statement in new.statements:
        before = statements.get(statement.item, statement)
        kept = {name: getattr(before, name) for name in absent}
        statements[statement.item] = replace(statement, **kept, tags=before.tags | statement.tags)
    return Bank(tuple(statements.values()))


def _shown(value: Any) -> str:
    if isinstance(value, int | float):
        return f"{value:z.10g}".replace("-", "−")
    return f"“{value}”" if value else "none"


def _cells(statement: Statement) -> dict[str, Any]:
    cells = {field.name: getattr(statement, field.name) for field in fields(statement)}
    cells["enemies"] = ", ".join(statement.enemies)
    tags = cells.pop("tags")
    return cells | {f"tag {name}": value for name, value in tags.items()}


def _correlation_changes(old: Bank, new: Bank) -> tuple[CorrelationChange, ...]:
    """A version without correlations leaves the old ones in place."""
    if new.correlations is None:
        return ()
    known = old.correlations.traits if old.correlations else ()
    before, after = correlation_matrix(old.correlations, known), new.correlations.matrix(new.traits)
    place = {trait: at for at, trait in enumerate(known)}
    found = []
    for (row, trait), (column, other) in combinations(enumerate(new.traits), 2):
        was = float(before[place[trait], place[other]]) if trait in place and other in place else None
        if was != after[row, column]:
            found.append(CorrelationChange(trait, other, was, float(after[row, column])))
    return tuple(found)
