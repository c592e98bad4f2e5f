"""Calibration: agreement with lavaan on real pilots, speed beside it, and recovery in simulation."""

import argparse
import csv
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from forcedchoice import tables
from forcedchoice.arrays import Flags, Floats, Integers
from forcedchoice.bank import Bank, Statement
from forcedchoice.calibration.confirmation import calibrate
from forcedchoice.calibration.options import CalibrationOptions
from forcedchoice.responses import SKIPPED, Ratings

SHARED = Path(__file__).resolve().parents[2] / "shared"
OPTIONS = CalibrationOptions()
TRAITS = 5

# Which answers are missing, from each respondent's and each statement's number, and a uniform draw.
Gaps = Callable[[Integers, Integers, Floats], Flags]
GAPS: dict[str, Gaps] = {
    "complete": lambda person, item, chance: chance < 0,
    "half missing at random": lambda person, item, chance: chance < 0.5,
    "80% missing at random": lambda person, item, chance: chance < 0.8,
    "three forms": lambda person, item, chance: person % 3 == item % 3,
    "two booklets with an anchor": lambda person, item, chance: person % 2 == item % 3,
}
# Respondents, statements a trait, categories, missing answers.
CONDITIONS = (
    (300, 10, 5, "complete"),
    (1000, 10, 5, "complete"),
    (5000, 10, 5, "complete"),
    (1000, 4, 5, "complete"),
    (1000, 10, 2, "complete"),
    (1000, 10, 5, "half missing at random"),
    (2000, 10, 5, "80% missing at random"),
    (1000, 10, 5, "three forms"),
    (1000, 10, 5, "two booklets with an anchor"),
)


def real_pilot(name: str, people: int, **columns: str) -> tuple[Bank, Ratings]:
    folder = SHARED / "data" / name
    bank = tables.bank_from_table(
        tables.read_table(folder / "items.csv"), tables.TableOptions(columns=columns)
    )
    options = tables.RatingOptions(missing=("0",))
    ratings = tables.ratings_from_table(
        tables.read_table(folder / "responses.csv"), bank.value.statements, options
    )
    return bank.value, ratings.value.keep(np.arange(len(ratings.value.ids)) < people)


def agreement() -> None:
    found = calibrate(*real_pilot("ipip50", 5000), OPTIONS)
    with (SHARED / "reference/cfa_ipip50_items.csv").open() as stream:
        loadings = {row["item"]: float(row["loading"]) * int(row["keying"]) for row in csv.DictReader(stream)}
    with (SHARED / "data/ipip50/bank.csv").open() as stream:
        intercepts = {row["item"]: float(row["intercept"]) for row in csv.DictReader(stream)}
    table = tables.read_table(SHARED / "reference/cfa_ipip50_trait_correlations.csv")
    correlations = tables.correlations_from_table(table).value.matrix(found.traits)
    print("| ipip50, 5,000 people: difference from lavaan | Mean | Largest |\n|---|---|---|")
    for name, differences in (
        ("Loadings", [row.loading - loadings[row.item] for row in found.statements]),
        ("Intercepts", [row.intercept - intercepts[row.item] for row in found.statements]),
        ("Trait correlations", (found.correlations - correlations)[np.tril_indices(len(correlations), -1)]),
    ):
        print(f"| {name} | {np.abs(differences).mean():.3f} | {np.abs(differences).max():.3f} |")


def speed(rscript: str, lavaan_on_spi: bool) -> None:
    print(
        "| Pilot | Converged | CPU s | Wall s | lavaan CPU s | Ratio, CPU | Ratio, wall |\n"
        + "|---" * 7
        + "|"
    )
    calibrate(*real_pilot("ipip50", 200), OPTIONS)  # Loads the compiled kernels, as R has loaded lavaan.
    for name, pilot, with_lavaan in (
        ("ipip50", real_pilot("ipip50", 5000), True),
        ("spi135", real_pilot("spi135", 4000, trait="facet", keying="facet_keying"), lavaan_on_spi),
    ):
        cpu, wall = time.process_time(), time.perf_counter()
        found = calibrate(*pilot, OPTIONS)
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
        peer = "- | - | -"
        if with_lavaan:
            peer_cpu, peer_wall = lavaan_seconds(rscript, *pilot)
            peer = f"{peer_cpu:.2f} | {peer_cpu / cpu:.1f} | {peer_wall / wall:.1f}"
        print(f"| {name} | {found.converged} | {cpu:.2f} | {wall:.2f} | {peer} |", flush=True)


def lavaan_seconds(rscript: str, bank: Bank, ratings: Ratings) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "bank.csv"), Path(folder, "ratings.csv")
        tables.write_table(tables.bank_columns(bank), files[0])
        tables.write_table(tables.rating_columns(ratings), files[1])
        script = Path(__file__).with_name("lavaan_calibration.R")
        printed = subprocess.run([rscript, script, *files], check=True, capture_output=True, text=True).stdout
    return [float(word) for word in printed.split()]


def replication(people: int, length: int, categories: int, gaps: str, seed: int) -> list[Any]:
    random, size = np.random.default_rng([seed, people, length, categories]), TRAITS * length
    keys, traits = random.choice([1, 1, -1], size), np.repeat(range(TRAITS), length)
    loadings, intercepts = keys * random.uniform(0.35, 0.85, size), random.normal(0, 0.5, size)
    general = random.uniform(-0.7, 0.7, TRAITS)
    correlations = np.outer(general, general) + np.diag(1 - general**2)
    scores = random.multivariate_normal(np.zeros(TRAITS), correlations, people)
    errors = np.sqrt(1 - loadings**2) * random.normal(size=(people, size))
    thresholds = 4 * (np.arange(1, categories) / categories - 0.5)
    answers = 1 + np.searchsorted(thresholds, intercepts + loadings * scores[:, traits] + errors)
    person, item = np.indices(answers.shape)
    answers[GAPS[gaps](person, item, random.random(answers.shape))] = SKIPPED
    statements = [Statement(f"S{at}", f"T{traits[at]}", keying=key) for at, key in enumerate(keys.tolist())]
    ratings = Ratings(
        ids=tuple(map(str, range(people))),
        items=tuple(statement.item for statement in statements),
        answers=answers.astype(np.int8),
        categories=categories,
    )
    found = calibrate(Bank(tuple(statements)), ratings, OPTIONS)
    estimates = np.array([(s.loading, s.loading_se, s.intercept, s.intercept_se) for s in found.statements]).T
    below = np.tril_indices(TRAITS, -1)
    misses = (estimates[0] - loadings, estimates[2] - intercepts, (found.correlations - correlations)[below])
    standard_errors = (estimates[1], estimates[3], np.array(found.correlation_ses)[below])
    return [
        np.mean(misses[0] * keys),
        np.mean(misses[0] ** 2),
        *(np.mean(np.abs(miss) < 1.96 * error) for miss, error in zip(misses, standard_errors, strict=True)),
        np.mean([bool({"miskeyed", "cross-loading"} & {*row.flags}) for row in found.statements]),
        found.converged,
    ]


def recovery(replications: int) -> None:
    print(
        "| People | Statements a trait | Categories | Answers | Loading bias | RMSE | 95% cover: loadings "
        "| intercepts | correlations | False flags | Converged |\n" + "|---" * 11 + "|"
    )
    for condition in CONDITIONS:
        rows = np.array([replication(*condition, seed) for seed in range(replications)])
        bias, square, *shares = rows.mean(axis=0)
        margin = 1.96 * rows[:, 0].std(ddof=1) / np.sqrt(replications)
        cells = (
            *condition,
            f"{bias:+.4f} ± {margin:.4f}",
            f"{square**0.5:.3f}",
            *(f"{x:.1%}" for x in shares),
        )
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("agreement", "speed", "recovery"))
    parser.add_argument("--replications", type=int, default=20)
    parser.add_argument("--rscript", default="Rscript", help="An Rscript that has lavaan.")
    parser.add_argument("--lavaan-on-spi", action="store_true", help="It needs minutes and gigabytes.")
    arguments = parser.parse_args()
    parts: dict[str, Callable[[], None]] = {
        "agreement": agreement,
        "speed": lambda: speed(arguments.rscript, arguments.lavaan_on_spi),
        "recovery": lambda: recovery(arguments.replications),
    }
    for name, part in parts.items():
        if arguments.only in (None, name):
            part()
            print()


if __name__ == "__main__":
    main()
