"""The statements that assembly can draw on, as arrays."""

from functools import cached_property

import numpy as np

from forcedchoice.arrays import Floats
from forcedchoice.assembly.options import AssemblyOptions
from forcedchoice.assembly.shrinkage import expected_parameters, loading_prior
from forcedchoice.bank import Bank, Statement, correlation_matrix
from forcedchoice.desirability import agreement
from forcedchoice.errors import InputError, listed
from forcedchoice.responses import Ratings

MAX_STATEMENTS = 10_000
MAX_TRAITS = 60


class Pool:
    """The bank's statements of the wanted traits that have a direction, sorted by trait and desirability.

    So the statements of one trait that lie within a gap of another statement are a range of indices.
    """

    def __init__(self, bank: Bank, options: AssemblyOptions, ratings: Ratings | None = None) -> None:
        for names in (options.traits, options.weights, options.per_trait):
            if unknown := [name for name in names if name not in bank.traits]:
                raise InputError(f"The bank has no trait {unknown[0]}. It has {listed(bank.traits, 30)}.")
        self.bank = bank
        wanted = [each for each in bank.statements if not options.traits or each.trait in options.traits]
        keyed = [statement for statement in wanted if statement.key]
        # A trait without a keyed statement is dropped, unless the request names it.
        measured = {statement.trait for statement in keyed} | {*options.traits, *options.per_trait}
        self.traits = tuple(trait for trait in bank.traits if trait in measured)
        if not keyed:
            raise InputError(
                "Assembly needs a keying or a loading for the statements, and the bank has none."
            )
        if len(keyed) > MAX_STATEMENTS or len(self.traits) > MAX_TRAITS:
            raise InputError(
                f"Assembly takes up to {MAX_STATEMENTS:,} statements and {MAX_TRAITS} traits, not "
                f"{len(keyed):,} and {len(self.traits)}. Name the traits that the form should measure."
            )
        self.undirected = [statement for statement in wanted if not statement.key]
        trait = np.array([self.traits.index(statement.trait) for statement in keyed])
        desirability = np.array([statement.desirability for statement in keyed], dtype=float)
        rated = ~np.isnan(desirability)
        self.desirability_sd = float(desirability[rated].std()) if rated.any() else 0.0
        desirability[~rated] = desirability[rated].mean() if rated.any() else 0.0
        order = np.lexsort((desirability, trait))
        self.statements: tuple[Statement, ...] = tuple(keyed[index] for index in order)
        self.trait, self.desirability, self.rated = trait[order], desirability[order], rated[order]
        self.index = {statement.item: index for index, statement in enumerate(self.statements)}
        self.key = np.array([statement.key for statement in self.statements])
        # In the direction of the key, as the bank gives it; NaN if it gives none.
        self.strength = self.key * np.array([each.loading for each in self.statements], dtype=float)
        self.prior = loading_prior(bank.statements)
        self.parameters = expected_parameters(self.statements, self.prior)
        self.correlations = correlation_matrix(bank.correlations, self.traits)
        self.agreement: Floats | None = None
        if options.uses_agreement:
            if ratings is None:
                raise InputError(
                    "Matching on agreement needs raters' desirability ratings of the statements."
                )
            index, weights = options.agreement_index, options.agreement_weights
            self.agreement = agreement(ratings, list(self.index), index, weights)
            if np.isnan(self.agreement).all():
                raise InputError("The desirability ratings cover none of these statements.")

    @cached_property
    def enemies(self) -> tuple[frozenset[int], ...]:
        """Mutual, whichever of the two names the other."""
        enemies: list[set[int]] = [set() for _ in self.statements]
        for index, statement in enumerate(self.statements):
            for other in {self.index[item] for item in statement.enemies if item in self.index} - {index}:
                enemies[index].add(other)
                enemies[other].add(index)
        return tuple(map(frozenset, enemies))

    @cached_property
    def items(self) -> frozenset[str]:
        """Every statement of the bank, usable or not."""
        return frozenset(statement.item for statement in self.bank.statements)

    def find(self, item: str) -> int:
        if item not in self.items:
            raise InputError(f"The bank has no statement {item}.")
        if item not in self.index:
            raise InputError(f"Statement {item} has no key, or its trait is not among those to measure.")
        return self.index[item]
