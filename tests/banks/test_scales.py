import numpy as np
import pytest

from forcedchoice.calibration.cross_loadings import cross_loadings
from forcedchoice.calibration.moments import moments
from forcedchoice.calibration.scales import consistency, omega

KEYS = np.array([1, 1, -1, 1, 1, -1])


def statistics(answers):
    observed = moments(answers)
    return consistency(observed.correlations, observed.deviations, KEYS)


def alpha(scores):
    size = scores.shape[1]
    return size / (size - 1) * (1 - scores.var(axis=0).sum() / scores.sum(axis=1).var())


def test_complete_answers_give_the_textbook_statistics(true_bank, pilot_of):
    answers = pilot_of(true_bank, 5000).answers[:, :6]
    scores, found = answers * KEYS, statistics(answers)
    assert found.alpha == pytest.approx(alpha(scores))
    for column in range(6):
        rest = np.delete(scores, column, axis=1)
        assert found.item_rest[column] == pytest.approx(
            np.corrcoef(scores[:, column], rest.sum(axis=1))[0, 1]
        )
        assert found.alpha_if_dropped[column] == pytest.approx(alpha(rest))


def test_booklets_with_statements_never_seen_together_give_the_full_scale(true_bank, pilot_of):
    answers = pilot_of(true_bank, 20000).answers[:, :6]
    booklets = answers.copy()
    booklets[::2, :2] = booklets[1::2, 4:] = 0
    assert np.isnan(moments(booklets).correlations[0, 5])
    assert statistics(booklets).alpha == pytest.approx(statistics(answers).alpha, abs=0.01)
    assert statistics(booklets).item_rest == pytest.approx(statistics(answers).item_rest, abs=0.02)


def test_omega_is_the_correlation_of_two_sittings():
    random = np.random.default_rng(1)
    loadings = np.array([0.8, 0.7, -0.6, 0.3, 0.65, -0.75])
    thresholds = np.sort(random.normal(size=(6, 3)), axis=1)
    utilities = random.normal(size=(100_000, 1)) * loadings
    utilities = utilities + np.sqrt(1 - loadings**2) * random.normal(size=(2, 100_000, 6))
    sums = (utilities[..., None] > thresholds).sum(axis=3) @ KEYS
    assert omega(loadings, thresholds, KEYS) == pytest.approx(np.corrcoef(sums)[0, 1], abs=0.005)


@pytest.mark.parametrize(("people", "missing"), [(600, 0), (2000, 0.8)])
def test_cross_loadings_are_recovered_with_honest_standard_errors(true_bank, pilot_of, people, missing):
    loadings = np.array([statement.loading for statement in true_bank.statements])
    correlations = true_bank.correlations.matrix("ABC")
    draws = []
    for seed in range(200):
        answers = pilot_of(true_bank, people, seed, cross={"A4": ("C", 0.4)}).answers
        answers[np.random.default_rng([seed, 1]).random(answers.shape) < missing] = 0
        draws.append(cross_loadings(answers, 5, np.repeat(range(3), 6), loadings, correlations))
    estimates, errors = np.array(draws)[:, :, 3, 1:].transpose(1, 0, 2)
    assert estimates.mean(axis=0) == pytest.approx([0, 0.4], abs=0.02)
    assert errors.mean(axis=0) == pytest.approx(estimates.std(axis=0), rel=0.3)
