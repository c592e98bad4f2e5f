"""`fcweb fit FORM RESPONSES --out DIR`"""

import argparse
import json
import sys

from fcweb.commands.common import add_options, add_output_folder, progress_bar, read_options
from fcweb.commands.inputs import add_form, add_responses, read_form, read_responses
from forcedchoice.analysis import portion
from forcedchoice.coding import CODING_FILE, Coding
from forcedchoice.diagnostics.result import diagnose
from forcedchoice.diagnostics.tables import TABLES
from forcedchoice.errors import InputError
from forcedchoice.normed_key import NORMS_FILE, NormedKey
from forcedchoice.tables import write_table
from forcedchoice.thurstonian import FitOptions, fit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_form(parser)
    add_responses(parser)
    parser.add_argument("--model", choices=["thurstonian"], default="thurstonian", help="The model to fit.")
    add_options(parser, FitOptions)
    add_output_folder(parser)


def run(arguments: argparse.Namespace) -> None:
    options, form = read_options(arguments, FitOptions), read_form(arguments)
    imported, out = read_responses(arguments, form), arguments.out
    out.mkdir(parents=True, exist_ok=True)
    with progress_bar() as progress:
        result = fit(form, imported.value, options, portion(progress, 0, 0.9))
        diagnosis = diagnose(result, imported.value, portion(progress, 0.9, 1))
    (out / NORMS_FILE).unlink(missing_ok=True)  # an earlier fit's norms must not outlive its key
    result.save(out)
    Coding.of(vars(arguments)).write(out / CODING_FILE)
    try:
        NormedKey.from_fit(result, imported.value).norms.write(out / NORMS_FILE)
    except InputError as error:
        print(f"This fit has no norms. {error}", file=sys.stderr)
    for name, table in TABLES.items():
        write_table(table(result, diagnosis), out / f"{name}.csv")
    inputs = {"form": arguments.form.name, "responses": arguments.responses.name, "notes": imported.notes}
    summary = json.dumps(result.summary() | diagnosis.findings.summary() | {"inputs": inputs}, indent=2)
    (out / "summary.json").write_text(summary + "\n", encoding="utf-8")
    for warning in result.record.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
