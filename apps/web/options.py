"""The fields of an analysis's options, in the terms that forms and serializers are built from."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel


@dataclass(frozen=True)
class Option:
    name: str
    label: str
    help_text: str
    kind: str  # a JSON Schema type
    choices: tuple[Any, ...]
    limits: dict[str, Any]  # min_value and max_value, where given
    required: bool
    nullable: bool
    default: Any


@cache
def options_of(model: type[BaseModel]) -> tuple[Option, ...]:
    """In the order of their declaration, but with the seed last."""
    whole = model.model_json_schema()
    options = []
    for name, declared in whole["properties"].items():
        variants = declared.get("anyOf", [declared])
        schema = variants[0]
        if "$ref" in schema:
            schema = whole["$defs"][schema["$ref"].rpartition("/")[2]]
        bounds = {"min_value": schema.get("minimum"), "max_value": schema.get("maximum")}
        field = model.model_fields[name]
        options.append(
            Option(
                name=name,
                label=field.title or name.replace("_", " ").capitalize(),
                help_text=field.description or "",
                kind=schema.get("type", "string"),
                choices=tuple(schema.get("enum", ())),
                limits={side: bound for side, bound in bounds.items() if bound is not None},
                required=field.is_required(),
                nullable={"type": "null"} in variants,
                default=declared.get("default"),
            )
        )
    return tuple(sorted(options, key=lambda option: option.name == "seed"))
