"""Finding the row of column names among titles and an export's further headers."""

import numpy as np

from forcedchoice.arrays import Integers
from forcedchoice.errors import InputError
from forcedchoice.form import MAX_CATEGORIES
from forcedchoice.tables.cells import NO_VALUE, loose, number, plain
from forcedchoice.tables.table import EMPTY, Table

HEADER_SEARCH_ROWS = 50


def find_header(table: Table, filled: Integers, expected: set[str]) -> int:
    """The row with most of the expected names, or else the first full one. 0 if that holds only numbers."""
    top: dict[int, list[str]] = {
        index + 1: table.row(index) for index in filled[:HEADER_SEARCH_ROWS].tolist()
    }
    matches = {row: expected.intersection(map(loose, texts)) for row, texts in top.items()}
    # Blocks may be named 1, 2, 3, but such numbers alone may as well be answers.
    numerals = {name for name in expected if number(name) is not None}
    scores = {row: len(found) if found - numerals else 0 for row, found in matches.items()}
    best = max(scores, key=scores.__getitem__)
    sizes = {row: sum(map(bool, texts[1:])) for row, texts in top.items()}
    first_full = next(row for row, size in sizes.items() if size >= 0.6 * max(sizes.values()))
    if scores[best] > 1 or (scores[best] and best <= first_full and sizes[best]):
        return best
    if _numbered_names(top[first_full], expected):
        return first_full
    after_id = top[first_full][table.detected.get("separator") == "space" :]
    only_numbers = all(number(text) is not None or plain(text) in NO_VALUE for text in after_id)
    return 0 if only_numbers and after_id else first_full


def _numbered_names(texts: list[str], expected: set[str]) -> bool:
    """Unlike answers, names never repeat, and they count upward or go beyond any scale."""
    values = [value for text in texts if (value := number(text)) is not None]
    known = sum(loose(text) in expected for text in texts)
    filled = sum(map(bool, texts))
    if not 1 < len(set(values)) == len(values) >= filled - 1 or known <= filled / 2:
        return False
    return values == sorted(values) or max(len(values), min(values)) > MAX_CATEGORIES


def qualtrics_rows(table: Table, header_row: int, indices: Integers) -> int:
    """The rows of question wording and import ids under a Qualtrics header."""
    below = [table.row(index) for index in indices[:2].tolist()]
    for count, texts in enumerate(below, 1):
        if any(text.startswith('{"ImportId"') for text in texts):
            return count
    pairs = zip(table.row(header_row - 1), below[0], strict=True)
    return int(bool({("ResponseId", "Response ID"), ("StartDate", "Start Date")}.intersection(pairs)))


def column_names(table: Table, header_row: int, indices: Integers) -> tuple[str, ...]:
    """A column without a name is called V and its number, unless it is empty too."""
    if header_row:
        names = table.row(header_row - 1)[: table.widths[header_row - 1]]
    else:
        names = [""] * int(np.bincount(table.widths[indices]).argmax())
        while not table.cells[indices, len(names) - 1].any():
            names.pop()
        return tuple(f"V{column + 1}" for column in range(len(names)))
    if not any(names):
        raise InputError(f"Row {header_row} is empty, so it cannot be the header.")
    return tuple(
        name or (f"V{column + 1}" if (table.cells[indices, column] != EMPTY).any() else "")
        for column, name in enumerate(names)
    )
