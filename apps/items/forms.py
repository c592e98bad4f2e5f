from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from apps.items.actions import check_statement
from apps.items.models import STATEMENT_FIELDS, Bank, Statement
from apps.web.forms import ListField
from forcedchoice.errors import InputError
from forcedchoice.tables.cells import plain

MOST_SEARCH_WORDS = 20


class NameForm(forms.ModelForm[Bank]):
    class Meta:
        model = Bank
        fields = ["name"]


class TagsField(forms.CharField):
    """A line for each tag, as values may hold commas."""

    widget = forms.Textarea({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "\n".join(f"{name} = {' '.join(text.splitlines())}" for name, text in value.items())
        return value

    def to_python(self, value: Any) -> Any:
        pairs = [line.partition("=") for line in (value or "").splitlines() if line.strip()]
        if not all(name.strip() and sign for name, sign, _ in pairs):
            raise forms.ValidationError("Write each tag on its own line, as NAME = VALUE.")
        return {name.strip(): text.strip() for name, _, text in pairs if text.strip()}


class StatementForm(forms.ModelForm[Statement]):
    """Serves the app and the admin. Once it is valid, `values` goes to the action that saves it."""

    enemies = ListField(required=False, help_text="Statements that must not appear with it, as A1, B2.")
    tags = TagsField(required=False, help_text="One to a line, such as facet = Warmth.")
    seen_revision = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**31 - 1)

    advanced = ("loading_se", "uniqueness", "alpha", "delta", "tau")
    values: dict[str, Any]

    class Meta:
        model = Statement
        fields = list(STATEMENT_FIELDS)
        widgets = {
            "item": forms.TextInput,
            "trait": forms.TextInput({"list": "traits", "autocomplete": "off"}),
            "text": forms.Textarea({"rows": 2}),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["seen_revision"] = self.instance.revision or 0
        if "item" in self.fields:  # The admin shows a viewer no fields.
            self.fields["item"].disabled = bool(self.instance.pk)

    @property
    def advanced_has_errors(self) -> bool:
        return any(name in self.errors for name in self.advanced)

    def clean_text(self) -> str:
        return str(self.cleaned_data["text"]).replace("\r\n", "\n")

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        row = self.instance if self.instance.pk else None
        given = self.cleaned_data
        self.values = {name: given[name] for name in STATEMENT_FIELDS} | {
            "intercept": given["intercept"] or 0
        }
        try:
            check_statement(self.instance.bank, self.values, row)
        except InputError as error:
            for problem in error.problems:
                self.add_error(problem.column, problem.message)
        if row and not self.errors and given["seen_revision"] != row.revision:
            self._report_conflict(row)
        return self.cleaned_data

    def _report_conflict(self, row: Statement) -> None:
        """Keeps what the user typed and shows what is stored, so that saving again is a knowing choice."""
        self.add_error(
            None,
            "Someone else changed this statement while you were editing it. "
            "Nothing was saved. Check the marked fields, then save again.",
        )
        for name in STATEMENT_FIELDS:
            if self.values[name] != (stored := getattr(row, name)):
                shown = self.fields[name].prepare_value(stored)
                self.add_error(name, "It is now empty." if shown in (None, "") else f"It is now: {shown}")
        self.data = {**dict(self.data.items()), "seen_revision": row.revision}


def matching(rows: QuerySet[Statement], query: QueryDict) -> QuerySet[Statement]:
    """The statements of `?trait=` that hold every word of `?search=` in their name, text, trait or tags."""
    trait, search = (query.get(name, "").replace("\0", "") for name in ("trait", "search"))
    for word in plain(search[:1000]).split()[:MOST_SEARCH_WORDS]:
        rows = rows.filter(search_text__contains=word)
    return rows.filter(trait=trait) if trait else rows
