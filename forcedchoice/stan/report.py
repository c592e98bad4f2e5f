"""What a Stan run says about its own convergence. Pages import this module, so it stays light."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

# The limits of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021).
LARGEST_R_HAT = 1.01
SMALLEST_ESS = 400

Kind = Literal["loading", "correlation", "threshold", "utility SD", "spread"]


class Quantity(BaseModel):
    """One estimated quantity, with its rank-normalised split R-hat and effective sample sizes."""

    model_config = ConfigDict(frozen=True)

    kind: Kind
    name: str
    r_hat: float
    bulk_ess: float
    tail_ess: float

    def __str__(self) -> str:
        return f"{self.kind} of {self.name}"


class Trace(BaseModel):
    """`chains` holds each chain's values at the report's `trace_draws`."""

    model_config = ConfigDict(frozen=True)

    quantity: Quantity
    chains: list[list[float]]


class SamplingReport(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    chains: int
    warmup: int
    draws: int  # per chain
    step_size: float
    leapfrogs: float  # per draw
    divergences: int
    quantities: list[Quantity]
    trace_draws: list[int]
    traces: list[Trace]  # the quantities that mixed worst, worst first

    @property
    def r_hat(self) -> float:
        return max(quantity.r_hat for quantity in self.quantities)

    @property
    def bulk_ess(self) -> float:
        return min(quantity.bulk_ess for quantity in self.quantities)

    @property
    def tail_ess(self) -> float:
        return min(quantity.tail_ess for quantity in self.quantities)

    @property
    def converged(self) -> bool:
        return self.r_hat < LARGEST_R_HAT

    @property
    def enough(self) -> bool:
        """Whether more draws would add little."""
        return self.converged and min(self.bulk_ess, self.tail_ess) >= SMALLEST_ESS

    @property
    def warnings(self) -> list[str]:
        found = []
        if not self.converged:
            apart = [quantity for quantity in self.quantities if quantity.r_hat >= LARGEST_R_HAT]
            found.append(
                f"Stan's chains did not converge: after {self.draws:,} draws each, they still disagree on "
                f"{len(apart):,} of {len(self.quantities):,} quantities. The worst is the "
                f"{max(apart, key=lambda quantity: quantity.r_hat)}, with an R-hat of {self.r_hat:.3f} where "
                f"under {LARGEST_R_HAT} is wanted. Fit again with more draws before you rely on this fit."
            )
        elif not self.enough:
            least = min(self.quantities, key=lambda quantity: min(quantity.bulk_ess, quantity.tail_ess))
            found.append(
                f"Stan's draws of the {least} are worth only {min(self.bulk_ess, self.tail_ess):.0f} "
                f"independent ones, where {SMALLEST_ESS} are wanted. More draws would sharpen its estimate."
            )
        if self.divergences:
            found.append(
                f"{self.divergences:,} of Stan's {self.chains * self.draws:,} draws ended in a divergence, "
                "so part of the posterior may have been missed. Fit again with a higher acceptance rate."
            )
        return found
