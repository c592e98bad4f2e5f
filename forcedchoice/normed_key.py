"""A scoring key with its norms: all that scoring a new respondent takes."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from forcedchoice.arrays import Columns
from forcedchoice.bank import repeated
from forcedchoice.errors import InputError
from forcedchoice.norms import Norms, Standing, norms_of, standing_of
from forcedchoice.responses import Responses
from forcedchoice.scores import Scores
from forcedchoice.thurstonian import Fit, ScoringKey, score
from forcedchoice.thurstonian.result import KEY_FILE, SCORES_FILE

NORMS_FILE, STANDING_FILE = "norms.json", "standing.npy"


@dataclass(frozen=True, eq=False)
class NormedScores:
    scores: Scores
    standing: Standing

    def columns(self) -> Columns:
        return {**self.scores.columns(), **self.standing.columns(), "blocks_answered": self.scores.answered}

    def save(self, folder: Path) -> None:
        self.scores.write(folder / SCORES_FILE)
        np.save(
            folder / STANDING_FILE, [self.standing.percentiles, self.standing.t_scores, self.standing.stens]
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        scores = Scores.read(folder / SCORES_FILE)
        return cls(scores, Standing(scores.traits, *np.load(folder / STANDING_FILE, mmap_mode="r")))


@dataclass(frozen=True, eq=False)
class NormedKey:
    key: ScoringKey
    norms: Norms

    @classmethod
    def from_group(cls, key: ScoringKey, group: Responses) -> Self:
        """The group is scored with the key, as everyone compared with it will be, whatever engine made it."""
        endings = ("", "_se", "_percentile", "_t", "_sten")
        names = ["blocks_answered", *(trait + ending for trait in key.form.traits for ending in endings)]
        if twice := repeated(names):
            raise InputError(f"Rename trait {twice[0]}: two columns of the scores would have that name.")
        return cls(key, norms_of(key.form, _counted(key, group), score(key, group).values))

    @classmethod
    def from_fit(cls, fit: Fit, responses: Responses) -> Self:
        """Normed on the fit's own respondents, without those who were switched off."""
        return cls.from_group(fit.key, responses.without(fit.record.options.exclude_ids))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(ScoringKey.read(folder / KEY_FILE), Norms.read(folder / NORMS_FILE))

    def save(self, folder: Path) -> None:
        self.key.write(folder / KEY_FILE)
        self.norms.write(folder / NORMS_FILE)

    def score(self, responses: Responses) -> NormedScores:
        scores, counted = score(self.key, responses), _counted(self.key, responses)
        return NormedScores(scores, standing_of(self.norms, self.key.form, counted, scores.values))


def _counted(key: ScoringKey, responses: Responses) -> Responses:
    return replace(responses, answers=key.answers(responses))
