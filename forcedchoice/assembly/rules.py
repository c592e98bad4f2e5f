"""The rules of one request, with the defaults filled in where the user stated nothing."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forcedchoice.arrays import Flags, Floats, Integers
from forcedchoice.assembly.options import AssemblyOptions
from forcedchoice.assembly.pool import Pool
from forcedchoice.bank import repeated
from forcedchoice.errors import InputError
from forcedchoice.planning import ASSUMED_LOADING

# 3.6 - 3.1 exceeds 0.5 in floating point.
ROUNDING = 1e-9


@dataclass(frozen=True)
class Defaults:
    """Rules that stand in for unstated ones. Unlike those, they give way if the bank cannot meet them."""

    gap_in_sds: float | None = 0.5
    rated_only: bool = True
    min_loading: float = 0.2
    trait_tolerance: int | None = 0
    equal_keying: bool = True


NO_DEFAULTS = Defaults(None, False, 0.0, None, False)


@dataclass(frozen=True)
class TagGroup:
    """Values of a tag that are used equally often, each with the statements that carry it."""

    label: str
    members: dict[str, list[int]]


@dataclass(frozen=True)
class Rules:
    """Statements are indices into the pool. Counts apply to each of several parallel forms."""

    pool: Pool
    options: AssemblyOptions
    defaults: Defaults

    @property
    def places(self) -> int:
        return self.options.blocks * self.options.size

    @cached_property
    def max_gap(self) -> float | None:
        if self.options.max_gap is not None or self.options.min_agreement is not None:
            return self.options.max_gap
        if self.defaults.gap_in_sds is None or not self.pool.rated.any():
            return None
        return self.defaults.gap_in_sds * self.pool.desirability_sd

    @property
    def min_loading(self) -> float:
        return self.defaults.min_loading if self.options.min_loading is None else self.options.min_loading

    @cached_property
    def mixed_blocks(self) -> int | None:
        """The share as the nearest whole number of blocks."""
        if self.options.mixed_share is not None:
            return math.floor(self.options.mixed_share * self.options.blocks + 0.5 + ROUNDING)
        # With nothing to match desirability on, a mixed-keyed block has an obviously better answer.
        unmatched = not self.pool.rated.any() and self.options.min_agreement is None
        return 0 if unmatched and self.defaults.equal_keying else None

    @cached_property
    def locked(self) -> tuple[tuple[int, ...], ...]:
        blocks = []
        for entry in self.options.locked:
            items = locked_items(entry, self.pool.items)
            if len(items) > self.options.size or repeated(items):
                raise InputError(
                    f"Locked block {entry} needs up to {self.options.size} different statements."
                )
            blocks.append(tuple(self.pool.find(item) for item in items))
        return tuple(blocks)

    @cached_property
    def required(self) -> Flags:
        required = np.zeros(len(self.pool.statements), dtype=bool)
        required[[self.pool.find(item) for item in self.options.required]] = True
        required[[index for block in self.locked for index in block]] = True
        return required

    @cached_property
    def barred(self) -> dict[str, Flags]:
        """The statements that cannot be used, by reason. No default bars a required statement."""
        pool, options = self.pool, self.options
        excluded = np.zeros(len(pool.statements), dtype=bool)
        for item in options.excluded:
            if item in pool.index or item not in pool.items:
                excluded[pool.find(item)] = True
        barred = {"is on the excluded list": excluded}
        if self.min_loading:
            weak = pool.strength < self.min_loading
            stated = options.min_loading is not None
            barred[f"has a loading under {self.min_loading:g}"] = weak if stated else weak & ~self.required
            if stated and (self.min_loading > ASSUMED_LOADING or not np.isnan(pool.strength).all()):
                barred["has no loading"] = np.isnan(pool.strength)
        if options.max_gap is not None or options.objective == "desirability":
            barred["has no desirability"] = ~pool.rated
        elif self.max_gap is not None and self.defaults.rated_only:
            barred["has no desirability"] = ~pool.rated & ~self.required
        if pool.agreement is not None and options.uses_agreement:
            barred["has no desirability ratings"] = np.isnan(np.diag(pool.agreement))
        return barred

    @cached_property
    def usable(self) -> Flags:
        usable: Flags = ~np.logical_or.reduce(list(self.barred.values()))
        return usable

    @cached_property
    def supply(self) -> Integers:
        """The most places that each trait can fill in a form."""
        statements = np.bincount(self.pool.trait[self.usable], minlength=len(self.pool.traits))
        supply: Integers = statements // self.options.forms * self.options.reuse
        return np.minimum(supply, self.options.blocks)

    @cached_property
    def trait_limits(self) -> tuple[Integers, Integers]:
        """The fewest and the most places for each trait."""
        options, traits = self.options, self.pool.traits
        exact = np.array([options.per_trait.get(trait, 0) for trait in traits])
        free = exact == 0
        low, high = np.where(free, 1, exact), np.where(free, options.blocks, exact)
        shared = self.places - int(exact.sum())
        ranged = options.min_per_trait or options.max_per_trait
        if options.balance in ("traits", "pairings") and free.any():
            low[free], high[free] = even_limits(shared, int(free.sum()), options.tolerance)
        elif options.balance is None and not ranged and self.defaults.trait_tolerance is not None:
            supply = Rules(self.pool, options, NO_DEFAULTS).supply[free]
            # Traits with few statements give all that they have, and the others share the rest.
            level = next((n for n in range(options.blocks) if np.minimum(supply, n + 1).sum() > shared), None)
            if level is None:
                level = options.blocks
            tolerance = options.tolerance + self.defaults.trait_tolerance
            spare = int(np.minimum(supply, level).sum() < shared)
            low[free], high[free] = np.minimum(supply, level) - tolerance, level + spare + tolerance
        most = min(options.max_per_trait or options.blocks, options.blocks)
        return np.maximum(low, options.min_per_trait or 1), np.minimum(high, most)

    @cached_property
    def pairing_limits(self) -> tuple[int, int] | None:
        """The fewest and the most blocks in which any two traits meet."""
        if self.options.balance != "pairings":
            return None
        meetings = self.options.blocks * math.comb(self.options.size, 2)
        return even_limits(meetings, math.comb(len(self.pool.traits), 2), self.options.tolerance)

    @cached_property
    def tag_groups(self) -> tuple[TagGroup, ...]:
        """A tag whose values each belong to one trait, as facets do, is balanced within each trait."""
        groups = []
        for wanted in self.options.balance_tags:
            members: dict[str, list[int]] = {}
            for index, statement in enumerate(self.pool.statements):
                for tag, value in statement.tags.items():
                    if value and tag.casefold() == wanted.casefold():
                        members.setdefault(value, []).append(index)
            if not members:
                known = ", ".join(sorted({tag for each in self.pool.statements for tag in each.tags}))
                raise InputError(f"The bank has no tag {wanted}. It has {known or 'no tags'}.")
            owners = {value: set(self.pool.trait[indices].tolist()) for value, indices in members.items()}
            if any(len(traits) > 1 for traits in owners.values()):
                groups.append(TagGroup(wanted, members))
                continue
            for index, trait in enumerate(self.pool.traits):
                if own := {value: members[value] for value in members if owners[value] == {index}}:
                    groups.append(TagGroup(f"{wanted} within {trait}", own))
        return tuple(groups)

    @cached_property
    def trait_weights(self) -> Floats:
        weights = np.array([self.options.weights.get(trait, 1.0) for trait in self.pool.traits])
        if not weights.any():
            raise InputError("At least one trait needs a weight above 0.")
        shares: Floats = weights / weights.sum()
        return shares


def locked_items(entry: str, known: Collection[str]) -> list[str]:
    """A name may itself hold a plus sign, as `E1+` does, if the joining ones have spaces around them."""
    parts = [entry] if entry in known else [part.strip() for part in entry.split(" + ")]
    return [item.strip() for part in parts for item in ([part] if part in known else part.split("+"))]


def even_limits(total: int, parts: int, tolerance: int) -> tuple[int, int]:
    return max(total // parts - tolerance, 0), -(-total // parts) + tolerance
