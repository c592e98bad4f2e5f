"""Rating-scale answers: a pilot's respondents, or raters' judgements of desirability."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from forcedchoice.arrays import Columns
from forcedchoice.bank import Statement
from forcedchoice.errors import InputError, Problem, listed
from forcedchoice.responses import Ratings
from forcedchoice.tables.cells import counted, loose, plain
from forcedchoice.tables.layouts import in_order
from forcedchoice.tables.options import RatingOptions
from forcedchoice.tables.records import Match, Records, records_of
from forcedchoice.tables.respondents import ID_NAMES, Respondents, respondent_columns
from forcedchoice.tables.statements import BANK_COLUMNS
from forcedchoice.tables.table import Imported, Table

# In a sheet with one row per statement, these columns are not raters.
DESCRIBING = {name for own, others in BANK_COLUMNS.items() for name in (own, *others)} | {"mean", "sd"}
STATEMENT_HEADS = {"item", "text", *BANK_COLUMNS["item"], *BANK_COLUMNS["text"]} - {"id"}


def match_ratings(table: Table, statements: Sequence[Statement], options: RatingOptions) -> Match:
    """A statement's column is headed by its name or, where no other shares it, by its wording."""
    names = [name for statement in statements for name in (statement.item, statement.text) if name]
    records = records_of(table, options, [*ID_NAMES, *DESCRIBING, *names])
    uses = Counter(plain(statement.text) for statement in statements)
    columns = in_order(records, len(statements), options.first_column) or [
        records.find(s.item, s.text if uses[plain(s.text)] == 1 else "") for s in statements
    ]
    return Match(records, {s.item: column for s, column in zip(statements, columns, strict=True)})


def ratings_from_table(
    table: Table, statements: Sequence[Statement], options: RatingOptions | None = None
) -> Imported[Ratings]:
    """The ratings of those statements that the file has, one per column or one per row."""
    options = options or RatingOptions()
    records, columns = match_ratings(table, statements, options)
    records.check_mapping([*columns, "id"])
    found = {item: column for item, column in columns.items() if column is not None}
    turned = _statement_column(records, statements)
    # Raters numbered 1, 2, 3 can pass for numbered items, so a column headed as statements comes first.
    if turned is not None and (not found or loose(records.names[turned]) in STATEMENT_HEADS):
        return _from_rows_of_statements(records, turned, statements, options)
    if not found:
        items = listed([statement.item for statement in statements], 4)
        raise InputError(f"No column is named after a statement ({items}). {records.describe_columns()}")

    respondents = Respondents(records, options, list(found.values()))
    if absent := [statement.item for statement in statements if statement.item not in found]:
        respondents.notes.append(f"The file lacks {counted(len(absent), 'statement')}: {listed(absent)}.")
        # Beside an absent statement, a column that looks like one is probably misspelled.
        patterns = {_pattern(item) for item in found}
        for name in records.others({*found.values(), respondents.id_column}):
            if _pattern(name) in patterns:
                respondents.add(Problem("The bank has no such statement.", records.header_row, name))
    return respondents.finish(Ratings, *respondents.scale(), items=tuple(found))


def _pattern(name: str) -> str:
    return re.sub("[0-9]+", "0", plain(name))


def _statement_column(records: Records, statements: Sequence[Statement]) -> int | None:
    """The column that lists the statements, in a sheet with one column per rater."""
    names = {plain(name) for statement in statements for name in (statement.item, statement.text) if name}
    for column in range(min(len(records.names), 3) if records.header_row else 0):
        if len(names.intersection(map(plain, set(records.texts(column))))) > len(records.rows) / 2:
            return column
    return None


def _from_rows_of_statements(
    records: Records, statement_column: int, statements: Sequence[Statement], options: RatingOptions
) -> Imported[Ratings]:
    raters = [at for name, at in records.others({statement_column}).items() if loose(name) not in DESCRIBING]
    if not raters:
        raise InputError(f"The file lists statements, but no raters. {records.describe_columns()}")
    items = {plain(name): s.item for s in statements for name in (s.text, s.item) if name}
    rows = Respondents(
        records,
        options.model_copy(update={"id_column": records.names[statement_column]}),
        raters,
        "statement",
    )
    seen = set()
    for place, name in enumerate(rows.ids):
        item = items.get(plain(name))
        if not rows.unusable[place] and (item is None or item in seen):
            message = "This statement is listed twice." if item else "The bank has no such statement."
            rows.leave_out(place, Problem(message, records.rows[place], name))
        seen.add(item)
    read = rows.finish(Ratings, *rows.scale(), items=())
    ratings = Ratings(
        ids=tuple(records.names[column] for column in raters),
        answers=np.ascontiguousarray(read.value.answers.T),
        categories=read.value.categories,
        items=tuple(items[plain(name)] for name in read.value.ids),
    )
    notes = ("The statements are in rows, so each column was read as one rater.", *read.notes)
    return replace(read, value=ratings, notes=notes)


def rating_columns(ratings: Ratings) -> Columns:
    return respondent_columns(ratings, ratings.items, ratings.answers)
