from collections.abc import Sequence
from typing import Any

from django import forms
from django.db.models import QuerySet

from apps.comparisons.models import ParameterTable
from apps.responses.models import ResponseSet
from apps.web.forms import Model, OptionsForm
from forcedchoice.dfit.options import BlockOptions, ImpactOptions, ParameterOptions, ScaleOptions

FLAGGING = ("linking", "anchors", "alpha", "replications", "item_effect", "score_effect", "seed")


class StartForm(OptionsForm[Model]):
    """The options that name a column offer the data's own."""

    name = forms.CharField(max_length=200, required=False, help_text="Default: from the data.")

    def __init__(self, *args: Any, columns: Sequence[str] = (), **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.order_fields(self.field_order)
        for name, more in (("group", ()), ("ratee", ()), ("person", ("id",))):
            if name in self.fields:
                choices = [(column, column) for column in dict.fromkeys([*more, *columns])]
                self.fields[name].widget = forms.Select(choices=[("", "None"), *choices])


class ScaleForm(StartForm[ScaleOptions]):
    options_class = ScaleOptions
    field_order = ["items", "group", "ratee", "reference", "focal", "name"]
    advanced = ("reversed_items", "min_count", "density", "sample_sizes", "scale_lengths", "draws", *FLAGGING)


class BlocksForm(StartForm[BlockOptions]):
    options_class = BlockOptions
    advanced = ("ratee", *FLAGGING)

    def __init__(self, *args: Any, others: QuerySet[ResponseSet], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["focal_set"] = forms.ModelChoiceField(
            others,
            required=False,
            label="Or another response set",
            empty_label="None",
            help_text="It is the focal group, and this set the reference.",
        )
        self.order_fields(["group", "focal_set", "reference", "focal", "faking", "person", "name"])


class TablesForm(StartForm[ParameterOptions]):
    options_class = ParameterOptions
    advanced = ("metric", *FLAGGING)

    def __init__(self, *args: Any, others: QuerySet[ParameterTable], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["focal_table"] = forms.ModelChoiceField(
            others, label="Focal group's table", empty_label=None
        )
        self.order_fields(["focal_table", "linked", "reference_size", "focal_size", "name"])


class ImpactForm(StartForm[ImpactOptions]):
    options_class = ImpactOptions
    field_order = ["criteria", "group", "selected", "reference", "weights", "name"]
    omitted = ("seed",)
    advanced = ("cut", "missing_codes")
