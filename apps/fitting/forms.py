from typing import Any

from django import forms

from apps.fitting.actions import FLAGS
from apps.fitting.models import Fit
from apps.projects.models import Project
from apps.responses.models import ResponseSet
from apps.web.forms import OptionsForm
from forcedchoice.thurstonian import FitOptions


class ResponseSetField(forms.ModelChoiceField[ResponseSet]):
    def label_from_instance(self, obj: ResponseSet) -> str:
        return f"{obj} ({obj.respondents:,} respondents)"


class FitForm(OptionsForm[FitOptions]):
    options_class = FitOptions
    advanced = ("posterior", "chains", "warmup", "draws", "acceptance", "seed")

    name = forms.CharField(max_length=200, required=False, help_text="Leave it empty for an automatic name.")


class StartForm(FitForm):
    omitted = ("exclude_blocks", "exclude_ids")
    field_order = ["response_set"]

    response_set = ResponseSetField(None, label="Responses", empty_label=None)

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        sets = ResponseSet.objects.filter(project=project).defer("stored_tally", "set_aside")
        self.fields["response_set"].queryset = sets  # type: ignore[attr-defined]


class LinesField(forms.CharField):
    """One to a line, because an id may hold a comma."""

    widget = forms.Textarea({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (value or "").splitlines() if line.strip()]


class RefitForm(FitForm):
    exclude_blocks = forms.MultipleChoiceField(
        label="Blocks to switch off",
        help_text="Their answers are ignored, in scoring too.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    exclude_ids = LinesField(
        label="Respondents to switch off",
        help_text="One id to a line. They are neither fitted nor scored.",
        required=False,
    )

    def __init__(self, fit: Fit, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = [block.name for block in fit.response_set.form.load().blocks]
        self.fields["exclude_blocks"].choices = zip(names, names, strict=True)  # type: ignore[attr-defined]
        counts = fit.summary["flagged_respondents"] if fit.summary else {}
        if flags := [
            (flag, f"{label} ({counts[flag]:,})") for flag, label in FLAGS.items() if counts.get(flag)
        ]:
            self.fields["flags"] = forms.MultipleChoiceField(
                label="Also switch off those flagged for",
                choices=flags,
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )


class RenameForm(forms.ModelForm[Fit]):
    class Meta:
        model = Fit
        fields = ["name"]
