"""The Stan program's density, against direct calculation and against the fast engine's priors."""

import json
import subprocess
from itertools import combinations, permutations, product

import numpy as np
import pytest
from cmdstanpy import write_stan_json
from scipy import stats
from scipy.integrate import cumulative_trapezoid

from forcedchoice.stan.answers import simplest_orders
from forcedchoice.stan.program import stan_data
from forcedchoice.thurstonian import priors as constants
from forcedchoice.thurstonian.design import Design
from forcedchoice.thurstonian.fast import Estimate
from forcedchoice.thurstonian.model import Model
from forcedchoice.thurstonian.objective import Objective
from forcedchoice.thurstonian.priors import Priors

MIXED = ("A1 b2 C3", "a4 C5", "B6 A1 c7 B8", "C3 C9")


class Density:
    """The program for some answers, whitened around an arbitrary point, with every coordinate in one row."""

    def __init__(self, program, folder, form, answers, categories=2, vector=None, **changes):
        random = np.random.default_rng(1)
        self.program, self.folder = program, folder
        self.model = model = Model(Design.of_form(form, categories))
        bank = np.eye(len(form.traits)) * 0.7 + 0.3
        self.priors = Priors.of(model, True, bank)
        vector = random.normal(0, 0.4, model.size) if vector is None else vector
        root = np.triu(random.normal(0, 0.01, (model.size,) * 2)) + 0.1 * np.eye(model.size)
        estimate = Estimate(vector, root, self.priors.coefficient_means, 0.2, True)
        self.data = data = stan_data(model, self.priors, np.array(answers, dtype=np.int8), estimate) | changes
        self.dice = data["orders"] + data["long_orders"] - 2 * data["twins"]
        self.size = data["length"] + 1 + data["people"] * data["traits"] + self.dice
        write_stan_json(str(folder / "data.json"), data)

    def _run(self, *arguments):
        files = ["data", "file=data.json", "output", "file=out.csv", "sig_figs=17"]
        subprocess.run([self.program, *arguments, *files], cwd=self.folder, check=True, capture_output=True)
        lines = [line for line in (self.folder / "out.csv").read_text().splitlines() if line[0] != "#"]
        return np.array(lines[0].split(",")), np.loadtxt(lines[1:], delimiter=",", ndmin=2)

    def __call__(self, points):
        """The log densities and their gradients."""
        (self.folder / "points.json").write_text(json.dumps({"params_r": np.array(points).tolist()}))
        table = self._run("log_prob", "unconstrained_params=points.json")[1]
        return table[:, 0], table[:, 1:]

    def quantities(self, point):
        """The vector and coefficients, the log spread and the traits at a point without dice."""
        length = self.data["length"]
        traits = point[length + 1 :].reshape(self.data["traits"], -1).T
        start = {"free_z": point[:length], "spread_z": point[length], "traits_z": traits}
        write_stan_json(str(self.folder / "start.json"), start)
        names, table = self._run("sample", "num_samples=1", "algorithm=fixed_param", "init=start.json")
        parts = ("free.", "log_spread", "theta.")
        return np.concatenate([table[0, np.char.startswith(names, part)] for part in parts])


def one_person(program, folder, form, answers, categories=2):
    """A density at whose origin the person's traits are the same, whatever they answered."""
    traits, columns = len(form.traits), len(form.comparisons)
    fixed = {
        "pulls": np.linspace(-1, 2, columns)[None],
        "information": np.ones(columns),
        "mode_traits": np.zeros((1, traits)),
        "trait_steps": np.ones((1, traits)),
        "cut_level": np.zeros(columns * (categories - 1)),
        "dice_step": 1,
    }
    return Density(program, folder, form, [answers], categories, **fixed)


def unanswered(program, folder, form, categories=2):
    """The log density at the origin with nothing answered, and the parameters and traits there."""
    density = one_person(program, folder, form, [0] * len(form.comparisons), categories)
    origin = np.zeros(density.size)
    quantities = density.quantities(origin)
    parameters = density.model.parameters(quantities[: density.model.size])
    return density([origin])[0][0], parameters, density.model.design, quantities[-len(form.traits) :]


def chance_of_ranking(means, sds):
    """That the utilities fall in the order given, by nested integration on a grid."""
    grid, below = np.linspace(-12, 12, 24001), 1.0
    for mean, sd in zip(means[::-1], sds[::-1], strict=True):
        below = cumulative_trapezoid(stats.norm.pdf(grid, mean, sd) * below, grid, initial=0)
    return below[-1]


def pattern_of(known, size):
    """From preferences such as "21 13" to a block's comparisons."""
    return [(f"{a}{b}" in known) + 2 * (f"{b}{a}" in known) for a, b in combinations(range(1, size + 1), 2)]


def agreeing_rankings(pattern, size):
    pairs = list(combinations(range(size), 2))
    return {
        ranking
        for ranking in permutations(range(size))
        if all(
            answer in (0, 1 + (ranking.index(a) > ranking.index(b)))
            for answer, (a, b) in zip(pattern, pairs, strict=True)
        )
    }


@pytest.mark.parametrize(
    ("block", "known"),
    [
        ("A1 b2 C3", "12 23 13"),
        ("A1 b2 C3", "31 12 32"),
        ("A1 b2 C3", "21 23"),
        ("A1 b2 C3", "31"),
        ("A1 b2 C3 A4", "12 13 14 23 24 34"),
        ("A1 b2 C3 A4", "42 41 43 21 23 13"),
        ("A1 b2 C3 A4", "21 24 23 13 43"),  # most and least
        ("A1 b2 C3 A4", "31 32 34"),  # most alone
        ("A1 b2 C3 A4", "13 12 43 42"),  # the top two
        ("A1 b2 C3 A4", "21 34"),
        ("A1 b2 C3 A4", "13 23 24"),
        ("A1 b2 C3 A4", "12 23 34 14"),
    ],
)
def test_order_probabilities_match_brute_force(program, tmp_path, form_of, block, known):
    form, size = form_of(block), len(block.split())
    pattern = pattern_of(known, size)
    without, parameters, design, traits = unanswered(program, tmp_path, form)
    intercepts = np.r_[0, -parameters.thresholds[: size - 1, 0]]
    means = intercepts + parameters.slopes * traits[design.slot_traits]
    sds = np.sqrt(parameters.error_variances)
    rankings = map(list, agreeing_rankings(pattern, size))
    expected = sum(chance_of_ranking(means[ranking], sds[ranking]) for ranking in rankings)

    density = one_person(program, tmp_path, form, pattern)
    nodes, weights = np.polynomial.hermite_e.hermegauss(16)
    grid = np.array(list(product(range(len(nodes)), repeat=density.dice)), dtype=int)
    logs = density(np.pad(nodes[grid], ((0, 0), (density.size - density.dice, 0))))[0]
    chances = np.exp(logs - without + 0.5 * np.sum(nodes[grid] ** 2, axis=1))
    # The program drops constants: erfc gives twice each comparison's probability.
    found = chances @ (weights / weights.sum())[grid].prod(axis=1) / 2 ** (density.dice + 1)
    assert found == pytest.approx(expected, rel=1e-4)


def test_every_partial_order_of_four_is_split_into_the_same_rankings():
    possible = 0
    for pattern in product(range(3), repeat=6):
        if any(pattern) and (rankings := agreeing_rankings(pattern, 4)):
            orders = simplest_orders(np.array(pattern), 4)
            parts = [agreeing_rankings(order, 4) for order in orders]
            assert set().union(*parts) == rankings
            assert sum(map(len, parts)) == len(rankings)
            assert set(np.count_nonzero(orders, axis=1)) <= ({3} if len(orders) == 2 else {1, 2, 3})
            assert len(orders) <= 2
            possible += 1
    assert possible == 542  # the acyclic directed graphs on four labelled nodes, less the empty one


@pytest.mark.parametrize(
    ("categories", "answers"), [(2, [1, 2, 0, 2]), (3, [2, 3, 1, 2]), (6, [6, 2, 5, 0]), (11, [10, 1, 6, 2])]
)
def test_graded_probabilities_match_the_normal_distribution(program, tmp_path, form_of, categories, answers):
    form = form_of("A1 b2", "B3 A1", "A4 a5", "C6 B3")
    without, parameters, design, traits = unanswered(program, tmp_path, form, categories)
    bounds = parameters.thresholds - (design.trait_weights(parameters) @ traits)[:, None]
    chances = np.diff(stats.norm.cdf(bounds), prepend=0, append=1)
    expected = sum(np.log(2 * chances[pair, answer - 1]) for pair, answer in enumerate(answers) if answer)
    density = one_person(program, tmp_path, form, answers, categories)
    assert density([np.zeros(density.size)])[0][0] - without == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("middle", [14.0, -14.0])
def test_a_careless_answer_far_from_the_expected_one_keeps_its_probability(
    program, tmp_path, form_of, middle
):
    vector = np.array([0, 0, middle, 0, 0, 0, 0])  # no loadings, and thresholds at middle - 1, middle, ...
    logs = []
    for answer in (0, 3):
        density = Density(program, tmp_path, form_of("A1 B2"), [[answer]], 5, vector)
        logs.append(density([np.zeros(density.size)])[0][0])
    near, far = sorted(np.abs([middle, middle + 1]))
    assert logs[1] - logs[0] == pytest.approx(np.log(2 * (stats.norm.sf(near) - stats.norm.sf(far))))


@pytest.mark.parametrize(("blocks", "categories"), [(MIXED, 2), (("A1 b2", "B3 A1"), 4), (("A1 a2",), 3)])
def test_priors_and_jacobian_match_the_fast_engines(program, tmp_path, form_of, blocks, categories):
    form = form_of(*blocks)
    columns, thresholds = len(form.comparisons), len(form.comparisons) * (categories - 1)
    skipped, traits = np.zeros((2, columns), dtype=np.int8), len(form.traits)
    random = np.random.default_rng(2)
    density = Density(
        program,
        tmp_path,
        form,
        skipped,
        categories,
        pulls=random.normal(size=(2, columns)),
        information=np.full(columns, 2.0),
        cut_level=random.random(thresholds),
    )
    model, priors = density.model, density.priors
    objective = Objective(model, priors, skipped)
    objective.loadings.precisions[:] = 0

    def expected(point):
        values = density.quantities(point)
        steps = [density.quantities(point + 1e-6 * step) - values for step in np.eye(len(point))]
        vector, coefficients, log_spread, theta = np.split(values, [model.size, -2 * traits - 1, -2 * traits])
        loadings = stats.t(constants.LOADING_DEGREES, priors.guides @ coefficients, np.exp(log_spread))
        return (
            objective(np.r_[coefficients, vector])[0]
            + loadings.logpdf(vector[model.parts.loadings]).sum()
            + stats.norm.logpdf(log_spread[0], np.log(constants.SPREAD), constants.LOG_SPREAD_SD)
            + stats.multivariate_normal(cov=model.correlations(vector)).logpdf(theta.reshape(-1, 2).T).sum()
            + np.linalg.slogdet(steps)[1]
        )

    points = random.normal(0, 1.5, (2, density.size))
    assert np.diff(density(points)[0])[0] == pytest.approx(
        expected(points[1]) - expected(points[0]), abs=1e-3
    )


def test_gradients_match_finite_differences(program, tmp_path, form_of):
    answers = [
        [*pattern_of("12 23 13", 3), 1, *pattern_of("21 24 23 13 43", 4), 2],
        [*pattern_of("31", 3), 0, *pattern_of("42 41 43 21 23 13", 4), 1],
    ]
    density = Density(program, tmp_path, form_of(*MIXED), answers)
    point, steps = np.random.default_rng(3).normal(size=density.size), 1e-5 * np.eye(density.size)
    logs, gradients = density([point, *(point + steps), *(point - steps)])
    above, below = np.split(logs[1:], 2)
    assert gradients[0] == pytest.approx((above - below) / 2e-5, abs=1e-6)
