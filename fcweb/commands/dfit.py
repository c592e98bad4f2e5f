"""`fcweb dfit RESPONSES --group COLUMN (--items A,B | --form FORM) --out DIR`"""

import argparse
import json
import sys
from pathlib import Path

from fcweb.commands.common import Model, add_options, add_output_folder, progress_bar, read_options
from fcweb.commands.inputs import read_file, read_form, read_responses
from forcedchoice.dfit.export import summary_of, tables_of
from forcedchoice.dfit.options import BlockOptions, ParameterOptions, ScaleOptions
from forcedchoice.dfit.parameter_tables import compare_tables
from forcedchoice.dfit.reading import parameters_from_table, scale_from_table
from forcedchoice.dfit.report import Report
from forcedchoice.dfit.scales import analyse_scale
from forcedchoice.errors import InputError
from forcedchoice.tables import RatingOptions, ResponseOptions, TableOptions, write_table
from forcedchoice.tables.records import NO_COLUMN


class AllOptions(ParameterOptions, BlockOptions, ScaleOptions):
    """For the flags alone. Each kind of comparison reads its own."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("responses", type=Path, nargs="?", metavar="RESPONSES", help="One row a respondent.")
    parser.add_argument(
        "--form", type=Path, metavar="FORM", help="The form, if the answers are forced choices."
    )
    parser.add_argument(
        "--parameters",
        type=Path,
        nargs=2,
        metavar=("REFERENCE", "FOCAL"),
        help="Two tables of item, a, b1, b2, ... in place of RESPONSES.",
    )
    add_options(parser, AllOptions)
    add_options(parser, ResponseOptions)
    add_output_folder(parser)
    parser.set_defaults(correlations=None)


def run(arguments: argparse.Namespace) -> None:
    if bool(arguments.responses) == bool(arguments.parameters) or (arguments.parameters and arguments.form):
        raise InputError("Give either RESPONSES or --parameters with two tables.")
    if {"ratee", "person"} & vars(arguments).keys():
        vars(arguments).setdefault("id_column", NO_COLUMN)  # One person may well have several rows.
    compare = _tables if arguments.parameters else _blocks if arguments.form else _scale
    write_report(compare(arguments), arguments.out)


def write_report(report: Report, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for name, columns in tables_of(report).items():
        write_table(columns, out / f"{name}.csv")
    summary = summary_of(report)
    (out / "summary.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
    for line in (*report.notes, *(f"Warning: {warning}" for warning in summary["warnings"])):
        print(line, file=sys.stderr)
    for conclusion in summary["conclusions"]:
        print("{headline}. {text}".format(**conclusion))


def _own_options(arguments: argparse.Namespace, model: type[Model], subject: str) -> Model:
    if stray := sorted((AllOptions.model_fields.keys() - model.model_fields.keys()) & vars(arguments).keys()):
        raise InputError(f"--{stray[0].replace('_', '-')} does not apply to {subject}.")
    return read_options(arguments, model)


def _scale(arguments: argparse.Namespace) -> Report:
    options = _own_options(arguments, ScaleOptions, "rating scales")
    if "layout" in arguments:
        raise InputError("--layout is for forced choices. Give their --form too.")
    reading = read_options(arguments, RatingOptions)
    ratings = read_file(
        arguments.responses, reading, lambda table: scale_from_table(table, options.items, reading)
    ).value
    with progress_bar() as progress:
        report, scores = analyse_scale(ratings, options, progress)
    arguments.out.mkdir(parents=True, exist_ok=True)
    write_table(scores, arguments.out / "scores.csv")
    return report


def _blocks(arguments: argparse.Namespace) -> Report:
    # The Thurstonian engine and scipy.stats take most of a second to import.
    from forcedchoice.dfit.blocks import compare_blocks

    options, form = _own_options(arguments, BlockOptions, "forced-choice forms"), read_form(arguments)
    responses = read_responses(arguments, form).value
    with progress_bar() as progress:
        return compare_blocks(form, responses, options, progress)


def _tables(arguments: argparse.Namespace) -> Report:
    options = _own_options(arguments, ParameterOptions, "tables of parameters")
    reading = read_options(arguments, TableOptions)
    reference, focal = (
        read_file(path, reading, lambda table: parameters_from_table(table, reading)).value
        for path in arguments.parameters
    )
    return compare_tables(reference, focal, options)
