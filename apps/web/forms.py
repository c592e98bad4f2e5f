"""How forms look, how they show a user's error, and forms generated from options."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import pydantic
from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict
from django.utils.html import escape

from apps.web.options import Option, options_of
from forcedchoice.errors import PROBLEMS_IN_MESSAGE, InputError, problems_of

Model = TypeVar("Model", bound=pydantic.BaseModel)


class StyledField(forms.BoundField):
    def build_widget_attrs(
        self, attrs: dict[str, str | bool], widget: forms.Widget | None = None
    ) -> dict[str, str | bool]:
        widget = widget or self.field.widget
        if isinstance(widget, forms.CheckboxInput):
            style = "form-check-input"
        elif isinstance(widget, forms.RadioSelect):
            style = "choices"
        else:
            style = "form-select" if isinstance(widget, forms.Select) else "form-control"
        classes = [style, widget.attrs.get("class"), "is-invalid" if self.errors else None]
        return super().build_widget_attrs(attrs, widget) | {"class": " ".join(filter(None, classes))}


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
    bound_field_class = StyledField


def posted(request: HttpRequest) -> QueryDict | None:
    """The data that binds a form. Unlike `request.POST or None`, it binds an empty submission too."""
    return request.POST if request.method == "POST" else None


@contextmanager
def errors_on(form: forms.BaseForm) -> Iterator[None]:
    """Turns an InputError into errors on the form, so that nothing the user typed is lost."""
    try:
        yield
    except InputError as error:
        form.add_error(None, [error.message, *map(str, error.problems[:PROBLEMS_IN_MESSAGE])])


class ListField(forms.CharField):
    """Typed as `A, B`."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> Any:
        return [part.strip() for part in (value or "").split(",") if part.strip()]


class MappingField(ListField):
    """Typed as `A=1, B=2`."""

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            value = [f"{name}={entry}" for name, entry in value.items()]
        return super().prepare_value(value)

    def to_python(self, value: Any) -> Any:
        pairs = [part.rpartition("=") for part in super().to_python(value)]
        if not all(name for name, _, _ in pairs):
            raise forms.ValidationError("Write each entry as NAME=VALUE.")
        return {name.strip(): entry.strip() for name, _, entry in pairs}


FIELDS: dict[str, type[forms.Field]] = {
    "array": ListField,
    "boolean": forms.BooleanField,
    "integer": forms.IntegerField,
    "number": forms.FloatField,
    "object": MappingField,
    "string": forms.CharField,
}


def _field(option: Option) -> forms.Field:
    common: dict[str, Any] = {
        "label": option.label,
        "help_text": escape(option.help_text),
        "initial": option.default,
        "required": option.required and option.kind != "boolean",
    }
    if not option.choices:
        return FIELDS[option.kind](**common, **option.limits)
    values = {str(value): value for value in option.choices}
    blank = [("", "Choose" if option.required else "Automatic")] if option.default is None else []
    labels = [(text, text.replace("_", " ").capitalize()) for text in values]
    return forms.TypedChoiceField(choices=blank + labels, coerce=values.__getitem__, **common)


class OptionsForm(forms.Form, Generic[Model]):
    """A form with a field for each option, after its own fields. A field of its own replaces an option's.

    Once the form is valid, `options` holds the validated options.
    """

    options_class: type[Model]
    options: Model
    omitted: tuple[str, ...] = ()
    advanced: tuple[str, ...] = ("seed",)  # folded away under "More options"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for option in options_of(self.options_class):
            if option.name not in self.omitted:
                own = option.name in self.fields
                self.fields[option.name] = self.fields.pop(option.name) if own else _field(option)

    @property
    def advanced_has_errors(self) -> bool:
        return any(name in self.errors for name in self.advanced)

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        given = {}
        for option in options_of(self.options_class):
            value = self.cleaned_data.get(option.name)
            if value not in forms.Field.empty_values:
                given[option.name] = value
            elif option.nullable and self.add_prefix(option.name) in self.data:
                given[option.name] = None
        try:
            self.options = self.options_class.model_validate(given)
        except pydantic.ValidationError as error:
            for problem in problems_of(error):
                self.add_error(problem.column if problem.column in self.fields else None, problem.message)
        return self.cleaned_data
