"""The mapping step, as the application's pages and the admin's both show it."""

from typing import Any, NamedTuple

from django.contrib import messages
from django.db.models import Model

from apps.projects.access import UserRequest
from apps.uploads import actions
from apps.uploads.actions import Review
from apps.uploads.forms import MappingForm
from apps.uploads.kinds import AnyKind
from apps.uploads.models import Upload
from apps.web.forms import posted
from forcedchoice.errors import InputError
from forcedchoice.tables import TableOptions

MAPPED_COLUMNS_SHOWN = 400
SAMPLE_ROWS, SAMPLE_COLUMNS = 8, 30


class ColumnRow(NamedTuple):
    expected: str
    found: str
    chosen: str
    examples: str


def mapping_step(request: UserRequest, upload: Upload) -> Model | dict[str, Any]:
    """The result if the user has confirmed the import, and otherwise the page's context."""
    kind = actions.kind_of(upload)
    options = actions.options_from(kind, None, upload.options)
    form = MappingForm(posted(request), kind, initial=upload.options)
    form.fields["name"].widget.attrs["placeholder"] = actions.default_name(upload.filename)
    refusal = None
    if form.is_valid():
        options = form.options
        actions.change_options(upload, options)
        if "confirm" in request.POST:
            names = form.cleaned_data["name"], form.cleaned_data["mapping_name"]
            try:
                result = actions.confirm_upload(upload, kind, options, request.user, *names)
            except InputError as error:
                refusal = error
            else:
                messages.success(request, f"{upload.filename} has been imported.")
                return result
    review = actions.review_upload(upload, kind, options)
    form.fit_to(review.table)
    return {
        "upload": upload,
        "kind": kind,
        "form": form,
        "error": review.error or refusal,
        "imported": review.imported,
        "detected": {name.replace("_", " "): value for name, value in review.detected.items()},
        **_preview(kind, review),
        **_columns(review, options),
        **_sample(review),
    }


def _preview(kind: AnyKind, review: Review) -> dict[str, Any]:
    if review.imported is None:
        return {}
    summary = kind.summary(review.imported.value)
    figures = {name.replace("_", " "): value for name, value in summary.items() if isinstance(value, int)}
    return {"figures": figures, **kind.preview(review.imported.value)}


def _columns(review: Review, options: TableOptions) -> dict[str, Any]:
    if review.match is None:
        return {}
    records, columns = review.match
    first_rows = [records.table.row(index) for index in records.indices[:3].tolist()]
    rows = [
        ColumnRow(
            expected,
            "" if column is None else records.names[column],
            options.columns.get(expected, ""),
            "" if column is None else ", ".join(row[column] for row in first_rows if row[column]),
        )
        for expected, column in (dict.fromkeys(options.columns) | columns).items()
    ]
    found = sum(bool(row.found) for row in rows)
    if len(rows) > MAPPED_COLUMNS_SHOWN:
        rows.sort(key=lambda row: (not row.chosen, bool(row.found)))
    return {
        "column_rows": rows[:MAPPED_COLUMNS_SHOWN],
        "columns_expected": len(rows),
        "columns_found": found,
        "file_columns": [name for name in records.names if name],
    }


def _sample(review: Review) -> dict[str, Any]:
    if (table := review.table) is None:
        return {}
    rows, columns = table.cells.shape
    return {
        "sample": [table.row(index)[:SAMPLE_COLUMNS] for index in range(min(rows, SAMPLE_ROWS))],
        "sample_note": f"{rows:,} rows and {columns:,} columns. These are the first, as saved.",
        "header_row": review.match.records.header_row if review.match else None,
    }
