"""The Stan engine's options. Every command imports this module, so it stays light."""

from pydantic import Field

from forcedchoice.analysis import Options


class SamplingOptions(Options):
    chains: int = Field(
        default=4,
        ge=2,
        le=8,
        title="Chains",
        description="Stan only. Independent runs, which should end up agreeing.",
    )
    warmup: int = Field(
        default=140,
        ge=40,
        le=5000,
        title="Warm-up iterations",
        description="Stan only. Chains start from the fast fit, so a short warm-up is enough.",
    )
    draws: int = Field(
        default=600,
        ge=20,
        le=2500,
        title="Draws per chain",
        description="Stan only. If the chains do not agree by then, they go on for up to four times as many.",
    )
    acceptance: float = Field(
        default=0.8,
        ge=0.6,
        le=0.99,
        title="Acceptance rate",
        description="Stan only. A higher rate takes smaller steps: slower, but with fewer divergences.",
    )
