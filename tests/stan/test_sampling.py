"""Whole Stan fits of small simulated samples."""

import tempfile
from dataclasses import replace

import numpy as np
import pytest

from forcedchoice.errors import InputError
from forcedchoice.simulation import SimulationOptions, random_form, simulate
from forcedchoice.stan import toolchain
from forcedchoice.thurstonian import Fit, FitOptions, fit

pytestmark = pytest.mark.usefixtures("program")

PAIRS = ("A1 b2", "B3 A4", "a5 B6", "A7 a8", "b9 B3", "B10 a11", "A1 B6", "b12 a5")
SHORT = {"engine": "stan", "chains": 2, "warmup": 40, "draws": 20}


def answered(form, people, categories=2):
    """Simulated answers, with a tenth of the blocks skipped."""
    simulation = simulate(form, SimulationOptions(people=people, categories=categories))
    answers, random = simulation.responses.answers.copy(), np.random.default_rng(1)
    for columns in form.columns:
        answers[random.random(people) < 0.1, columns] = 0
    return replace(simulation.responses, answers=answers), simulation.true_scores


def least_correlation(first, second):
    return min(np.corrcoef(*pair)[0, 1] for pair in zip(first.T, second.T, strict=True))


def assert_agrees_with_the_fast_engine(stan, responses):
    fast = fit(stan.form, responses)
    assert least_correlation(stan.scores.values, fast.scores.values) > 0.99
    assert np.mean(fast.scores.errors / stan.scores.errors, axis=0) == pytest.approx(1, abs=0.1)
    assert np.mean(fast.scores.level_errors / stan.scores.level_errors) == pytest.approx(1, abs=0.1)


def test_graded_pairs_converge_and_agree_with_the_fast_engine(form_of, tmp_path):
    form, steps = form_of(*PAIRS), []
    responses, truth = answered(form, 150, categories=5)
    found = fit(form, responses, FitOptions(engine="stan"), lambda *step: steps.append(step))
    report = found.record.sampling
    assert found.record.converged
    assert report.r_hat < 1.01
    assert min(report.bulk_ess, report.tail_ess) >= 400
    assert len(report.quantities) == 12 + 1 + 8 * 4 + 1
    assert all(np.shape(trace.chains) == (4, len(report.trace_draws)) for trace in report.traces)
    assert least_correlation(found.scores.values, truth) > 0.7
    assert_agrees_with_the_fast_engine(found, responses)

    shares = [share for share, _ in steps]
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1
    assert len({text for _, text in steps if text.startswith("Sampling")}) > 3
    found.save(tmp_path)
    assert Fit.load(tmp_path).record.sampling == report


def test_mixed_block_sizes_with_most_and_least_agree_with_the_fast_engine(form_of):
    form = form_of("A1 b2 C3", "a4 C5", "B6 A7 c8 B9", "c10 B11 a12", "A1 C13 b14 a15", "C3 c16")
    responses, _ = answered(form, 150)
    for columns in (form.columns[2], form.columns[4]):
        first, second = np.triu_indices(4, 1)
        for row in responses.answers[::2, columns]:
            wins = np.bincount(np.where(row == 1, first, second), minlength=4)
            row[np.isin(wins[first], (1, 2)) & np.isin(wins[second], (1, 2))] = 0
    found = fit(form, responses, FitOptions(engine="stan", chains=2, warmup=100, draws=250))
    assert_agrees_with_the_fast_engine(found, responses)


def test_short_chains_say_that_they_did_not_converge_and_repeat_with_their_seed(form_of):
    form = form_of("A1 a2", "A3 a4", "a5 A6", "A7 A8")
    responses, _ = answered(form, 100, categories=11)
    first, second = (fit(form, responses, FitOptions(**SHORT)) for _ in range(2))
    assert not first.record.converged
    assert first.record.sampling.draws == 4 * SHORT["draws"]
    assert "did not converge" in first.record.warnings[0]
    assert np.array_equal(first.scores.values, second.scores.values)


def test_files_do_not_pile_up_and_go_when_a_fit_is_stopped(form_of, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    form, seen = form_of(*PAIRS), set()

    def stop_while_sampling(share, step):
        seen.update(path.name for path in tmp_path.glob("fcweb-stan-*/**/*"))
        if "going on" in step:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(form, answered(form, 100)[0], FitOptions(**SHORT), stop_while_sampling)
    assert seen == {"data.json"}
    assert not list(tmp_path.glob("fcweb-stan-*"))


def test_a_sample_too_large_for_stan_is_refused_before_any_work():
    form = random_form(100, 2, 10, seed=1)
    responses = simulate(form, SimulationOptions(people=30_001)).responses
    with pytest.raises(InputError, match="fast engine"):
        fit(form, responses, FitOptions(engine="stan"), lambda *step: pytest.fail("work began"))


def test_without_cmdstan_a_fit_says_how_to_add_it(form_of, monkeypatch):
    monkeypatch.setattr(toolchain, "find_cmdstan", lambda: None)
    form = form_of(*PAIRS)
    with pytest.raises(InputError, match="not installed"):
        fit(form, answered(form, 30)[0], FitOptions(engine="stan"))
