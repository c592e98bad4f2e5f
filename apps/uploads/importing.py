"""An import in one API call, for the resource that it creates."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.http import QueryDict
from rest_framework import serializers
from rest_framework.response import Response

from apps.projects.scoping import ScopedField, ScopedViewSet
from apps.uploads import actions
from apps.uploads.kinds import AnyKind
from apps.uploads.models import SavedMapping
from apps.web.errors import PROBLEMS_SHOWN
from apps.web.serializers import OptionsSerializer
from forcedchoice.tables import Imported, TableOptions, read_table
from forcedchoice.tables.limits import check_bytes


class NamesSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200, default="", help_text="Default: the file's name.")
    mapping_name = serializers.CharField(
        max_length=200, default="", help_text="Saves the options as a mapping of this name."
    )


class ImportSerializer(NamesSerializer, OptionsSerializer):
    # The multipart body of an import in one call. A subclass adds its target and `options_class`.

    options_class = TableOptions
    file = serializers.FileField()
    mapping = ScopedField[SavedMapping](
        queryset=SavedMapping.objects.all(), required=False, help_text="A saved mapping."
    )
    dry_run = serializers.BooleanField(default=False, help_text="Report on the file and import nothing.")

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        """A multipart body has no lists or objects: repeat the key, with `NAME=VALUE` for an object."""
        if isinstance(data, QueryDict):
            data = {key: self._gathered(key, values) for key, values in data.lists()}
        return super().to_internal_value(data)

    def _gathered(self, key: str, values: list[Any]) -> Any:
        field = self.fields.get(key)
        if not isinstance(field, serializers.DictField):
            return values if isinstance(field, serializers.ListField) else values[-1]
        entries: dict[str, Any] = {}
        for text in filter(None, map(str, values)):
            if text.startswith("{"):
                with suppress(ValueError):
                    entries |= json.loads(text)
                    continue
            name, _, value = text.rpartition("=")
            entries[name] = value
            if not name:
                raise serializers.ValidationError({key: ["Write NAME=VALUE, or a JSON object."]})
        return entries


class ReportSerializer(serializers.Serializer[Any]):
    summary = serializers.DictField()
    notes = serializers.ListField(child=serializers.CharField())
    set_aside = serializers.ListField(child=serializers.DictField())
    detected = serializers.DictField(help_text="What was found for the options that were left open.")


def import_in_one_call(
    kind: AnyKind,
    view: ScopedViewSet[Any],
    body: dict[str, Any],
    represent: Callable[[Any], Any] | None = None,
) -> Response:
    """201 with the result and its `report`, or 200 with the report alone for a dry run.

    `body` is the validated ImportSerializer. The view's serializer shows the result, unless `represent` does.
    """
    options = actions.options_from(kind, body.get("mapping"), body["options"].model_dump(exclude_unset=True))
    check_bytes(body["file"].size)
    imported = kind.read(read_table(body["file"].read(), options), options)
    report = report_of(kind, imported)
    if body["dry_run"]:
        return Response({"report": report})
    name = body["name"] or actions.default_name(body["file"].name)
    result = actions.save_import(kind, imported, options, view.user, name, body["mapping_name"])
    return Response({**(represent or view.get_serializer)(result).data, "report": report}, status=201)


def report_of(kind: AnyKind, imported: Imported[Any]) -> dict[str, Any]:
    return {
        "summary": kind.summary(imported.value),
        "notes": imported.notes,
        "set_aside": [asdict(problem) for problem in imported.set_aside[:PROBLEMS_SHOWN]],
        "detected": imported.detected,
    }
