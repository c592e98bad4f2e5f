import csv

import numpy as np
import pytest

from forcedchoice.bank import Statement
from forcedchoice.dfit import simulation
from forcedchoice.dfit.reading import scale_from_table
from forcedchoice.form import Block, Form
from forcedchoice.tables import RatingOptions, read_table


@pytest.fixture
def rows_of():
    def read(path):
        with path.open(encoding="utf-8-sig") as stream:
            return list(csv.DictReader(stream))

    return read


@pytest.fixture
def public_ratings(shared):
    def read(name, items):
        table = read_table(shared / "data" / name / "responses.csv")
        return scale_from_table(table, [items], RatingOptions(missing=("0",))).value

    return read


@pytest.fixture
def two_groups():
    """Eight items. Group b is half an SD lower, and `shifts` raises some of its thresholds."""

    def make(shifts=None, size=600, seed=0):
        random = np.random.default_rng(seed)
        items = simulation.typical_items(8, random)
        first = items.simulate(random.normal(0, 1, (size, 1)), random)
        second = simulation.shifted(items, shifts or {}).simulate(random.normal(-0.5, 1, (size, 1)), random)
        return simulation.as_ratings(np.vstack([first, second]), group=np.repeat(["a", "b"], size))

    return make


@pytest.fixture
def form_of():
    """Four traits, and blocks of the given sizes. Only the first block has a desirability gap."""

    def make(sizes):
        random, blocks = np.random.default_rng(0), []
        for number, size in enumerate(sizes):
            traits = (number + np.roll([1, 2, 3], number // 4)) % 4
            statements = tuple(
                Statement(
                    f"S{number}_{place}",
                    f"T{trait}",
                    loading=random.uniform(0.55, 0.85) * (-1 if place == 1 and number % 2 else 1),
                    desirability=float(number == 0 and place == 1),
                )
                for place, trait in enumerate([number % 4, *traits][:size])
            )
            blocks.append(Block(f"B{number}", statements))
        return Form(tuple(blocks))

    return make
