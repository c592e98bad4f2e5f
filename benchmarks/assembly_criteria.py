"""Annealing on reliability against the published criteria, with loadings known and with loadings estimated.

The estimates come from calibrating the bank on the five-point ratings of 500 simulated people.
"""

from dataclasses import replace

import numpy as np

from benchmarks.assembly_banks import PLAIN_RULES, print_header, print_row, public_bank
from forcedchoice.assembly import Assembly, AssemblyOptions, Impossible, assemble, predict
from forcedchoice.bank import Bank
from forcedchoice.calibration.confirmation import calibrate
from forcedchoice.calibration.options import CalibrationOptions
from forcedchoice.form import Block, Form
from forcedchoice.planning import planning_thresholds, utility_parameters
from forcedchoice.responses import Ratings

OBJECTIVES = ("reliability", "loading-difference", "desirability", "random")
LENGTHS = {"bank240": 40, "bank600": 90}
PILOT, REPLICATIONS = 500, 5


def assembled(bank: Bank, blocks: int, objective: str, seed: int = 1) -> Assembly:
    return assemble(bank, AssemblyOptions(**PLAIN_RULES, blocks=blocks, objective=objective, seed=seed))[0]


def pairs_needed(bank: Bank, objective: str, target: float, start: int) -> str:
    """In steps of 5%, as the criteria's reliability need not rise with every pair."""
    blocks = start
    while True:
        try:
            if assembled(bank, blocks, objective).summary.prediction.mean_reliability >= target:
                return str(blocks)
        except Impossible:
            return "more than the bank holds"
        blocks += max(blocks // 20, 1)


def calibrated(bank: Bank, seed: int) -> Bank:
    random, true = np.random.default_rng(seed), utility_parameters(bank.statements)
    traits = random.multivariate_normal(
        np.zeros(len(bank.traits)), bank.correlations.matrix(bank.traits), PILOT
    )
    own = traits[:, [bank.traits.index(statement.trait) for statement in bank.statements]]
    utilities = (
        true.intercepts + true.loadings * own + random.normal(0, np.sqrt(true.uniquenesses), own.shape)
    )
    ratings = Ratings(
        ids=tuple(map(str, range(PILOT))),
        items=tuple(statement.item for statement in bank.statements),
        answers=(1 + np.searchsorted(planning_thresholds(5), utilities)).astype(np.int8),
        categories=5,
    )
    keys = Bank(tuple(replace(each, keying=each.key, loading=None, intercept=0) for each in bank.statements))
    return calibrate(keys, ratings, CalibrationOptions(seed=seed)).applied_to(keys)


def true_reliability(form: Form, bank: Bank) -> float:
    true = {statement.item: statement for statement in bank.statements}
    blocks = tuple(
        Block(block.name, tuple(true[each.item] for each in block.statements)) for block in form.blocks
    )
    return predict(Form(blocks, bank.correlations), 5).mean_reliability


def main() -> None:
    for name, blocks in LENGTHS.items():
        bank = public_bank(name)
        pilots = [calibrated(bank, seed) for seed in range(REPLICATIONS)]
        target = assembled(bank, blocks, "reliability").summary.prediction.mean_reliability
        print_header(
            f"{name}, {blocks} pairs",
            "Loadings known",
            f"Pairs to reach {target:.3f}",
            "Estimated: true",
            "Predicted",
            "Predicted without the correction",
            "Share of our gain that survives",
        )
        for objective in OBJECTIVES:
            known = np.mean(
                [
                    assembled(bank, blocks, objective, seed).summary.prediction.mean_reliability
                    for seed in range(REPLICATIONS)
                ]
            )
            found = [assembled(pilot, blocks, objective, seed) for seed, pilot in enumerate(pilots)]
            true = np.mean([true_reliability(each.form, bank) for each in found])
            if objective == "reliability":
                best_known, best_true = known, true
            print_row(
                objective,
                known,
                blocks if objective == "reliability" else pairs_needed(bank, objective, target, blocks),
                true,
                np.mean([each.summary.prediction.mean_reliability for each in found]),
                np.mean([predict(each.form, 5).mean_reliability for each in found]),
                None if objective == "reliability" else f"{(best_true - true) / (best_known - known):.0%}",
            )


if __name__ == "__main__":
    main()
