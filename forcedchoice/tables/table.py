"""A file's cells, and the result of reading them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from forcedchoice.errors import InputError, Problem
from forcedchoice.tables.cells import tidy
from forcedchoice.tables.limits import MAX_DISTINCT, check_shape

Value = TypeVar("Value")
Cells = NDArray[np.int32]

EMPTY = 0
ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Table:
    """Every row of a file, titles and headers included.

    `cells` is (rows, columns) of indices into `texts`, so each distinct text is interpreted only once.
    `widths` is the number of cells that each row had before it was padded.
    """

    texts: Sequence[str]
    cells: Cells
    widths: Cells
    format: str
    sheets: tuple[str, ...] = ()
    detected: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.texts) == 1:
            raise InputError("The file is empty." if not self.sheets else "The sheet is empty.")

    def row(self, index: int) -> list[str]:
        return [self.texts[cell] for cell in self.cells[index].tolist()]


@dataclass(frozen=True)
class Imported(Generic[Value]):
    """What a table held.

    `notes` say what was inferred, filtered, set aside or empty. `set_aside` lists the problems that the user
    chose to pass over, and `detected` the values found for options that were left open.
    """

    value: Value
    notes: tuple[str, ...] = ()
    set_aside: tuple[Problem, ...] = ()
    detected: Mapping[str, Any] = field(default_factory=dict)


def index_rows(
    rows: Iterable[Sequence[Any]], clean: Callable[[Any], str] = tidy
) -> tuple[list[str], Cells, Cells]:
    """A Table's texts, cells and widths. Rows are taken in batches, so a huge file is refused early."""
    index: defaultdict[Any, int] = defaultdict(count(1).__next__, {"": EMPTY})
    batches: list[Cells] = []
    widths: list[int] = []
    widest, remaining = 0, iter(rows)
    while batch := list(islice(remaining, ROWS_AT_ONCE)):
        lengths = list(map(len, batch))
        widths += lengths
        widest = max(widest, *lengths)
        check_shape(len(widths), widest)
        batches.append(np.fromiter(map(index.__getitem__, chain.from_iterable(batch)), np.int32))
        if len(index) > MAX_DISTINCT:
            raise InputError(
                f"The table has more than the limit of {MAX_DISTINCT:,} different values. "
                "Delete columns that are not needed, such as timings."
            )

    cleaned: defaultdict[str, int] = defaultdict(count(1).__next__, {"": EMPTY})
    merged = np.array([cleaned[clean(text)] for text in index], np.int32)
    row_widths = np.array(widths, np.int32)
    cells = np.zeros((len(widths), widest), np.int32, order="F")  # read column by column from here on
    while batches:
        rows_here = slice((len(batches) - 1) * ROWS_AT_ONCE, len(batches) * ROWS_AT_ONCE)
        cells[rows_here][np.arange(widest) < row_widths[rows_here, None]] = merged[batches.pop()]
    return list(cleaned), cells, row_widths
