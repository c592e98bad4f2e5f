"""The fast engine against lavaan on the same files, then at scale. Needs Rscript with lavaan on the path."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from forcedchoice import tables
from forcedchoice.compiling import cores
from forcedchoice.simulation import SimulationOptions, random_form, simulate
from forcedchoice.thurstonian import fit, score
from forcedchoice.thurstonian.warm_up import warm_up

DATA = Path(__file__).resolve().parents[2] / "shared/data"
CASES = {
    "sim_graded_pairs": ("sim_graded_pairs/form.csv", "sim_graded_pairs/responses.csv", "graded"),
    "HEXACO FC1": ("hexaco_fc_li2025/form_FC1.csv", "hexaco_fc_li2025/ranks_FC1.csv", "ranks"),
}
COMMAND = Path(sys.executable).with_name("fcweb")


def median_seconds(work, repeats=5):
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds))


def against_lavaan(name, folder):
    form_file, responses_file, layout = CASES[name]
    files = (DATA / form_file, DATA / responses_file)
    form = tables.form_from_table(tables.read_table(files[0])).value
    responses = tables.responses_from_table(tables.read_table(files[1]), form, tables.ResponseOptions()).value
    ours, seconds = fit(form, responses).scores.values, []
    for threads in (1, cores()):
        os.environ["FCWEB_THREADS"] = str(threads)
        seconds.append(median_seconds(lambda: fit(form, responses)))
    command = [COMMAND, "fit", *files, "--layout", layout, "--out", folder]
    whole = median_seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    script = ["Rscript", Path(__file__).with_name("lavaan_fit.R"), *files, layout, folder / "lavaan.csv"]
    peer = float(subprocess.run(script, check=True, capture_output=True, text=True).stdout)
    theirs = np.loadtxt(folder / "lavaan.csv", delimiter=",", skiprows=1)
    agreement = np.mean([np.corrcoef(*pair)[0, 1] for pair in zip(ours.T, theirs.T, strict=True)])
    timed = (f"{ours:.2f} ({peer / ours:.0f}×)" for ours in seconds)
    print(f"| {name} | {peer:.1f} | {' | '.join(timed)} | {whole:.2f} | {agreement:.3f} |", flush=True)


def at_scale(people, traits):
    form = random_form(90, 2, traits, mixed=True)
    responses = simulate(form, SimulationOptions(people=people)).responses
    warm_up()
    result = fit(form, responses)
    rate = people / median_seconds(lambda: score(result.key, responses), 3)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"| {people:,} | {traits} | {result.record.seconds:.1f} | {megabytes:.0f} | {rate:,.0f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["lavaan", "scale"])
    if parser.parse_args().part == "lavaan":
        print(
            "| data | lavaan, s | one core, s | all cores, s | whole command, s | r of scores |\n"
            + "|---" * 6
            + "|"
        )
        with tempfile.TemporaryDirectory() as folder:
            for name in CASES:
                against_lavaan(name, Path(folder))
        start_up = median_seconds(lambda: subprocess.run([COMMAND, "fit", "--help"], capture_output=True))
        print(f"\n`fcweb fit --help`, which imports all that a fit needs: {start_up:.2f} s")
        return
    print("| respondents | traits | fit, s | peak MB | scored a second |\n" + "|---" * 5 + "|")
    # A process for each size, so that the peak memory is its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for people, traits in ((10_000, 5), (100_000, 5), (1000, 30), (10_000, 30), (100_000, 30)):
            print(pool.submit(at_scale, people, traits).result(), flush=True)


if __name__ == "__main__":
    main()
