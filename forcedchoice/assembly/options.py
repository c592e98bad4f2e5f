"""What a test developer can ask of a form. A rule left empty gets a default that suits the bank."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from forcedchoice.analysis import Options
from forcedchoice.desirability import Index, Weights
from forcedchoice.form import MAX_CATEGORIES

MAX_BLOCKS = 1000
MAX_REUSE = 20
BLOCK_NAMES = {2: "pairs", 3: "triplets", 4: "quads"}

Objective = Literal[
    "reliability", "weakest", "ipsativity", "loading-difference", "desirability", "agreement", "random"
]
PRECISION_OBJECTIVES = ("reliability", "weakest", "ipsativity")


class AssemblyOptions(Options):
    blocks: int = Field(ge=1, le=MAX_BLOCKS, title="Blocks", description="The length of the form.")
    size: int = Field(
        default=2, ge=2, le=4, title="Block size", description="2 for pairs, 3 triplets, 4 quads."
    )
    categories: int = Field(
        default=5,
        ge=2,
        le=MAX_CATEGORIES,
        title="Answer categories",
        description="For pairs: 2 is a plain choice, more is a graded one. Triplets and quads are ranked.",
    )
    objective: Objective = Field(
        default="reliability",
        title="Objective",
        description="The highest mean reliability, the highest reliability of the weakest trait, or the "
        "lowest ipsativity. The others are published criteria, for comparison.",
    )
    weights: dict[str, Annotated[float, Field(ge=0, le=1000)]] = Field(
        default={},
        title="Trait weights",
        description="For mean reliability. A trait that is not named has weight 1.",
    )
    max_gap: float | None = Field(
        default=None,
        ge=0,
        title="Largest desirability gap",
        description="Within a block, in the bank's units. If empty, half the bank's standard deviation.",
    )
    min_agreement: float | None = Field(
        default=None,
        ge=-1,
        le=1,
        title="Least rater agreement",
        description="Between any two statements of a block. Needs desirability ratings.",
    )
    agreement_index: Index = Field(
        default="bp", title="Agreement index", description="Brennan and Prediger's index, or Gwet's AC."
    )
    agreement_weights: Weights = Field(
        default="linear", title="Agreement weights", description="How far near misses count as agreement."
    )
    mixed_share: float | None = Field(
        default=None,
        ge=0,
        le=1,
        title="Mixed-keyed share",
        description="The share of blocks that mix keying, from 0 to 1. If empty, whatever serves the "
        "objective among blocks matched on desirability.",
    )
    min_loading: float | None = Field(
        default=None,
        ge=0,
        lt=1,
        title="Least loading",
        description="In the direction of the key. If empty, 0.2. With 0, any statement may be used.",
    )
    balance: Literal["traits", "pairings", "none"] | None = Field(
        default=None,
        title="Balance",
        description="Equal numbers of statements per trait, or those and equal numbers of each pairing of "
        "traits. If empty, traits are as even as the bank allows.",
    )
    balance_tags: list[str] = Field(
        default=[],
        max_length=5,
        title="Balanced tags",
        description="Columns of the bank, such as facet, whose values are used equally often.",
    )
    tolerance: int = Field(
        default=0,
        ge=0,
        le=4 * MAX_BLOCKS,
        title="Balance tolerance",
        description="How far a balanced count may lie from its even share, beyond rounding.",
    )
    traits: list[str] = Field(default=[], title="Traits", description="The traits to measure. If empty, all.")
    per_trait: dict[str, Annotated[int, Field(ge=1, le=MAX_BLOCKS)]] = Field(
        default={}, title="Statements per trait", description="Exact numbers, for the traits that are named."
    )
    min_per_trait: int | None = Field(
        default=None, ge=1, le=MAX_BLOCKS, title="Fewest statements per trait", description="For every trait."
    )
    max_per_trait: int | None = Field(
        default=None, ge=1, le=MAX_BLOCKS, title="Most statements per trait", description="For every trait."
    )
    enemies: Literal["form", "block"] = Field(
        default="form",
        title="Enemies",
        description="Statements that are enemies never share a form, or a block.",
    )
    required: list[str] = Field(default=[], title="Required statements", description="These must appear.")
    excluded: list[str] = Field(default=[], title="Excluded statements", description="These must not appear.")
    locked: list[str] = Field(
        default=[],
        title="Locked blocks",
        description="Statements that must share a block, joined by plus signs, such as E1+A4.",
    )
    reuse: int = Field(
        default=1,
        ge=1,
        le=MAX_REUSE,
        title="Reuse limit",
        description="The most blocks that one statement may appear in.",
    )
    forms: int = Field(
        default=1,
        ge=1,
        le=6,
        title="Parallel forms",
        description="More than 1 gives forms with no shared statements and matched reliability.",
    )
    effort: int = Field(
        default=1,
        ge=1,
        le=30,
        title="Search effort",
        description="2 searches twice as long, for a small gain.",
    )
    bound: bool = Field(
        default=False,
        title="Prove the upper bound",
        description="For a single form of pairs: the limit that no form can pass.",
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.forms > 1 and self.objective not in PRECISION_OBJECTIVES:
            raise ValueError("Parallel forms need the objective reliability, weakest or ipsativity.")
        if self.weights and self.objective != "reliability":
            raise ValueError("Trait weights need the objective reliability.")
        return self

    @property
    def answer_categories(self) -> int:
        """Each comparison within a ranking has two outcomes."""
        return self.categories if self.size == 2 else 2

    @property
    def uses_agreement(self) -> bool:
        return self.min_agreement is not None or self.objective == "agreement"

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


Varied = Literal["length", "gap", "mixed", "categories"]


class Variation(BaseModel):
    vary: Varied | None = Field(
        default=None,
        title="Vary",
        description="Assemble a form at each of several lengths, desirability gaps, mixed-keyed shares or "
        "numbers of categories.",
    )
    target: float = Field(
        default=0.8,
        gt=0,
        lt=1,
        title="Target reliability",
        description="Varying the length finds the shortest form with it.",
    )


class CurveOptions(AssemblyOptions, Variation):
    vary: Varied = Field(title="Vary", description=Variation.model_fields["vary"].description)

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.vary == "categories" and self.size > 2:
            raise ValueError("Only pairs have a choice of answer categories.")
        if self.forms > 1:
            raise ValueError("Each point of a chart is one form, so it cannot have parallel forms.")
        return self

    def at(self, **changes: object) -> AssemblyOptions:
        return AssemblyOptions.model_validate(self.model_dump(exclude={"vary", "target"}) | changes)
