"""Text tables: CSV, TSV and columns set apart by spaces."""

import csv
import io
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from charset_normalizer import from_bytes

from forcedchoice.errors import InputError, Problem
from forcedchoice.tables.cells import restore, tidy
from forcedchoice.tables.limits import MAX_COLUMNS, check_cells, check_shape
from forcedchoice.tables.options import ReadOptions
from forcedchoice.tables.table import Table, index_rows

# In order of preference: a comma may also be a decimal mark.
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|"}
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SAMPLE_ROWS = 60
MAX_LINE = 2**22


def read_delimited(content: bytes, options: ReadOptions) -> Table:
    if content.startswith((b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b")):
        raise InputError("This is not a table. Upload a CSV, Excel or SPSS file.")
    encoding = options.encoding or _encoding(content)
    try:
        separator = options.separator or _separator(content, encoding)
        if separator in SEPARATORS:
            check_cells(content.count(SEPARATORS[separator].encode()))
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
    record: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            record.append(line.replace("\t", " ").strip() if separator == "space" else line)
            yield record[-1]

    split = partial(csv.reader, delimiter=SEPARATORS.get(separator, " "), skipinitialspace=True)
    number = 1
    try:
        for row in split(remembered()):
            if len(record) > 1:
                next(split(record, strict=True))  # A stray quotation mark would swallow the rows below it.
            if len(row) > MAX_COLUMNS:
                check_shape(1, len(row))
            record.clear()
            number += 1
            yield row
    except csv.Error:
        problem = Problem("A quotation mark is never closed, or a cell is far too long.", number)
        raise InputError("The file cannot be split into cells.", [problem]) from None


def _separator(content: bytes, encoding: str) -> str:
    """The one that splits most rows, and most evenly."""

    def evidence(separator: str) -> float:
        widths: list[int] = []
        with suppress(csv.Error):
            rows = csv.reader(_lines(content, encoding), delimiter=SEPARATORS[separator])
            widths.extend(len(row) for row in islice(rows, SAMPLE_ROWS) if any(row))
        split = Counter(width for width in widths if width > 1)
        return (split.total() + max(split.values(), default=0)) / (2 * len(widths) or 1)

    shares = {separator: evidence(separator) for separator in SEPARATORS}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] > 0.25 else "space"
