"""Text tables: CSV, TSV and columns set apart by spaces."""

import csv
import io
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from charset_normalizer import from_bytes

from forcedchoice.errors import InputError, Problem
from forcedchoice.tables.cells import restore, tidy
from forcedchoice.tables.limits import MAX_COLUMNS
from forcedchoice.tables.options import ReadOptions
from forcedchoice.tables.table import Table, index_rows

# In order of preference: a comma may also be a decimal mark.
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|"}
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SAMPLE_ROWS = 60
MAX_LINE = 2**22


def read_delimited(content: bytes, options: ReadOptions) -> Table:
    encoding = options.encoding or _encoding(content)
    try:
        separator = options.separator or _separator(content, encoding)
        texts, cells, widths = index_rows(
            _rows(_lines(content, encoding), separator), lambda text: restore(tidy(text))
        )
    except UnicodeError:
        raise InputError(f"The file is not {encoding} text. Choose another encoding.") from None
    detected = {"encoding": encoding.replace("_", "-"), "separator": separator}
    return Table(texts, cells, widths, "text", detected=detected)


def _encoding(content: bytes) -> str:
    # No threshold, and our own order: the library's guess takes valid UTF-8 with many symbols for cp1252.
    fitting = [match.encoding for match in from_bytes(content, cp_isolation=ENCODINGS, threshold=math.inf)]
    if not fitting:
        raise InputError("This is not a CSV, Excel or SPSS file, or its text encoding has to be chosen.")
    return min(fitting, key=ENCODINGS.index)


def _lines(content: bytes, encoding: str) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(content), encoding)
    while line := stream.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise InputError(f"A line is longer than the limit of {MAX_LINE:,} characters.")
        yield line.removeprefix("\ufeff")


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == "space":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=SEPARATORS.get(separator, " "), skipinitialspace=True)
    number, line = 0, 0
    try:
        for number, row in enumerate(reader, 1):
            # An unclosed quotation mark would silently swallow the rows below it.
            if reader.line_num > line + 1 and _holds_rows(row, reader.dialect.delimiter):
                raise _unclosed_quote(number)
            line = reader.line_num
            yield row
            if len(row) > MAX_COLUMNS:
                return
    except csv.Error:
        raise _unclosed_quote(number + 1) from None


def _holds_rows(row: list[str], delimiter: str) -> bool:
    """Whether a cell runs on to the end of the file, or over lines that each look like a row."""
    for cell in row:
        lines = cell.split("\n")
        between = max(len(row) - 1, 2)
        if any(line.count(delimiter) >= between for line in lines[1:-1]):
            return True
    return False


def _unclosed_quote(row: int) -> InputError:
    problem = Problem("A quotation mark is never closed, or a cell is far too long.", row)
    return InputError("The file cannot be split into cells.", [problem])


def _separator(content: bytes, encoding: str) -> str:
    """The one that splits most rows, and most evenly."""

    def evidence(separator: str) -> tuple[int, int]:
        widths: list[int] = []
        with suppress(csv.Error):
            rows = csv.reader(_lines(content, encoding), delimiter=SEPARATORS[separator])
            widths.extend(len(row) for row in islice(filter(any, rows), SAMPLE_ROWS))
        split = Counter(width for width in widths if width > 1)
        return split.total() + max(split.values(), default=0), len(widths)

    found = {separator: evidence(separator) for separator in SEPARATORS}
    best = max(found, key=lambda separator: found[separator][0])
    score, rows = found[best]
    return best if score > rows / 2 else "space"
