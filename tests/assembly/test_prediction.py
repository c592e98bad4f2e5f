from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from scipy import integrate, stats

from forcedchoice.assembly import AssemblyOptions, assemble, predict
from forcedchoice.assembly.information import answer_information, block_information, mean_information
from forcedchoice.bank import Bank, Statement
from forcedchoice.form import Block, Form
from forcedchoice.planning import ALREADY_SHRUNK, planning_thresholds, utility_parameters
from forcedchoice.simulation import SimulationOptions, random_form, simulate
from forcedchoice.thurstonian import score, true_key
from tests.assembly.banks import changed, make_bank


def test_planning_values():
    assert planning_thresholds(5) == pytest.approx([-1.5, -0.5, 0.5, 1.5])
    assert planning_thresholds(2) == pytest.approx([0])
    found = utility_parameters(
        [Statement("a", "T", keying=-1), Statement("b", "T", loading=0.6, uniqueness=2)]
    )
    assert (found.loadings.tolist(), found.uniquenesses.tolist()) == ([-0.5, 0.6], [0.75, 2])


def test_an_even_choice_keeps_two_over_pi_of_the_information():
    assert answer_information(np.zeros(1), 0.0, 2.0) == pytest.approx(2 / np.pi / 4)


@pytest.mark.parametrize(("categories", "spread", "error"), [(2, 1.3, 0.3), (5, 0.7, 1.2), (11, 0.1, 1.0)])
def test_mean_information_matches_adaptive_quadrature(categories, spread, error):
    cuts = planning_thresholds(categories)
    exact = integrate.quad(
        lambda x: answer_information(cuts, x, error) * stats.norm.pdf(x, 0.4, spread), -8, 8, points=[0.4]
    )[0]
    assert mean_information(cuts, 0.4, spread, error) == pytest.approx(exact, rel=2e-3)


@pytest.mark.parametrize("size", [3, 4])
def test_ranking_information_matches_integration_on_a_grid(size):
    means, sds = np.array([0.5, 0, -0.3, 0.2])[:size], np.array([1, 0.8, 0.6, 0.7])[:size]
    grid = np.linspace(-7, 7, 1401)

    def probabilities(means):
        densities, found = stats.norm.pdf(grid, means[:, None], sds[:, None]), []
        for order in permutations(range(size)):
            mass = 1
            for place in order:
                mass = integrate.cumulative_trapezoid(densities[place] * mass, grid, initial=0)
            found.append(mass[-1])
        return np.array(found)

    slopes = (
        np.array([probabilities(means + step) - probabilities(means - step) for step in 1e-4 * np.eye(size)])
        / 2e-4
    )
    exact = slopes / probabilities(means) @ slopes.T
    assert block_information(means[None].copy(), sds**2, np.zeros(1))[0] == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize(
    ("size", "categories", "mixed"), [(2, 2, True), (2, 5, False), (3, 2, False), (4, 2, True)]
)
def test_predictions_come_true_in_simulation(size, categories, mixed):
    form = random_form(60 // size, size, 4, mixed=mixed, loadings="high" if mixed else "realistic")
    simulation = simulate(form, SimulationOptions(people=10_000, categories=categories))
    scores, truth = score(true_key(form, categories), simulation.responses).values, simulation.true_scores
    reliability = np.mean(
        [np.corrcoef(own, true)[0, 1] ** 2 for own, true in zip(scores.T, truth.T, strict=True)]
    )
    prediction = predict(form, categories)
    assert prediction.mean_reliability == pytest.approx(reliability, abs=0.01 if size == 2 else 0.02)
    assert prediction.person_mean_recovery == pytest.approx(
        np.corrcoef(scores.mean(1), truth.mean(1))[0, 1], abs=0.03
    )
    assert prediction.score_correlation == pytest.approx(
        np.corrcoef(scores.T)[np.triu_indices(4, 1)].mean(), abs=0.03
    )


def test_equal_loadings_and_keys_are_ipsative():
    blocks = [
        Block(f"{a}{b}", (Statement(f"{a}{b}", a, keying=1), Statement(f"{b}{a}'", b, keying=1)))
        for a, b in permutations("ABC", 2)
    ]
    prediction = predict(Form(tuple(blocks)), 5)
    assert prediction.ipsative
    assert prediction.person_mean_recovery == pytest.approx(0, abs=1e-6)
    assert prediction.score_correlation == pytest.approx(prediction.ipsative_correlation, abs=1e-3)


def test_order_does_not_change_a_prediction():
    form = random_form(8, 3, 4)
    backwards = replace(
        form, blocks=tuple(Block(each.name, each.statements[::-1]) for each in form.blocks[::-1])
    )
    assert predict(backwards, 2).reliability == pytest.approx(predict(form, 2).reliability)


def test_choosing_on_estimation_error_is_corrected(short_search):
    random, errors = np.random.default_rng(1), []
    for _ in range(6):
        true = changed(make_bank(50), lambda _: {"loading": random.normal(0.45, 0.1), "keying": 1})
        noisy = changed(
            true, lambda each: {"loading": min(random.normal(each.loading, 0.1), 0.95), "loading_se": 0.1}
        )
        (found,) = assemble(noisy, AssemblyOptions(blocks=20))
        by_item = {each.item: each for each in true.statements}
        blocks = tuple(
            Block(block.name, tuple(by_item[each.item] for each in block.statements))
            for block in found.form.blocks
        )
        actual = predict(Form(blocks, true.correlations), 5).mean_reliability
        errors.append(
            [
                found.summary.prediction.mean_reliability - actual,
                predict(found.form, 5).mean_reliability - actual,
            ]
        )
    corrected, uncorrected = np.mean(errors, axis=0)
    assert abs(corrected) < 0.03 < 0.08 < uncorrected


def test_posterior_loadings_are_not_shrunk_again(content, short_search):
    bank = changed(content, lambda _: {"loading_se": 0.1, "tags": ALREADY_SHRUNK})
    (found,) = assemble(Bank(bank.statements), AssemblyOptions(blocks=8))
    assert found.summary.prediction == predict(found.form, 5)
