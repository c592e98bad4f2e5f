"""What the commands share that apply a stored fit to a file of responses."""

import argparse
from pathlib import Path

from fcweb.commands.inputs import add_responses, read_responses
from forcedchoice.coding import CODING_FILE, Coding
from forcedchoice.errors import InputError
from forcedchoice.responses import Responses
from forcedchoice.thurstonian import ScoringKey
from forcedchoice.thurstonian.result import KEY_FILE


def add_fit_and_responses(parser: argparse.ArgumentParser) -> None:
    about = "A folder that `fcweb fit` wrote, or an unzipped scoring key."
    parser.add_argument("fit", type=Path, metavar="FIT_DIR", help=about)
    add_responses(parser)


def read_key_and_responses(arguments: argparse.Namespace) -> tuple[ScoringKey, Responses]:
    folder = arguments.fit
    if not (folder / KEY_FILE).is_file():
        raise InputError(f"{folder} holds no {KEY_FILE}. Give a folder that `fcweb fit` wrote.")
    if arguments.out.resolve() == folder.resolve():
        raise InputError("Choose another --out folder: this would overwrite the fit's own results.")
    if (folder / CODING_FILE).is_file():
        Coding.read(folder / CODING_FILE).require_stated(vars(arguments))
    key = ScoringKey.read(folder / KEY_FILE)
    return key, read_responses(arguments, key.form, categories=key.categories).value
