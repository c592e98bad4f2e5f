from dataclasses import replace

import numpy as np
import pytest

from forcedchoice.dfit import simulation
from forcedchoice.dfit.options import ScaleOptions
from forcedchoice.dfit.scales import analyse_scale
from forcedchoice.errors import InputError
from forcedchoice.graded.clusters import Clusters, intraclass_correlation
from forcedchoice.graded.coding import Coding
from forcedchoice.graded.fitting import NODES, fit_graded
from forcedchoice.graded.items import Items
from forcedchoice.graded.likelihood import Likelihood

MIXED = Items.from_table(
    np.array([1.5, 2.0, 1.0, 1.8]),
    np.array([[-1, 0, 1], [0.2, np.nan, np.nan], [-0.5, 0.8, np.nan], [-1.2, 0.1, 0.9]]),
)


def mixed_answers(people):
    random = np.random.default_rng(0)
    return MIXED.simulate(random.normal(size=(people, 1)), random) * (random.random((people, 4)) > 0.2)


@pytest.mark.parametrize(
    ("data", "items", "name"),
    [
        ("lq2002_leadership", "LEAD01:LEAD11", "lq2002_lead"),
        ("promis_anxiety", "R1:R29", "promis_anxiety"),
        ("ipip50", "N1:N10", "ipip50_N"),
    ],
)
def test_parameters_and_errors_agree_with_mirt(shared, public_ratings, data, items, name):
    expected = np.genfromtxt(shared / f"reference/grm_{name}.csv", delimiter=",", skip_header=1)[:, 1:]
    scale = analyse_scale(public_ratings(data, items), ScaleOptions())[0].scale
    assert np.hstack([scale.parameters.values, scale.parameters.errors]) == pytest.approx(expected, abs=0.002)
    assert scale.reversed_items == (("N2", "N4") if data == "ipip50" else ())
    assert scale.unidimensional


def test_derivatives_match_finite_differences():
    answers = mixed_answers(200)
    gradient, information, _ = Likelihood(MIXED, answers, NODES).derivatives()
    for place, step in enumerate(1e-5 * np.eye(len(gradient))):
        up, down = (
            Likelihood(replace(MIXED, vector=MIXED.vector + s), answers, NODES) for s in (step, -step)
        )
        assert (up.value - down.value) / 2e-5 == pytest.approx(gradient[place], abs=1e-5)
        assert (down.derivatives()[0] - up.derivatives()[0]) / 2e-5 == pytest.approx(
            information[place], abs=1e-4
        )


def test_recovers_items_of_different_lengths_from_incomplete_answers():
    fit = fit_graded(mixed_answers(6000), MIXED.categories, "abcd")
    assert np.abs((fit.items.vector - MIXED.vector) / np.linalg.norm(fit.root, axis=1)).max() < 3


def test_a_long_sharp_scale_gets_a_finer_grid():
    random = np.random.default_rng(0)
    items = Items.from_table(np.full(60, 3.0), np.tile([-1.0, 0, 1], (60, 1)))
    thetas = random.normal(size=(400, 1))
    fit = fit_graded(items.simulate(thetas, random), items.categories, [""] * 60)
    assert len(fit.likelihood.nodes) > len(NODES)
    assert np.corrcoef(fit.likelihood.scores()[0], thetas[:, 0])[0, 1] > 0.98


def test_a_repeated_item_is_named(two_groups):
    answers = two_groups().answers[:, [0, 0, 1, 2, 3]]
    with pytest.raises(InputError, match="slope of Q1"):
        analyse_scale(simulation.as_ratings(answers), ScaleOptions())


def test_two_traits_are_noticed(two_groups):
    answers = np.hstack([two_groups().answers[:, :5], two_groups(seed=1).answers[:, :4]])
    report = analyse_scale(simulation.as_ratings(answers), ScaleOptions())[0]
    assert not report.scale.unidimensional and "more than one trait" in report.warnings[0]


def test_sparse_categories_join_alike_in_both_groups():
    full, sparse = np.repeat([1, 2, 3, 4, 5], 6), np.repeat([1, 2, 3, 4, 5], [2, 13, 1, 14, 0])
    groups = [np.column_stack([full] * 4), np.column_stack([sparse, full, full, 0 * full + 2])]
    coding = Coding.of("abcd", groups, 5, 5)
    assert coding.labels()[0] == ("1–3", "4–5")
    assert coding.dropped == ("d",)
    assert coding.apply(np.array([[5, 0, 3, 1]])).tolist() == [[2, 0, 3]]


def test_intraclass_correlation_by_hand():
    # Mean squares of 32 between and 2 within.
    found = intraclass_correlation(np.array([0.0, 2, 4, 6, 8, 10]), Clusters(np.repeat([0, 1, 2], 2), 3))
    assert found == pytest.approx((30 / 34, 30 / 32))


def test_robust_errors_see_through_copied_rows(two_groups):
    answers = two_groups().answers
    once = analyse_scale(simulation.as_ratings(answers), ScaleOptions())[0]
    copies = simulation.as_ratings(np.repeat(answers, 4, axis=0), ratee=np.repeat(np.arange(1200), 4))
    report = analyse_scale(copies, ScaleOptions(ratee="ratee", draws=0))[0]
    assert report.scale.parameters.errors == pytest.approx(once.scale.parameters.errors, rel=0.15)
    assert report.raters.error_inflation == pytest.approx(2, abs=0.05)
