"""`fcweb impact FIT_DIR RESPONSES [--criteria A,B] [--group COLUMN] --out DIR`"""

import argparse
from pathlib import Path

from fcweb.commands.common import add_options, add_output_folder, read_options
from fcweb.commands.dfit import write_report
from fcweb.commands.inputs import add_responses, read_responses
from forcedchoice.dfit.impact import assess_impact
from forcedchoice.dfit.options import ImpactOptions
from forcedchoice.errors import InputError
from forcedchoice.thurstonian import ScoringKey, score
from forcedchoice.thurstonian.result import KEY_FILE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("fit", type=Path, metavar="FIT_DIR", help="A folder that `fcweb fit` wrote.")
    add_responses(parser)
    add_options(parser, ImpactOptions)
    add_output_folder(parser)


def run(arguments: argparse.Namespace) -> None:
    options = read_options(arguments, ImpactOptions)
    if arguments.out.resolve() == arguments.fit.resolve():
        raise InputError("Choose another --out folder: this would overwrite the fit's own summary.")
    key = ScoringKey.read(arguments.fit / KEY_FILE)
    responses = read_responses(arguments, key.form, categories=key.categories).value
    write_report(assess_impact(score(key, responses), responses, options), arguments.out)
