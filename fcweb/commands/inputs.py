"""The files that commands read: their arguments, and errors and notes that name the file."""

import argparse
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, create_model

from fcweb.commands.common import add_options, read_options
from forcedchoice import tables
from forcedchoice.bank import Bank, Statement
from forcedchoice.errors import PROBLEMS_IN_MESSAGE, InputError
from forcedchoice.form import Form
from forcedchoice.responses import Ratings, Responses
from forcedchoice.tables import Imported, RatingOptions, ReadOptions, ResponseOptions, Table, TableOptions

Value = TypeVar("Value")
Statements = TypeVar("Statements", Bank, Form)


def add_bank(parser: argparse.ArgumentParser) -> None:
    _add_statements(parser, "bank", "The item bank, one row per statement.")


def add_form(parser: argparse.ArgumentParser) -> None:
    _add_statements(parser, "form", "The form, one row per statement in a block.")


def add_responses(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "responses", type=Path, metavar="RESPONSES", help="The answers, one row a respondent."
    )
    add_options(parser, ResponseOptions)


def add_ratings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ratings", type=Path, metavar="RATINGS", help="Ratings, one column per statement.")
    add_options(parser, RatingOptions)


def read_bank(arguments: argparse.Namespace, default_trait: str = "") -> Bank:
    return _read_statements(arguments, "bank", partial(tables.bank_from_table, default_trait=default_trait))


def read_form(arguments: argparse.Namespace) -> Form:
    return _read_statements(arguments, "form", tables.form_from_table)


def read_responses(
    arguments: argparse.Namespace, form: Form, categories: int | None = None
) -> Imported[Responses]:
    """`categories` are those of a frozen fit. They hold unless `--categories` is given."""
    options = read_options(arguments, ResponseOptions)
    path = arguments.responses
    imported = read_file(path, options, lambda t: tables.responses_from_table(t, form, options, categories))
    # A reversed coding mirrors every score and shows in no statistic, so say how one answer was understood.
    person = tables.fullest_respondent(imported.value)
    block, verdicts = next(r for r in tables.answers_in_words(form, imported.value, person) if r.verdicts)
    said = "; ".join(f"{verdict.lower()}: {each.text or each.item}" for verdict, each in verdicts)
    print(f"{path.name}: Respondent {imported.value.ids[person]}, block {block}, {said}", file=sys.stderr)
    return imported


def read_ratings(arguments: argparse.Namespace, statements: Sequence[Statement]) -> Imported[Ratings]:
    options = read_options(arguments, RatingOptions)
    return read_file(
        arguments.ratings, options, lambda table: tables.ratings_from_table(table, statements, options)
    )


@cache
def _flags_for(file: str) -> type[BaseModel]:
    """A command reads several files, so these options carry the file's name: `--bank-sheet`."""
    names = ("sheet",) if file == "correlations" else ("sheet", "encoding", "decimal", "columns")
    declared = TableOptions.model_fields
    fields: dict[str, Any] = {f"{file}_{name}": (declared[name].annotation, declared[name]) for name in names}
    return create_model(file, **fields)


def _options_for(arguments: argparse.Namespace, file: str) -> TableOptions:
    given = read_options(arguments, _flags_for(file))
    return TableOptions(**{name.removeprefix(f"{file}_"): value for name, value in given})


def _add_statements(parser: argparse.ArgumentParser, file: str, about: str) -> None:
    parser.add_argument(file, type=Path, metavar=file.upper(), help=about)
    add_options(parser, _flags_for(file))
    parser.add_argument("--correlations", type=Path, metavar="FILE", help="The traits' correlations.")
    add_options(parser, _flags_for("correlations"))


def _read_statements(
    arguments: argparse.Namespace, file: str, convert: Callable[[Table, TableOptions], Imported[Statements]]
) -> Statements:
    options = _options_for(arguments, file)
    value = read_file(getattr(arguments, file), options, lambda table: convert(table, options)).value
    if arguments.correlations is None:
        return value
    own = _options_for(arguments, "correlations")
    found = read_file(
        arguments.correlations, own, lambda t: tables.correlations_from_table(t, own, value.traits)
    )
    return replace(value, correlations=found.value)


def read_file(
    path: Path, options: ReadOptions, convert: Callable[[Table], Imported[Value]]
) -> Imported[Value]:
    try:
        imported = convert(tables.read_table(path, options))
    except InputError as error:
        raise InputError(f"{path}: {error.message}", error.problems) from None
    for note in (*imported.notes, *imported.set_aside[:PROBLEMS_IN_MESSAGE]):
        print(f"{path.name}: {note}", file=sys.stderr)
    return imported
