"""How good the forms are, and how they are ordered."""

from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest

from forcedchoice import tables
from forcedchoice.assembly import AssemblyOptions, assemble, predict
from forcedchoice.assembly.curves import first_to_reach, trace_curve
from forcedchoice.assembly.options import CurveOptions
from forcedchoice.bank import Bank
from forcedchoice.form import Block, Form
from tests.assembly.banks import items_of, make_bank, make_ratings

PLAIN = {"mixed_share": 0, "max_gap": 0.5, "min_loading": 0, "balance": "none"}


def read_bank(statements, correlations):
    return Bank(
        tables.bank_from_table(tables.read_table(statements)).value.statements,
        tables.correlations_from_table(tables.read_table(correlations)).value,
    )


@pytest.mark.parametrize(("name", "blocks", "least"), [("bank240", 40, 0.725), ("bank600", 90, 0.743)])
def test_the_public_banks_come_near_their_bounds(shared, name, blocks, least):
    folder = shared / "data" / "sim_banks"
    bank = read_bank(folder / f"{name}.csv", folder / f"{name}_correlations.csv")
    summary = assemble(bank, AssemblyOptions(blocks=blocks, bound=True, **PLAIN))[0].summary
    assert least <= summary.prediction.mean_reliability <= summary.bound < least + 0.008


def test_a_real_bank_used_in_full_comes_near_its_bound(shared):
    bank = read_bank(shared / "data/ipip50/bank.csv", shared / "data/ipip50/correlations.csv")
    summary = assemble(bank, AssemblyOptions(blocks=25, bound=True))[0].summary
    assert 0 < summary.bound - summary.prediction.mean_reliability < 0.01
    assert not summary.notes


@pytest.mark.parametrize(
    ("objective", "measure"),
    [
        ("reliability", "mean_reliability"),
        ("weakest", "lowest_reliability"),
        ("ipsativity", "person_mean_recovery"),
    ],
)
def test_search_and_bound_against_every_possible_form(objective, measure):
    bank = make_bank(3, "ABC")
    pairs = [pair for pair in combinations(bank.statements, 2) if pair[0].trait != pair[1].trait]
    forms = [
        Form(tuple(Block(str(n), pair) for n, pair in enumerate(chosen)), bank.correlations)
        for chosen in combinations(pairs, 2)
        if len({each.item for pair in chosen for each in pair}) == 4
    ]
    best = max(getattr(predict(form, 5), measure) for form in forms if len(form.traits) == 3)
    options = AssemblyOptions(
        blocks=2, objective=objective, max_gap=9, min_loading=0, balance="none", bound=True
    )
    summary = assemble(bank, options)[0].summary
    assert summary.attained[1] == pytest.approx(best, abs=0.002)
    assert best <= summary.bound


def test_each_objective_wins_on_its_own_measure(content):
    def spread(found, value):
        return np.mean([np.ptp([value(each) for each in block.statements]) for block in found.form.blocks])

    measures = {
        "reliability": lambda found: found.summary.prediction.mean_reliability,
        "weakest": lambda found: found.summary.prediction.lowest_reliability,
        "ipsativity": lambda found: found.summary.prediction.person_mean_recovery,
        "loading-difference": lambda found: spread(found, lambda each: each.loading),
        "desirability": lambda found: -spread(found, lambda each: each.desirability),
    }
    ratings = make_ratings(content)
    found = {
        name: assemble(content, AssemblyOptions(blocks=10, objective=name, **PLAIN), ratings=ratings)[0]
        for name in (*measures, "agreement", "random")
    }
    for name, measure in measures.items():
        assert measure(found[name]) >= max(map(measure, found.values())) - 0.002
        assert measure(found[name]) > measure(found["random"]) + 0.05
    assert found["agreement"].summary.mean_gap < found["random"].summary.mean_gap


def test_a_weight_favours_its_trait(content):
    plain, weighted = (
        assemble(content, AssemblyOptions(blocks=10, weights=weights, **PLAIN))[0].summary
        for weights in ({}, {"B": 10})
    )
    assert weighted.prediction.reliability["B"] > plain.prediction.reliability["B"] + 0.03


def test_a_seed_gives_one_form_on_any_number_of_cores(content, monkeypatch, short_search):
    def form(threads, seed):
        monkeypatch.setenv("FCWEB_THREADS", threads)
        return items_of(assemble(content, AssemblyOptions(blocks=10, size=3, seed=seed))[0].form)

    assert form("1", 5) == form("2", 5) == form("7", 5) != form("1", 6)


def test_parallel_forms_match_trait_by_trait():
    found = assemble(make_bank(40), AssemblyOptions(blocks=16, forms=3))
    reliability = np.array([list(each.summary.prediction.reliability.values()) for each in found])
    assert np.ptp(reliability, axis=0).max() < 0.015
    assert len({each.item for assembly in found for each in assembly.form.statements}) == 96


@pytest.mark.parametrize("size", [2, 3, 4])
def test_traits_and_keying_are_spread_over_blocks_and_positions(size, short_search):
    form = assemble(
        make_bank(20, "ABCDEFGHIJ"), AssemblyOptions(blocks=30, size=size, mixed_share=0.3, max_gap=2)
    )[0].form
    for kind in (lambda each: each.trait, lambda each: each.key):
        counts = [
            Counter(kind(block.statements[position]) for block in form.blocks) for position in range(size)
        ]
        assert max(np.ptp([count[value] for count in counts]) for value in counts[0]) <= 2
    halves = [
        Counter(each.trait for block in half for each in block.statements)
        for half in (form.blocks[:15], form.blocks[15:])
    ]
    assert max(abs(halves[0][trait] - halves[1][trait]) for trait in form.traits) <= 3
    assert 3 <= sum(block.mixed_keyed for block in form.blocks[:15]) <= 6
    if size == 2:
        assert not any(
            {a.trait for a in one.statements} & {b.trait for b in other.statements}
            for one, other in pairwise(form.blocks)
        )


@pytest.mark.parametrize("blocks", [3, 12])
def test_the_length_chart_brackets_the_target(content, blocks, short_search):
    points = trace_curve(content, CurveOptions(blocks=blocks, vary="length", target=0.62, max_gap=1))
    first = first_to_reach([point.assembly and point.assembly.summary for point in points], 0.62)
    assert points[first - 1].value == points[first].value - 1 == len(points[first].assembly.form.blocks) - 1
    assert points[first - 1].assembly.summary.prediction.mean_reliability < 0.62


def test_an_unreachable_target_ends_at_the_longest_form(content, short_search):
    points = trace_curve(content, CurveOptions(blocks=6, vary="length", target=0.99, max_gap=5))
    assert points[-1].value == len(points[-1].assembly.form.blocks) == 24


@pytest.mark.parametrize(
    ("vary", "held"), [("gap", "largest_gap"), ("mixed", "mixed_share"), ("categories", "categories")]
)
def test_charts_vary_their_setting(content, vary, held, short_search):
    points = [
        point
        for point in trace_curve(content, CurveOptions(blocks=10, vary=vary, max_gap=2))
        if point.assembly
    ]
    for point in points:
        actual = getattr(point.assembly.summary, held)
        assert actual <= point.value if vary == "gap" else actual == pytest.approx(point.value, abs=0.051)
    first, middle = (point.assembly.summary.prediction.mean_reliability for point in (points[0], points[4]))
    assert middle > first + 0.02
