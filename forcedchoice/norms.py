"""Norms: where a score stands in a norm group, as a percentile, a T score and a sten.

With z = (score - mean) / sd in the norm group, T = 50 + 10 z, and the sten is 5.5 + 2 z rounded and kept
from 1 to 10. The percentile is the share of the group that scores lower plus half of those who tie, so it
assumes no normal distribution. A trait on which someone answered nothing has no standing.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from forcedchoice.arrays import Columns, Flags, Floats
from forcedchoice.errors import InputError
from forcedchoice.form import Form
from forcedchoice.responses import Responses
from forcedchoice.storage import Stored

SMALLEST_GROUP = 30
# At most this many points of each distribution are kept, which holds percentiles within 0.1.
POINTS = 1001
# Scores of people who answered alike must tie, whatever the arithmetic left in their last digits.
DIGITS = 4


class TraitNorm(BaseModel):
    """`scores` rise, and `percentiles` are theirs."""

    model_config = ConfigDict(frozen=True)

    people: int
    mean: float
    sd: float
    scores: tuple[float, ...]
    percentiles: tuple[float, ...]

    def percentile_of(self, scores: Floats) -> Floats:
        """Beyond the group's range, that of its lowest or highest member. Never rounds to 0 or 100."""
        return np.interp(scores.round(DIGITS), self.scores, self.percentiles).clip(0.1, 99.9)


class Norms(Stored):
    version: Literal[1] = 1
    traits: dict[str, TraitNorm]

    @property
    def people(self) -> int:
        return max(norm.people for norm in self.traits.values())

    def columns(self) -> Columns:
        """The norm table: for each trait, the score at which each sten from 2 to 10 begins."""
        norms = self.traits.values()
        means, sds = np.array([(norm.mean, norm.sd) for norm in norms]).T
        return {
            "trait": list(self.traits),
            "respondents": [norm.people for norm in norms],
            "mean": means.round(DIGITS),
            "sd": sds.round(DIGITS),
            **{f"sten_{sten}_from": (means + sds * (sten - 6) / 2).round(DIGITS) for sten in range(2, 11)},
        }


@dataclass(frozen=True)
class Standing:
    """Each is (people, traits), and NaN where a person has no standing."""

    traits: tuple[str, ...]
    percentiles: Floats
    t_scores: Floats
    stens: Floats

    def columns(self) -> Columns:
        columns = {}
        for index, trait in enumerate(self.traits):
            stens = self.stens[:, index]
            columns[f"{trait}_percentile"] = self.percentiles[:, index].round(1)
            columns[f"{trait}_t"] = self.t_scores[:, index].round(1)
            columns[f"{trait}_sten"] = np.ma.masked_array(np.nan_to_num(stens).astype(int), np.isnan(stens))
        return columns


def measured(form: Form, responses: Responses) -> Flags:
    """(people, traits): whether the person answered any comparison that involves the trait."""
    place = {trait: index for index, trait in enumerate(form.traits)}
    involved = np.zeros((len(form.traits), len(form.comparisons)), bool)
    for column, (block, first, second) in enumerate(form.comparisons):
        statements = form.blocks[block].statements
        involved[place[statements[first].trait], column] = True
        involved[place[statements[second].trait], column] = True
    return np.column_stack([responses.answers[:, columns].any(axis=1) for columns in involved])


def norms_of(form: Form, responses: Responses, scores: Floats) -> Norms:
    """`scores` is (people, traits), from the same key that will score the people compared with them."""
    usable = measured(form, responses)
    return Norms(
        traits={
            trait: _trait_norm(trait, scores[usable[:, index], index])
            for index, trait in enumerate(form.traits)
        }
    )


def _trait_norm(trait: str, scores: Floats) -> TraitNorm:
    if len(scores) < SMALLEST_GROUP:
        raise InputError(
            f"Norms need at least {SMALLEST_GROUP} respondents, but only {len(scores)} answered on {trait}."
        )
    ordered = np.sort(scores.round(DIGITS))
    if ordered[0] == ordered[-1]:
        raise InputError(f"Everyone in the norm group has the same score on {trait}, so it ranks nobody.")
    kept = np.unique(ordered[np.linspace(0, len(ordered) - 1, POINTS).round().astype(int)])
    middle_ranks = (ordered.searchsorted(kept, "left") + ordered.searchsorted(kept, "right")) / 2
    return TraitNorm(
        people=len(scores),
        mean=float(scores.mean()),
        sd=float(scores.std(ddof=1)),
        scores=tuple(kept.tolist()),
        percentiles=tuple((100 * middle_ranks / len(ordered)).round(3).tolist()),
    )


def standing_of(norms: Norms, form: Form, responses: Responses, scores: Floats) -> Standing:
    scores = np.where(measured(form, responses), scores, np.nan)
    ordered = [norms.traits[trait] for trait in form.traits]
    z = (scores - [norm.mean for norm in ordered]) / [norm.sd for norm in ordered]
    percentiles = [norm.percentile_of(column) for norm, column in zip(ordered, scores.T, strict=True)]
    return Standing(form.traits, np.column_stack(percentiles), 50 + 10 * z, np.floor(6 + 2 * z).clip(1, 10))
