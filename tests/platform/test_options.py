from typing import Literal

import pytest
from django import forms
from pydantic import Field, model_validator

from apps.web.forms import OptionsForm
from apps.web.serializers import OptionsSerializer
from forcedchoice.analysis import Options


class Recipe(Options):
    blocks: int = Field(ge=1, le=500, description="At most <500>.")
    size: Literal[2, 3, 4] = 2
    max_gap: float | None = Field(0.5, gt=0)
    engine: Literal["fast", "stan"] = "fast"
    shuffle: bool = True
    exclude: tuple[str, ...] = ()
    weights: dict[str, float] = {}

    @model_validator(mode="after")
    def quads_are_fast(self):
        if self.size == 4 and self.engine == "stan":
            raise ValueError("Not with quads.")
        return self


class RecipeForm(OptionsForm[Recipe]):
    options_class = Recipe
    name = forms.CharField(required=False)


class RecipeSerializer(OptionsSerializer):
    options_class = Recipe


def test_form_reads_every_kind_of_option():
    form = RecipeForm({"blocks": "40", "size": "3", "max_gap": "", "exclude": "a, b", "weights": "A=1, B=2"})
    assert form.is_valid(), form.errors
    assert form.options == Recipe(
        blocks=40, size=3, max_gap=None, shuffle=False, exclude=("a", "b"), weights={"A": 1, "B": 2}
    )


def test_form_shows_defaults_and_escapes_descriptions():
    page = str(RecipeForm())
    assert 'value="0.5"' in page and "At most &lt;500&gt;." in page
    assert page.index('name="name"') < page.index('name="blocks"') < page.index("More options")


@pytest.mark.parametrize(
    ("given", "field"),
    [
        ({"max_gap": "0"}, "max_gap"),
        ({"weights": "A"}, "weights"),
        ({"size": "4", "engine": "stan"}, "__all__"),
    ],
)
def test_form_puts_each_error_by_its_field(given, field):
    assert list(RecipeForm({"blocks": "4"} | given).errors) == [field]


def test_serializer_fills_in_defaults():
    serializer = RecipeSerializer(data={"blocks": 4, "max_gap": None, "size": 3})
    assert serializer.is_valid(), serializer.errors
    assert serializer.validated_data == {"options": Recipe(blocks=4, max_gap=None, size=3)}


@pytest.mark.parametrize("given", [{"max_gaps": 1}, {"max_gap": 0}, {"engine": "slow"}])
def test_serializer_refuses_unknown_and_wrong_options(given):
    serializer = RecipeSerializer(data={"blocks": 4} | given)
    assert not serializer.is_valid()
    assert list(serializer.errors) == list(given)
