"""From a file to its cells. The content decides the format, whatever the file is called."""

from pathlib import Path

from forcedchoice.tables.delimited import read_delimited
from forcedchoice.tables.limits import check_bytes
from forcedchoice.tables.options import ReadOptions
from forcedchoice.tables.spss import read_spss
from forcedchoice.tables.table import Table
from forcedchoice.tables.workbooks import read_workbook


def read_table(source: Path | bytes, options: ReadOptions | None = None) -> Table:
    options = options or ReadOptions()
    check_bytes(len(source) if isinstance(source, bytes) else source.stat().st_size)
    content = source if isinstance(source, bytes) else source.read_bytes()
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(content, options.sheet)
    if content.startswith((b"$FL2", b"$FL3")):
        return read_spss(content)
    return read_delimited(content, options)
