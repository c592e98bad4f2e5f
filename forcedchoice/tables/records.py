"""From a file's cells to the filtered rows under named columns."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from forcedchoice.arrays import Floats, Integers
from forcedchoice.errors import InputError, Problem, listed
from forcedchoice.tables.cells import NO_VALUE, counted, loose, meaning, number, plain, quoted
from forcedchoice.tables.headers import column_names, find_header, qualtrics_rows
from forcedchoice.tables.options import TableOptions
from forcedchoice.tables.table import Cells, Table

QUALTRICS_MISSING = "-99"
NO_COLUMN = "-"
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_WHOLE = re.compile(r"^(-?[0-9]+)[.,]0+$")


@dataclass(frozen=True, eq=False)
class Records:
    """The data rows under a header. `indices` are their places in the table, from 0."""

    table: Table
    options: TableOptions
    header_row: int
    names: tuple[str, ...]
    indices: Integers
    serials: Integers
    missing: frozenset[str | float]
    notes: tuple[str, ...]

    @cached_property
    def rows(self) -> list[int]:
        """The numbers that a spreadsheet shows beside the rows. SPSS shows no header row."""
        numbers: list[int] = (self.indices + (self.table.format != "spss")).tolist()
        return numbers

    @cached_property
    def _columns(self) -> dict[str, list[int]]:
        return self._index(plain)

    def _index(self, key: Callable[[str], str]) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, name in enumerate(self.names):
            if name:
                columns.setdefault(key(name), []).append(column)
        return columns

    @cached_property
    def _mapped(self) -> dict[str, str]:
        return {plain(expected): actual for expected, actual in self.options.columns.items()}

    def find(self, expected: str, *other_names: str) -> int | None:
        """The column that the user chose for `expected`, or else the first of these names that is free."""
        if self._mapped and (chosen := self._mapped.get(plain(expected))):
            return None if chosen == NO_COLUMN else self.named(chosen)
        for name in (expected, *other_names):
            if (key := plain(name)) in self._columns and key not in self._taken:
                return self.named(name)
        for name in filter(None, (expected, *other_names)):
            found = self._respelled.get(loose(name), [])
            if len(found) == 1 and plain(self.names[found[0]]) not in self._taken:
                return found[0]
        return None

    @cached_property
    def _respelled(self) -> dict[str, list[int]]:
        return self._index(loose)

    @cached_property
    def _taken(self) -> set[str]:
        return set(map(plain, self._mapped.values()))

    def named(self, name: str) -> int:
        found = self._columns.get(plain(name), [])
        found = [column for column in found if self.names[column] == name] or found
        if not found:
            raise InputError(f"The file has no column {quoted(name)}. {self.describe_columns()}")
        if len(found) > 1:
            raise InputError(
                f"Columns {found[0] + 1} and {found[1] + 1} are both named {quoted(name)}. Rename one."
            )
        return found[0]

    def check_mapping(self, expected: Iterable[str]) -> None:
        expected = list(expected)
        known = set(map(plain, expected))
        if unknown := [name for name in self.options.columns if plain(name) not in known]:
            raise InputError(
                f"The column mapping names {listed(unknown)}, which this table does not need. "
                f"Write EXPECTED=ACTUAL, with one of these first: {listed(expected)}."
            )

    def describe_columns(self) -> str:
        if not self.header_row:
            return f"It has no header, so its columns are V1 to V{len(self.names)}."
        text = f"Its columns are {listed([name for name in self.names if name], 12)}."
        if len(self.table.sheets) > 1:
            text += f" This is sheet {self.table.detected['sheet']}, of {listed(self.table.sheets)}."
        return text

    def cells(self, column: int) -> Cells:
        cells: Cells = self.table.cells[self.indices, column]
        return cells

    def texts(self, column: int) -> list[str]:
        return list(map(self.table.texts.__getitem__, self.cells(column).tolist()))

    def others(self, used: Collection[int | None]) -> dict[str, int]:
        """The named columns that are not in use. A repeated name gets its column's number."""
        others: dict[str, int] = {}
        for column, name in enumerate(self.names):
            if name and column not in used:
                others[f"{name} ({column + 1})" if name in others else name] = column
        return others

    def is_missing(self, text: str) -> bool:
        return meaning(text) in self.missing

    def uneven_rows(self, *, short: bool) -> dict[int, Problem]:
        """Rows whose cells may have slipped into the wrong columns, by their place among the records."""
        width = len(self.names)
        uneven = np.count_nonzero(self.table.cells[self.indices, width:], axis=1) > 0
        widths = self.table.widths[self.indices]
        if short:
            uneven |= widths < max(column + 1 for column, name in enumerate(self.names) if name)
        return {
            place: Problem(
                f"This row has {counted(widths[place], 'cell')}, but the table has {width} columns. "
                "Check for a stray or absent separator.",
                self.rows[place],
            )
            for place in np.flatnonzero(uneven).tolist()
        }

    def decimals(self, columns: Mapping[int, Sequence[str]]) -> tuple[dict[int, Floats], list[Problem]]:
        """The numbers in the given columns' texts, NaN where there is none."""
        numerals = {text for texts in columns.values() for text in texts if number(text) is not None}
        clear = {mark for text in numerals if not _THOUSANDS.fullmatch(text) for mark in ".," if mark in text}
        mark = {"point": ".", "comma": ",", None: "," if clear == {","} else "."}[self.options.decimal]
        values = {column: np.full(len(texts), np.nan) for column, texts in columns.items()}
        problems = []
        for column, texts in columns.items():
            for place, text in enumerate(texts):
                if self.is_missing(text):
                    continue
                if text not in numerals:
                    fault = "is not a number."
                elif _THOUSANDS.fullmatch(text) and mark not in text:
                    fault = "could be a decimal or thousands. Choose the decimal mark, and use only that one."
                else:
                    values[column][place] = number(text)
                    continue
                problems.append(Problem(f"{quoted(text)} {fault}", self.rows[place], self.names[column]))
        return values, problems


class Match(NamedTuple):
    """The column found for each expected name, for the user to check."""

    records: Records
    columns: dict[str, int | None]


def records_of(table: Table, options: TableOptions, expected: Iterable[str] = ()) -> Records:
    """`expected` are column names that help to tell the header from titles above it."""
    filled = np.flatnonzero(table.cells.any(axis=1))
    header_row = options.header_row
    if table.format == "spss":
        header_row = 1
    elif header_row is None:
        header_row = find_header(
            table, filled, {*map(loose, (*expected, *options.columns.values()))} - {NO_COLUMN}
        )
    indices = filled[filled >= header_row]
    if not len(indices):
        raise InputError("The file has no rows of data below its header.")

    notes, missing = [], [*NO_VALUE, *options.missing]
    if len(table.sheets) > 1 and options.sheet is None:
        notes.append(f"Read sheet {table.detected['sheet']}, of {listed(table.sheets)}.")
    if above := int((filled < header_row - 1).sum()):
        notes.append(f"Passed over {counted(above, 'row')} above the header in row {header_row}.")
    if extra := qualtrics_rows(table, header_row, indices):
        indices = indices[extra:]
        missing.append(QUALTRICS_MISSING)
        notes.append(
            "This is a Qualtrics export: its further header rows are passed over, and -99 is no answer."
        )
        if not len(indices):
            raise InputError("The file has no rows of data below its header.")
    names = column_names(table, header_row, indices)
    serials = np.arange(1, len(indices) + 1)
    records = Records(
        table, options, header_row, names, indices, serials, frozenset(map(meaning, missing)), tuple(notes)
    )
    for name, value in options.where.items():
        records = _filtered(records, name, value)
    return records


def _as_label(text: str) -> str:
    """2.0 is 2, as pandas writes it, but 007 is not 7."""
    return _WHOLE.sub(r"\1", plain(text))


def _filtered(records: Records, name: str, value: str) -> Records:
    column = records.named(name)
    cells, texts = records.cells(column), records.table.texts
    present = np.unique(cells).tolist()
    matching = [cell for cell in present if _as_label(texts[cell]) == _as_label(value)]
    if not matching:
        raise InputError(
            f"No row has {name} = {quoted(value)}. That column holds {listed([texts[c] for c in present])}."
        )
    kept = np.isin(cells, matching)
    note = f"Kept the {kept.sum():,} of {counted(len(kept), 'row')} where {records.names[column]} is {value}."
    return replace(
        records, indices=records.indices[kept], serials=records.serials[kept], notes=(*records.notes, note)
    )
