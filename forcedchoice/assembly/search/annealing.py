"""The two searches: for any forms that keep the rules, and from those for the best."""

from operator import methodcaller

import numpy as np

from forcedchoice.analysis import Progress
from forcedchoice.arrays import Integers
from forcedchoice.assembly.rules import Rules
from forcedchoice.assembly.search.chain import Chain
from forcedchoice.assembly.search.problem import EMPTY, NOTHING, Limits, goal_of, limits_of
from forcedchoice.compiling import in_parallel

# Fixed, as are all the numbers of moves, so that a seed gives the same form on any machine.
CHAINS = 2
MOVES_PER_PLACE = 4000
MOST_MOVES = 4_000_000
# As shares of the typical proposed change. The hot start is for small banks, where moves are few and costly.
TEMPERATURES = (*np.geomspace(3, 0.17, 10), *np.geomspace(0.14, 0.003, 40))
STAGES = len(TEMPERATURES)
# In violations. Cycling through them shakes off dead ends.
MENDING_TEMPERATURES = (0.1, 0.14, 0.18, 0.22)
PATIENCE = 40


def find_sound(rules: Rules) -> Integers | None:
    """(blocks of all forms, size) of pool indices, or None if the search gives up."""
    limits = limits_of(rules)
    seed = np.random.SeedSequence(rules.options.seed)
    chain = Chain(limits, goal_of(rules, limits.members, "random"), _rough_start(limits, seed), seed)
    moves = 4000 + 40 * limits.locked.size
    fewest, waited, stage = chain.status.violations, 0, 0
    # A search that has come close is given longer.
    while chain.status.violations and waited < max(PATIENCE * rules.options.effort // fewest, 6):
        chain.run(moves, MENDING_TEMPERATURES[stage % len(MENDING_TEMPERATURES)], until_sound=True)
        waited = 0 if chain.status.fewest_violations < fewest else waited + 1
        fewest, stage = min(fewest, chain.status.fewest_violations), stage + 1
    return None if chain.status.violations else limits.members[chain.tally.slots]


def _rough_start(limits: Limits, seed: np.random.SeedSequence) -> Integers:
    slots = limits.locked.copy()
    order = np.random.default_rng(seed).permutation(np.setdiff1d(np.arange(len(limits.members)), slots))
    order = order[np.argsort(~limits.required[order], kind="stable")]
    slots[slots == EMPTY] = np.resize(order, (slots == EMPTY).sum())
    return slots


def anneal(rules: Rules, start: Integers, progress: Progress) -> Integers:
    limits = limits_of(rules)
    goal = goal_of(rules, limits.members, rules.options.objective)
    slots = np.searchsorted(limits.members, start)
    chains = [
        Chain(limits, goal, slots, seed) for seed in np.random.SeedSequence(rules.options.seed).spawn(CHAINS)
    ]
    if goal.kind == NOTHING:
        # The start lies at the edge of what the rules allow; a long walk forgets it.
        chains[0].run(500 * slots.size, 0.05)
        return limits.members[chains[0].work.best]

    moves = rules.options.effort * min(MOVES_PER_PLACE * (slots.size + 40), MOST_MOVES) // STAGES
    for chain in chains:
        # Climb first, so that the scale is that of good forms.
        chain.status = chain.status._replace(penalty=1e12)
        chain.run(moves // 2, 0.0)
        chain.run(moves // 2, 0.0)
    scale = chains[0].status.typical_change or 1.0
    for chain in chains:
        chain.status = chain.status._replace(penalty=2 * scale)
    for stage, temperature in enumerate(TEMPERATURES):
        progress(stage / STAGES, "Annealing")
        in_parallel(methodcaller("run", moves, float(scale * temperature)), chains)
        for chain in chains:
            if chain.status.fewest_violations or stage == STAGES - 3:
                chain.return_to_best()
                chain.status = chain.status._replace(penalty=4 * scale)
    return limits.members[max(chains, key=lambda chain: chain.status.best_value).work.best]
