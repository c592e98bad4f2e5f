"""The options of each kind of comparison."""

from typing import Annotated, Literal

from pydantic import Field

from forcedchoice.analysis import Options


class FlagOptions(Options):
    linking: Literal["iterated", "two_stage", "all"] = Field(
        default="iterated",
        title="Purification",
        description="Link on everything, drop what is flagged and link again: until nothing changes, once, "
        "or never. Not used when you name the anchors.",
    )
    anchors: tuple[str, ...] = Field(
        default=(), title="Anchors", description="Items or blocks that you know to work alike, to link on."
    )
    alpha: float = Field(
        default=0.05,
        ge=0.001,
        le=0.2,
        title="False discovery rate",
        description="The share of flags that may be false. With no DIF, it is the chance of any flag.",
    )
    replications: int = Field(
        default=10_000, ge=200, le=200_000, title="Replications", description="Draws behind each cutoff."
    )
    item_effect: float = Field(
        default=0.2,
        ge=0,
        le=2,
        title="Item effect that matters",
        description="The typical difference in expected answers, in SDs of the answers.",
    )
    score_effect: float = Field(
        default=0.1, ge=0, le=2, title="Score effect that matters", description="In SDs of the scores."
    )


class Grouping(Options):
    group: str | None = Field(
        default=None, title="Group column", description="The column that says who belongs to which group."
    )
    reference: str | None = Field(
        default=None, title="Reference group", description="Its value in that column. Default: the largest."
    )


class GroupOptions(FlagOptions, Grouping):
    focal: tuple[str, ...] = Field(
        default=(),
        title="Focal groups",
        description="Each is compared with the reference. Default: all others.",
    )
    ratee: str | None = Field(
        default=None,
        title="Ratee column",
        description="For multi-rater data: who was rated. Errors and cutoffs then allow for shared ratees.",
    )


class ScaleOptions(GroupOptions):
    items: tuple[str, ...] = Field(
        default=(), title="Items", description="The columns of one scale. A:B stands for those from A to B."
    )
    reversed_items: tuple[str, ...] = Field(
        default=(), title="Reverse-keyed items", description="Default: those that run against the rest."
    )
    min_count: int = Field(
        default=5,
        ge=1,
        le=100,
        title="Fewest answers in a category",
        description="A category with fewer in either group joins its neighbour in both.",
    )
    density: Literal["scores", "normal"] = Field(
        default="scores",
        title="Focal density",
        description="Average the indices over the focal group's scores, or over a normal curve.",
    )
    sample_sizes: tuple[Annotated[int, Field(ge=100, le=10_000)], ...] = Field(
        default=(200, 500, 1000),
        min_length=1,
        max_length=6,
        title="Sample sizes",
        description="For one rater against all raters, which runs with a ratee column and no groups.",
    )
    scale_lengths: tuple[Annotated[int, Field(ge=3)], ...] = Field(
        default=(5, 10, 20),
        min_length=1,
        max_length=6,
        title="Scale lengths",
        description="For one rater against all raters: how many of the best items to use.",
    )
    draws: int = Field(
        default=20,
        ge=0,
        le=500,
        title="Draws",
        description="For one rater against all raters: samples at each size and length.",
    )


class ParameterOptions(FlagOptions):
    linked: bool = Field(
        default=False, title="Already on one scale", description="Compare the tables without linking them."
    )
    reference_size: int | None = Field(
        default=None,
        ge=50,
        le=10_000_000,
        title="Reference group's size",
        description="Without both sizes there are no sampling errors, and the fixed cutoffs flag alone.",
    )
    focal_size: int | None = Field(default=None, ge=50, le=10_000_000, title="Focal group's size")
    metric: Literal["logistic", "normal"] = Field(
        default="logistic", title="Metric", description="Normal if the slopes are to be multiplied by 1.702."
    )


class BlockOptions(GroupOptions):
    faking: bool = Field(
        default=False,
        title="Honest against faking",
        description="The reference group answered honestly. Adds score shifts and desirability gaps.",
    )
    person: str | None = Field(
        default=None,
        title="Person column",
        description="If the same people answered twice: the column that names them, such as id.",
    )


class ImpactOptions(Grouping):
    criteria: tuple[str, ...] = Field(
        default=(),
        max_length=50,
        title="Criteria",
        description="Columns of numbers to correlate with scores.",
    )
    missing_codes: tuple[float, ...] = Field(
        default=(), title="Missing codes", description="Values of a criterion that mean no data, such as -99."
    )
    selected: float = Field(
        default=0.3,
        ge=0.01,
        le=0.99,
        title="Share selected",
        description="The cut lets through this share of all respondents.",
    )
    cut: float | None = Field(
        default=None, title="Cut score", description="Select from this score up, whatever share that is."
    )
    weights: dict[str, float] = Field(
        default={},
        title="Composite",
        description="Weights as TRAIT=WEIGHT. On a trait with a negative weight, low scores are selected.",
    )
