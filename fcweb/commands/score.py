"""`fcweb score FIT_DIR RESPONSES --out DIR`"""

import argparse
from pathlib import Path

from fcweb.commands.common import add_options, add_output_folder
from fcweb.commands.inputs import add_responses, read_responses
from forcedchoice.analysis import Options
from forcedchoice.errors import InputError
from forcedchoice.normed_key import NORMS_FILE, NormedKey
from forcedchoice.norms import Norms
from forcedchoice.tables import write_table
from forcedchoice.thurstonian import ScoringKey, score
from forcedchoice.thurstonian.result import KEY_FILE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "fit",
        type=Path,
        metavar="FIT_DIR",
        help="A folder that `fcweb fit` wrote, or an unzipped scoring key.",
    )
    add_responses(parser)
    add_options(parser, Options)
    add_output_folder(parser)


def run(arguments: argparse.Namespace) -> None:
    if not (arguments.fit / KEY_FILE).is_file():
        raise InputError(f"{arguments.fit} holds no {KEY_FILE}. Give a folder that `fcweb fit` wrote.")
    if arguments.out.resolve() == arguments.fit.resolve():
        raise InputError("Choose another --out folder: this would overwrite the fit's own scores.")
    key = ScoringKey.read(arguments.fit / KEY_FILE)
    responses = read_responses(arguments, key.form, categories=key.categories).value
    if (arguments.fit / NORMS_FILE).is_file():
        columns = NormedKey(key, Norms.read(arguments.fit / NORMS_FILE)).score(responses).columns()
    else:
        columns = score(key, responses).columns()
    arguments.out.mkdir(parents=True, exist_ok=True)
    write_table(columns, arguments.out / "scores.csv")
