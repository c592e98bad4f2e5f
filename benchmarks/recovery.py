"""Do the fast engine's intervals cover, and is its reliability true? On simulated forms of 180 statements.

Fits see the keys alone. Equally keyed cells with 300 respondents are the hard ones, and are replicated more.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from forcedchoice.compiling import cores
from forcedchoice.simulation import random_form, simulate_key
from forcedchoice.thurstonian import FitOptions, fit, score, true_key
from forcedchoice.thurstonian.orders import skipped_like

STATEMENTS = 180
FORMATS = {
    "pairs, 2": (2, 2),
    "pairs, 5": (2, 5),
    "pairs, 9": (2, 9),
    "triplets": (3, 2),
    "quads": (4, 2),
    "most/least": (4, 2),
}
# A quad whose first statement is picked as most like me, and its last as least.
MOST_LEAST = (1, 1, 1, 0, 1, 1)
NEW_PEOPLE = 1000


class Cell(NamedTuple):
    format: str
    keying: str
    loadings: str
    traits: int
    people: int


CELLS = [
    *(
        Cell(*levels)
        for levels in product(FORMATS, ("equal", "mixed"), ["realistic"], (3, 10, 30), (300, 1000))
    ),
    *(Cell(name, "equal", "realistic", 5, 300) for name in ("pairs, 2", "pairs, 5")),
    *(Cell(name, "equal", "high", traits, 300) for name in ("pairs, 2", "pairs, 5") for traits in (3, 5)),
]


def is_hard(cell):
    """Where replications differ most. Fits of 30 traits are slow, so one such cell stands for all."""
    return (cell.keying, cell.people) == ("equal", 300) and (cell.traits < 30 or cell.format == "pairs, 5")


def replicate(cell, seed):
    size, categories = FORMATS[cell.format]
    seed = 1000 * CELLS.index(cell) + seed
    form = random_form(
        STATEMENTS // size, size, cell.traits, mixed=cell.keying == "mixed", loadings=cell.loadings, seed=seed
    )
    cuts = np.sort(np.random.default_rng([seed, 1]).uniform(-2, 2, (len(form.comparisons), categories - 1)))
    key = true_key(form, categories, cuts if categories > 2 else None)

    def draw(people, seed):
        simulation = simulate_key(key, people, seed)
        responses = simulation.responses
        if cell.format == "most/least":
            example = np.tile(np.int8(MOST_LEAST), (people, len(form.blocks)))
            responses = replace(responses, answers=skipped_like(key.design, responses.answers, example))
        return responses, simulation.true_scores

    responses, truth = draw(cell.people, seed + 10**6)
    result = fit(form, responses, FitOptions(prior="keying"))
    new_responses, new_truth = draw(NEW_PEOPLE, seed + 2 * 10**6)
    scores, new_scores = result.scores, score(result.key, new_responses)
    values, errors = result.record.values, result.record.errors
    loadings = np.array([statement.loading for statement in form.statements])
    scales = key.design.rescaled(loadings, 1 - loadings**2)[2][key.design.column_slots[:, :1]]
    below = np.tril_indices(cell.traits, -1)
    true_reliability = np.mean(
        [np.corrcoef(*pair)[0, 1] ** 2 for pair in zip(scores.values.T, truth.T, strict=True)]
    )
    return {
        "scores": covered(scores.values, scores.errors, truth),
        "new people": covered(new_scores.values, new_scores.errors, new_truth),
        "loadings": covered(values.loadings, errors.loadings, loadings),
        "thresholds": covered(values.thresholds, errors.thresholds, key.parameters.thresholds * scales),
        "correlations": covered(
            values.correlations[below], errors.correlations[below], key.parameters.correlations[below]
        ),
        "true reliability": true_reliability,
        "reported - true": scores.reliabilities.mean() - true_reliability,
        "called ipsative": scores.ipsative,
        "converged": result.record.converged,
    }


def covered(values, errors, truth):
    return np.mean(np.abs(values - truth) < 1.96 * errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hard", type=int, default=20, help="replications of the hard cells")
    parser.add_argument("--easy", type=int, default=4, help="replications of the other cells")
    parser.add_argument(
        "--only", nargs="*", default=[], help="levels that a cell must have, such as triplets 300"
    )
    arguments = parser.parse_args()
    cells = [cell for cell in CELLS if set(arguments.only) <= set(map(str, cell))]
    with ProcessPoolExecutor(cores()) as pool:
        for cell in cells:
            count = arguments.hard if is_hard(cell) else arguments.easy
            runs = list(pool.map(replicate, [cell] * count, range(count)))
            if cell == cells[0]:
                header = [*Cell._fields, "fits", *runs[0], "SE of reported - true"]
                print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
            means = [f"{np.mean([run[name] for run in runs]):.3f}" for name in runs[0]]
            error = np.std([run["reported - true"] for run in runs], ddof=1) / count**0.5
            print(f"| {' | '.join([*map(str, cell), str(count), *means])} | {error:.3f} |", flush=True)


if __name__ == "__main__":
    main()
