from typing import Any

from django import forms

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
    advanced = ("chains", "warmup", "draws", "acceptance", "seed")

    name = forms.CharField(max_length=200, required=False, help_text="Leave it empty for an automatic name.")


class StartForm(FitForm):
    omitted = ("exclude_blocks", "exclude_ids")
    field_order = ["response_set"]

    response_set = ResponseSetField(None, label="Responses", empty_label=None)

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        sets = ResponseSet.objects.filter(project=project).defer("stored_tally", "set_aside")
        self.fields["response_set"].queryset = sets  # type: ignore[attr-defined]


class RenameForm(forms.ModelForm[Fit]):
    class Meta:
        model = Fit
        fields = ["name"]
