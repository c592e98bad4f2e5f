"""What the analysis commands share: options from their declaration, a progress bar and the output folder."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel
from tqdm import tqdm

from forcedchoice.analysis import Progress

Model = TypeVar("Model", bound=BaseModel)


def add_options(parser: argparse.ArgumentParser, model: type[BaseModel]) -> None:
    """A flag for each field. Lists are typed as `A,B` and mappings as `A=1,B=2`; pydantic does the rest."""
    by_type: dict[str, dict[str, Any]] = {
        "boolean": {"action": argparse.BooleanOptionalAction},
        "array": {"type": _list, "action": "extend", "metavar": "A,B"},
        "object": {"type": _mapping, "action": _Merge, "metavar": "A=1,B=2"},
        "integer": {"type": int, "metavar": "N"},
        "number": {"metavar": "X"},
    }
    for name, declared in model.model_json_schema()["properties"].items():
        schema = declared.get("anyOf", [declared])[0]
        default = declared.get("default")
        note = "" if default in (None, "", [], {}) else f" Default: {default}."
        settings = by_type.get(schema.get("type"), {})
        if "enum" in schema:
            settings = settings | {"choices": schema["enum"], "metavar": None}
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            default=argparse.SUPPRESS,
            required=model.model_fields[name].is_required(),
            help=(declared.get("description", "") + note).replace("%", "%%"),
            **settings,
        )


def read_options(arguments: argparse.Namespace, model: type[Model]) -> Model:
    given = {name: value for name, value in vars(arguments).items() if name in model.model_fields}
    return model.model_validate(given)


def add_output_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="The folder to write into.")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Shown on a terminal only, so that logs stay clean."""
    with tqdm(total=1.0, disable=None, leave=False, bar_format="{percentage:3.0f}%|{bar:30}| {desc}") as bar:

        def show(share: float, step: str) -> None:
            bar.set_description_str(step, refresh=False)
            bar.update(share - bar.n)

        yield show


class _Merge(argparse.Action):
    """A mapping's flag may be given several times."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, flag: Any = None) -> None:
        setattr(namespace, self.dest, getattr(namespace, self.dest, {}) | values)


def _list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _mapping(text: str) -> dict[str, str]:
    pairs = [part.rpartition("=") for part in _list(text)]
    if not all(name for name, _, _ in pairs):
        raise argparse.ArgumentTypeError("write each entry as NAME=VALUE")
    return {name.strip(): value.strip() for name, _, value in pairs}
