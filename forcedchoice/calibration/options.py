"""Options, kept apart from the analyses so that pages and commands load quickly."""

from pydantic import Field

from forcedchoice.analysis import Options

MAX_FACTORS = 30
# The trait of the statements in a pool that has no key yet.
UNASSIGNED = "Unassigned"


class PilotOptions(Options):
    min_loading: float = Field(
        0.3,
        ge=0,
        lt=1,
        title="Smallest sound loading",
        description="A statement that loads less than this on its trait is weak.",
    )


class CalibrationOptions(PilotOptions):
    max_cross_loading: float = Field(
        0.3,
        gt=0,
        le=1,
        title="Largest cross-loading",
        description="A statement is flagged if it loads more than this on another trait.",
    )


class ExplorationOptions(PilotOptions):
    factors: int | None = Field(
        None,
        ge=1,
        le=MAX_FACTORS,
        title="Number of factors",
        description="How many factors to extract. If not given, parallel analysis decides.",
    )
    scale_length: int = Field(
        10,
        ge=3,
        le=1000,
        title="Statements per scale",
        description="Each factor's scale takes at most this many of its top-loading statements.",
    )
