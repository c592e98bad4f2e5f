"""What is reported and stored about a form: its make-up, its prediction, and how it was assembled."""

from collections import Counter
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from forcedchoice.assembly.notes import assumptions
from forcedchoice.assembly.options import BLOCK_NAMES, MAX_BLOCKS, AssemblyOptions
from forcedchoice.assembly.pool import MAX_TRAITS
from forcedchoice.assembly.prediction import Prediction, predict
from forcedchoice.assembly.rules import Defaults
from forcedchoice.assembly.shrinkage import LoadingPrior
from forcedchoice.errors import InputError
from forcedchoice.form import Block, Form
from forcedchoice.planning import utility_parameters


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True)

    options: AssemblyOptions
    defaults: Defaults
    # The bank's at the time, which the default gap is measured in.
    desirability_sd: float
    rules: tuple[str, ...]
    eased: tuple[str, ...]
    notes: tuple[str, ...]
    # The proven limit of `Summary.attained` under these rules.
    bound: float | None = None
    # Only a form that was edited by hand can have any.
    broken_rules: tuple[str, ...] = ()


class Summary(BaseModel):
    model_config = ConfigDict(frozen=True)

    format_version: Literal[1] = 1
    blocks: int
    sizes: tuple[int, ...]
    categories: int
    statements_per_trait: dict[str, int]
    mixed_blocks: int
    largest_gap: float | None
    mean_gap: float | None
    prediction: Prediction
    prior: LoadingPrior | None
    recipe: Recipe | None
    assumptions: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        return self.assumptions + (self.recipe.eased + self.recipe.notes if self.recipe else ())

    @property
    def bound(self) -> float | None:
        return self.recipe.bound if self.recipe else None

    @property
    def mixed_share(self) -> float:
        return self.mixed_blocks / self.blocks

    @property
    def design(self) -> str:
        kinds = " and ".join(BLOCK_NAMES[size] for size in self.sizes)
        kinds = kinds.removesuffix("s") if self.blocks == 1 else kinds
        return f"{self.blocks} {kinds}" + (f", {self.categories} categories" if self.sizes == (2,) else "")

    @property
    def attained(self) -> tuple[str, float]:
        return attained(self.prediction, self.recipe.options if self.recipe else None)

    def report(self) -> dict[str, Any]:
        """One flat mapping, for summary.json and the API."""
        data = self.model_dump(mode="json", exclude={"prior", "assumptions"})
        prediction, recipe = data.pop("prediction"), data.pop("recipe") or {}
        shown = {name: recipe.get(name) for name in ("bound", "rules", "broken_rules", "options")}
        mean = self.prediction.mean_reliability
        return {"mean_reliability": mean, **prediction, **data, "notes": list(self.notes), **shown}


def attained(prediction: Prediction, options: AssemblyOptions | None) -> tuple[str, float]:
    """The name and value of what the objective, and so the bound, measures."""
    if options and options.objective == "weakest":
        return "reliability of the weakest trait", prediction.lowest_reliability
    if options and options.objective == "ipsativity":
        return "person-mean recovery", prediction.person_mean_recovery
    if options and options.weights:
        weights = {trait: options.weights.get(trait, 1.0) for trait in prediction.reliability}
        total = sum(weight * prediction.reliability[trait] for trait, weight in weights.items())
        return "weighted mean reliability", total / sum(weights.values())
    return "mean reliability", prediction.mean_reliability


def summarise(
    form: Form,
    categories: int,
    prior: LoadingPrior | None = None,
    recipe: Recipe | None = None,
) -> Summary:
    check_predictable(form)
    gaps = [gap for block in form.blocks if (gap := desirability_gap(block)) is not None]
    places = Counter(statement.trait for block in form.blocks for statement in block.statements)
    return Summary(
        blocks=len(form.blocks),
        sizes=tuple(sorted({len(block.statements) for block in form.blocks})),
        categories=categories,
        statements_per_trait=dict(sorted(places.items())),
        mixed_blocks=sum(block.mixed_keyed for block in form.blocks),
        largest_gap=max(gaps, default=None),
        mean_gap=sum(gaps) / len(gaps) if gaps else None,
        prediction=predict(form, categories, prior),
        prior=prior,
        recipe=recipe,
        assumptions=tuple(assumptions(form.statements, form.correlations)),
    )


def check_predictable(form: Form) -> None:
    if len(form.blocks) > MAX_BLOCKS or len(form.traits) > MAX_TRAITS:
        raise InputError(f"A form can have up to {MAX_BLOCKS:,} blocks and {MAX_TRAITS} traits.")
    utility_parameters(form.statements)


def desirability_gap(block: Block) -> float | None:
    values = [each.desirability for each in block.statements if each.desirability is not None]
    return round(max(values) - min(values), 9) if len(values) == len(block.statements) else None
