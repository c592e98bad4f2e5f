"""What comparisons read without a bank: a file's own item columns, and tables of parameters."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from forcedchoice.bank import Statement, repeated
from forcedchoice.dfit.groups import places
from forcedchoice.dfit.report import Parameters
from forcedchoice.errors import InputError, Problem
from forcedchoice.form import MAX_CATEGORIES
from forcedchoice.graded.coding import MAX_ITEMS, MIN_ITEMS
from forcedchoice.responses import Ratings
from forcedchoice.tables import Imported, RatingOptions, Table, TableOptions, ratings_from_table
from forcedchoice.tables.cells import number, plain, quoted
from forcedchoice.tables.ratings import match_ratings
from forcedchoice.tables.records import NO_COLUMN, Match, Records, records_of
from forcedchoice.tables.respondents import ID_NAMES

THRESHOLDS = tuple(f"b{count}" for count in range(1, MAX_CATEGORIES))


def named_columns(wanted: Sequence[str], names: Sequence[str], noun: str) -> tuple[str, ...]:
    """The wanted names as `names` spell them, with each `A:B` written out."""
    known, found = set(map(plain, names)), list[str]()
    for entry in wanted:
        ends = places([entry] if plain(entry) in known else entry.split(":", 1), names, noun)
        found += names[min(ends) : max(ends) + 1]
    if twice := repeated(found):
        raise InputError(f"The items list {twice[0]} twice.")
    return tuple(found)


def item_statements(table: Table, items: Sequence[str], options: RatingOptions) -> list[Statement]:
    """Stand-ins for a bank's statements. With no `items`, the numbered columns, such as R1, R2, R3."""
    records = records_of(table, options, [end for entry in items for end in (entry, *entry.split(":"))])
    names = [name for name in (*records.names, *options.columns) if name]
    found = named_columns(items, names, "column") if items else _numbered_columns(records)
    return [Statement(name, "scale") for name in found]


def scale_from_table(table: Table, items: Sequence[str], options: RatingOptions) -> Imported[Ratings]:
    """A rater may rate several people, so a column of raters is kept beside the answers and is no id."""
    statements = item_statements(table, items, options)
    records = match_ratings(table, statements, options).records
    id_column = records.find(*ID_NAMES)
    if not options.id_column and id_column is not None and plain(records.names[id_column]) == "rater":
        options = options.model_copy(update={"id_column": NO_COLUMN})
    return ratings_from_table(table, statements, options)


def _numbered_columns(records: Records) -> list[str]:
    """Of runs on different answer scales, those that start where the longest does."""
    runs = defaultdict(list)
    for column, name in enumerate(records.names):
        if stem := re.fullmatch(r"(.*?)[0-9]+_?r?", plain(name)):
            runs[stem[1]].append(column)
    zero_based = {}
    for name, columns in runs.items():
        cells = records.table.cells[records.indices[:, None], columns]
        zeros = [cell for cell in np.unique(cells) if number(records.table.texts[cell]) == 0]
        zero_based[name] = np.isin(cells, zeros).mean() > 0.02
    longest = max(runs, key=lambda name: len(runs[name]), default=None)
    if longest is None or len(runs[longest]) < MIN_ITEMS:
        raise InputError(f"Name the columns that hold the items. {records.describe_columns()}")
    alike = [
        run for name, run in runs.items() if len(run) >= MIN_ITEMS and zero_based[name] == zero_based[longest]
    ]
    return [records.names[column] for column in sorted(column for run in alike for column in run)]


def match_parameters(table: Table, options: TableOptions) -> Match:
    records = records_of(table, options, ["item", "a", "a1", "b", *THRESHOLDS])
    columns = {
        "item": records.find("item", "V1"),
        "a": records.find("a", "a1"),
        "b1": records.find("b1", "b"),
    }
    return Match(
        records, columns | {name: at for name in THRESHOLDS[1:] if (at := records.find(name)) is not None}
    )


def parameters_from_table(table: Table, options: TableOptions | None = None) -> Imported[Parameters]:
    """A row for each item, with `item`, `a` and `b1`, `b2`, ... An item may have fewer thresholds."""
    records, columns = match_parameters(table, options or TableOptions())
    records.check_mapping(["item", "a", *THRESHOLDS])
    if absent := [name for name in ("item", "a", *THRESHOLDS)[: len(columns)] if columns.get(name) is None]:
        raise InputError(f"The table has no column {absent[0]}. {records.describe_columns()}")
    name_column, *number_columns = (column for column in columns.values() if column is not None)
    names = records.texts(name_column)
    if not MIN_ITEMS <= len(names) <= MAX_ITEMS:
        raise InputError(f"A scale needs {MIN_ITEMS} to {MAX_ITEMS} items, and this one has {len(names)}.")
    numbers, problems = records.decimals({column: records.texts(column) for column in number_columns})
    values = np.column_stack([numbers[column] for column in number_columns])
    problems += records.uneven_rows(short=False).values()
    twice, faulty = set(repeated(map(plain, names))), {problem.row for problem in problems}
    for name, row, (a, *bs) in zip(names, records.rows, values, strict=True):
        given = np.array(bs)[: np.isfinite(bs).sum()]
        if not name or plain(name) in twice:
            problems.append(Problem(f"Each item needs a name of its own, not {quoted(name)}.", row))
        elif row in faulty:
            continue
        elif not 0 < abs(a) <= 50:
            problems.append(Problem("The slope must be a number other than 0, of at most 50.", row, "a"))
        elif not len(given) or not (np.abs(given) < 1000).all() or not (np.diff(a * given) > 0).all():
            problems.append(Problem("The thresholds must rise from b1 on, with no gap.", row))
    if problems:
        raise InputError("Correct the parameters.", sorted(problems, key=lambda problem: problem.row or 0))
    return Imported(Parameters(items=tuple(names), values=values, errors=values * np.nan), records.notes)
