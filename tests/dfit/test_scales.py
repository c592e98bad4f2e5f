from dataclasses import replace

import numpy as np
import pytest

from forcedchoice.dfit import simulation
from forcedchoice.dfit.conclusion import conclusions
from forcedchoice.dfit.indices import Units
from forcedchoice.dfit.linking import Pair, density_of, independent
from forcedchoice.dfit.options import FlagOptions, ParameterOptions, ScaleOptions
from forcedchoice.dfit.parameter_tables import compare_tables
from forcedchoice.dfit.raters import draw_samples
from forcedchoice.dfit.reading import parameters_from_table
from forcedchoice.dfit.replication import Replications
from forcedchoice.dfit.scales import analyse_scale
from forcedchoice.errors import InputError
from forcedchoice.graded.clusters import Clusters
from forcedchoice.graded.fitting import fit_graded
from forcedchoice.tables import read_table


def compare(ratings, **options):
    return analyse_scale(ratings, ScaleOptions(**{"group": "group", "reference": "a"} | options))[0]


@pytest.mark.parametrize(
    ("data", "items", "group", "values", "name"),
    [
        ("ipip50", "N1:N10", "gender", "12", "ipip50_N_gender"),
        ("promis_anxiety", "R1:R29", "age", "01", "promis_age_min5"),
    ],
)
def test_agrees_with_the_r_chain(shared, public_ratings, rows_of, data, items, group, values, name):
    settings = {"group": group, "reference": values[0], "focal": (values[1],), "linking": "all"}
    contrast = compare(public_ratings(data, items), **settings).contrasts[0]
    summary = next(row for row in rows_of(shared / "reference/dfit_summary.csv") if row["analysis"] == name)
    assert contrast.traits[0].sd == pytest.approx(float(summary["A"]), abs=1e-4)
    assert contrast.traits[0].mean == pytest.approx(float(summary["B"]), abs=1e-4)
    assert contrast.dtf == pytest.approx(float(summary["dtf"]), abs=1e-4)
    rows = rows_of(shared / f"reference/dfit_{name}_indices.csv")
    expected = np.array([[row["ncdif"], row["cdif"], row["mean_d"]] for row in rows], float)
    found = np.array([[unit.ncdif, unit.cdif, unit.mean_difference] for unit in contrast.units])
    assert found == pytest.approx(expected, abs=1e-4)
    slopes = [float(row["a"]) for row in rows_of(shared / f"reference/dfit_{name}_parameters.csv")]
    assert np.concatenate([each.values[:, 0] for each in contrast.parameters]) == pytest.approx(
        slopes, abs=0.01
    )


@pytest.mark.parametrize(("metric", "suffix"), [("logistic", ""), ("normal", "_D1702")])
def test_indices_of_tables_agree_with_dfit(shared, rows_of, metric, suffix):
    reference, focal = (
        parameters_from_table(read_table(shared / f"data/dfit_parameters/polytomous_{group}.csv")).value
        for group in ("reference", "focal")
    )
    contrast = compare_tables(reference, focal, ParameterOptions(linked=True, metric=metric)).contrasts[0]
    *rows, total = rows_of(shared / "reference/dfit_polytomous_indices.csv")
    for unit, row in zip(contrast.units, rows, strict=True):
        expected = float(row[f"ncdif{suffix}"]), float(row[f"cdif{suffix}"])
        assert (unit.ncdif, unit.cdif) == pytest.approx(expected, abs=1e-4)
    assert contrast.dtf == pytest.approx(float(total[f"cdif{suffix}"]), abs=1e-4)


def test_a_true_difference_is_no_dif(two_groups):
    report = compare(two_groups())
    assert conclusions(report)[0].headline == "No DIF"
    assert report.contrasts[0].traits[0].mean == pytest.approx(-0.5, abs=0.15)


@pytest.mark.parametrize("settings", [{}, {"linking": "two_stage"}, {"anchors": ("q3", "Q4", "Q5", "Q6")}])
def test_shifted_items_are_found_and_kept_out_of_the_link(two_groups, settings):
    contrast = compare(two_groups({0: 0.8, 1: 0.8}), **settings).contrasts[0]
    assert [(unit.name, unit.direction, unit.anchor) for unit in contrast.mattering] == [
        ("Q1", "lower", False),
        ("Q2", "lower", False),
    ]
    assert contrast.traits[0].mean == pytest.approx(-0.5, abs=0.15)
    assert contrast.score_matters and {drop.name for drop in contrast.drops} == {"Q1", "Q2"}
    assert contrast.drops[-1].dtf < contrast.dtf_cutoff < contrast.dtf
    assert all(unit.flagged == (unit.ncdif > unit.cutoff) for unit in contrast.units)


def test_detectable_is_not_large(two_groups):
    report = compare(two_groups({0: 0.15}, size=10_000))
    assert report.contrasts[0].units[0].flagged
    assert conclusions(report)[0].headline == "Detectable DIF, too small to matter"


def test_first_order_cutoffs_match_drawing_and_linking_again(two_groups):
    fit = fit_graded(two_groups().answers[:600], np.full(8, 5), [""] * 8)
    units, anchors = Units.of_scale(tuple("abcdefgh"), fit.items.categories), np.arange(8) < 3
    pair = Pair(units, fit.items, fit.items, density_of(None), independent(fit.root, fit.root))
    linked, random, drawn = pair.link(anchors), np.random.default_rng(0), []
    for _ in range(400):
        first, second = (
            replace(fit.items, vector=fit.items.vector + fit.root @ z) for z in random.normal(size=(2, 40))
        )
        drawn.append(replace(pair, reference=first, focal=second, roots=None).link(anchors))
    replications = Replications(linked, linked.noise, FlagOptions(alpha=0.2))
    # With nothing flagged, each cutoff is at alpha / items.
    beyond = np.array([each.ncdif for each in drawn]) > replications.of_units().cutoffs
    assert beyond.mean() == pytest.approx(0.025, abs=0.012)
    assert np.mean(np.array([each.dtf for each in drawn]) > replications.of_test()) == pytest.approx(
        0.2, abs=0.06
    )


def test_reversing_an_item_changes_nothing(two_groups):
    ratings = two_groups({0: 0.6})
    turned = replace(ratings, answers=np.column_stack([6 - ratings.answers[:, 0], ratings.answers[:, 1:]]))
    for report in (compare(turned), compare(turned, reversed_items=("Q1",))):
        assert report.contrasts[0].dtf == pytest.approx(compare(ratings).contrasts[0].dtf)


def test_groups_match_whatever_their_spelling(two_groups):
    cells = ("a",) * 300 + ("A",) * 300 + ("1",) * 200 + ("1.0",) * 100 + ("c",) * 280 + ("d", "") * 10
    report = compare(replace(two_groups(), extras={"Group": cells}))
    assert [(c.reference_size, c.focal, c.focal_size) for c in report.contrasts] == [
        (600, "1", 300),
        (600, "c", 280),
    ]
    assert report.notes == (
        "Left out the groups with under 50 respondents: d.",
        "Left out 10 respondents with no group.",
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"group": "sex"}, "no further column “sex”"),
        ({"focal": ("z",)}, "holds a, b"),
        ({"focal": ("a",)}, "both the reference"),
        ({"items": ("Q1", "Q2")}, "needs 3"),
        ({"items": ("Q1:Q4", "Q2")}, "Q2 twice"),
        ({"anchors": ("Q1",)}, "at least 2 anchors"),
        ({"ratee": "group"}, "robust errors need 10"),
        ({"group": None}, "Name the group column"),
    ],
)
def test_refusals_name_the_cause(two_groups, settings, message):
    with pytest.raises(InputError, match=message):
        compare(two_groups(), **settings)


def test_faulty_parameters_are_listed_by_row():
    with pytest.raises(InputError) as caught:
        parameters_from_table(read_table(b"item,a,b1,b2\nw,1,-1,\nx,0,-1,1\ny,1,1,-1\nz,1,,1\n"))
    assert [problem.row for problem in caught.value.problems] == [3, 4, 5]


def test_leadership_has_too_few_ratees(public_ratings):
    raters = analyse_scale(
        public_ratings("lq2002_leadership", "LEAD01:LEAD11"), ScaleOptions(ratee="COMPID")
    )[0].raters
    assert 0.08 < raters.intraclass < 0.1 and raters.error_inflation > 1.2
    assert not raters.cells and raters.note.startswith("49 ratees are too few")


def test_one_rater_against_all():
    random, ratees = np.random.default_rng(0), np.repeat(np.arange(400), 4)
    one, every = draw_samples(Clusters(ratees, 400), 200, random)
    assert (len(set(ratees[one])), len(set(ratees[every])), len({*ratees[one], *ratees[every]})) == (
        200,
        50,
        250,
    )
    thetas = simulation.rater_traits(ratees, 0.4, random)
    answers = simulation.rater_answers(simulation.typical_items(6, random), thetas, ratees, 0.2, random)
    options = ScaleOptions(ratee="ratee", sample_sizes=(200, 400, 500), scale_lengths=(5, 20), draws=3)
    raters = analyse_scale(simulation.as_ratings(answers, ratee=ratees), options)[0].raters
    assert [(cell.size, cell.length, cell.draws) for cell in raters.cells] == [
        (size, length, 3) for size in (200, 400) for length in (5, 6)
    ]
    assert np.mean([cell.flagged for cell in raters.cells]) < 0.05
    assert raters.note == "400 ratees are too few for a sample of 500."
