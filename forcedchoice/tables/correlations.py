"""Trait correlations: a full matrix, or either triangle as papers print it."""

import re
from collections.abc import Sequence

import numpy as np

from forcedchoice.arrays import Columns
from forcedchoice.bank import Correlations
from forcedchoice.errors import InputError, Problem, listed
from forcedchoice.tables.cells import counted, number, plain, quoted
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
    labels, row_traits, columns = _match_rows_to_columns(records)
    texts = {
        column: ["" if plain(text) == "-" else text.rstrip("*") for text in records.texts(column)]
        for column in columns.values()
    }
    numbers, problems = records.decimals(texts)
    problems += records.uneven_rows(short=False).values()
    matrix = np.full((len(labels), len(labels)), np.nan)
    for trait, column in columns.items():
        matrix[row_traits, trait] = numbers[column]
        for place in np.flatnonzero(np.abs(numbers[column]) > 1).tolist():
            message = f"{quoted(texts[column][place])} is not a correlation from -1 to 1."
            problems.append(Problem(message, records.rows[place], records.names[column]))
    notes = list(records.notes)
    off_diagonal = ~np.eye(len(labels), dtype=bool)
    if (np.isnan(matrix) & off_diagonal).any():
        notes.append("Empty cells were filled in from the other side of the diagonal.")
    matrix = np.where(np.isnan(matrix), np.where(off_diagonal, matrix.T, 1), matrix)
    problems = problems or [
        Problem("This correlation is empty.", records.rows[row_traits.index(row)], labels[trait])
        for row, trait in np.argwhere(np.tril(np.isnan(matrix))).tolist()
    ]
    if problems:
        raise InputError(f"The correlations have {counted(len(problems), 'problem')}.", problems)

    spelling = {plain(trait): trait for trait in traits}
    headers = {trait: plain(records.names[column]) for trait, column in columns.items()}
    names = [
        spelling.get(plain(label)) or spelling.get(headers.get(trait, "")) or label
        for trait, label in enumerate(labels)
    ]
    if absent := [trait for trait in traits if trait not in names]:
        raise InputError(f"The correlations lack {listed(absent)}. They cover {listed(names)}.")
    return Imported(Correlations.from_matrix(names, matrix), tuple(notes))


def _match_rows_to_columns(records: Records) -> tuple[list[str], range, dict[int, int]]:
    """The traits, the trait of each row, and the column of each trait that has one."""
    named = [column for column, name in enumerate(records.names) if name]
    headers = {plain(records.names[column]) for column in named}
    label_column = max(named, key=lambda column: len(headers.intersection(map(plain, records.texts(column)))))
    labels = records.texts(label_column)
    rows = range(len(labels))
    others = [column for column in named if column != label_column]
    heads = [records.names[column] for column in others]
    if headers.issuperset(map(plain, labels)):
        return labels, rows, dict(enumerate(map(records.named, labels)))
    if len(named) == len(labels) and all(number(label) is not None for label in labels):
        return [records.names[column] for column in named], rows, dict(enumerate(named))
    # Papers head the columns with numbers or the start of each name, and may drop a triangle's empty edges.
    if (
        len(labels) - len(heads) in (0, 1)
        and heads
        and all(
            plain(label).startswith(plain(head)) or number(head.strip("().")) == index
            for index, (label, head) in enumerate(zip(labels, heads, strict=False), 1)
        )
    ):
        return [_NUMBERING.sub("", label) for label in labels], rows, dict(enumerate(others))
    if len(heads) > 1 and heads[1:] == labels[:-1]:
        return [heads[0], *labels], range(1, len(labels) + 1), dict(enumerate(others))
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
