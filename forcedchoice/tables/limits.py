"""The largest tables that are read."""

from forcedchoice.errors import InputError

MAX_BYTES = 200 * 2**20
MAX_ROWS = 1_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 50_000_000
MAX_DISTINCT = 3_000_000
MAX_STATEMENTS = 50_000
MAX_TRAITS = 500
# Workbooks are unpacked whole, at some 100 bytes a cell.
MAX_PACKED_CELLS = 5_000_000
MAX_UNPACKED_BYTES = 250 * 2**20


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES // 2**20} MB. Split it.")


def check_shape(rows: int, columns: int) -> None:
    _check(rows, MAX_ROWS, "rows")
    _check(columns, MAX_COLUMNS, "columns")
    check_cells(rows * columns)


def check_cells(cells: int) -> None:
    _check(cells, MAX_CELLS, "cells")


def _check(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"The table has more than the limit of {limit:,} {unit}. Split it.")


def check_packed_shape(rows: int, columns: int) -> None:
    if rows * columns > MAX_PACKED_CELLS:
        raise InputError(
            f"The table spans {rows:,} rows by {columns:,} columns, and the limit for a workbook is "
            f"{MAX_PACKED_CELLS:,} cells. Delete stray cells far from the data, or save it as CSV."
        )
