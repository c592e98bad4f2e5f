"""The `fcweb` command. Only the chosen command's module is imported, which keeps start-up short."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from pydantic import ValidationError

from forcedchoice.errors import InputError, problems_of

COMMANDS = {
    "serve": "Start the web application and its workers.",
    "calibrate": "Calibrate an item bank on rating-scale answers, or find its traits.",
    "assemble": "Assemble a form from an item bank.",
    "fit": "Fit the Thurstonian model and score the respondents.",
    "score": "Score respondents with a fit's frozen parameters.",
    "dfit": "Compare groups on a rating scale or a form, or fit the graded response model.",
    "impact": "Relate a fit's scores to criteria, and check them for adverse impact.",
}


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    parser = argparse.ArgumentParser(prog="fcweb", description="Build, fit and score forced-choice tests.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        if name in words[:1]:
            module = import_module(f"fcweb.commands.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
    try:
        arguments.run(arguments)
    except ValidationError as error:
        message = str(InputError("Check the options.", problems_of(error)))
    except InputError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.strerror}: {error.filename}" if error.filename else str(error)
    except KeyboardInterrupt:
        return 130
    else:
        return 0
    print(f"fcweb {arguments.command}: {message}", file=sys.stderr)
    return 1
