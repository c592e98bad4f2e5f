"""Is a request ever refused although a form exists? Integer programming gives the exact answer for pairs.

Each case asks for the longest form that exists under random rules, which is the hardest to find.
"""

import time
from itertools import combinations

import numpy as np
from scipy import optimize, sparse

from benchmarks.assembly_banks import print_header, print_row, simulated_bank
from forcedchoice.assembly import AssemblyOptions
from forcedchoice.assembly.feasibility import find_start
from forcedchoice.assembly.pool import Pool
from forcedchoice.assembly.refusal import refusal
from forcedchoice.bank import Bank

CASES = 25


def longest(bank: Bank, gap: float, mixed: float | None, balanced: bool) -> int:
    statements = bank.statements
    pairs = np.array(
        [
            (first, second)
            for (first, one), (second, other) in combinations(enumerate(statements), 2)
            if one.trait != other.trait and abs(one.desirability - other.desirability) <= gap + 1e-9
        ]
    )
    uses = sparse.csr_array(
        (np.ones(pairs.size), (pairs.ravel(), np.repeat(np.arange(len(pairs)), 2))),
        (len(statements), len(pairs)),
    )
    traits = (
        np.array([[each.trait == trait for each in statements] for trait in bank.traits], dtype=float) @ uses
    )
    rules = [optimize.LinearConstraint(uses, 0, 1), optimize.LinearConstraint(traits, 1, np.inf)]
    if mixed is not None:
        differ = np.array([statements[first].key != statements[second].key for first, second in pairs])
        rules.append(optimize.LinearConstraint(differ - mixed, -0.499, 0.5))
    if balanced:
        rules += [optimize.LinearConstraint(one - other, -1, 1) for one, other in combinations(traits, 2)]
    ones = np.ones(len(pairs))
    result = optimize.milp(-ones, integrality=ones, bounds=(0, 1), constraints=rules)
    return round(-result.fun) if result.success else 0


def main() -> None:
    random = np.random.default_rng(1)
    print_header("Statements", "Longest form found", "One pair fewer found", "Slowest refusal, CPU seconds")
    for statements in (40, 120, 300):
        found, nearly, slowest, cases = 0, 0, 0.0, 0
        while cases < CASES:
            bank = simulated_bank(statements, int(random.integers(3, 9)), int(random.integers(1000)))
            gap, mixed = float(random.choice([0.05, 0.1, 0.2, 0.4])), (None, 0, 0.2)[random.integers(3)]
            balanced = bool(random.integers(2))
            if (blocks := longest(bank, gap, mixed, balanced)) < len(bank.traits):
                continue
            options = AssemblyOptions(
                blocks=blocks,
                max_gap=gap,
                mixed_share=mixed,
                min_loading=0,
                balance="traits" if balanced else "none",
            )
            pool = Pool(bank, options)
            exact = find_start(pool, options) is not None
            found += exact
            nearly += exact or find_start(pool, options.but(blocks=blocks - 1)) is not None
            started, too_long = time.process_time(), options.but(blocks=blocks + 1)
            assert find_start(pool, too_long) is None
            refusal(pool, too_long)
            slowest, cases = max(slowest, time.process_time() - started), cases + 1
        print_row(statements, f"{found} of {CASES}", f"{nearly} of {CASES}", f"{slowest:.1f}")


if __name__ == "__main__":
    main()
