"""The table of respondents, searched, filtered and sorted on the server."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from apps.fitting.actions import FLAGS
from forcedchoice.arrays import Floats, Integers
from forcedchoice.diagnostics.result import Respondents
from forcedchoice.scores import DECIMALS, Scores

SHOWN = {"": "Everyone", "flagged": "Flagged for either", **FLAGS}


@dataclass(frozen=True)
class ScoreTable:
    scores: Scores
    respondents: Respondents

    def rows(self, query: Mapping[str, Any]) -> Integers:
        """As `search` (part of an id), `show` (one of SHOWN) and `sort` (a column, or minus it) ask."""
        kept = np.ones(len(self.scores.ids), bool)
        if search := query.get("search", "").strip().casefold():
            kept &= [search in name.casefold() for name in self.scores.ids]
        if (show := query.get("show")) and show in SHOWN:
            kept &= getattr(self.respondents, show)
        rows, sort = np.flatnonzero(kept), query.get("sort", "")
        descending, column = sort.startswith("-"), sort.removeprefix("-")
        if column == "id":
            # Shorter first, so that 9 comes before 10.
            keys = [(len(name), name.casefold()) for name in self.scores.ids]
            return np.array(sorted(rows.tolist(), key=keys.__getitem__, reverse=descending), dtype=int)
        if (values := self._numbers().get(column)) is None:
            return rows
        return rows[np.argsort(-values[rows] if descending else values[rows], kind="stable")]

    def records(self, rows: Iterable[int]) -> list[dict[str, Any]]:
        return [self._record(row) for row in rows]

    def _numbers(self) -> dict[str, Floats | Integers]:
        return {
            "answered": self.scores.answered,
            "person_fit": self.respondents.person_fit,
            "longest_run": self.respondents.longest_runs,
            "same_answer_share": self.respondents.same_shares,
            **{f"score:{trait}": self.scores.values[:, at] for at, trait in enumerate(self.scores.traits)},
        }

    def _record(self, row: int) -> dict[str, Any]:
        scores, respondents = self.scores, self.respondents
        by_trait = np.round([scores.values[row], scores.errors[row], respondents.classical[row]], DECIMALS)
        return {
            "number": int(row) + 1,
            "id": scores.ids[row],
            "answered": int(scores.answered[row]),
            "person_fit": _defined(respondents.person_fit[row]),
            "misfit": bool(respondents.misfit[row]),
            "longest_run": int(respondents.longest_runs[row]),
            "same_answer_share": _defined(respondents.same_shares[row]),
            "straight_lining": bool(respondents.straight_lining[row]),
            "traits": [
                {"trait": trait, "score": score, "se": error, "classical": points}
                for trait, (score, error, points) in zip(scores.traits, by_trait.T.tolist(), strict=True)
            ],
        }


def _defined(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 3)
