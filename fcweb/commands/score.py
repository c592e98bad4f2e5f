"""`fcweb score FIT_DIR RESPONSES --out DIR`"""

import argparse

from fcweb.commands.common import add_options, add_output_folder
from fcweb.commands.frozen import add_fit_and_responses, read_key_and_responses
from forcedchoice.analysis import Options
from forcedchoice.normed_key import NORMS_FILE, NormedKey
from forcedchoice.norms import Norms
from forcedchoice.tables import write_table
from forcedchoice.thurstonian import score


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_fit_and_responses(parser)
    add_options(parser, Options)
    add_output_folder(parser)


def run(arguments: argparse.Namespace) -> None:
    key, responses = read_key_and_responses(arguments)
    if (arguments.fit / NORMS_FILE).is_file():
        columns = NormedKey(key, Norms.read(arguments.fit / NORMS_FILE)).score(responses).columns()
    else:
        columns = score(key, responses).columns()
    arguments.out.mkdir(parents=True, exist_ok=True)
    write_table(columns, arguments.out / "scores.csv")
