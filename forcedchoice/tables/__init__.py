"""The one reader and writer of tables behind pages, admin, API and commands."""

from forcedchoice.tables.correlations import correlation_columns, correlations_from_table
from forcedchoice.tables.forms import form_columns, form_from_table
from forcedchoice.tables.options import Layout, RatingOptions, ReadOptions, ResponseOptions, TableOptions
from forcedchoice.tables.ratings import rating_columns, ratings_from_table
from forcedchoice.tables.reading import read_table
from forcedchoice.tables.responses import fitting_layouts, response_columns, responses_from_table
from forcedchoice.tables.statements import bank_columns, bank_from_table
from forcedchoice.tables.storage import pack_answers, unpack_answers
from forcedchoice.tables.table import Imported, Table
from forcedchoice.tables.words import answers_in_words, fullest_respondent
from forcedchoice.tables.writing import CONTENT_TYPES, FileFormat, table_bytes, write_table

__all__ = [
    "CONTENT_TYPES",
    "FileFormat",
    "Imported",
    "Layout",
    "RatingOptions",
    "ReadOptions",
    "ResponseOptions",
    "Table",
    "TableOptions",
    "answers_in_words",
    "bank_columns",
    "bank_from_table",
    "correlation_columns",
    "correlations_from_table",
    "fitting_layouts",
    "form_columns",
    "form_from_table",
    "fullest_respondent",
    "pack_answers",
    "rating_columns",
    "ratings_from_table",
    "read_table",
    "response_columns",
    "responses_from_table",
    "table_bytes",
    "unpack_answers",
    "write_table",
]
