"""The graded response model and a whole comparison, beside mirt, in CPU seconds of one thread.

python -m benchmarks.dfit_speed [--rscript PATH]      (needs R with mirt, and the data in ../shared)
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from forcedchoice.arrays import Codes
from forcedchoice.dfit.options import ScaleOptions
from forcedchoice.dfit.reading import scale_from_table
from forcedchoice.dfit.scales import analyse_scale
from forcedchoice.graded.coding import keyed
from forcedchoice.graded.fitting import fit_graded
from forcedchoice.responses import Ratings
from forcedchoice.tables import RatingOptions, read_table

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SCALES = {"lq2002_leadership": "LEAD01:LEAD11", "promis_anxiety": "R1:R29", "ipip50": "N1:N10"}
RUNS = 2
# The best of the runs, so that neither side pays for loading its code.
MIRT = f"""
suppressMessages(library(mirt))
for (path in commandArgs(TRUE)) {{
  answers <- read.csv(path, header = FALSE, na.strings = "0")
  errors <- grepl("with_errors", basename(path))
  fit <- function() mirt(answers, 1, "graded", SE = errors, verbose = FALSE)
  cat(min(replicate({RUNS}, sum(system.time(fit())[1:2]))), "\\n")
}}
"""


def ratings_of(name: str) -> Ratings:
    options, table = RatingOptions(missing=("0",)), read_table(DATA / name / "responses.csv")
    return keyed(scale_from_table(table, [SCALES[name]], options).value, None)[0]


def ours(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(RUNS):
        started = time.process_time()
        work()
        seconds.append(time.process_time() - started)
    return min(seconds)


def fit_with_errors(ratings: Ratings) -> object:
    fit = fit_graded(ratings.answers, np.full(len(ratings.items), ratings.categories), ratings.items)
    return fit.items.errors(fit.root)


def mirt(rscript: str, samples: dict[str, Codes]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        script, paths = Path(folder, "fit.R"), [Path(folder, name) for name in samples]
        script.write_text(MIRT)
        for path, answers in zip(paths, samples.values(), strict=True):
            np.savetxt(path, answers[answers.any(axis=1)], "%d", ",")
        printed = subprocess.run([rscript, script, *paths], capture_output=True, text=True, check=True).stdout
    return [float(word) for word in printed.split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript")
    rscript = parser.parse_args().rscript
    os.environ.update(FCWEB_THREADS="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    scales = {name: ratings_of(name) for name in SCALES}
    ipip, gender = scales["ipip50"], np.array(scales["ipip50"].extras["gender"])
    samples = {f"{name}_with_errors": ratings.answers for name, ratings in scales.items()}
    samples |= {
        value + kind: ipip.answers[gender == value] for kind in ("_with_errors", "") for value in "12"
    }
    theirs = mirt(rscript, samples)
    options = ScaleOptions(group="gender", reference="1", focal=("2",), replications=1000)
    whole = ours(lambda: analyse_scale(ipip, options))
    rows = [
        (f"Fit with standard errors, {name}", ours(partial(fit_with_errors, ratings)), seconds)
        for (name, ratings), seconds in zip(scales.items(), theirs, strict=False)
    ]
    rows.append(("ipip50 N by gender, whole, against mirt's two fits", whole, sum(theirs[3:5])))
    rows.append(("The same, against its two fits without standard errors", whole, sum(theirs[5:])))
    print("| Work | fcweb | mirt | Ratio |\n|---|---|---|---|")
    for name, own, other in rows:
        print(f"| {name} | {own:.3f} | {other:.2f} | {other / own:.1f} |")


if __name__ == "__main__":
    main()
