"""`fcweb impact FIT_DIR RESPONSES [--criteria A,B] [--group COLUMN] --out DIR`"""

import argparse

from fcweb.commands.common import add_options, add_output_folder, read_options
from fcweb.commands.dfit import write_report
from fcweb.commands.frozen import add_fit_and_responses, read_key_and_responses
from forcedchoice.dfit.impact import assess_impact
from forcedchoice.dfit.options import ImpactOptions
from forcedchoice.thurstonian import score


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_fit_and_responses(parser)
    add_options(parser, ImpactOptions)
    add_output_folder(parser)


def run(arguments: argparse.Namespace) -> None:
    options = read_options(arguments, ImpactOptions)
    key, responses = read_key_and_responses(arguments)
    write_report(assess_impact(score(key, responses), responses, options), arguments.out)
