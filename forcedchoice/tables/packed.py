"""Excel workbooks and SPSS files, whose size is checked before they are unpacked."""

import io
import re
import zipfile
import zlib
from datetime import date
from itertools import chain

from forcedchoice.errors import InputError
from forcedchoice.tables.cells import listed, plain, quoted
from forcedchoice.tables.limits import MAX_UNPACKED_BYTES, check_packed_shape
from forcedchoice.tables.table import Table, index_rows

_FILLED_CELL = re.compile(rb"""c\s[^>]*?\br\s*=\s*["']([A-Za-z]+)([0-9]+)["'][^>/]*>""")


def read_workbook(content: bytes, sheet: str | None) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if content.startswith(b"PK"):
            _check_expansion(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = tuple(workbook.sheet_names)
        wanted = [name for name in names if sheet is None or plain(name) == plain(sheet)]
        if not wanted:
            raise InputError(f"The workbook has no sheet {quoted(sheet or '')}. It has {listed(names)}.")
        sheets = (workbook.get_sheet_by_name(name) for name in wanted)
        chosen = next((found for found in sheets if found.height), None)
        if chosen is None:
            raise InputError(f"Sheet {quoted(wanted[0])} is empty.")
        rows = chosen.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InputError("The workbook is damaged or has a password. Save it again as XLSX or CSV.") from None
    texts, cells, widths = index_rows(list(map(_text, row)) for row in rows)
    return Table(texts, cells, widths, "workbook", names, {"sheet": chosen.name})


def _check_expansion(content: bytes) -> None:
    """calamine allocates the whole rectangle that a sheet's cells span, so measure that first."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("This archive is not an XLSX workbook. Unpack it, or save it as XLSX or CSV.")
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"The workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MB. "
                "Save the sheet as CSV."
            )
        for member in archive.infolist():
            rows, columns, tail = 0, 0, b""
            with archive.open(member) as stream:
                while chunk := stream.read(2**20):
                    if found := _FILLED_CELL.findall(tail + chunk):
                        letters, numbers = map(set, zip(*found, strict=True))
                        rows = max(rows, *(int(digits[:12]) for digits in numbers))
                        columns = max(columns, *map(_column_number, letters))
                        check_packed_shape(rows, columns)
                    tail = chunk[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[:8][::-1]))


def read_spss(content: bytes) -> Table:
    """Codes are read rather than value labels, and the file's own missing codes become empty cells."""
    import pyreadstat

    try:
        _, about = pyreadstat.read_sav(io.BytesIO(content), metadataonly=True, output_format="dict")
        check_packed_shape(about.number_rows or 0, about.number_columns or 0)
        columns, _ = pyreadstat.read_sav(io.BytesIO(content), output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
        raise InputError("The SPSS file is damaged. Save it again, or save it as CSV.") from None
    rows = (list(map(_text, row)) for row in zip(*columns.values(), strict=True))
    return Table(*index_rows(chain([list(columns)], rows)), "spss")


def _text(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)
