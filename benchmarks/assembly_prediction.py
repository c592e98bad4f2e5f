"""Do predicted reliability and person-mean recovery come true for simulated respondents?"""

import numpy as np

from benchmarks.assembly_banks import PLAIN_RULES, print_header, print_row, public_bank
from forcedchoice.assembly import AssemblyOptions, assemble
from forcedchoice.simulation import SimulationOptions, simulate
from forcedchoice.thurstonian import score, true_key

PEOPLE = 30_000
CASES = [
    ("bank240", "plain", PLAIN_RULES | {"blocks": 40}),
    ("bank600", "plain", PLAIN_RULES | {"blocks": 90}),
    ("bank240", "plain", PLAIN_RULES | {"blocks": 40, "categories": 2}),
    ("bank240", "random", PLAIN_RULES | {"blocks": 40, "objective": "random"}),
    ("bank240", "default", {"blocks": 10, "categories": 2}),
    ("bank240", "default", {"blocks": 40, "categories": 11}),
    ("bank240", "half mixed", {"blocks": 40, "categories": 2, "mixed_share": 0.5, "max_gap": 4}),
    ("ipip50", "default", {"blocks": 25, "categories": 2}),
    ("ipip50", "default", {"blocks": 25}),
    ("bank240", "plain", PLAIN_RULES | {"blocks": 25, "size": 3}),
    ("bank240", "any gap", {"blocks": 25, "size": 3, "max_gap": 4}),
    ("bank600", "default", {"blocks": 60, "size": 3}),
    ("ipip50", "default", {"blocks": 15, "size": 3}),
    ("bank240", "plain", PLAIN_RULES | {"blocks": 20, "size": 4}),
    ("bank240", "any gap", {"blocks": 20, "size": 4, "max_gap": 4}),
    ("ipip50", "default", {"blocks": 10, "size": 4}),
]


def main() -> None:
    print_header(
        "Bank",
        "Form",
        "Rules",
        "Predicted",
        "Simulated",
        "Largest error for a trait",
        "Predicted recovery",
        "Simulated recovery",
    )
    for name, rules, request in CASES:
        (assembly,) = assemble(public_bank(name), AssemblyOptions(**request))
        form, categories, prediction = assembly.form, assembly.summary.categories, assembly.summary.prediction
        simulation = simulate(form, SimulationOptions(people=PEOPLE, categories=categories))
        scores, truth = score(true_key(form, categories), simulation.responses).values, simulation.true_scores
        simulated = np.array(
            [np.corrcoef(own, true)[0, 1] ** 2 for own, true in zip(scores.T, truth.T, strict=True)]
        )
        print_row(
            name,
            assembly.summary.design,
            rules,
            prediction.mean_reliability,
            simulated.mean(),
            np.abs(simulated - [prediction.reliability[trait] for trait in form.traits]).max(),
            prediction.person_mean_recovery,
            np.corrcoef(scores.mean(axis=1), truth.mean(axis=1))[0, 1],
        )


if __name__ == "__main__":
    main()
