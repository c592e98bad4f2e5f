import numpy as np
import pytest

from forcedchoice.stan.diagnostics import diagnose
from forcedchoice.stan.report import SamplingReport
from forcedchoice.stan.tuning import widened
from forcedchoice.thurstonian.design import Design
from forcedchoice.thurstonian.model import Model


@pytest.fixture
def report_of(form_of):
    """Reports on four chains of independent draws, after a change to them."""
    model = Model(Design.of_form(form_of("A1 B2", "B3 a4 A5"), 2))

    def report(change=lambda vectors: None, draws=600, divergences=0):
        random = np.random.default_rng(1)
        vectors = random.normal(0.6, 0.1, (4, draws, model.size))
        change(vectors)
        quantities, trace_draws, traces = diagnose(model, vectors, random.random((4, draws)))
        run = {"chains": 4, "warmup": 100, "draws": draws, "step_size": 0.3, "leapfrogs": 7}
        return SamplingReport(
            **run, divergences=divergences, quantities=quantities, trace_draws=trace_draws, traces=traces
        )

    return report


def test_independent_draws_raise_no_warning(report_of):
    report = report_of()
    assert report.enough
    assert report.warnings == []
    assert report.bulk_ess == pytest.approx(2400, rel=0.25)
    assert len(report.trace_draws) == 200


def test_a_mirrored_chain_is_named_and_traced_first(report_of):
    report = report_of(lambda vectors: np.negative(vectors[2, :, 1], out=vectors[2, :, 1]))
    assert not report.converged
    assert "loading of B2" in report.warnings[0]
    assert report.traces[0].quantity.name == "B2"
    assert np.sign(np.mean(report.traces[0].chains, axis=1)).tolist() == [1, 1, -1, 1]


def test_chains_that_never_moved_give_a_report_that_can_be_stored(report_of):
    report = report_of(lambda vectors: vectors.fill(0.5))
    assert not report.converged
    assert SamplingReport.model_validate_json(report.model_dump_json()) == report


def test_divergences_are_reported(report_of):
    assert "3 of Stan's 2,400 draws" in report_of(divergences=3).warnings[0]


def test_widening_finds_a_ridge_and_leaves_a_good_fit_alone():
    random = np.random.default_rng(1)
    root = np.triu(random.normal(0, 0.02, (40, 40))) + 0.3 * np.eye(40)
    draws = random.normal(size=(4, 200, 40)) @ root.T
    assert widened(root, draws) == pytest.approx(root, abs=1e-6)

    # The first parameter spreads six times wider and drags two others along. Given it, nothing changes.
    ridge = np.r_[1.5, -0.8, 0.8, np.zeros(37)]
    truth = root + np.outer(ridge, root[0] / np.linalg.norm(root[0]))
    better = widened(root, random.normal(size=(4, 200, 40)) @ truth.T)
    assert np.linalg.norm(np.linalg.solve(root, truth), 2) > 5
    assert np.linalg.norm(np.linalg.solve(better, truth), 2) < 1.3
