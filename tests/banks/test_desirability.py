from itertools import product

import numpy as np
import pytest

from forcedchoice.desirability import agreement, summarise
from forcedchoice.responses import Ratings


def ratings_of(rows, categories=5):
    answers = np.array(rows, dtype=np.int8)
    return Ratings(
        ids=tuple(map(str, range(len(answers)))),
        items=tuple(f"s{column}" for column in range(answers.shape[1])),
        answers=answers,
        categories=categories,
    )


@pytest.mark.parametrize(
    ("index", "weights", "expected"),
    [
        ("bp", "linear", 0.375),
        ("bp", "quadratic", 0.65),
        ("ac", "linear", 0.418605),
        ("ac", "quadratic", 0.695652),
    ],
)
def test_agreement_matches_a_worked_example(index, weights, expected):
    ratings = ratings_of([(1, 2), (2, 2), (4, 5), (3, 5), (5, 4)])
    found = agreement(ratings, ratings.items, index, weights)
    assert found == pytest.approx(np.array([[1, expected], [expected, 1]]), abs=1e-6)


@pytest.mark.parametrize("index", ["bp", "ac"])
def test_each_pair_uses_the_raters_of_both_statements(index):
    answers = np.random.default_rng(1).integers(0, 6, (30, 4))
    ratings = ratings_of(answers)
    together = agreement(ratings, ratings.items, index)
    for first, second in product(range(4), repeat=2):
        pair = answers[:, [first, second]]
        alone = agreement(ratings_of(pair[pair.all(axis=1)]), ["s0", "s1"], index)
        assert together[first, second] == pytest.approx(alone[0, 1])


def test_agreement_is_unknown_without_a_shared_rater():
    found = agreement(ratings_of([(1, 0, 1), (0, 2, 2)]), ["s2", "unrated", "s0", "s1"])
    assert np.isnan(found[1]).all()
    assert np.isnan(found[2, 3])
    assert found[0, 2] == found[0, 3] == 1


def test_reliability_matches_shrout_and_fleiss():
    targets = [(9, 2, 5, 8), (6, 1, 3, 2), (8, 4, 6, 8), (7, 1, 2, 6), (10, 5, 6, 9), (6, 2, 4, 7)]
    summary = summarise(ratings_of(np.transpose(targets), 10))
    assert summary.single_reliability == pytest.approx(0.715, abs=0.001)
    assert summary.mean_reliability == pytest.approx(0.909, abs=0.001)
    assert summary.means == pytest.approx(np.mean(targets, axis=1))
    assert summary.spreads == pytest.approx(np.std(targets, axis=1, ddof=1))


def test_reliability_with_different_raters_is_that_of_the_means():
    random = np.random.default_rng(2)
    truth = random.normal(6, 1, 1500)
    answers = np.rint(truth + random.normal(0, 1, (200, 1)) + random.normal(0, 1, (200, 1500))).clip(1, 11)
    answers[random.random(answers.shape).argsort(axis=0) >= 4] = 0
    summary = summarise(ratings_of(answers, 11))
    assert summary.mean_reliability == pytest.approx(np.corrcoef(summary.means, truth)[0, 1] ** 2, abs=0.03)


def test_a_rater_who_read_the_scale_backwards_stands_out():
    summary = summarise(ratings_of([(1, 2, 4, 5), (1, 3, 4, 5), (2, 2, 5, 5), (5, 4, 2, 1), (3, 3, 3, 3)]))
    assert summary.rater_agreement[0] == pytest.approx(np.corrcoef((1, 2, 4, 5), (11, 12, 14, 14))[0, 1])
    assert summary.rater_agreement[3] < -0.9
    assert np.isnan(summary.rater_agreement[4])


@pytest.mark.parametrize("rows", [[(1, 2, 0)], [(1, 0, 0), (0, 2, 0)], [(3, 3, 0), (3, 3, 0)]])
def test_too_little_to_go_on_is_undefined(rows):
    summary = summarise(ratings_of(rows))
    assert np.isnan([summary.mean_reliability, summary.means[2], summary.spreads[2]]).all()
