"""Changing a form by hand, with the predicted effect of each possible swap."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from forcedchoice.arrays import Floats, Integers
from forcedchoice.assembly.assembling import Assembly
from forcedchoice.assembly.checking import broken_in_block, broken_rules
from forcedchoice.assembly.options import PRECISION_OBJECTIVES, AssemblyOptions
from forcedchoice.assembly.pool import Pool
from forcedchoice.assembly.prediction import Population, Prediction
from forcedchoice.assembly.rules import NO_DEFAULTS, Rules, locked_items
from forcedchoice.assembly.search.objective import assess, update
from forcedchoice.assembly.search.problem import EMPTY, Goal, goal_of
from forcedchoice.assembly.summary import attained, summarise
from forcedchoice.bank import Bank, Statement
from forcedchoice.compiling import compiled
from forcedchoice.errors import InputError, listed
from forcedchoice.form import BLOCK_SIZES, Block, Form
from forcedchoice.responses import Ratings

SUGGESTIONS = 10
MOST_CHECKED = 500

Rows = dict[str, list[int]]


class Edit(BaseModel):
    """Put `item` at a block's `position`, counted from 1. Without an item, remove the block."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    block: str
    position: int = Field(default=1, ge=1)
    item: str | None = None


@dataclass(frozen=True)
class Suggestion:
    statement: Statement
    # The block that the statement comes from, and that gets the present one in exchange.
    exchanged_with: str | None
    prediction: Prediction
    broken_rules: tuple[str, ...]


class Draft:
    """A form with edits, judged by the rules that it was assembled under.

    `spares` are the statements on offer. Where the form has its own copy of one, that copy counts.
    `elsewhere` names those that its parallel forms use.
    """

    def __init__(
        self,
        original: Assembly,
        spares: Sequence[Statement],
        edits: Sequence[Edit] = (),
        ratings: Ratings | None = None,
        elsewhere: Collection[str] = (),
    ) -> None:
        form, self.original = original.form, original.summary
        own = {statement.item for statement in form.statements}
        self.bank_changed = _why_incomparable(original, spares)
        others = [each for each in spares if each.item not in own and each.item not in elsewhere]
        if self.bank_changed:
            others = []
        bank = Bank(
            (*form.statements, *(each for each in others if each.trait in form.traits)), form.correlations
        )
        self.options = _options_for(
            original, {statement.item for statement in bank.statements}, bool(ratings)
        )
        self.pool = Pool(bank, self.options, ratings)
        recipe = self.original.recipe
        if recipe:
            self.pool.desirability_sd = recipe.desirability_sd
        self.rows = {
            block.name: [self.pool.find(each.item) for each in block.statements] for block in form.blocks
        }
        defaults = recipe.defaults if recipe else NO_DEFAULTS
        self.rules = Rules(self.pool, self.options, defaults)
        # What an uploaded form does anyway, or what only a change to the bank has made a breach.
        self.excused = set(self._broken(self.rows)) - set(recipe.broken_rules if recipe else ())
        for edit in edits:
            self._check_place(edit.block, edit.position)
            if edit.item is None:
                del self.rows[edit.block]
            elif self.bank_changed and edit.item not in own:
                raise InputError(self.bank_changed)
            else:
                self.rows |= self._swap(edit.block, edit.position, self.pool.find(edit.item), self._homes())
        self.form = Form(
            tuple(Block(name, self._statements(row)) for name, row in self.rows.items()), form.correlations
        )
        self.rules = Rules(self.pool, self.options.but(blocks=len(self.rows)), defaults)
        self.broken_rules = tuple(rule for rule in self._broken(self.rows) if rule not in self.excused)

    def finish(self) -> Assembly:
        original, recipe = self.original, self.original.recipe
        if recipe:
            # The bound holds for forms of the same length that keep the rules.
            bound = None if self.broken_rules or len(self.rows) != original.blocks else recipe.bound
            recipe = recipe.model_copy(update={"broken_rules": self.broken_rules, "bound": bound})
        return Assembly(self.form, summarise(self.form, original.categories, original.prior, recipe))

    def suggest(self, block: str, position: int, search: str = "") -> list[Suggestion]:
        """The best swaps that break no further rule. A `search` by name, trait or text finds others too."""
        self._check_place(block, position)
        wanted, homes = search.casefold().strip(), self._homes()
        swaps = [
            self._swap(block, position, index, homes)
            for index, each in enumerate(self.pool.statements)
            if index not in self.rows[block]
            and each.trait in self.form.traits
            and wanted in f"{each.item} {each.trait} {each.text}".casefold()
        ]
        swaps = [swap for swap in swaps if all(len(set(row)) == len(row) for row in swap.values())]
        ranked = [swaps[index] for index in np.argsort(-self._rough_values(swaps), kind="stable")]
        ranked.sort(key=self._breaks_a_block)
        sound: list[tuple[Rows, tuple[str, ...]]] = []
        unsound: list[tuple[Rows, tuple[str, ...]]] = []
        for swap in ranked[:MOST_CHECKED]:
            if len(sound) == SUGGESTIONS or (not wanted and self._breaks_a_block(swap)):
                break
            broken = tuple(self._new(self._broken(self.rows | swap)))
            (unsound if broken else sound).append((swap, broken))
        chosen = (sound + unsound if wanted else sound)[:SUGGESTIONS]

        original = self.original
        population = Population(self.form.traits, self.form.correlations, original.categories, original.prior)
        precision = population.precision([each.statements for each in self.form.blocks])
        suggestions = []
        for swap, broken in chosen:
            changed = precision.copy()
            for name, row in swap.items():
                population.add(changed, self._statements(self.rows[name]), -1)
                population.add(changed, self._statements(row), 1)
            arrival = self.pool.statements[swap[block][position - 1]]
            other = next((name for name in swap if name != block), None)
            suggestions.append(Suggestion(arrival, other, population.predict(changed), broken))
        return sorted(
            suggestions,
            key=lambda each: (bool(each.broken_rules), -attained(each.prediction, self.options)[1]),
        )

    def _check_place(self, block: str, position: int) -> None:
        if block not in self.rows:
            raise InputError(f"The form has no block {block}.")
        if not 1 <= position <= len(self.rows[block]):
            raise InputError(f"Block {block} has no position {position}.")

    def _homes(self) -> dict[int, list[str]]:
        """The blocks that each statement is in."""
        homes: dict[int, list[str]] = defaultdict(list)
        for name, row in self.rows.items():
            for index in row:
                homes[index].append(name)
        return homes

    def _swap(self, block: str, position: int, arriving: int, homes: dict[int, list[str]]) -> Rows:
        """The blocks that change. A statement that cannot be used once more trades places."""
        row = list(self.rows[block])
        leaving, row[position - 1] = row[position - 1], arriving
        if arriving in self.rows[block]:
            row[self.rows[block].index(arriving)] = leaving
            return {block: row}
        if len(homes[arriving]) < self.options.reuse:
            return {block: row}
        home = homes[arriving][0]
        return {
            block: row,
            home: [leaving if index == arriving else index for index in self.rows[home]],
        }

    def _statements(self, row: Sequence[int]) -> tuple[Statement, ...]:
        return tuple(self.pool.statements[index] for index in row)

    def _breaks_a_block(self, swap: Rows) -> bool:
        return any(any(self._new(broken_in_block(self.rules, row))) for row in swap.values())

    def _broken(self, rows: Rows) -> Iterator[str]:
        return broken_rules(self.rules, [list(rows.values())])

    def _new(self, broken: Iterator[str]) -> Iterator[str]:
        return (rule for rule in broken if rule not in self.broken_rules and rule not in self.excused)

    def _rough_values(self, swaps: Sequence[Rows]) -> Floats:
        objective = (
            self.options.objective if self.options.objective in PRECISION_OBJECTIVES else "reliability"
        )
        goal = goal_of(self.rules, np.arange(len(self.pool.statements)), objective)
        before = [_padded([self.rows[name] for name in swap], 2) for swap in swaps]
        after = [_padded(list(swap.values()), 2) for swap in swaps]
        changes = np.array([before, after], dtype=np.int64).reshape(2, len(swaps), 2, max(BLOCK_SIZES))
        return _values(goal, np.array(_padded(list(self.rows.values()), 0)), changes[0], changes[1])


def _why_incomparable(original: Assembly, spares: Sequence[Statement]) -> str | None:
    """The form's copies cannot be matched with statements on another scale, or that point the other way."""
    in_bank = {statement.item: statement for statement in spares}
    pairs = [(own, in_bank[own.item]) for own in original.form.statements if own.item in in_bank]
    rated_anew = sum(own.desirability != other.desirability for own, other in pairs)
    agreeing: Counter[str] = Counter()
    for own, other in pairs:
        agreeing[own.trait] += own.key * other.key
    if original.summary.recipe and rated_anew > len(pairs) / 2:
        cause = "The bank no longer has the desirability values that this form was matched on"
    elif turned := [trait for trait, balance in agreeing.items() if balance < 0]:
        cause = f"The bank and this form key {listed(turned)} in opposite directions"
    else:
        return None
    return f"{cause}, so only the form's own statements can trade places. To use others, assemble it again."


def _options_for(original: Assembly, on_offer: set[str], rated: bool) -> AssemblyOptions:
    form, summary = original.form, original.summary
    uses = Counter(statement.item for block in form.blocks for statement in block.statements)
    if summary.recipe is None:
        # An uploaded form comes with no rules but those that it keeps already.
        plain = AssemblyOptions(blocks=len(form.blocks), size=summary.sizes[0], categories=summary.categories)
        return plain.but(reuse=max(uses.values()))
    options = summary.recipe.options
    # What was asked of a set of parallel forms binds each only as far as it holds the statements.
    own = set(uses) if options.forms > 1 else on_offer
    options = options.but(
        forms=1,
        traits=[],
        weights={trait: weight for trait, weight in options.weights.items() if trait in form.traits},
        per_trait={trait: count for trait, count in options.per_trait.items() if trait in form.traits},
        excluded=[item for item in options.excluded if item in on_offer],
        required=[item for item in options.required if item in own],
        locked=[entry for entry in options.locked if own.issuperset(locked_items(entry, own))],
    )
    if options.uses_agreement and not rated:
        raise InputError("This form was matched on desirability ratings that have since been deleted.")
    return options


def _padded(rows: Sequence[list[int]], count: int) -> list[list[int]]:
    return [row + [EMPTY] * (max(BLOCK_SIZES) - len(row)) for row in [*rows, *[[]] * (count - len(rows))]]


@compiled
def _values(goal: Goal, rows: Integers, before: Integers, after: Integers) -> Floats:
    """The annealer's objective after each swap."""
    traits = len(goal.correlations)
    covariance, scratch, costs = goal.correlations.copy(), np.zeros(traits), np.zeros((1, traits))
    for row in rows:
        update(goal, covariance, row[row != EMPTY], 1, scratch)
    values = np.zeros(len(before))
    for swap in range(len(before)):
        trial = covariance.copy()
        for row in after[swap]:
            update(goal, trial, row[row != EMPTY], 1, scratch)
        for row in before[swap]:
            update(goal, trial, row[row != EMPTY], -1, scratch)
        values[swap] = assess(goal, trial.reshape(1, traits, traits), costs)
    return values
