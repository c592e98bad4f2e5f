"""Forms: one row per statement in a block."""

import re
from typing import Any

import numpy as np

from forcedchoice.arrays import Columns
from forcedchoice.bank import Correlations, Statement
from forcedchoice.errors import InputError, listed
from forcedchoice.form import Block, Form
from forcedchoice.tables.cells import number, plain, quoted
from forcedchoice.tables.options import TableOptions
from forcedchoice.tables.statements import (
    BANK_COLUMNS,
    StatementRows,
    match_statements,
    read_rows,
    statement_columns,
)
from forcedchoice.tables.table import Imported, Table

FORM_COLUMNS: dict[str, tuple[str, ...]] = {"block": (), "position": ()} | BANK_COLUMNS
CORRELATION_PREFIX = "r_with_"


def form_from_table(table: Table, options: TableOptions | None = None) -> Imported[Form]:
    match = match_statements(table, options or TableOptions(), FORM_COLUMNS)
    records = match.records
    trait_column = match.columns["trait"]
    traits = set(map(plain, records.texts(trait_column))) if trait_column is not None else set()
    with_trait = {
        trait: column
        for column, name in enumerate(records.names)
        if name.lower().startswith(CORRELATION_PREFIX)
        and plain(trait := name[len(CORRELATION_PREFIX) :]) in traits
    }
    rows = read_rows(match, reserved=list(with_trait.values()))
    if not {"keying", "loading", "delta"} & set(rows.columns):
        raise InputError(f"A form needs a keying or a loading column. {records.describe_columns()}")
    places = _places_by_block(rows)
    rows.stop_at_problems("form")
    blocks = []
    first = 0 if all(0 in members for members in places.values()) else 1
    if first == 0:
        rows.notes.append("The positions start at 0, and were renumbered from 1.")
    if _shuffled(places):
        places = {name: places[name] for name in sorted(places, key=_natural_order)}
        rows.notes.append(
            "The blocks' rows are shuffled, so the blocks were put in the order of their names."
        )
    for name, members in places.items():
        try:
            if sorted(members) != list(range(first, first + len(members))):
                raise InputError(f"The positions in block {name} must run from {first} without a gap.")
            blocks.append(Block(name, tuple(rows.statements[members[at]] for at in sorted(members))))
        except InputError as error:
            rows.report(min(members.values()), "block", error.message)
    correlations = _carried_correlations(rows, with_trait)
    rows.stop_at_problems("form")
    return Imported(Form(tuple(blocks), correlations), tuple(rows.notes))


def _shuffled(places: dict[str, dict[int, int]]) -> bool:
    """The blocks' order decides which is which in a file without names, so it must not be left to chance."""
    last_rows = [max(members.values()) for members in places.values()]
    return last_rows != sorted(last_rows)


def _natural_order(name: str) -> list[str | int]:
    return [int(part) if at % 2 else part for at, part in enumerate(re.split("([0-9]{1,30})", plain(name)))]


def _places_by_block(rows: StatementRows) -> dict[str, dict[int, int]]:
    """Block name to position to row."""
    names, positions = (rows.records.texts(rows.columns[name]) for name in ("block", "position"))
    places: dict[str, dict[int, int]] = {}
    first_uses: dict[str, Statement] = {}
    reported = {problem.row for problem in rows.problems}
    for place, statement in rows.statements.items():
        first = first_uses.setdefault(statement.item, statement)
        position = number(positions[place])
        if not statement.key and statement.delta is None and rows.records.rows[place] not in reported:
            rows.report(place, "keying", "A keying or a loading is needed to give the statement a direction.")
        elif (first.trait, first.key) != (statement.trait, statement.key):
            rows.report(place, "item", f"{quoted(statement.item)} has another trait or keying further up.")
        elif first.text and statement.text and plain(first.text) != plain(statement.text):
            rows.notes.append(f"Statement {statement.item} has two wordings, but is fitted as one statement.")
        if not names[place]:
            rows.report(place, "block", "This cell must be filled in.")
        elif position not in (0, 1, 2, 3, 4):
            rows.report(place, "position", f"{quoted(positions[place])} is not a position from 1 to 4.")
        elif places.setdefault(names[place], {}).setdefault(int(position or 0), place) != place:
            rows.report(place, "position", f"Block {names[place]} has position {position:.0f} twice.")
    return places


def _carried_correlations(rows: StatementRows, with_trait: dict[str, int]) -> Correlations | None:
    """In a form's file, each row holds the correlations of its statement's trait."""
    if not with_trait:
        return None
    traits = list(dict.fromkeys(statement.trait for statement in rows.statements.values()))
    columns = {plain(trait): column for trait, column in with_trait.items()}
    if absent := [CORRELATION_PREFIX + trait for trait in traits if plain(trait) not in columns]:
        raise InputError(f"The form lacks {listed(absent)}. Add that, or delete all such columns.")
    chosen = [columns[plain(trait)] for trait in traits]
    numbers, problems = rows.records.decimals({column: rows.records.texts(column) for column in chosen})
    rows.problems += problems
    matrix = np.full((len(traits), len(traits)), np.nan)
    for place, statement in rows.statements.items():
        values = np.array([numbers[column][place] for column in chosen])
        known = matrix[traits.index(statement.trait)]
        if (np.abs(values - known) > 1e-9).any():
            rows.report(
                place, "trait", f"The correlations of {statement.trait} differ from those further up."
            )
        np.copyto(known, values, where=np.isnan(known))
    return None if rows.problems else Correlations.from_matrix(traits, matrix)


def form_columns(form: Form) -> Columns:
    """The correlations of the form's traits travel with it, so that the one file is the whole form."""
    statements = [statement for block in form.blocks for statement in block.statements]
    columns: dict[str, Any] = {
        "block": [block.name for block in form.blocks for _ in block.statements],
        "position": [index + 1 for block in form.blocks for index in range(len(block.statements))],
        **statement_columns(statements, taken=FORM_COLUMNS),
    }
    if form.correlations:
        matrix = form.correlations.matrix(form.traits)
        own = [form.traits.index(statement.trait) for statement in statements]
        columns |= {CORRELATION_PREFIX + trait: matrix[own, at] for at, trait in enumerate(form.traits)}
    return columns
