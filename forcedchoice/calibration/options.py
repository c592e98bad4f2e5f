"""Options, kept apart from the analyses so that pages and commands load quickly."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from forcedchoice.analysis import Options

MAX_FACTORS = 30
MIN_SCALE_LENGTH = 3
# The trait of the statements in a pool that has no key yet.
UNASSIGNED = "Unassigned"


class PilotOptions(Options):
    min_loading: float = Field(
        default=0.3,
        ge=0,
        lt=1,
        title="Smallest sound loading",
        description="A statement that loads less than this on its trait is weak.",
    )


class CalibrationOptions(PilotOptions):
    max_cross_loading: float = Field(
        default=0.3,
        gt=0,
        le=1,
        title="Largest cross-loading",
        description="A statement is flagged if it loads more than this on another trait.",
    )


class ExplorationOptions(PilotOptions):
    factors: int | None = Field(
        default=None,
        ge=1,
        le=MAX_FACTORS,
        title="Number of factors",
        description="Default: as many as parallel analysis finds and as each yield a scale.",
    )
    scale_length: int = Field(
        default=10,
        ge=MIN_SCALE_LENGTH,
        le=1000,
        title="Statements per scale",
        description="Each factor's scale takes at most this many of its top-loading statements.",
    )


class ScaleOptions(BaseModel):
    """How explored factors become traits. The data cannot tell a factor's name, or which end is high."""

    names: dict[str, Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]] = Field(
        default={}, description="A trait name for each factor, as F1=Warmth. An empty name drops the factor."
    )
    flip: tuple[str, ...] = Field(default=(), description="The factors to point the other way, as F1,F2.")
