"""A finished fit, and its tables."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from forcedchoice.arrays import Columns, Flags
from forcedchoice.bank import Correlations
from forcedchoice.form import Form
from forcedchoice.scores import DECIMALS, Scores
from forcedchoice.stan.report import SamplingReport
from forcedchoice.storage import Stored
from forcedchoice.thurstonian.design import Parameters
from forcedchoice.thurstonian.estimates import Reported
from forcedchoice.thurstonian.findings import contradicts_key
from forcedchoice.thurstonian.key import ScoringKey
from forcedchoice.thurstonian.options import FitOptions

KEY_FILE, RECORD_FILE, SCORES_FILE = "key.json", "fit.json", "scores.npz"


class Record(Stored):
    """All of a fit but its key and its respondents."""

    version: Literal[1] = 1
    options: FitOptions
    values: Reported
    errors: Reported
    converged: bool
    warnings: tuple[str, ...]
    sampling: SamplingReport | None  # Stan's
    seconds: float
    versions: dict[str, str]


@dataclass(frozen=True, eq=False)
class Fit:
    key: ScoringKey
    record: Record
    scores: Scores
    nearby: tuple[Parameters, ...] = ()  # posterior draws pulled in by `uncertainty.PULL`; not saved

    @property
    def form(self) -> Form:
        return self.key.form

    @property
    def contradicts_key(self) -> Flags:
        """For each of `form.statements`."""
        return contradicts_key(self.key.design, self.record.values, self.record.errors)

    @property
    def correlations(self) -> Correlations:
        return Correlations.from_matrix(self.form.traits, self.record.values.correlations.round(8))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.key.write(folder / KEY_FILE)
        self.record.write(folder / RECORD_FILE)
        self.scores.write(folder / SCORES_FILE)

    @classmethod
    def load(cls, folder: Path) -> "Fit":
        return cls(
            ScoringKey.read(folder / KEY_FILE),
            Record.read(folder / RECORD_FILE),
            Scores.read(folder / SCORES_FILE),
        )

    def item_columns(self) -> Columns:
        """A row for each statement in a block. A pair's thresholds stand on both of its rows."""
        design, slots = self.key.design, self.key.design.slot_statements
        blocks = [self.form.blocks[block].name for block in design.slot_blocks]
        statements = [design.statements[slot] for slot in slots]
        off = np.isin(blocks, self.key.excluded_blocks)
        values, errors = self.record.values, self.record.errors
        numbers = {
            "loading": values.loadings[slots],
            "loading_se": errors.loadings[slots],
            "uniqueness": 1 - values.loadings[slots] ** 2,
            "intercept": values.intercepts,
            "intercept_se": errors.intercepts,
        }
        if not self.form.all_pairs:
            numbers |= {"utility_sd": values.utility_sds, "utility_sd_se": errors.utility_sds}
        in_pair = np.where(design.sizes == 2, 1, np.nan)[design.slot_blocks]
        for index in range(design.categories - 1 if len(design.pair_columns) else 0):
            for suffix, source in (("", values), ("_se", errors)):
                by_block = source.thresholds[design.column_starts[:-1], index]
                numbers[f"threshold_{index + 1}{suffix}"] = by_block[design.slot_blocks] * in_pair
        return {
            "block": blocks,
            "position": np.arange(len(slots)) - design.slot_starts[design.slot_blocks] + 1,
            "item": [statement.item for statement in statements],
            "trait": [statement.trait for statement in statements],
            "text": [statement.text for statement in statements],
            "keying": [statement.key or None for statement in statements],
            **{name: np.where(off, np.nan, column.round(DECIMALS)) for name, column in numbers.items()},
            "flag": np.select(
                [off, self.contradicts_key[slots]], ["switched off", "contradicts key"], ""
            ).tolist(),
        }

    def correlation_error_columns(self) -> Columns:
        errors = self.record.errors.correlations.round(DECIMALS)
        return {"trait": self.form.traits, **dict(zip(self.form.traits, errors, strict=True))}

    def summary(self) -> dict[str, Any]:
        scores, record = self.scores, self.record
        return {
            "respondents": len(scores.ids),
            "categories": self.key.categories,
            "reliability": dict(zip(scores.traits, scores.reliabilities.round(4).tolist(), strict=True)),
            "person_mean_recovery": round(scores.person_mean_recovery, 4),
            "ipsative": scores.ipsative,
            **record.model_dump(
                mode="json", include={"converged", "warnings", "options", "seconds", "versions"}
            ),
            **({"sampling": _sampling_summary(record.sampling)} if record.sampling else {}),
        }


def _sampling_summary(report: SamplingReport) -> dict[str, float]:
    names = ("chains", "warmup", "draws", "r_hat", "bulk_ess", "tail_ess", "divergences")
    return {name: getattr(report, name) for name in names}
