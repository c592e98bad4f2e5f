"""The options of a fit."""

from typing import Literal

from pydantic import Field

from forcedchoice.stan.options import SamplingOptions

Posterior = Literal["auto", "normal", "sampled"]


class FitOptions(SamplingOptions):
    engine: Literal["fast", "stan"] = Field(
        default="fast",
        title="Engine",
        description="Both fit the same model. The fast engine takes seconds, and Stan takes minutes.",
    )
    prior: Literal["bank", "keying"] = Field(
        default="bank",
        title="Prior",
        description="With bank, any loadings and correlations that the form carries guide the estimates, "
        "as far as the answers bear them out. With keying, only each statement's direction does.",
    )
    posterior: Posterior = Field(
        default="auto",
        title="Posterior of the parameters",
        description="Fast engine only. Sampling takes a few times longer than the normal approximation, and "
        "gives truer errors for loadings and correlations. With auto, it is used where it matters.",
    )
    exclude_blocks: tuple[str, ...] = Field(
        default=(), title="Blocks to switch off", description="Their answers are ignored, in scoring too."
    )
    exclude_ids: tuple[str, ...] = Field(
        default=(), title="Respondents to switch off", description="They are neither fitted nor scored."
    )
