from typing import Any

from django import forms

from apps.web.forms import OptionsForm
from forcedchoice.calibration.exploration import Exploration
from forcedchoice.calibration.options import CalibrationOptions, ExplorationOptions, ScaleOptions


class CalibrationForm(OptionsForm[CalibrationOptions]):
    options_class = CalibrationOptions


class ExplorationForm(OptionsForm[ExplorationOptions]):
    options_class = ExplorationOptions


class ScalesForm(forms.Form):
    """A trait name and a direction for each factor that has a scale."""

    name = forms.CharField(max_length=200, label="Name of the new bank")

    def __init__(self, *args: Any, exploration: Exploration, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.factors = [factor.name for factor in exploration.factors if factor.statements]
        for factor in self.factors:
            self.fields[factor] = forms.CharField(
                max_length=200, required=False, initial=factor, label="Trait name"
            )
            self.fields[f"flip_{factor}"] = forms.BooleanField(required=False, label="Point it the other way")

    def inputs(self, factor: str) -> list[forms.BoundField]:
        return [self[factor], self[f"flip_{factor}"]] if factor in self.factors else []

    @property
    def options(self) -> ScaleOptions:
        return ScaleOptions(
            names={factor: self.cleaned_data[factor] for factor in self.factors},
            flip=tuple(factor for factor in self.factors if self.cleaned_data[f"flip_{factor}"]),
        )
