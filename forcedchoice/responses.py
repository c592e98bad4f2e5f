"""Answers to a form or to rating-scale items, in one coding whatever file they came from."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from forcedchoice.arrays import Codes, Flags

SKIPPED = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Answers:
    """`answers` is (respondents, questions), from 1 to `categories` or SKIPPED.

    `extras` holds the file's other columns, such as groups, as text.
    """

    ids: tuple[str, ...]
    answers: Codes
    categories: int
    extras: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def without(self, ids: Collection[str]) -> Self:
        excluded = set(ids)
        return self.keep(np.array([name not in excluded for name in self.ids])) if excluded else self

    def keep(self, rows: Flags) -> Self:
        chosen = np.flatnonzero(rows).tolist()
        return replace(
            self,
            ids=tuple(self.ids[row] for row in chosen),
            answers=self.answers[chosen],
            extras={name: tuple(cells[row] for row in chosen) for name, cells in self.extras.items()},
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Responses(Answers):
    """Answers to a form, one column for each of `Form.comparisons`.

    1 means that the first statement fits (much) better, and `categories` that the second does. More than two
    categories need a form of pairs alone. A ranking gives all of its block's comparisons. Most and least, or
    a partial ranking, gives those that follow from it and skips the others. No block holds a cycle.
    """


@dataclass(frozen=True, eq=False, kw_only=True)
class Ratings(Answers):
    """Rating-scale answers, one column for each of `items`, not reverse-scored."""

    items: tuple[str, ...]
