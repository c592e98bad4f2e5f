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
# Pairs, and replications of the pilot.
SIZES = {"bank240": (40, 5), "bank600": (90, 2)}
PILOT = 500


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


def with_plain_error(bank: Bank, calibration: Bank, seed: int) -> Bank:
    """As from a program that does not shrink: true loadings plus normal error of the calibration's size."""
    random = np.random.default_rng(seed)
    statements = (
        replace(
            true,
            keying=true.key,
            loading=min(max(random.normal(true.loading, found.loading_se), -0.99), 0.99),
            loading_se=found.loading_se,
        )
        for true, found in zip(bank.statements, calibration.statements, strict=True)
    )
    return Bank(tuple(statements), bank.correlations)


def main() -> None:
    for name, (blocks, replications) in SIZES.items():
        bank = public_bank(name)
        pilots = [calibrated(bank, seed) for seed in range(replications)]
        found, known, true = {}, {}, {}
        for objective in OBJECTIVES:
            ideal = [assembled(bank, blocks, objective, seed) for seed in range(replications)]
            found[objective] = [
                assembled(pilot, blocks, objective, seed) for seed, pilot in enumerate(pilots)
            ]
            known[objective] = np.mean([true_reliability(each.form, bank) for each in ideal])
            true[objective] = np.mean([true_reliability(each.form, bank) for each in found[objective]])
        ours = OBJECTIVES[0]
        print_header(
            f"{name}, {blocks} pairs",
            "Loadings known",
            f"Pairs to reach {known[ours]:.3f}",
            "Loadings estimated",
            "Our gain that survives",
        )
        print_row(ours, known[ours], blocks, true[ours], None)
        for other in OBJECTIVES[1:]:
            survives = (true[ours] - true[other]) / (known[ours] - known[other])
            print_row(
                other,
                known[other],
                pairs_needed(bank, other, known[ours], blocks),
                true[other],
                f"{survives:.0%}",
            )

        plain = [assembled(with_plain_error(bank, pilots[0], seed), blocks, ours) for seed in range(10)]
        print_header(
            "Estimates", "True reliability", "Predicted", "Predicted from the estimates as they stand"
        )
        for source, assemblies in (("Our calibration", found[ours]), ("Not shrunk", plain)):
            figures = [
                (
                    true_reliability(each.form, bank),
                    each.summary.prediction.mean_reliability,
                    predict(each.form, 5).mean_reliability,
                )
                for each in assemblies
            ]
            print_row(source, *np.mean(figures, axis=0))


if __name__ == "__main__":
    main()
