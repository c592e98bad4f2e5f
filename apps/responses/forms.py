from django import forms

from apps.responses.models import ResponseSet
from apps.web.forms import OptionsForm
from forcedchoice.simulation import SimulationOptions


class SimulationForm(OptionsForm[SimulationOptions]):
    options_class = SimulationOptions
    name = forms.CharField(max_length=200, required=False, help_text="Default: named after the form.")


class RenameForm(forms.ModelForm[ResponseSet]):
    class Meta:
        model = ResponseSet
        fields = ["name"]
