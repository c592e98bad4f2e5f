"""Statements, the bank that holds them, and the correlations of their traits."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
import pydantic
from pydantic import ConfigDict, Field

from forcedchoice.arrays import Floats
from forcedchoice.errors import InputError

Name = Annotated[str, Field(min_length=1, max_length=200)]

# Published tables are rounded, so the two halves of a matrix can differ in the last digit.
ROUNDING = 0.0051


@pydantic.dataclasses.dataclass(frozen=True, config=ConfigDict(allow_inf_nan=False))
class Statement:
    """A statement with utility `intercept + loading * trait + error`, the error's variance `uniqueness`."""

    item: Name
    trait: Name
    text: Annotated[str, Field(max_length=2000)] = ""
    keying: Literal[1, -1] | None = None
    loading: Annotated[float, Field(gt=-1, lt=1)] | None = None
    loading_se: Annotated[float, Field(ge=0)] | None = None
    intercept: float = 0.0
    uniqueness: Annotated[float, Field(gt=0)] | None = None
    desirability: float | None = None
    enemies: tuple[str, ...] = ()
    alpha: Annotated[float, Field(gt=0)] | None = None
    delta: float | None = None
    tau: float | None = None
    tags: dict[str, str] = field(default_factory=dict, hash=False)

    @property
    def key(self) -> int:
        """1 or -1, from the keying or else the sign of the loading; 0 if neither gives a direction."""
        return self.keying or int(np.sign(self.loading or 0))


def traits_of(statements: Iterable[Statement]) -> tuple[str, ...]:
    """The traits in order of first appearance: the order of every trait axis."""
    return tuple(dict.fromkeys(statement.trait for statement in statements))


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


@dataclass(frozen=True)
class Correlations:
    """A positive definite correlation matrix with named traits."""

    traits: tuple[str, ...]
    values: tuple[tuple[float, ...], ...]

    def __post_init__(self) -> None:
        size = len(self.traits)
        if not size or len(self.values) != size or any(len(row) != size for row in self.values):
            raise InputError("The correlations need one row and one column for each trait.")
        if twice := repeated(self.traits):
            raise InputError(f"The correlations list {twice[0]} twice.")
        matrix = np.array(self.values)
        for wrong, rule in (
            (~(np.abs(matrix) <= 1 + 1e-9), "must be a number from -1 to 1"),
            (np.diag(np.abs(np.diag(matrix) - 1) > 1e-6), "must be 1"),
            (np.abs(matrix - matrix.T) > ROUNDING, "differs above and below the diagonal"),
        ):
            if wrong.any():
                row, column = np.argwhere(wrong)[0]
                raise InputError(f"The correlation of {self.traits[row]} with {self.traits[column]} {rule}.")
        if np.linalg.eigvalsh(self.matrix(self.traits))[0] < 1e-8:
            raise InputError(
                "These correlations cannot all hold at once (the matrix is not positive definite). "
                "Check for a wrong sign, or for two traits that are the same."
            )

    @classmethod
    def from_matrix(cls, traits: Sequence[str], matrix: Floats) -> "Correlations":
        return cls(tuple(traits), tuple(map(tuple, matrix.tolist())))

    def matrix(self, traits: Sequence[str]) -> Floats:
        """The matrix of the given traits, in that order."""
        if missing := [trait for trait in traits if trait not in self.traits]:
            raise InputError(f"The correlations lack these traits: {', '.join(missing)}.")
        order = [self.traits.index(trait) for trait in traits]
        chosen: Floats = np.array(self.values)[np.ix_(order, order)]
        return (chosen + chosen.T) / 2


def correlation_matrix(correlations: Correlations | None, traits: Sequence[str]) -> Floats:
    """Traits without known correlations count as independent."""
    return correlations.matrix(traits) if correlations else np.eye(len(traits))


@dataclass(frozen=True)
class Bank:
    statements: tuple[Statement, ...]
    correlations: Correlations | None = None

    def __post_init__(self) -> None:
        if twice := repeated(statement.item for statement in self.statements):
            raise InputError(f"The bank lists statement {twice[0]} twice.")
        correlation_matrix(self.correlations, self.traits)

    @cached_property
    def traits(self) -> tuple[str, ...]:
        return traits_of(self.statements)
