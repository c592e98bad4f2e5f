"""SPSS data files."""

import io
from itertools import chain

from forcedchoice.errors import InputError
from forcedchoice.tables.limits import MAX_PACKED_CELLS, check_packed_shape
from forcedchoice.tables.table import Table, index_rows
from forcedchoice.tables.unpacking import text_of


def read_spss(content: bytes) -> Table:
    """Codes are read rather than value labels, and the file's own missing codes become empty cells."""
    import pyreadstat

    try:
        _, about = pyreadstat.read_sav(io.BytesIO(content), metadataonly=True, output_format="dict")
        width = about.number_columns or 1
        check_packed_shape(about.number_rows or 0, width)
        # Some programs leave the number of rows out of the header.
        most = about.number_rows or MAX_PACKED_CELLS // width + 1
        columns, about = pyreadstat.read_sav(io.BytesIO(content), output_format="dict", row_limit=most)
        check_packed_shape(about.number_rows or 0, width)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
        raise InputError("The SPSS file is damaged. Save it again, or save it as CSV.") from None
    rows = (list(map(text_of, row)) for row in zip(*columns.values(), strict=True))
    return Table(*index_rows(chain([list(columns)], rows)), "spss")
