"""Unpacks one sheet of the workbook on standard input, as lines of JSON. Runs as a script of its own.

A tiny workbook can ask for any amount of memory, and calamine aborts its process when it gets none. So this
runs in a child with capped memory, and imports nothing of ours, to start quickly.
"""

import io
import json
import re
import resource
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any
from xml.etree import ElementTree

# calamine reads error cells, and formulas that were never calculated, as empty.
_UNREAD = re.compile(
    rb'<c r="([A-Z]+)([0-9]+)"(?:[^>/]* t="e"[^>/]*>(?!(?:<f[^<]*</f>)?<v>#N/A)'
    rb"|[^>/]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>)"
)
_TEXT_RESULT = b't="str"'


def text_of(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def unpack(content: bytes, wanted: str, most_cells: int) -> Iterator[Any]:
    """First what is known about the sheet, then its rows."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    names = [sheet.name for sheet in sheets]
    candidates = [name for name in names if not wanted or name.strip().casefold() == wanted.casefold()]
    if not candidates:
        yield {"sheets": names, "sheet": None}
        return
    # A first sheet of one row or column is a cover note.
    opened = map(workbook.get_sheet_by_name, candidates)
    sheet = next((each for each in opened if min(each.height, each.width) > 1), None)
    sheet = sheet or workbook.get_sheet_by_name(candidates[0])
    height, width = (last + 1 for last in sheet.end or (-1, -1))
    yield {"sheets": names, "sheet": sheet.name, "shape": [height, width]}
    if height * width > most_cells:
        return
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        # A block or trait is often merged down its rows. A header merged with the row below is not data.
        for row in rows[top + 1 : bottom + 1] if top and left < width else ():
            row[left] = rows[top][left]
    for index, column in _unread_cells(content, sheet.name):
        if index < height and column < width:
            rows[index][column] = "#ERROR"
    for row in rows:
        yield list(map(text_of, row))


def _unread_cells(content: bytes, name: str) -> Iterator[tuple[int, int]]:
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(io.BytesIO(content)) as archive:
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        paths = {link.get("Id"): link.get("Target", "") for link in links}
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
        attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[name]
        link = next(value for key, value in attributes.items() if key.endswith("}id"))
        cells = archive.read("xl/" + paths[link].removeprefix("/xl/"))
        for found in _UNREAD.finditer(cells if b't="e"' in cells or b"</f>" in cells else b""):
            if _TEXT_RESULT not in found[0]:
                letters = enumerate(reversed(found[1]))
                yield int(found[2]) - 1, sum((letter - 64) * 26**place for place, letter in letters) - 1


if __name__ == "__main__":
    request = json.loads(sys.stdin.buffer.readline())
    with suppress(ValueError):  # macOS may not take the limit.
        resource.setrlimit(resource.RLIMIT_DATA, (request["memory"], request["memory"]))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    for line in unpack(sys.stdin.buffer.read(), request["sheet"], request["cells"]):
        sys.stdout.write(json.dumps(line) + "\n")
