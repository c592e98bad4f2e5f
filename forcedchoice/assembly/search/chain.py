"""One chain of the Metropolis algorithm, at a fixed temperature."""

import math
from typing import NamedTuple

import numpy as np

from forcedchoice.arrays import Floats, Integers
from forcedchoice.assembly.search.moves import Move, Stream, propose, uniform
from forcedchoice.assembly.search.objective import assess, block_gain, find_slopes, update
from forcedchoice.assembly.search.problem import NOTHING, PRECISION, Goal, Limits, Tally, empty_tally
from forcedchoice.assembly.search.tallying import put, take
from forcedchoice.compiling import inlined, without_allocation


class Workspace(NamedTuple):
    """Each form's error covariance and what follows from it, as it stands and with a move on trial."""

    covariances: Floats
    trial: Floats
    costs: Floats
    slopes: Floats
    scratch: Floats
    # The best forms so far that keep every rule.
    best: Integers


class Status(NamedTuple):
    violations: int
    fewest_violations: int
    best_value: float
    # The price of one violation, in units of the objective.
    penalty: float
    # The mean size of the proposed changes, which sets the scale of the temperature.
    typical_change: float


class Chain:
    """A chain may break rules on its way, at a price that rises for as long as it does."""

    def __init__(self, limits: Limits, goal: Goal, start: Integers, seed: np.random.SeedSequence) -> None:
        self.limits, self.goal = limits, goal
        self.stream = np.asarray(seed.generate_state(1, np.uint64), dtype=np.uint64)
        forms, traits = len(start) // limits.blocks, len(limits.trait_limits)
        self.move = Move(np.zeros(2, dtype=np.int64), *np.zeros((2, 2, start.shape[1]), dtype=np.int64))
        covariances, trial, slopes = np.zeros((3, forms, traits, traits))
        self.work = Workspace(
            covariances, trial, np.zeros((forms, traits)), slopes, np.zeros(traits), start.copy()
        )
        self.status = Status(0, 0, -math.inf, 1.0, 0.0)
        self.return_to_best()

    def return_to_best(self) -> None:
        self.tally, violations = empty_tally(self.limits)
        violations += _fill(self.limits, self.tally, self.work.best)
        self.status = self.status._replace(violations=violations, fewest_violations=violations)

    def run(self, moves: int, temperature: float, *, until_sound: bool = False) -> None:
        state = (self.tally, self.work, self.move, self.stream, self.status)
        self.status = _run(self.limits, self.goal, *state, moves, temperature, until_sound)


@without_allocation
def _fill(limits: Limits, tally: Tally, slots: Integers) -> int:
    violations = 0
    for block in range(len(slots)):
        violations += put(limits, tally, block, slots[block])
    return violations


@without_allocation
def _run(
    limits: Limits,
    goal: Goal,
    tally: Tally,
    work: Workspace,
    move: Move,
    stream: Stream,
    status: Status,
    moves: int,
    temperature: float,
    until_sound: bool,
) -> Status:
    violations, best_value, penalty = status.violations, status.best_value, status.penalty
    fewest, changes, proposals = violations, 0.0, 1
    value = _start_afresh(limits, goal, tally, work)
    drift = 2.0 / (200 * tally.slots.size + 2000)
    for _ in range(moves):
        if violations == 0 and (value > best_value or goal.kind == NOTHING):
            best_value = value
            _copy(tally.slots, work.best)
        if until_sound and violations == 0:
            break
        if goal.kind != NOTHING:
            penalty = max(penalty * (1 + 4 * drift if violations else 1 - drift), temperature)
        count = propose(limits, tally, move, stream, violations > 0)
        if count == 0:
            continue
        gain = 0.0
        for index in range(count):
            slope = work.slopes[move.blocks[index] // limits.blocks]
            gain += block_gain(goal, slope, move.after[index]) - block_gain(goal, slope, move.before[index])
        changes += abs(gain)
        proposals += 1
        # Most moves fail on this estimate, before anything has to be updated.
        needed = temperature * math.log(1 - uniform(stream))
        if gain + penalty * violations < needed:
            continue
        added = _replace(limits, tally, move, count, move.after)
        needed += penalty * added
        if gain >= needed and goal.kind == PRECISION:
            gain = _try(limits, goal, work, move, count) - value
        if gain < needed:
            _replace(limits, tally, move, count, move.before)
            continue
        value += gain
        violations += added
        fewest = min(fewest, violations)
        if goal.kind == PRECISION:
            _copy(work.trial, work.covariances)
            find_slopes(goal, work.covariances, work.costs, work.slopes, work.scratch)
    return Status(violations, fewest, best_value, penalty, changes / proposals)


@inlined
def _start_afresh(limits: Limits, goal: Goal, tally: Tally, work: Workspace) -> float:
    """The forms' value, free of the rounding errors that updates leave."""
    value = 0.0
    for block in range(len(tally.slots)):
        form = block // limits.blocks
        if goal.kind != PRECISION:
            value += block_gain(goal, work.slopes[form], tally.slots[block])
            continue
        if block % limits.blocks == 0:
            _copy(goal.correlations, work.covariances[form])
        update(goal, work.covariances[form], tally.slots[block], 1, work.scratch)
    if goal.kind == PRECISION:
        value = assess(goal, work.covariances, work.costs)
        find_slopes(goal, work.covariances, work.costs, work.slopes, work.scratch)
    return value


@inlined
def _replace(limits: Limits, tally: Tally, move: Move, count: int, rows: Integers) -> int:
    change = 0
    for index in range(count):
        change += take(limits, tally, move.blocks[index])
        change += put(limits, tally, move.blocks[index], rows[index])
    return change


@inlined
def _try(limits: Limits, goal: Goal, work: Workspace, move: Move, count: int) -> float:
    _copy(work.covariances, work.trial)
    for index in range(count):
        covariance = work.trial[move.blocks[index] // limits.blocks]
        update(goal, covariance, move.after[index], 1, work.scratch)
        update(goal, covariance, move.before[index], -1, work.scratch)
    return assess(goal, work.trial, work.costs)


@inlined
def _copy(source: Floats | Integers, target: Floats | Integers) -> None:
    for index in range(source.size):
        target.flat[index] = source.flat[index]
