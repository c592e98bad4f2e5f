"""False flags and power of DFIT, on simulated groups that really differ in their traits.

python -m benchmarks.dfit_flags [--scale 0.1] [--only PATTERN]
"""

import argparse
import re
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from forcedchoice.arrays import Flags
from forcedchoice.bank import Correlations, Statement
from forcedchoice.dfit import simulation
from forcedchoice.dfit.blocks import compare_blocks
from forcedchoice.dfit.options import BlockOptions, ScaleOptions
from forcedchoice.dfit.report import Contrast
from forcedchoice.dfit.scales import analyse_scale
from forcedchoice.form import Block, Form
from forcedchoice.thurstonian import true_key

SHIFT = 0.5
TRAITS = 5
Trial = tuple[Contrast, Flags]


def scale(
    random: np.random.Generator, size: int, biased: int = 0, raters: int = 1, robust: bool = True
) -> Trial:
    """Ten five-point items. The focal group is half an SD lower, with an SD of 1.2."""
    items, ratees = simulation.typical_items(10, random), np.arange(size) // raters
    halo, answers = 0.3 if raters > 1 else 0.0, []
    for own, mean, sd in (
        (items, 0, 1),
        (simulation.shifted(items, dict.fromkeys(range(biased), SHIFT)), -0.5, 1.2),
    ):
        thetas = mean + sd * simulation.rater_traits(ratees, 0.3, random)
        answers.append(simulation.rater_answers(own, thetas, ratees, halo, random))
    ratings = simulation.as_ratings(
        np.vstack(answers), group=np.repeat([0, 1], size), ratee=np.r_[ratees, ratees + size]
    )
    ratee = "ratee" if raters > 1 and robust else None
    options = ScaleOptions(group="group", reference="0", ratee=ratee, seed=int(random.integers(2**31)))
    return analyse_scale(ratings, options)[0].contrasts[0], np.arange(10) < biased


def random_form(random: np.random.Generator, blocks: int, size: int, negative: float) -> Form:
    names, made = [f"T{trait}" for trait in range(TRAITS)], []
    for block in range(blocks):
        step = 1 + block // TRAITS % (TRAITS - 1)
        keys = np.where(random.random(size) < negative, -1, 1)
        statements = tuple(
            Statement(
                f"S{block}_{place}",
                names[(block + place * step) % TRAITS],
                loading=key * random.uniform(0.35, 0.85),
                intercept=random.normal(0, 0.3),
            )
            for place, key in enumerate(keys)
        )
        made.append(Block(f"B{block}", statements))
    return Form(tuple(made), Correlations.from_matrix(names, 0.8 * np.eye(TRAITS) + 0.2))


def keys_alone(form: Form) -> Form:
    """The comparison is not told the true parameters."""
    return Form(
        tuple(
            Block(
                block.name,
                tuple(Statement(s.item, s.trait, keying=1 if s.key > 0 else -1) for s in block.statements),
            )
            for block in form.blocks
        )
    )


def blocks(
    random: np.random.Generator,
    people: int,
    size: int,
    negative: float,
    biased: int = 0,
    twice: bool = False,
    faking: bool = False,
) -> Trial:
    """Five traits. The focal group's means differ by up to half an SD, and its SDs by up to a fifth.

    A biased block's thresholds move by half an SD of the utility difference.
    """
    count = {2: 30, 3: 15, 4: 10}[size]
    form = random_form(random, count, size, negative)
    key = true_key(form, 5 if size == 2 else 2)
    design, first = key.design, simulation.draw_traits(key, people, random)
    second = first if twice else simulation.draw_traits(key, people, random)
    second = second if faking else second * [1.2, 1, 0.8, 1.1, 1] + [0.5, 0.3, 0, -0.3, 0.5]
    pulls = np.zeros(len(design.slot_blocks))
    spreads = np.sqrt(np.diag(design.difference_covariance(key.parameters)))
    pulls[design.slot_starts[:biased]] = SHIFT * spreads[design.column_starts[:biased]]
    answers = [
        simulation.form_answers(key, first, 0, random),
        simulation.form_answers(key, second, pulls, random),
    ]
    responses = simulation.as_responses(
        np.vstack(answers),
        key.categories,
        group=np.repeat([0, 1], people),
        person=np.tile(np.arange(people), 2),
    )
    person = "person" if twice else None
    options = BlockOptions(
        group="group", reference="0", person=person, faking=faking, seed=int(random.integers(2**31))
    )
    return compare_blocks(keys_alone(form), responses, options).contrasts[0], np.arange(count) < biased


CONDITIONS: list[tuple[str, int, Callable[[np.random.Generator], Trial]]] = [
    ("Scale, 1,000 a group", 400, partial(scale, size=1000)),
    ("Scale, 200 a group", 400, partial(scale, size=200)),
    ("Scale, 200 ratees of 5 raters a group", 300, partial(scale, size=1000, raters=5)),
    ("Scale, 25 ratees of 40 raters a group", 300, partial(scale, size=1000, raters=40)),
    ("Scale, 200 ratees of 5, ratee column ignored", 100, partial(scale, size=1000, raters=5, robust=False)),
    ("Scale, 1,000 a group, 2 items shifted", 150, partial(scale, size=1000, biased=2)),
    ("Scale, 200 ratees of 5, 2 items shifted", 100, partial(scale, size=1000, raters=5, biased=2)),
    ("30 pairs, mixed keys, 1,000 a group", 80, partial(blocks, people=1000, size=2, negative=0.25)),
    ("30 pairs, equally keyed, 1,000 a group", 80, partial(blocks, people=1000, size=2, negative=0)),
    ("30 pairs, equally keyed, 300 a group", 60, partial(blocks, people=300, size=2, negative=0)),
    (
        "30 pairs, the same 500 people twice",
        40,
        partial(blocks, people=500, size=2, negative=0.25, twice=True),
    ),
    ("15 triplets, 1,000 a group", 60, partial(blocks, people=1000, size=3, negative=0.25)),
    ("10 quads, 1,000 a group", 40, partial(blocks, people=1000, size=4, negative=0.25)),
    ("30 pairs, equally keyed, 4 shifted", 25, partial(blocks, people=1000, size=2, negative=0, biased=4)),
    ("15 triplets, 2 shifted", 25, partial(blocks, people=1000, size=3, negative=0.25, biased=2)),
    (
        "30 pairs, 500 people told to fake, who do not",
        40,
        partial(blocks, people=500, size=2, negative=0, twice=True, faking=True),
    ),
]


def figures(contrast: Contrast, biased: Flags) -> list[float]:
    flagged, fixed, small = np.array(
        [(u.flagged, u.fixed_flagged, u.p_value <= 0.05) for u in contrast.units]
    ).T
    power = [flagged[biased].mean(), fixed[biased].mean()] if biased.any() else [np.nan, np.nan]
    return [small[~biased].mean(), flagged[~biased].sum() / max(flagged.sum(), 1), *power]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="Multiplies the number of runs.")
    parser.add_argument("--only", default="", help="Run the conditions whose names match this pattern.")
    arguments = parser.parse_args()
    print(
        "Means ± Monte Carlo errors. Both error rates are nominally .05, the second at most. With no DIF, the"
    )
    print("false discovery rate is the share of runs with any flag.\n")
    print(
        "| Condition | Runs | Unbiased, p ≤ .05 | False discoveries | Power | Fixed cutoffs' power | CPU s |"
    )
    print("|---|---|---|---|---|---|---|")
    for number, (name, planned, trial) in enumerate(CONDITIONS):
        if not re.search(arguments.only, name):
            continue
        runs, started = max(round(planned * arguments.scale), 2), time.process_time()
        found = np.array([figures(*trial(np.random.default_rng([number, run]))) for run in range(runs)])
        cells = [
            "" if np.isnan(mean) else f"{mean:.3f} ± {error:.3f}"
            for mean, error in zip(found.mean(axis=0), found.std(axis=0, ddof=1) / np.sqrt(runs), strict=True)
        ]
        print(f"| {name} | {runs} | {' | '.join(cells)} | {time.process_time() - started:.0f} |", flush=True)


if __name__ == "__main__":
    main()
