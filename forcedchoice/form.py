"""A form: blocks of statements, with its own copy of their parameters."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from forcedchoice.bank import Correlations, Statement, correlation_matrix, repeated, traits_of
from forcedchoice.errors import InputError

BLOCK_SIZES = (2, 3, 4)
MAX_CATEGORIES = 11


@dataclass(frozen=True)
class Block:
    name: str
    statements: tuple[Statement, ...]

    def __post_init__(self) -> None:
        if len(self.statements) not in BLOCK_SIZES:
            raise InputError(f"Blocks hold 2 to 4 statements, but {self.name} has {len(self.statements)}.")
        if twice := repeated(statement.item for statement in self.statements):
            raise InputError(f"Block {self.name} holds statement {twice[0]} twice.")

    @property
    def mixed_keyed(self) -> bool:
        return len({statement.key for statement in self.statements}) > 1


class Comparison(NamedTuple):
    """Two statements of one block, as indices from 0, with `first` < `second`."""

    block: int
    first: int
    second: int


@dataclass(frozen=True)
class Form:
    blocks: tuple[Block, ...]
    correlations: Correlations | None = None

    def __post_init__(self) -> None:
        if not self.blocks:
            raise InputError("The form has no blocks.")
        if twice := repeated(block.name for block in self.blocks):
            raise InputError(f"The form has two blocks named {twice[0]}.")
        first_use = {statement.item: statement for statement in self.statements}
        for block in self.blocks:
            for statement in block.statements:
                earlier = first_use[statement.item]
                if (statement.trait, statement.key) != (earlier.trait, earlier.key):
                    raise InputError(f"Statement {statement.item} appears with different traits or keys.")
        correlation_matrix(self.correlations, self.traits)

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        """Each statement once, in order of first use."""
        first_use: dict[str, Statement] = {}
        for block in self.blocks:
            for statement in block.statements:
                first_use.setdefault(statement.item, statement)
        return tuple(first_use.values())

    @cached_property
    def traits(self) -> tuple[str, ...]:
        return traits_of(self.statements)

    @cached_property
    def comparisons(self) -> tuple[Comparison, ...]:
        """One per pair, three per triplet and six per quad, block by block: the columns of the answers."""
        return tuple(
            Comparison(index, first, second)
            for index, block in enumerate(self.blocks)
            for first, second in combinations(range(len(block.statements)), 2)
        )

    @cached_property
    def columns(self) -> tuple[slice, ...]:
        """For each block, its range among the comparisons."""
        ranges, start = [], 0
        for block in self.blocks:
            size = len(block.statements)
            ranges.append(slice(start, start := start + size * (size - 1) // 2))
        return tuple(ranges)

    @property
    def all_pairs(self) -> bool:
        return all(len(block.statements) == 2 for block in self.blocks)
