"""The Stan engine: its speed against a plain program, its agreement with the fast engine, and its size.

Name the parts to run, or get them all. The plain program runs once, for about 20 minutes.
"""

import argparse
import resource
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.stan_baseline import baseline, cpu_seconds
from forcedchoice.simulation import SimulationOptions, random_form, simulate
from forcedchoice.stan.program import compiled_program
from forcedchoice.tables import ResponseOptions, form_from_table, read_table, responses_from_table
from forcedchoice.thurstonian import FitOptions, fit

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
HEXACO = DATA / "hexaco_fc_li2025"
SETS = {
    "pairs": (DATA / "sim_graded_pairs/form.csv", DATA / "sim_graded_pairs/responses.csv", "graded"),
    "FC1": (HEXACO / "form_FC1.csv", HEXACO / "ranks_FC1.csv", "ranks"),
    "FC2": (HEXACO / "form_FC2.csv", HEXACO / "ranks_FC2.csv", "ranks"),
}


def load(name):
    form_file, answers_file, layout = SETS[name]
    form = form_from_table(read_table(form_file)).value
    return form, responses_from_table(read_table(answers_file), form, ResponseOptions(layout=layout)).value


def table(*rows):
    header, *rest = rows
    for row in (header, ["---"] * len(header), *rest):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def fit_with_stan(form, responses, **options):
    """The fit and its CPU seconds, which include the fast fit, warm-up and diagnostics."""
    started = cpu_seconds()
    found = fit(form, responses, FitOptions(engine="stan", **options))
    return found, cpu_seconds() - started


def speed(again):
    form, responses = load("pairs")
    responses = responses.keep(np.arange(len(responses.ids)) < 300)
    plain = baseline(form, responses, again)
    found, seconds = fit_with_stan(form, responses)
    quantities = found.record.sampling.quantities
    ess = min(quantity.bulk_ess for quantity in quantities if quantity.kind in ("loading", "correlation"))
    directions = np.bincount(found.key.design.statement_traits, found.record.values.loadings)
    ours = {"seconds": seconds, "ess": ess, "mirrored": np.sum(directions < 0)}
    rows = [
        ["300 simulated people", "CPU s", "Least bulk ESS", "Per CPU s", "Times plain", "Mirrored traits"]
    ]
    for name, run in (("Plain program", plain), ("Stan engine", ours)):
        rate = run["ess"] / run["seconds"]
        ratio = rate * plain["seconds"] / plain["ess"]
        rows.append(
            [
                name,
                f"{run['seconds']:.0f}",
                f"{run['ess']:.0f}",
                f"{rate:.3f}",
                f"{ratio:.0f}",
                run["mirrored"],
            ]
        )
    table(*rows)
    compare("pairs, 300 people", form, responses, found, seconds)


def criterion(name, scores):
    """The true scores of simulated people, or the keyed Likert sums of real ones."""
    if name.startswith("pairs"):
        rows = pl.read_csv(DATA / "sim_graded_pairs/true_scores.csv")
    else:
        items = pl.read_csv(HEXACO / "items.csv").rows_by_key("trait", named=True)
        sums = {trait: sum(pl.col(row["item"]) * row["keying"] for row in items[trait]) for trait in items}
        rows = pl.read_csv(HEXACO / "likert.csv").select("id", **sums)
    chosen = pl.DataFrame({"id": scores.ids}).cast(int).join(rows, on="id", maintain_order="left")
    return chosen.select(scores.traits).to_numpy()


def correlations(first, second):
    return np.array([np.corrcoef(*pair)[0, 1] for pair in zip(first.T, second.T, strict=True)])


def compare(name, form, responses, stan, seconds):
    report, outside = stan.record.sampling, criterion(name, stan.scores)
    table(
        [name, "CPU s", "Draws", "R-hat", "Bulk ESS", "Tail ESS", "Divergences", "Mean r with criterion"],
        [
            "Stan",
            f"{seconds:.0f}",
            f"{report.chains} × {report.draws}",
            f"{report.r_hat:.4f}",
            f"{report.bulk_ess:.0f}",
            f"{report.tail_ess:.0f}",
            report.divergences,
            f"{correlations(stan.scores.values, outside).mean():.4f}",
        ],
    )
    rows = [["Fast engine", "Least r with Stan", "Mean r", "Score SE ratio", "Loading SE ratio", "Criterion"]]
    for posterior in ("auto", "sampled"):
        fast = fit(form, responses, FitOptions(posterior=posterior))
        agreement = correlations(fast.scores.values, stan.scores.values)
        by_trait = np.mean(fast.scores.errors / stan.scores.errors, axis=0)
        rows.append(
            [
                f"posterior={posterior}",
                f"{agreement.min():.4f}",
                f"{agreement.mean():.4f}",
                f"{by_trait.min():.3f} to {by_trait.max():.3f}",
                f"{np.median(fast.record.errors.loadings / stan.record.errors.loadings):.3f}",
                f"{correlations(fast.scores.values, outside).mean():.4f}",
            ]
        )
    table(*rows)


def size():
    """Peaks are set by the size of a batch, not by the number of draws, so short chains show them."""
    form = random_form(90, 2, 20, seed=1)
    responses = simulate(form, SimulationOptions(people=5000)).responses
    finished, on_disk = threading.Event(), [0]

    def watch(folder):
        while not finished.wait(0.2):
            with suppress(FileNotFoundError):  # a batch's files go as we count them
                on_disk.append(sum(path.stat().st_size for path in Path(folder).rglob("*")))

    with tempfile.TemporaryDirectory() as tempfile.tempdir:
        threading.Thread(target=watch, args=[tempfile.tempdir], daemon=True).start()
        found, seconds = fit_with_stan(form, responses, warmup=40, draws=20)
        finished.set()
    tempfile.tempdir = None
    python, chain = (
        resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    table(
        ["5,000 people, 20 traits", "CPU s", "Python, MB", "A chain, MB", "Disk, MB"],
        [
            f"{found.record.sampling.draws} draws",
            f"{seconds:.0f}",
            python >> 10,
            chain >> 10,
            max(on_disk) >> 20,
        ],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of speed, {', '.join(SETS)}, size")
    parser.add_argument("--again", action="store_true", help="run the plain program anew")
    arguments = parser.parse_args()
    compiled_program()
    for part in arguments.parts or ["size", "speed", *SETS]:
        if part == "speed":
            speed(arguments.again)
        elif part == "size":
            size()
        else:
            form, responses = load(part)
            compare(part, form, responses, *fit_with_stan(form, responses))


if __name__ == "__main__":
    main()
