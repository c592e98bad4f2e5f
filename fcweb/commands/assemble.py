import argparse
import json
import sys
from pathlib import Path
from string import ascii_uppercase

from fcweb.commands.common import add_options, add_output_folder, progress_bar, read_options
from fcweb.commands.inputs import add_bank, read_bank, read_ratings
from forcedchoice.assembly import Assembly, AssemblyOptions, assemble
from forcedchoice.assembly.curves import OPTION_VARIED, Point, curve_columns, first_to_reach, trace_curve
from forcedchoice.assembly.options import CurveOptions, Variation
from forcedchoice.desirability import summarise, with_means
from forcedchoice.errors import InputError
from forcedchoice.tables import form_columns, write_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_bank(parser)
    add_output_folder(parser)
    add_options(parser, AssemblyOptions)
    add_options(parser, Variation)
    parser.add_argument(
        "--ratings",
        type=Path,
        metavar="FILE",
        help="Raters' desirability ratings, for agreement. Their means replace the bank's desirability.",
    )


def run(arguments: argparse.Namespace) -> None:
    if "target" in arguments and "vary" not in arguments:
        raise InputError("--target needs --vary length.")
    options = read_options(arguments, CurveOptions if "vary" in arguments else AssemblyOptions)
    bank = read_bank(arguments)
    ratings = None
    if arguments.ratings:
        # The other flags, such as --categories, describe the form and not the ratings.
        ratings = read_ratings(argparse.Namespace(ratings=arguments.ratings), bank.statements).value
        bank = with_means(bank, summarise(ratings).means_by_item())
    if isinstance(options, CurveOptions):
        with progress_bar() as progress:
            points = trace_curve(bank, options, progress, ratings)
        _write_curve(points, options, arguments.out)
        return
    with progress_bar() as progress:
        assemblies = assemble(bank, options, progress, ratings)
    for note in dict.fromkeys(note for assembly in assemblies for note in assembly.summary.notes):
        print(note, file=sys.stderr)
    for letter, assembly in zip(ascii_uppercase, assemblies, strict=False):
        _write(assembly, arguments.out / letter if options.forms > 1 else arguments.out)


def _write(assembly: Assembly, folder: Path) -> None:
    summary = assembly.summary
    folder.mkdir(parents=True, exist_ok=True)
    write_table(form_columns(assembly.form), folder / "form.csv")
    (folder / "summary.json").write_text(json.dumps(summary.report(), indent=2) + "\n")
    measure, value = summary.attained
    bound = f" (no form can pass {summary.bound:.3f})" if summary.bound else ""
    print(f"{folder / 'form.csv'}: {summary.design}, predicted {measure} {value:.3f}{bound}")


def _write_curve(points: list[Point], options: CurveOptions, folder: Path) -> None:
    name = OPTION_VARIED[options.vary].replace("_", "-")
    for point in points:
        if point.assembly:
            _write(point.assembly, folder / f"{name}-{point.value:g}")
    summaries = [point.assembly.summary if point.assembly else None for point in points]
    write_table(
        curve_columns(options.vary, [point.value for point in points], summaries), folder / "curve.csv"
    )
    if options.vary == "length":
        first = first_to_reach(summaries, options.target)
        found = (
            "No form reaches"
            if first is None
            else f"The shortest form has {points[first].value:g} blocks for"
        )
        print(f"{found} a reliability of {options.target:g}.")
