from itertools import combinations, permutations

import numpy as np
import pytest
from scipy import stats
from scipy.linalg import block_diag

from forcedchoice.bank import Statement
from forcedchoice.form import Block, Form
from forcedchoice.simulation import random_form
from forcedchoice.thurstonian.design import Design, Parameters
from forcedchoice.thurstonian.ep.likelihood import Likelihood
from forcedchoice.thurstonian.model import Model
from forcedchoice.thurstonian.objective import Objective
from forcedchoice.thurstonian.orders import skipped_like, without_implied
from forcedchoice.thurstonian.priors import Priors


def one_block(size, categories=2):
    statements = tuple(Statement(f"s{index}", f"t{index}", keying=1) for index in range(size))
    return Design.of_form(Form((Block("b", statements),)), categories)


def comparisons(ranks):
    """Equal ranks leave their order unknown."""
    return [0 if first == second else 1 if first < second else 2 for first, second in combinations(ranks, 2)]


def probabilities(design, parameters, answers):
    return np.exp(Likelihood(design, np.array(answers, dtype=np.int8)).posteriors(parameters).log_likelihoods)


@pytest.mark.parametrize("cuts", [(-1, 0.5), (-30, -29), (7, 7.01), (-0.001, 0.001), (-12, 25), (36, 40)])
def test_a_pair_has_the_normal_probability_far_into_the_tails(cuts):
    slopes, correlations = np.array([0.6, 0.8]), np.array([[1, 0.3], [0.3, 1]])
    sd = np.sqrt(1 + 0.36 + 0.64 - 2 * 0.48 * 0.3)
    parameters = Parameters(slopes, np.full(2, 0.5), np.array([cuts]) * sd, correlations)
    found = Likelihood(one_block(2, 3), np.int8([[1], [2], [3], [0]])).posteriors(parameters).log_likelihoods
    low, high = cuts if sum(cuts) < 0 else (-cuts[1], -cuts[0])
    middle = stats.norm.logcdf(high) + np.log(-np.expm1(stats.norm.logcdf(low) - stats.norm.logcdf(high)))
    assert found == pytest.approx(
        [stats.norm.logcdf(cuts[0]), middle, stats.norm.logsf(cuts[1]), 0], abs=1e-6
    )


# Four constraints on three differences repeat each other, which is where propagation is least exact.
@pytest.mark.parametrize(
    ("ranks", "expected", "error"),
    [((1, 2, 3), 0.332, 0.001), ((1, 2, 3, 4), 0.059, 0.001), ((1, 2, 2, 4), 0.098, 0.0025)],
)
def test_comparisons_in_a_block_share_their_errors(ranks, expected, error):
    design = one_block(len(ranks))
    means, sds = np.array([0.5, 0, -0.3, 0.2])[: len(ranks)], np.array([1, 0.8, 0.6, 0.7])[: len(ranks)]
    parameters = Parameters(0 * means, sds**2, -(design.differences @ means)[:, None], np.eye(len(ranks)))
    assert probabilities(design, parameters, [comparisons(ranks)]) == pytest.approx(expected, abs=error)


@pytest.mark.parametrize(
    "pattern", [(1, 2, 3), (1, 2, 2), (1, 2, 3, 4), (1, 2, 2, 4), (1, 2, 2, 2), (1, 2, 3, 3)]
)
def test_ranking_probabilities_and_scores_match_brute_force(pattern):
    size, random = len(pattern), np.random.default_rng(1)
    design, means = one_block(size), random.normal(0, 0.4, size)
    slopes, variances = np.array([0.7, -0.4, 0.5, 0.3])[:size], random.uniform(0.2, 0.5, size)
    correlations = 0.7 * np.eye(size) + 0.3
    normal = stats.qmc.MultivariateNormalQMC(
        np.zeros(2 * size), block_diag(correlations, np.diag(variances)), rng=1
    )
    traits, errors = np.hsplit(normal.random(2**19), 2)
    utilities = means + slopes * traits + errors
    given = np.array(pattern)[np.argsort(np.argsort(-utilities))]
    answers = sorted(set(permutations(pattern)))
    matching = [np.all(given == ranks, axis=1) for ranks in answers]
    parameters = Parameters(slopes, variances, -(design.differences @ means)[:, None], correlations)
    found = Likelihood(design, np.int8([comparisons(ranks) for ranks in answers])).posteriors(parameters)
    assert np.exp(found.log_likelihoods) == pytest.approx(np.mean(matching, axis=1), rel=0.02, abs=5e-4)
    assert found.means == pytest.approx(np.array([traits[rows].mean(axis=0) for rows in matching]), abs=0.025)


def test_posteriors_match_integration_on_a_grid():
    random = np.random.default_rng(2)
    model = Model(Design.of_form(random_form(12, 2, 2, mixed=True), 4))
    vector = random.normal(0, 0.3, model.size)
    vector[model.parts.loadings] += 0.7 * model.design.keys
    parameters = model.parameters(vector)
    answers, _ = model.design.simulate(parameters, 11, random)
    answers[random.random(answers.shape) < 0.2] = 0
    found = Likelihood(model.design, answers).posteriors(parameters)

    grid = np.stack(np.meshgrid(*[np.linspace(-6, 6, 121)] * 2), axis=-1).reshape(-1, 2)
    cuts = np.pad(parameters.thresholds, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
    chances = np.diff(stats.norm.cdf(cuts - (grid @ model.design.trait_weights(parameters).T)[:, :, None]))
    prior = stats.multivariate_normal(cov=parameters.correlations).pdf(grid) * 0.1**2
    for person, row in enumerate(answers):
        weights = prior * chances[:, row > 0, row[row > 0] - 1].prod(axis=1)
        assert found.log_likelihoods[person] == pytest.approx(np.log(weights.sum()), abs=0.005)
        assert found.means[person] == pytest.approx(weights @ grid / weights.sum(), abs=0.002)
        assert found.covariances[person] == pytest.approx(np.cov(grid.T, aweights=weights, ddof=0), abs=0.005)


def mixed_sizes():
    """Pairs, triplets and quads, with reused statements and two of one trait in a block."""
    form = random_form(3, 4, 3, mixed=True)
    pool = form.statements
    extra = (Block("pair", pool[3:5]), Block("triplet", pool[2:11:4]))
    return Design.of_form(Form(form.blocks + extra, form.correlations), 2)


@pytest.mark.parametrize(
    "design",
    [
        Design.of_form(random_form(6, 2, 3), 5),
        Design.of_form(random_form(4, 2, 1, mixed=True), 2),
        Design.of_ratings(random_form(3, 2, 2).statements, 4),
        mixed_sizes(),
    ],
    ids=["graded", "one trait", "ratings", "mixed sizes"],
)
def test_the_posterior_s_gradient_matches_finite_differences(design, monkeypatch):
    monkeypatch.setattr(Objective.without_loading_prior, "__defaults__", (1e-8,))
    model, random = Model(design), np.random.default_rng(3)
    answers, _ = design.simulate(model.parameters(random.normal(0, 0.5, model.size)), 21, random)
    answers[:7] *= (random.random((7, len(design.sizes))) < 0.7)[
        :, design.slot_blocks[design.column_slots[:, 0]]
    ]
    objective = Objective(model, Priors.of(model, True, 0.6 * np.eye(len(design.traits)) + 0.4), answers)
    point, steps = random.normal(0, 0.4, objective.size), 1e-5 * np.eye(objective.size)
    for density in (objective, lambda point: objective.loadings.exact(point, -1.2)):
        expected = [(density(point + step)[0] - density(point - step)[0]) / 2e-5 for step in steps]
        assert density(point)[1] == pytest.approx(expected, abs=1e-4)
    above, below = (objective.loadings.exact(point, -1.2 + step)[0] for step in (1e-5, -1e-5))
    assert objective.loadings.exact(point, -1.2)[2] == pytest.approx((above - below) / 2e-5, abs=1e-4)


def test_respondents_own_gradients_sum_to_the_whole():
    model, random = Model(mixed_sizes()), np.random.default_rng(4)
    parameters = model.parameters(random.normal(0, 0.4, model.size))
    likelihood = Likelihood(model.design, model.design.simulate(parameters, 301, random)[0])
    own = likelihood.gradients(parameters)
    assert own.sum(axis=0) == pytest.approx(likelihood.gradient(parameters, 1e-4)[1], abs=0.01)
    assert own.T @ own == pytest.approx(likelihood.gradient_products(parameters, 1e-5), rel=1e-3, abs=0.01)


def test_only_neighbours_in_a_ranking_count_as_evidence():
    answers = np.int8([comparisons((2, 1, 4, 3)), comparisons((1, 2, 2, 4))])
    assert without_implied(one_block(4), answers).tolist() == [[2, 0, 1, 0, 0, 2], [1, 1, 0, 0, 1, 1]]


def test_simulated_answers_hide_the_same_ranks_as_their_examples():
    complete, example = np.int8([comparisons((3, 1, 4, 2))]), np.int8([comparisons((4, 2, 2, 1))])
    assert skipped_like(one_block(4), complete, example).tolist() == [comparisons((2, 1, 4, 2))]
