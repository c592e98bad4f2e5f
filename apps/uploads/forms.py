from typing import Any

from django import forms
from django.db.models import Model, QuerySet
from django.http import QueryDict

from apps.uploads.kinds import AnyKind
from apps.uploads.models import SavedMapping
from apps.web.forms import OptionsForm
from forcedchoice.tables import Table, TableOptions
from forcedchoice.tables.limits import MAX_BYTES

COLUMN_PREFIX = "column:"


class FileForm(forms.Form):
    file = forms.FileField(
        help_text=f"CSV, TSV, Excel, SPSS or a Qualtrics export, up to {MAX_BYTES // 2**20} MB.",
    )

    def __init__(self, *args: Any, mappings: QuerySet[SavedMapping], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if mappings.exists():
            self.fields["mapping"] = forms.ModelChoiceField(
                mappings, required=False, label="Saved mapping", empty_label="None: guess from the file"
            )


class TargetAndFileForm(FileForm):
    """For the admin, whose pages lie in no project."""

    def __init__(self, *args: Any, targets: QuerySet[Model], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        label = str(targets.model._meta.verbose_name).capitalize()
        self.fields = {"target": forms.ModelChoiceField(targets, label=label), **self.fields}


class LabelsField(forms.CharField):
    """One `LABEL=NUMBER` a line, since labels may hold commas."""

    widget = forms.Textarea({"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map("=".join, value.items())) if isinstance(value, dict) else value

    def to_python(self, value: Any) -> Any:
        pairs = [line.rpartition("=") for line in (value or "").splitlines() if line.strip()]
        if not all(label for label, _, _ in pairs):
            raise forms.ValidationError("Write each line as LABEL=NUMBER.")
        return {label.strip(): code.strip() for label, _, code in pairs}


class MappingForm(OptionsForm[TableOptions]):
    """The kind's options. The mapped columns come from the page's inputs named `column:EXPECTED`."""

    name = forms.CharField(max_length=200, required=False)
    mapping_name = forms.CharField(
        max_length=200, required=False, label="Save the mapping as", help_text="Optional, for the next wave."
    )
    omitted = ("columns",)
    advanced = ("header_row", "decimal", "encoding", "separator", "skip_absent")
    # Shown beside the file's columns or the import button, not among the settings.
    elsewhere = ("name", "mapping_name", "id_column", "first_column", "where")

    def __init__(self, data: QueryDict | None, kind: AnyKind, **kwargs: Any) -> None:
        self.options_class = kind.options_class
        super().__init__(data, use_required_attribute=False, **kwargs)
        if "labels" in self.fields:
            self.fields["labels"] = LabelsField(
                required=False, label="Label codes", help_text="One a line, such as Agree=4."
            )
        if "id_column" in self.fields:
            for name in ("id_column", "first_column"):
                self.fields[name].widget.attrs |= {"list": "file-columns", "autocomplete": "off"}
        self.order_fields(["sheet", "layout", "categories", "reverse", "lowest", "orders", "missing"])

    def clean(self) -> dict[str, Any]:
        self.cleaned_data["columns"] = {
            key.removeprefix(COLUMN_PREFIX): value.strip()
            for key, value in self.data.items()
            if key.startswith(COLUMN_PREFIX) and value.strip()
        }
        return super().clean()

    def fit_to(self, table: Table | None) -> None:
        """Offers only the settings that this file's format has."""
        if table is None:
            return
        if len(table.sheets) > 1:
            choices = [("", "Automatic"), *((name, name) for name in table.sheets)]
            self.fields["sheet"].widget = forms.Select(choices=choices)
        else:
            del self.fields["sheet"]
        if table.format != "text":
            del self.fields["encoding"], self.fields["separator"]
