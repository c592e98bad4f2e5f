"""What every analysis shares: options declared once, and a progress callback."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import version

from pydantic import BaseModel, ConfigDict, Field

# Called with the share of the work done (0 to 1) and a few words on the current step.
Progress = Callable[[float, str], None]


def silent(share: float, step: str) -> None:
    """The progress callback that reports nothing."""


@cache
def versions() -> dict[str, str]:
    """What a result records about the software that made it."""
    return {name: version(name) for name in ("fcweb", "numpy", "scipy", "numba")}


def portion(progress: Progress, start: float, end: float) -> Progress:
    """A callback for a step that takes up the range from `start` to `end` of the whole."""
    return lambda share, step: progress(start + share * (end - start), step)


class Options(BaseModel):
    """Base of every analysis's options. Pages, API and commands are all generated from the fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(
        default=1, ge=0, lt=2**31, title="Seed", description="The same seed gives the same result."
    )
