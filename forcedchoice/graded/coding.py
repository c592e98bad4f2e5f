"""From answers as given to answers that can be fitted: keyed one way, and with no sparse category."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from forcedchoice.arrays import Codes, Flags, Integers
from forcedchoice.calibration.moments import category_counts, moments
from forcedchoice.errors import InputError, listed
from forcedchoice.graded.fitting import leading_loadings
from forcedchoice.responses import Ratings
from forcedchoice.tables.respondents import mirrored

MIN_ITEMS, MAX_ITEMS = 3, 200


def keyed(ratings: Ratings, reverse: Flags | None) -> tuple[Ratings, Flags]:
    """The ratings with some items reversed, and which. By default, those that run against the rest."""
    if reverse is None:
        reverse = leading_loadings(moments(ratings.answers).correlations) < -1e-9
    answers = np.where(reverse, mirrored(ratings.answers, ratings.categories), ratings.answers)
    return replace(ratings, answers=answers.astype(np.int8)), reverse


@dataclass(frozen=True, eq=False)
class Coding:
    """`codes` is (items, 1 + categories): what each answer becomes. A skipped one stays 0."""

    names: tuple[str, ...]
    codes: Codes
    used: Flags  # (items, categories): whether anyone gave that answer

    @classmethod
    def of(cls, names: Sequence[str], groups: Sequence[Codes], categories: int, fewest: int) -> "Coding":
        """A category with under `fewest` answers in any group joins the one below, or else above."""
        counts = np.array([category_counts(answers, categories) for answers in groups])
        enough = counts.min(axis=0) >= fewest
        codes = np.maximum(np.cumsum(enough, axis=1), 1)
        coding = cls(tuple(names), np.pad(codes, ((0, 0), (1, 0))).astype(np.int8), counts.sum(axis=0) > 0)
        if len(coding.items) < MIN_ITEMS:
            raise InputError(
                f"A scale needs {MIN_ITEMS} items on which people differ. These have under two categories "
                f"with {fewest} or more answers in every group: {listed(coding.dropped)}."
            )
        return coding

    @property
    def kept(self) -> Flags:
        return np.asarray(self.codes[:, -1] > 1)

    @property
    def items(self) -> tuple[str, ...]:
        return tuple(name for name, kept in zip(self.names, self.kept, strict=True) if kept)

    @property
    def dropped(self) -> tuple[str, ...]:
        return tuple(name for name, kept in zip(self.names, self.kept, strict=True) if not kept)

    @property
    def categories(self) -> Integers:
        return self.codes[self.kept, -1].astype(np.int64)

    def apply(self, answers: Codes) -> Codes:
        return np.ascontiguousarray(self.codes[np.flatnonzero(self.kept), answers[:, self.kept]])

    def labels(self) -> list[tuple[str, ...]]:
        """For each kept item, the answers in each of its categories, such as 1, 2 and 3–5."""
        labels = []
        for codes, used in zip(self.codes[self.kept, 1:], self.used[self.kept], strict=True):
            members = [np.flatnonzero((codes == code) & used) + 1 for code in range(1, codes[-1] + 1)]
            labels.append(tuple(f"{m[0]}–{m[-1]}" if len(m) > 1 else str(m[0]) for m in members))
        return labels
