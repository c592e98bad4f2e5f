"""Do the diagnostics stay quiet when the model is true, and find planted faults? All data are simulated."""

import argparse
import time
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from benchmarks.recovery import FORMATS, MOST_LEAST
from forcedchoice.diagnostics.result import diagnose
from forcedchoice.simulation import random_form, simulate_key
from forcedchoice.thurstonian import FitOptions, fit, true_key
from forcedchoice.thurstonian.orders import skipped_like

RANDOM_SHARE, STRAIGHT_SHARE, COPIED_SHARE = 0.03, 0.01, 0.3


class Cell(NamedTuple):
    format: str
    keying: str
    traits: int
    statements: int
    people: int
    skipping: str


CELLS = [
    Cell(name, *rest)
    for rest, name in product(
        [
            ("mixed", 5, 180, 1000, "none"),
            ("equal", 3, 48, 300, "none"),
            ("mixed", 15, 180, 500, "some"),
        ],
        [name for name in FORMATS if name != "pairs, 9"],
    )
]


def run(cell, seed, faulty):
    size, categories = FORMATS[cell.format]
    seed = 1000 * CELLS.index(cell) + seed
    form = random_form(cell.statements // size, size, cell.traits, mixed=cell.keying == "mixed", seed=seed)
    key, random = true_key(form, categories), np.random.default_rng([seed, 9])
    simulation = simulate_key(key, cell.people, seed + 10**6)
    answers, kinds = simulation.responses.answers.copy(), np.zeros(cell.people)
    if faulty:
        kinds = plant(form, key, answers, simulation.true_scores, random)
    if cell.format == "most/least":
        example = np.tile(np.int8(MOST_LEAST), (cell.people, len(form.blocks)))
        answers = skipped_like(key.design, answers, example)
    if cell.skipping == "some":
        # A third of the respondents skip up to 70% of the blocks.
        rates = random.uniform(0, 0.7, (cell.people, 1)) * (random.random((cell.people, 1)) < 1 / 3)
        answers *= np.repeat(
            random.random((cell.people, len(form.blocks))) > rates, size * (size - 1) // 2, 1
        )
    responses = replace(simulation.responses, answers=answers)
    started = time.process_time()
    result = fit(form, responses, FitOptions(prior="keying"))
    fitted = time.process_time()
    diagnosis = diagnose(result, responses)
    share = (time.process_time() - fitted) / (fitted - started)
    return diagnosis, kinds, simulation.true_scores, share


def plant(form, key, answers, true_scores, random):
    """Returns 1 for a random responder and 2 for a straight-liner."""
    people, (first, second, third) = len(answers), form.columns[:3]
    copied = random.random(people) < COPIED_SHARE
    answers[copied, second] = answers[copied, first]
    # Those in the top third on what the third block measures answer it the other way round.
    leaning = true_scores @ key.design.trait_weights(key.parameters)[third.start]
    turned = leaning > np.quantile(leaning, 2 / 3)
    answers[turned, third] = key.categories + 1 - answers[turned, third]

    kinds = random.choice(3, people, p=[1 - RANDOM_SHARE - STRAIGHT_SHARE, RANDOM_SHARE, STRAIGHT_SHARE])
    if key.categories > 2:
        noise = random.integers(1, key.categories + 1, answers.shape)
    else:
        utilities = random.random((len(key.design.slot_traits), people))
        noise = 1 + (key.design.differences @ utilities > 0).T
    answers[kinds == 1] = noise[kinds == 1]
    answers[kinds == 2] = (key.categories + 1) // 2
    return kinds


def under_the_model(cell, seed):
    diagnosis, _, true_scores, share = run(cell, seed, faulty=False)
    findings, respondents, found = diagnosis.findings, diagnosis.respondents, diagnosis.findings.associations
    extremity = np.sum(true_scores**2, axis=1)
    return {
        "SRMSR / noise": found.srmsr / found.noise,
        "over the limit": found.verdict != "good",
        "any dependent pair": found.dependent_pairs > 0,
        "any misfitting block": len(findings.misfitting_blocks) > 0,
        "person misfit": findings.misfitting / findings.checked,
        "in the most extreme quarter": respondents.misfit[extremity > np.quantile(extremity, 0.75)].mean(),
        "person fit SD": np.nanstd(respondents.person_fit),
        "straight-lining": respondents.straight_lining.mean(),
        "CPU time / the fit's": share,
    }


def with_faults(cell, seed):
    diagnosis, kinds, _, _ = run(cell, seed, faulty=True)
    findings, respondents = diagnosis.findings, diagnosis.respondents
    return {
        "dependent pair found": 1 in findings.associations.partners[0],
        "turned block found": 2 in findings.misfitting_blocks,
        "other blocks flagged": len([block for block in findings.misfitting_blocks if block > 2]),
        "random responders found": share_of(respondents.flagged, kinds == 1),
        "straight-liners found": share_of(respondents.straight_lining, kinds == 2),
        "honest respondents flagged": share_of(respondents.flagged, kinds == 0),
    }


def share_of(flags, among):
    return flags[among].mean() if among.any() else np.nan


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replications", type=int, default=10)
    parser.add_argument(
        "--only", nargs="*", default=[], help="levels that a cell must have, such as triplets"
    )
    arguments = parser.parse_args()
    cells = [cell for cell in CELLS if set(arguments.only) <= set(map(str, cell))]
    for title, measure in (("The model is true", under_the_model), ("Faults are planted", with_faults)):
        print(f"\n## {title}\n")
        for cell in cells:
            runs = [measure(cell, seed) for seed in range(arguments.replications)]
            if cell is cells[0]:
                names = [*Cell._fields, *runs[0]]
                print(f"| {' | '.join(names)} |\n{'|---' * len(names)}|")
            means = (f"{np.nanmean([run[name] for run in runs]):.3f}" for name in runs[0])
            print(f"| {' | '.join([*map(str, cell), *means])} |", flush=True)


if __name__ == "__main__":
    main()
