"""One person's scores, trait by trait, as pages and the API show them."""

import math
from dataclasses import dataclass

from forcedchoice.diagnostics.dashboard import Z_95
from forcedchoice.normed_key import NormedScores
from forcedchoice.norms import Norms


@dataclass(frozen=True)
class TraitResult:
    """The norm scores are None if the person answered nothing on the trait."""

    trait: str
    score: float
    se: float
    percentile: float | None = None
    sten: int | None = None
    t: float | None = None
    t_low: float | None = None
    t_high: float | None = None


def profile_of(scored: NormedScores, norms: Norms, person: int) -> list[TraitResult]:
    results, standing = [], scored.standing
    for index, trait in enumerate(scored.scores.traits):
        at = person, index
        score, se, t = (
            float(scored.scores.values[at]),
            float(scored.scores.errors[at]),
            float(standing.t_scores[at]),
        )
        if math.isnan(t):
            results.append(TraitResult(trait, round(score, 5), round(se, 5)))
            continue
        margin = Z_95 * 10 * se / norms.traits[trait].sd
        results.append(
            TraitResult(
                trait,
                round(score, 5),
                round(se, 5),
                percentile=float(standing.percentiles[at].round(1)),
                sten=int(standing.stens[at]),
                t=round(t, 1),
                t_low=round(t - margin, 1),
                t_high=round(t + margin, 1),
            )
        )
    return results
