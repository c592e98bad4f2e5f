"""Trait correlations: a full matrix, or either triangle as papers print it."""

import re
from collections.abc import Sequence

import numpy as np

from forcedchoice.arrays import Columns
from forcedchoice.bank import Correlations
from forcedchoice.errors import InputError, Problem
from forcedchoice.tables.cells import counted, listed, number, plain, quoted
from forcedchoice.tables.limits import MAX_TRAITS
from forcedchoice.tables.options import TableOptions
from forcedchoice.tables.records import Match, Records, records_of
from forcedchoice.tables.table import Imported, Table

_NUMBERING = re.compile(r"^\(?[0-9]+[.)]\s+")


def match_correlations(table: Table, options: TableOptions) -> Match:
    """The header is the row with most of the names that occur twice."""
    if min(table.cells.shape) > 2 * MAX_TRAITS or np.count_nonzero(table.cells) > (MAX_TRAITS + 1) ** 2:
        raise InputError(f"The correlations have more than the limit of {MAX_TRAITS} traits.")
    repeats = np.flatnonzero(np.bincount(table.cells.ravel()) > 1).tolist()
    likely_names = [text for cell in repeats if (text := table.texts[cell])[:1].isalpha()]
    return Match(records_of(table, options, ["trait", *likely_names]), {})


def correlations_from_table(
    table: Table, options: TableOptions | None = None, traits: Sequence[str] = ()
) -> Imported[Correlations]:
    """`traits` are those that the matrix must cover. Their spelling replaces the file's."""
    records = match_correlations(table, options or TableOptions()).records
    if not records.header_row:
        raise InputError("The correlations need the traits' names, in the first row and the first column.")
    labels, columns = _match_rows_to_columns(records)
    texts = {
        column: ["" if plain(text) == "-" else text.rstrip("*") for text in records.texts(column)]
        for column in columns
    }
    numbers, problems = records.decimals(texts)
    problems += records.uneven_rows(short=False).values()
    matrix = np.column_stack([numbers[column] for column in columns])
    for row, column in np.argwhere(np.abs(matrix) > 1).tolist():
        message = f"{quoted(texts[columns[column]][row])} is not a correlation from -1 to 1."
        problems.append(Problem(message, records.rows[row], records.names[columns[column]]))
    notes = list(records.notes)
    off_diagonal = ~np.eye(len(labels), dtype=bool)
    if (np.isnan(matrix) & off_diagonal).any():
        notes.append("Empty cells were filled in from the other side of the diagonal.")
    matrix = np.where(np.isnan(matrix), np.where(off_diagonal, matrix.T, 1), matrix)
    problems = problems or [
        Problem("This correlation is empty.", records.rows[row], records.names[columns[column]])
        for row, column in np.argwhere(np.tril(np.isnan(matrix))).tolist()
    ]
    if problems:
        raise InputError(f"The correlations have {counted(len(problems), 'problem')}.", problems)

    spelling = {plain(trait): trait for trait in traits}
    names = [
        spelling.get(plain(label)) or spelling.get(plain(records.names[column])) or label
        for label, column in zip(labels, columns, strict=True)
    ]
    if absent := [trait for trait in traits if trait not in names]:
        raise InputError(f"The correlations lack {listed(absent)}. They cover {listed(names)}.")
    return Imported(Correlations.from_matrix(names, matrix), tuple(notes))


def _match_rows_to_columns(records: Records) -> tuple[list[str], list[int]]:
    """Each row's trait, and the column of the same trait."""
    named = [column for column, name in enumerate(records.names) if name]
    headers = {plain(records.names[column]) for column in named}
    label_column = max(named, key=lambda column: len(headers.intersection(map(plain, records.texts(column)))))
    labels = records.texts(label_column)
    others = [column for column in named if column != label_column]
    if headers.issuperset(map(plain, labels)):
        return labels, [records.named(label) for label in labels]
    # Papers head the columns with numbers, or with the start of each name.
    if len(others) == len(labels) and all(
        plain(label).startswith(plain(records.names[column])) or number(records.names[column]) == index
        for index, (label, column) in enumerate(zip(labels, others, strict=True), 1)
    ):
        return [_NUMBERING.sub("", label) for label in labels], others
    raise InputError(
        f"The correlations need one row and one column for each trait. {records.describe_columns()}",
        [
            Problem(f"{quoted(label)} has no column.", row, records.names[label_column])
            for label, row in zip(labels, records.rows, strict=True)
            if plain(label) not in headers
        ],
    )


def correlation_columns(correlations: Correlations) -> Columns:
    corner = "" if "trait" in map(plain, correlations.traits) else "trait"
    columns = zip(correlations.traits, zip(*correlations.values, strict=True), strict=True)
    return {corner: correlations.traits, **dict(columns)}
