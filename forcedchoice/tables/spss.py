"""SPSS data files."""

import io
from collections.abc import Iterator, Sequence
from itertools import count

from forcedchoice.errors import InputError
from forcedchoice.tables.cells import tidy
from forcedchoice.tables.limits import check_shape
from forcedchoice.tables.table import Table, index_rows
from forcedchoice.tables.unpacking import text_of

# Each cell is a Python object until it is indexed.
CELLS_AT_ONCE = 2_000_000


def read_spss(content: bytes) -> Table:
    """Codes are read rather than value labels, and the file's own missing codes become empty cells."""
    import pyreadstat

    def rows() -> Iterator[Sequence[object]]:
        _, about = pyreadstat.read_sav(io.BytesIO(content), metadataonly=True, output_format="dict")
        names = about.column_names
        check_shape(about.number_rows or 0, len(names))
        yield names
        step = max(CELLS_AT_ONCE // max(len(names), 1), 1)
        # Some programs leave the number of rows out of the header, so read until a part comes short.
        for start in count(0, step):
            columns, part = pyreadstat.read_sav(
                io.BytesIO(content), output_format="dict", row_offset=start, row_limit=step
            )
            yield from zip(*columns.values(), strict=True)
            if (part.number_rows or 0) < step:
                return

    try:
        return Table(*index_rows(rows(), lambda value: tidy(text_of(value))), "spss")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
        raise InputError("The SPSS file is damaged. Save it again, or save it as CSV.") from None
