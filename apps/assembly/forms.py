from typing import Any, TypeVar

from django import forms
from pydantic import TypeAdapter

from apps.assembly.models import Form
from apps.items.models import Bank, DesirabilityContext
from apps.projects.models import Project
from apps.web.forms import OptionsForm
from forcedchoice.assembly.editing import Edit
from forcedchoice.assembly.options import BLOCK_NAMES, AssemblyOptions, CurveOptions

Asked = TypeVar("Asked", bound=AssemblyOptions)

EDITS = TypeAdapter(list[Edit])
OBJECTIVES = {
    "reliability": "Mean reliability",
    "weakest": "Weakest trait's reliability",
    "ipsativity": "Low ipsativity",
    "loading-difference": "Largest loading differences",
    "desirability": "Closest desirability",
    "agreement": "Highest rater agreement",
    "random": "Random",
}
CHOICES = {
    "objective": OBJECTIVES,
    "balance": {
        "": "As the bank allows",
        "traits": "Traits",
        "pairings": "Traits and pairings",
        "none": "None",
    },
    "enemies": {"form": "Never in one form", "block": "Never in one block"},
    "agreement_index": {"bp": "BP", "ac": "AC"},
    "vary": {
        "length": "Test length",
        "gap": "Desirability gap",
        "mixed": "Mixed-keyed share",
        "categories": "Answer categories",
    },
}
EXAMPLES = {
    "weights": "E=2, N=0.5",
    "balance_tags": "facet",
    "traits": "E, A, C",
    "per_trait": "E=10, N=8",
    "required": "E1, A4",
    "excluded": "N2, N7",
    "locked": "E1+A4, C2+O5",
}


class ContextField(forms.ModelChoiceField[DesirabilityContext]):
    def label_from_instance(self, obj: DesirabilityContext) -> str:
        return f"{obj} ({obj.bank})"


class RequestForm(OptionsForm[Asked]):
    bank = forms.ModelChoiceField(Bank.objects.none(), label="Item bank", empty_label=None)
    context = ContextField(
        DesirabilityContext.objects.none(),
        required=False,
        label="Desirability",
        empty_label="The bank's own",
        help_text="Or raters' judgements for one setting.",
    )
    name = forms.CharField(max_length=200, required=False, help_text="If empty, named after the bank.")
    size = forms.TypedChoiceField(
        choices=[(size, name.capitalize()) for size, name in BLOCK_NAMES.items()],
        coerce=int,
        label="Block size",
        required=False,
    )

    design: tuple[str, ...] = (
        "bank",
        "context",
        "blocks",
        "size",
        "categories",
        "objective",
        "forms",
        "name",
    )
    rules = ("max_gap", "mixed_share", "min_loading", "balance")

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        fields["bank"].queryset = Bank.objects.filter(project=project)
        contexts = DesirabilityContext.objects.filter(project=project).select_related("bank")
        fields["context"].queryset = contexts.only("name", "bank__name")
        for name in CHOICES.keys() & fields.keys():
            fields[name].choices = list(CHOICES[name].items())
        for name, example in EXAMPLES.items():
            fields[name].widget.attrs["placeholder"] = f"Such as {example}"
        self.advanced = tuple(name for name in fields if name not in (*self.design, *self.rules))

    def groups(self) -> dict[str, list[forms.BoundField]]:
        names = {"design": self.design, "rules": self.rules, "advanced": self.advanced}
        return {group: [self[name] for name in own] for group, own in names.items()}


class AssemblyForm(RequestForm[AssemblyOptions]):
    options_class = AssemblyOptions


class CurveForm(RequestForm[CurveOptions]):
    options_class = CurveOptions
    omitted = ("forms",)
    design = ("bank", "context", "vary", "target", "blocks", "size", "categories", "objective", "name")


class NameForm(forms.Form):
    name = forms.CharField(max_length=Form._meta.get_field("name").max_length)
