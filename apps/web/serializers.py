"""Serializers generated from options."""

from collections.abc import Mapping
from typing import Any

import pydantic
from rest_framework import serializers
from rest_framework.fields import Field
from rest_framework.settings import api_settings

from apps.web.options import Option, options_of
from forcedchoice.errors import problems_of

AnyField = Field[Any, Any, Any, Any]

FIELDS: dict[str, type[AnyField]] = {
    "array": serializers.ListField,
    "boolean": serializers.BooleanField,
    "integer": serializers.IntegerField,
    "number": serializers.FloatField,
    "object": serializers.DictField,
    "string": serializers.CharField,
}


def _field(option: Option) -> AnyField:
    note = "" if option.default in (None, "", [], {}) else f" Default: {option.default}."
    common: dict[str, Any] = {
        "label": option.label,
        "help_text": (option.help_text + note).strip(),
        "required": option.required,
        "allow_null": option.nullable,
    }
    if option.choices:
        return serializers.ChoiceField(option.choices, **common)
    if option.kind == "string":
        common["allow_blank"] = not option.required
    field = FIELDS[option.kind](**common, **option.limits)
    # In a multipart body an absent flag would read as false, whatever its default.
    field.default_empty_html = serializers.empty
    return field


class OptionsSerializer(serializers.Serializer[Any]):
    """A request body with a key for each option beside its own fields. Unknown keys are refused.

    `validated_data` holds its own fields, and the validated options under "options".
    """

    options_class: type[pydantic.BaseModel]
    omitted: tuple[str, ...] = ()

    def get_fields(self) -> dict[str, AnyField]:
        own = super().get_fields()
        wanted = [option for option in options_of(self.options_class) if option.name not in self.omitted]
        return own | {option.name: _field(option) for option in wanted if option.name not in own}

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if isinstance(data, Mapping) and (unknown := [key for key in data if key not in self.fields]):
            raise serializers.ValidationError({key: ["There is no such option."] for key in unknown})
        values: dict[str, Any] = super().to_internal_value(data)
        given = {name: values.pop(name) for name in self.options_class.model_fields if name in values}
        try:
            return values | {"options": self.options_class.model_validate(given)}
        except pydantic.ValidationError as error:
            found = {p.column or api_settings.NON_FIELD_ERRORS_KEY: [p.message] for p in problems_of(error)}
            raise serializers.ValidationError(found) from error
