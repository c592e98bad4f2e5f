"""What a calibration found, and the bank that follows from it."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from scipy.linalg import fractional_matrix_power

from forcedchoice.arrays import Columns
from forcedchoice.bank import Bank, Correlations, Statement, traits_of
from forcedchoice.calibration.options import CalibrationOptions
from forcedchoice.planning import ALREADY_SHRUNK
from forcedchoice.storage import Stored

Flag = Literal["miskeyed", "weak", "cross-loading"]


class CalibratedStatement(Stored):
    """Parameters are standardised, and refer to the statement as worded, not reverse-scored."""

    item: str
    trait: str
    text: str
    respondents: int
    loading: float
    loading_se: float
    intercept: float
    intercept_se: float
    thresholds: tuple[float, ...]
    item_rest: float | None
    alpha_if_dropped: float | None
    # The other trait that it loads on most, among those on which it clearly loads.
    cross_trait: str | None
    cross_loading: float | None
    flags: tuple[Flag, ...]

    @property
    def uniqueness(self) -> float:
        return 1 - self.loading**2

    @property
    def uniqueness_se(self) -> float:
        return 2 * abs(self.loading) * self.loading_se


class Scale(Stored):
    trait: str
    statements: int
    alpha: float | None
    omega: float


class Calibration(Stored):
    version: Literal[1] = 1
    options: CalibrationOptions
    versions: dict[str, str]
    respondents: int
    missing_share: float
    statements: tuple[CalibratedStatement, ...]
    scales: tuple[Scale, ...]
    correlations: tuple[tuple[float, ...], ...]
    correlation_ses: tuple[tuple[float, ...], ...]
    converged: bool
    warnings: tuple[str, ...]

    @property
    def traits(self) -> tuple[str, ...]:
        return tuple(scale.trait for scale in self.scales)

    def applied_to(self, bank: Bank) -> Bank:
        """The bank with the new parameters. A statement since moved to another trait keeps its own."""
        found = {(row.item, row.trait): row for row in self.statements}
        statements = tuple(
            _updated(statement, found[key])
            if (key := (statement.item, statement.trait)) in found
            else statement
            for statement in bank.statements
        )
        return Bank(statements, self.merged_correlations(bank))

    def merged_correlations(self, bank: Bank) -> Correlations:
        """Traits outside the pilot keep their correlations with each other.

        Those with the piloted traits are carried through the change of basis, so the whole stays valid.
        """
        traits = traits_of(bank.statements)
        merged = bank.correlations.matrix(traits) if bank.correlations else np.eye(len(traits))
        piloted = [trait for trait in traits if trait in self.traits]
        if piloted:
            rows = [traits.index(trait) for trait in piloted]
            new = Correlations(self.traits, self.correlations).matrix(piloted)
            basis = np.eye(len(traits))
            old = merged[np.ix_(rows, rows)]
            basis[np.ix_(rows, rows)] = fractional_matrix_power(new, 0.5) @ fractional_matrix_power(old, -0.5)
            merged = basis @ merged @ basis.T
        return Correlations.from_matrix(traits, merged.round(4) + 0.0)

    def summary(self) -> dict[str, Any]:
        """All but the long tables."""
        summary = self.model_dump(mode="json", exclude={"statements", "correlations", "correlation_ses"})
        return summary | {"flagged": {row.item: row.flags for row in self.statements if row.flags}}

    def tables(self) -> dict[str, Columns]:
        return {
            "statements": self._statement_columns(),
            "scales": {name: [getattr(scale, name) for scale in self.scales] for name in Scale.model_fields},
            "trait_pairs": self._correlation_columns(),
        }

    def _statement_columns(self) -> Columns:
        rows = self.statements
        names = (
            *("item", "trait", "text", "respondents", "loading", "loading_se", "intercept", "intercept_se"),
            *("uniqueness", "uniqueness_se", "item_rest", "alpha_if_dropped", "cross_trait", "cross_loading"),
        )
        thresholds = np.array([row.thresholds for row in rows]).T
        return {
            **{name: [getattr(row, name) for row in rows] for name in names},
            "flags": [", ".join(row.flags) for row in rows],
            **{f"threshold_{number}": values for number, values in enumerate(thresholds, 1)},
        }

    def _correlation_columns(self) -> Columns:
        first, second = np.triu_indices(len(self.scales), 1)
        return {
            "trait": [self.traits[at] for at in first],
            "other_trait": [self.traits[at] for at in second],
            "correlation": np.array(self.correlations)[first, second],
            "correlation_se": np.array(self.correlation_ses)[first, second],
        }


def _updated(statement: Statement, row: CalibratedStatement) -> Statement:
    """The uniqueness is left to its default, 1 - loading², so that it follows a later edit of the loading."""
    # Only clear evidence overturns a key.
    direction = statement.key if statement.key and "miskeyed" not in row.flags else row.loading
    return replace(
        statement,
        keying=1 if direction >= 0 else -1,
        loading=float(np.clip(round(row.loading, 3), -0.999, 0.999)),
        loading_se=round(row.loading_se, 4),
        intercept=round(row.intercept, 3),
        uniqueness=None,
        tags=statement.tags | ALREADY_SHRUNK,
    )
