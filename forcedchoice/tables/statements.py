"""Banks and forms: tables with one row per statement."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import ValidationError

from forcedchoice.arrays import Columns
from forcedchoice.bank import Bank, Correlations, Statement
from forcedchoice.errors import InputError, Problem, problems_of
from forcedchoice.form import Block, Form
from forcedchoice.tables.cells import counted, listed, meaning, number, plain, quoted
from forcedchoice.tables.limits import MAX_STATEMENTS
from forcedchoice.tables.options import TableOptions
from forcedchoice.tables.records import Records, records_of
from forcedchoice.tables.table import Imported, Table

# Each column, with the other names that are taken for it when the file lacks its own.
BANK_COLUMNS: dict[str, tuple[str, ...]] = {
    "item": ("item_id", "item id", "itemid", "statement_id", "id"),
    "trait": ("scale", "dimension", "factor"),
    "text": ("statement", "wording", "item_text", "item text"),
    "keying": ("key", "keyed"),
    "loading": (),
    "loading_se": (),
    "intercept": (),
    "uniqueness": (),
    "desirability": ("desirability_z", "social_desirability", "social desirability"),
    "enemies": (),
    "alpha": (),
    "delta": (),
    "tau": (),
}
FORM_COLUMNS: dict[str, tuple[str, ...]] = {"block": (), "position": ()} | BANK_COLUMNS
REQUIRED = ("block", "position", "item", "trait")
NUMBERS = ("loading", "loading_se", "intercept", "uniqueness", "desirability", "alpha", "delta", "tau")
WRITTEN_IF_USED = ("loading_se", "alpha", "delta", "tau")
KEYS = {1.0: 1, "+": 1, "positive": 1, -1.0: -1, "-": -1, "negative": -1, "reversed": -1}
CORRELATION_PREFIX = "r_with_"


@dataclass
class _Rows:
    """The rows that hold a valid statement, by their place among the records."""

    records: Records
    columns: dict[str, int]
    statements: dict[int, Statement]
    problems: list[Problem]
    notes: list[str]

    def report(self, place: int, column: str, message: str) -> None:
        name = self.records.names[self.columns[column]] if column in self.columns else column
        self.problems.append(Problem(message, self.records.rows[place], name))

    def stop_at_problems(self, what: str) -> None:
        if self.problems:
            problems = sorted(self.problems, key=lambda problem: problem.row or 0)
            raise InputError(f"The {what} has {counted(len(problems), 'problem')}.", problems)


def bank_from_table(
    table: Table, options: TableOptions | None = None, default_trait: str = ""
) -> Imported[Bank]:
    """`default_trait` goes to statements that have none, as in a pool with no key yet."""
    options = options or TableOptions()
    rows = _read_rows(
        records_of(table, options, _all_names(BANK_COLUMNS)), BANK_COLUMNS, default_trait=default_trait
    )
    # An enemy may stand in a row that the filter leaves out.
    unfiltered = records_of(table, options.model_copy(update={"where": {}}), _all_names(BANK_COLUMNS))
    known = set(unfiltered.texts(rows.columns["item"]))
    first_rows: dict[str, int] = {}
    for place, statement in rows.statements.items():
        first = first_rows.setdefault(statement.item, place)
        if first != place:
            rows.report(place, "item", f"{quoted(statement.item)} is also in row {rows.records.rows[first]}.")
        if unknown := [enemy for enemy in statement.enemies if enemy not in known]:
            rows.report(place, "enemies", f"The bank has no statement {listed(unknown)}.")
    rows.stop_at_problems("bank")
    return Imported(Bank(tuple(rows.statements.values())), tuple(rows.notes))


def form_from_table(table: Table, options: TableOptions | None = None) -> Imported[Form]:
    records = records_of(table, options or TableOptions(), _all_names(FORM_COLUMNS))
    with_trait = {
        name[len(CORRELATION_PREFIX) :]: column
        for column, name in enumerate(records.names)
        if name.lower().startswith(CORRELATION_PREFIX)
    }
    rows = _read_rows(records, FORM_COLUMNS, reserved=list(with_trait.values()))
    if not {"keying", "loading", "delta"} & set(rows.columns):
        raise InputError(f"A form needs a keying or a loading column. {records.describe_columns()}")
    places = _places_by_block(rows)
    rows.stop_at_problems("form")
    blocks = []
    for name, members in places.items():
        try:
            if sorted(members) != list(range(1, len(members) + 1)):
                raise InputError(f"The positions in block {name} must run from 1 without a gap.")
            blocks.append(Block(name, tuple(rows.statements[members[at]] for at in sorted(members))))
        except InputError as error:
            rows.report(min(members.values()), "block", error.message)
    correlations = _carried_correlations(rows, with_trait)
    rows.stop_at_problems("form")
    return Imported(Form(tuple(blocks), correlations), tuple(rows.notes))


def _all_names(columns: dict[str, tuple[str, ...]]) -> list[str]:
    return [name for own, others in columns.items() for name in (own, *others)]


def _read_rows(
    records: Records,
    wanted: dict[str, tuple[str, ...]],
    reserved: Sequence[int] = (),
    default_trait: str = "",
) -> _Rows:
    if len(records.rows) > MAX_STATEMENTS:
        raise InputError(f"The table has more than the limit of {MAX_STATEMENTS:,} statements.")
    records.check_mapping(wanted)
    found = {name: records.find(name, *others) for name, others in wanted.items()}
    columns = {name: column for name, column in found.items() if column is not None}
    required = [name for name in REQUIRED if name in wanted and not (name == "trait" and default_trait)]
    if absent := [name for name in required if name not in columns]:
        raise InputError(f"The file has no {' or '.join(absent)} column. {records.describe_columns()}")
    texts = {name: records.texts(column) for name, column in columns.items()}
    tags = {name: records.texts(at) for name, at in records.others({*columns.values(), *reserved}).items()}
    numbers, problems = records.decimals({columns[name]: texts[name] for name in NUMBERS if name in columns})
    uneven = records.uneven_rows(short=False)
    rows = _Rows(records, columns, {}, [*uneven.values(), *problems], list(records.notes))
    for place in range(len(records.rows)):
        fields: dict[str, Any] = {
            name: texts[name][place] for name in ("item", "trait", "text") if name in texts
        }
        fields["trait"] = fields.get("trait") or default_trait
        for name in NUMBERS:
            if name in columns and not np.isnan(value := float(numbers[columns[name]][place])):
                fields[name] = value
        if "keying" in texts and not records.is_missing(key := texts["keying"][place]):
            fields["keying"] = KEYS.get(meaning(key))
            if fields["keying"] is None:
                rows.report(place, "keying", f"{quoted(key)} is not a keying. Write 1 or -1.")
        if "enemies" in texts and not records.is_missing(enemies := texts["enemies"][place]):
            fields["enemies"] = tuple(filter(None, map(str.strip, re.split("[;,|]", enemies))))
        try:
            rows.statements[place] = Statement(
                **fields, tags={name: cells[place] for name, cells in tags.items() if cells[place]}
            )
        except ValidationError as error:
            for problem in problems_of(error):
                cell = texts[problem.column or ""][place]
                message = problem.message.replace("Input", quoted(cell)).replace("String", "The text") + "."
                rows.report(place, problem.column or "", message if cell else "This cell must be filled in.")
    _check_spelling_of_traits(rows)
    _check_signs(rows)
    rows.notes += [
        f"Read column {records.names[column]} as {name}."
        for name, column in columns.items()
        if plain(records.names[column]) != name
    ]
    if tags:
        rows.notes.append(f"Kept as tags: {listed(list(tags))}.")
    return rows


def _check_spelling_of_traits(rows: _Rows) -> None:
    spellings: dict[str, str] = {}
    for place, statement in rows.statements.items():
        first = spellings.setdefault(plain(statement.trait), statement.trait)
        if first != statement.trait:
            rows.report(place, "trait", f"{quoted(statement.trait)} is spelled {quoted(first)} further up.")


def _check_signs(rows: _Rows) -> None:
    loaded = {place: found for place, found in rows.statements.items() if found.keying and found.loading}
    against = [place for place, found in loaded.items() if found.key * (found.loading or 0) < 0]
    if len(against) > 1 and against == [place for place, found in loaded.items() if found.key < 0]:
        for place in against:
            rows.report(place, "loading", "The keying is -1, so the loading needs its minus sign.")
    elif against:
        items = [loaded[place].item for place in against]
        rows.notes.append(f"The sign of the loading contradicts the keying of {listed(items)}.")


def _places_by_block(rows: _Rows) -> dict[str, dict[int, int]]:
    """Block name to position to row."""
    names, positions = (rows.records.texts(rows.columns[name]) for name in ("block", "position"))
    places: dict[str, dict[int, int]] = {}
    first_uses: dict[str, Statement] = {}
    for place, statement in rows.statements.items():
        first = first_uses.setdefault(statement.item, statement)
        position = number(positions[place])
        if not statement.key and statement.delta is None:
            rows.report(place, "keying", "A keying or a loading is needed to give the statement a direction.")
        elif (first.trait, first.key) != (statement.trait, statement.key):
            rows.report(place, "item", f"{quoted(statement.item)} has another trait or keying further up.")
        if not names[place]:
            rows.report(place, "block", "This cell must be filled in.")
        elif position not in (1, 2, 3, 4):
            rows.report(place, "position", f"{quoted(positions[place])} is not a position from 1 to 4.")
        elif places.setdefault(names[place], {}).setdefault(int(position or 0), place) != place:
            rows.report(place, "position", f"Block {names[place]} has position {position:.0f} twice.")
    return places


def _carried_correlations(rows: _Rows, with_trait: dict[str, int]) -> Correlations | None:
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


def bank_columns(bank: Bank) -> Columns:
    return _statement_columns(bank.statements, taken=BANK_COLUMNS)


def form_columns(form: Form) -> Columns:
    """The correlations of the form's traits travel with it, so that the one file is the whole form."""
    statements = [statement for block in form.blocks for statement in block.statements]
    columns: dict[str, Any] = {
        "block": [block.name for block in form.blocks for _ in block.statements],
        "position": [index + 1 for block in form.blocks for index in range(len(block.statements))],
        **_statement_columns(statements, taken=FORM_COLUMNS),
    }
    if form.correlations:
        matrix = form.correlations.matrix(form.traits)
        own = [form.traits.index(statement.trait) for statement in statements]
        columns |= {CORRELATION_PREFIX + trait: matrix[own, at] for at, trait in enumerate(form.traits)}
    return columns


def _statement_columns(statements: Sequence[Statement], taken: dict[str, tuple[str, ...]]) -> Columns:
    columns = {name: [getattr(statement, name) for statement in statements] for name in BANK_COLUMNS}
    columns["enemies"] = ["; ".join(statement.enemies) for statement in statements]
    for name in WRITTEN_IF_USED:
        if all(value is None for value in columns[name]):
            del columns[name]
    for tag in dict.fromkeys(tag for statement in statements for tag in statement.tags):
        name = f"{tag}_tag" if plain(tag) in taken else tag
        columns[name] = [statement.tags.get(tag, "") for statement in statements]
    return columns
