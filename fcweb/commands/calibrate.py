"""`fcweb calibrate BANK RATINGS --out DIR`."""

import argparse
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from fcweb.commands.common import add_options, add_output_folder, progress_bar, read_options
from fcweb.commands.inputs import add_bank, add_ratings, read_bank, read_ratings
from forcedchoice.arrays import Columns
from forcedchoice.bank import Bank
from forcedchoice.calibration.options import UNASSIGNED, CalibrationOptions, ExplorationOptions, ScaleOptions
from forcedchoice.errors import InputError
from forcedchoice.responses import Ratings
from forcedchoice.tables import bank_columns, correlation_columns, write_table

WRITTEN = ("bank", "correlations", "statements", "scales", "trait_pairs", "loadings", "scree")
EXPLORING = {*ExplorationOptions.model_fields, *ScaleOptions.model_fields} - {
    *CalibrationOptions.model_fields
}


class Mode(BaseModel):
    model: Literal["thurstonian"] = Field("thurstonian", description="The statements' response model.")
    explore: bool = Field(
        False, description="Ignore any traits and keys, and build scales by exploratory factor analysis."
    )


class AllOptions(ScaleOptions, ExplorationOptions, CalibrationOptions):
    pass


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_bank(parser)
    add_ratings(parser)
    add_output_folder(parser)
    add_options(parser, Mode)
    add_options(parser, AllOptions)


def run(arguments: argparse.Namespace) -> None:
    read_options(arguments, AllOptions)
    exploring = read_options(arguments, Mode).explore
    if not exploring and (misplaced := sorted(EXPLORING & set(vars(arguments)))):
        raise InputError(f"--{misplaced[0].replace('_', '-')} needs --explore.")
    written = {(arguments.out / f"{name}.csv").resolve() for name in WRITTEN}
    for path in filter(None, (arguments.bank, arguments.ratings, arguments.correlations)):
        if path.resolve() in written:
            raise InputError(f"The results would overwrite {path}. Choose another folder for --out.")
    bank = read_bank(arguments, UNASSIGNED if exploring else "")
    ratings = read_ratings(arguments, bank.statements).value
    (_explore if exploring else _calibrate)(bank, ratings, arguments)


def _calibrate(bank: Bank, ratings: Ratings, arguments: argparse.Namespace) -> None:
    from forcedchoice.calibration.confirmation import calibrate

    with progress_bar() as progress:
        found = calibrate(bank, ratings, read_options(arguments, CalibrationOptions), progress)
    revised = found.applied_to(bank)
    tables = {
        "bank": bank_columns(revised),
        "correlations": correlation_columns(found.merged_correlations(bank)),
    }
    _write(arguments.out, tables | found.tables(), found.summary(), found.warnings)
    flagged = sum(bool(row.flags) for row in found.statements)
    print(
        f"Calibrated {len(found.statements):,} statements on {found.respondents:,} respondents; "
        f"{arguments.out / 'statements.csv'} flags {flagged:,} of them."
    )


def _explore(bank: Bank, ratings: Ratings, arguments: argparse.Namespace) -> None:
    from forcedchoice.calibration.exploration import build_scales, explore

    with progress_bar() as progress:
        found = explore(bank, ratings, read_options(arguments, ExplorationOptions), progress)
    # Written first, because the loadings are what explains a refusal to build scales.
    _write(arguments.out, found.tables(), found.summary(), found.warnings)
    scales = build_scales(bank, found, read_options(arguments, ScaleOptions))
    write_table(bank_columns(scales), arguments.out / "bank.csv")
    print(
        f"Extracted {len(found.factors)} factors, and put {len(scales.statements):,} statements into "
        f"{len(scales.traits)} scales. Calibrate {arguments.out / 'bank.csv'} next."
    )


def _write(folder: Path, tables: Mapping[str, Columns], summary: object, warnings: tuple[str, ...]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, columns in tables.items():
        write_table(columns, folder / f"{name}.csv")
    (folder / "summary.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
