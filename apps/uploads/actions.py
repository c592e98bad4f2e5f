from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Model, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from apps.projects.access import project_id_of
from apps.uploads.kinds import AnyKind, kind_named
from apps.uploads.models import SavedMapping, Upload
from forcedchoice.errors import InputError
from forcedchoice.tables import Imported, ReadOptions, Table, TableOptions, read_table
from forcedchoice.tables.limits import check_bytes
from forcedchoice.tables.records import Match

KEPT_FOR = timedelta(days=1)


@dataclass
class Review:
    """As much as could be read with the given options, and the error that stopped it."""

    table: Table | None = None
    match: Match | None = None
    imported: Imported[Any] | None = None
    error: InputError | None = None

    @property
    def detected(self) -> dict[str, Any]:
        return {
            **(self.table.detected if self.table else {}),
            **({"header_row": self.match.records.header_row} if self.match else {}),
            **(self.imported.detected if self.imported else {}),
        }


def kind_of(upload: Upload) -> AnyKind:
    kind = kind_named(upload.kind)
    return kind(get_object_or_404(kind.target_model, pk=upload.target))


def mappings_for(kind: AnyKind) -> QuerySet[SavedMapping]:
    return SavedMapping.objects.filter(project=project_id_of(kind.target), table=kind.table)


def options_from(kind: AnyKind, mapping: SavedMapping | None, given: Mapping[str, Any]) -> TableOptions:
    """The saved mapping's options, overridden by those given."""
    if mapping and mapping.table != kind.table:
        raise InputError(f"The mapping “{mapping}” is for a table of {mapping.table}, not {kind.table}.")
    saved = mapping.options if mapping else {}
    known = {name: value for name, value in saved.items() if name in kind.options_class.model_fields}
    return kind.options_class.model_validate(known | dict(given))


def default_name(filename: str | None) -> str:
    return PurePath(filename or "").stem[:200] or "Upload"


def start_upload(kind: AnyKind, file: UploadedFile[bytes], options: TableOptions, user: User) -> Upload:
    check_bytes(file.size or 0)
    for stale in Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR):
        discard_upload(stale)
    upload = Upload(
        project_id=project_id_of(kind.target),
        created_by=user,
        kind=kind.slug,
        target=kind.target.pk,
        target_version=kind.version(),
        filename=(file.name or "")[:255],
        options=options.model_dump(mode="json", exclude_defaults=True),
    )
    # Copied first, so that the database is not locked meanwhile.
    upload.file.save("", file)
    return upload


def change_options(upload: Upload, options: TableOptions) -> None:
    upload.options = options.model_dump(mode="json", exclude_defaults=True)
    upload.save(update_fields=["options"])


def table_of(upload: Upload, options: ReadOptions) -> Table:
    if not upload.file.name:
        raise InputError("This file has already been imported.")
    reading = ReadOptions(sheet=options.sheet, encoding=options.encoding, separator=options.separator)
    return _stored_table(upload.file.name, reading)


@lru_cache(maxsize=2)
def _stored_table(name: str, options: ReadOptions) -> Table:
    """Cached, because each change of the mapping reads the same cells again."""
    with default_storage.open(name) as stream:
        return read_table(stream.read(), options)


def review_upload(upload: Upload, kind: AnyKind, options: TableOptions) -> Review:
    if upload.target_version != kind.version():
        upload.target_version = kind.version()
        upload.save(update_fields=["target_version"])
    review = Review()
    try:
        review.table = table_of(upload, options)
        # A wrong filter or mapping must not hide the columns with which to correct it.
        for attempt in (options.model_copy(update={"where": {}, "columns": {}}), options):
            with suppress(InputError):
                review.match = kind.match(review.table, attempt)
        review.imported = kind.read(review.table, options)
    except InputError as error:
        review.error = error
    return review


def confirm_upload(
    upload: Upload, kind: AnyKind, options: TableOptions, user: User, name: str = "", mapping_name: str = ""
) -> Model:
    """All or nothing, and only once."""
    table = table_of(upload, options)
    if kind.version() != upload.target_version:
        raise InputError(f"“{kind.target}” has changed since the preview. Check the preview again.")
    imported = kind.read(table, options)
    with transaction.atomic():
        waiting = Upload.objects.filter(pk=upload.pk).exclude(file="")
        if not waiting.update(file=""):
            raise InputError("This file has already been imported.")
        result = save_import(
            kind, imported, options, user, name or default_name(upload.filename), mapping_name
        )
        upload.result_url = result.get_absolute_url()  # type: ignore[attr-defined]
        upload.save(update_fields=["result_url"])
    _delete_file(upload)
    return result


@transaction.atomic
def save_import(
    kind: AnyKind, imported: Imported[Any], options: TableOptions, user: User, name: str, mapping_name: str
) -> Model:
    if mapping_name:
        # The next wave may be too small to show its scale, and must not inherit leave to set rows aside.
        saved = {key: imported.detected[key] for key in ("layout", "categories") if key in imported.detected}
        saved |= options.model_dump(mode="json", exclude_defaults=True, exclude={"set_aside"})
        SavedMapping.objects.update_or_create(
            project_id=project_id_of(kind.target),
            table=kind.table,
            name=mapping_name,
            defaults={"options": saved, "created_by": user},
        )
    return kind.save(imported, options, name, user)


def discard_upload(upload: Upload) -> None:
    _delete_file(upload)
    upload.delete()


def _delete_file(upload: Upload) -> None:
    upload.file.delete(save=False)
    _stored_table.cache_clear()
