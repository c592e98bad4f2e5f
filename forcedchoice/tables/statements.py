"""Banks, and the rows of statements that forms share with them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import ValidationError

from forcedchoice.arrays import Columns
from forcedchoice.bank import Bank, Statement
from forcedchoice.errors import InputError, Problem, listed, problems_of
from forcedchoice.tables.cells import counted, loose, meaning, plain, quoted
from forcedchoice.tables.limits import MAX_STATEMENTS
from forcedchoice.tables.options import TableOptions
from forcedchoice.tables.records import Match, Records, records_of
from forcedchoice.tables.table import Imported, Table

# Each column, with the other names that are taken for it when the file lacks its own.
BANK_COLUMNS: dict[str, tuple[str, ...]] = {
    "item": ("item_id", "itemid", "statement_id", "id"),
    "trait": ("scale", "dimension", "factor"),
    "text": ("statement", "wording", "item_text"),
    "keying": ("key", "keyed"),
    "loading": (),
    "loading_se": (),
    "intercept": (),
    "uniqueness": (),
    "desirability": ("desirability_z", "social_desirability"),
    "enemies": (),
    "alpha": (),
    "delta": (),
    "tau": (),
}
REQUIRED = ("block", "position", "item", "trait")
NUMBERS = ("loading", "loading_se", "intercept", "uniqueness", "desirability", "alpha", "delta", "tau")
WRITTEN_IF_USED = ("loading_se", "alpha", "delta", "tau")
KEYS = {1.0: 1, "+": 1, "positive": 1, -1.0: -1, "-": -1, "negative": -1, "reversed": -1}


@dataclass
class StatementRows:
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
    rows = read_rows(match_statements(table, options, BANK_COLUMNS), default_trait=default_trait)
    # An enemy may stand in a row that the filter leaves out.
    unfiltered = match_statements(table, options.model_copy(update={"where": {}}), BANK_COLUMNS).records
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


def match_statements(table: Table, options: TableOptions, wanted: dict[str, tuple[str, ...]]) -> Match:
    records = records_of(table, options, [name for own, others in wanted.items() for name in (own, *others)])
    return Match(records, {name: records.find(name, *others) for name, others in wanted.items()})


def read_rows(
    match: Match,
    reserved: Sequence[int] = (),
    default_trait: str = "",
) -> StatementRows:
    records, found = match
    if len(records.rows) > MAX_STATEMENTS:
        raise InputError(f"The table has more than the limit of {MAX_STATEMENTS:,} statements.")
    records.check_mapping(found)
    columns = {name: column for name, column in found.items() if column is not None}
    required = [name for name in REQUIRED if name in found and not (name == "trait" and default_trait)]
    if absent := [name for name in required if name not in columns]:
        raise InputError(f"The file has no {' or '.join(absent)} column. {records.describe_columns()}")
    texts = {name: records.texts(column) for name, column in columns.items()}
    tags = {name: records.texts(at) for name, at in records.others({*columns.values(), *reserved}).items()}
    numbers, problems = records.decimals({columns[name]: texts[name] for name in NUMBERS if name in columns})
    uneven = records.uneven_rows(short=False)
    rows = StatementRows(records, columns, {}, [*uneven.values(), *problems], list(records.notes))
    items = set(texts["item"])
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
            fields["enemies"] = _split_items(enemies, items)
        try:
            rows.statements[place] = Statement(
                **fields, tags={name: cells[place] for name, cells in tags.items() if cells[place]}
            )
        except ValidationError as error:
            for problem in problems_of(error):
                cell = texts[problem.column or ""][place]
                message = problem.message.replace("Input", quoted(cell)).replace("String", "The text") + "."
                rows.report(place, problem.column or "", message if cell else "This cell must be filled in.")
    _unify_spelling_of_traits(rows)
    _check_signs(rows)
    rows.notes += [
        f"Read column {records.names[column]} as {name}."
        for name, column in columns.items()
        if loose(records.names[column]) != name
    ]
    if tags:
        rows.notes.append(f"Kept as tags: {listed(list(tags))}.")
    return rows


def _split_items(cell: str, items: set[str]) -> tuple[str, ...]:
    """Semicolons set items apart, and so do commas and bars unless they are part of an item's name."""
    parts = [part.strip() for part in cell.split(";")]
    names = (name for part in parts for name in ([part] if part in items else re.split("[,|]", part)))
    return tuple(filter(None, map(str.strip, names)))


def _unify_spelling_of_traits(rows: StatementRows) -> None:
    """Openness and OPENNESS are one trait, under its commonest spelling."""
    spellings: dict[str, str] = {}
    usual = {
        trait: spellings.setdefault(plain(trait).rstrip("."), trait)
        for trait, _ in Counter(statement.trait for statement in rows.statements.values()).most_common()
    }
    rows.notes += [f"Read trait {quoted(odd)} as {quoted(own)}." for odd, own in usual.items() if odd != own]
    for place, statement in rows.statements.items():
        if usual[statement.trait] != statement.trait:
            rows.statements[place] = replace(statement, trait=usual[statement.trait])


def _check_signs(rows: StatementRows) -> None:
    loaded = {place: found for place, found in rows.statements.items() if found.keying and found.loading}
    against = [place for place, found in loaded.items() if found.key * (found.loading or 0) < 0]
    if len(against) > 1 and against == [place for place, found in loaded.items() if found.key < 0]:
        for place in against:
            rows.report(place, "loading", "The keying is -1, so the loading needs its minus sign.")
    elif against:
        items = [loaded[place].item for place in against]
        rows.notes.append(f"The sign of the loading contradicts the keying of {listed(items)}.")


def bank_columns(bank: Bank) -> Columns:
    return statement_columns(bank.statements, taken=BANK_COLUMNS)


def statement_columns(statements: Sequence[Statement], taken: dict[str, tuple[str, ...]]) -> Columns:
    columns = {name: [getattr(statement, name) for statement in statements] for name in BANK_COLUMNS}
    columns["enemies"] = ["; ".join(statement.enemies) for statement in statements]
    for name in WRITTEN_IF_USED:
        if all(value is None for value in columns[name]):
            del columns[name]
    for tag in dict.fromkeys(tag for statement in statements for tag in statement.tags):
        name = f"{tag}_tag" if plain(tag) in taken else tag
        columns[name] = [statement.tags.get(tag, "") for statement in statements]
    return columns
