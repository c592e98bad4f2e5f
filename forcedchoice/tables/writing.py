"""Tables on their way out: they open in Excel and R, import back unchanged and never run as formulas."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from forcedchoice.arrays import Columns
from forcedchoice.tables.cells import defuse
from forcedchoice.tables.limits import check_packed_shape

FileFormat = Literal["csv", "xlsx"]
CONTENT_TYPES: dict[FileFormat, str] = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
ROWS_AT_ONCE = 2000
# Answers are most of what is written, and looking their text up is quicker than making it.
_CODE_TEXTS = np.array([*map(str, range(128)), *map(str, range(-128, 0))], object)


def write_table(columns: Columns, path: Path) -> None:
    path.write_bytes(table_bytes(columns, "xlsx" if path.suffix.lower() == ".xlsx" else "csv"))


def table_bytes(columns: Columns, file_format: FileFormat = "csv") -> bytes:
    return _workbook(columns) if file_format == "xlsx" else _csv(columns)


def _csv(columns: Columns) -> bytes:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(defuse, columns))
    writer.writerows(_rows(columns, as_text=True))
    text = stream.getvalue()
    # Excel needs the byte-order mark to read accents, and plain scripts are better off without it.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _workbook(columns: Columns) -> bytes:
    import xlsxwriter

    check_packed_shape(_length(columns) + 1, len(columns))
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.set_row(0, None, workbook.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(columns):
            sheet.set_column(column, column, 60 if name == "text" else max(len(name) + 2, 10))
            _write_text(sheet, 0, column, name)
        for row, values in enumerate(_rows(columns, as_text=False), 1):
            for column, value in enumerate(values):
                if isinstance(value, str):
                    _write_text(sheet, row, column, value)
                elif value is not None:
                    sheet.write_number(row, column, _Exact(value) if isinstance(value, float) else value)
    return stream.getvalue()


class _Exact(float):
    """XlsxWriter would keep 16 digits, and a float needs up to 17."""

    def __format__(self, spec: str) -> str:
        return repr(float(self))


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as its own markup.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)


def _length(columns: Columns) -> int:
    return max(map(len, columns.values()), default=0)


def _rows(columns: Columns, *, as_text: bool) -> Iterator[tuple[Any, ...]]:
    for start in range(0, _length(columns), ROWS_AT_ONCE):
        parts = (_values(column[start : start + ROWS_AT_ONCE], as_text) for column in columns.values())
        yield from zip(*parts, strict=True)


def _values(column: Sequence[Any] | NDArray[Any], as_text: bool) -> list[Any]:
    if isinstance(column, np.ndarray) and column.dtype == np.int8 and as_text:
        return list(np.where(np.ma.getmaskarray(column), "", _CODE_TEXTS[np.asarray(column)]).tolist())
    if isinstance(column, np.ndarray) and column.dtype.kind in "iuf":
        return list(np.ma.masked_invalid(column).tolist())
    return [_value(value, as_text) for value in column]


def _value(value: Any, as_text: bool) -> str | float | None:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if np.isfinite(value) else None
    if isinstance(value, int):
        return int(value)
    if value is None:
        return None
    text = str(value).replace("\r\n", "\n").replace("\r", "\n")
    return defuse(text) if as_text else text
