from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
import pytest

from forcedchoice.bank import Statement
from forcedchoice.diagnostics.answers import _order_label
from forcedchoice.diagnostics.classical import classical_scores
from forcedchoice.diagnostics.contributions import contributions
from forcedchoice.diagnostics.implied import implied_by
from forcedchoice.diagnostics.person_fit import MISFIT_BELOW, person_fit
from forcedchoice.diagnostics.result import diagnose
from forcedchoice.diagnostics.sample import Sample
from forcedchoice.diagnostics.straight_lining import straight_lining
from forcedchoice.diagnostics.tables import with_extras
from forcedchoice.form import Block, Form
from forcedchoice.responses import Responses
from forcedchoice.simulation import random_form, simulate_key
from forcedchoice.thurstonian import FitOptions, fit, score, true_key
from forcedchoice.thurstonian.design import Design
from forcedchoice.thurstonian.orders import skipped_like

FORMATS = {"binary": (2, 2), "graded": (2, 5), "triplets": (3, 2), "most-least": (4, 2), "skipping": (2, 5)}
OPTIONS = FitOptions(prior="keying", posterior="normal")
every_format = pytest.mark.parametrize("name", FORMATS)


@cache
def key_of(name):
    size, categories = FORMATS[name]
    # A binary pair tells about half as much as the other blocks.
    blocks = 96 if name == "binary" else 96 // size
    return true_key(random_form(blocks, size, 4, mixed=True, seed=3), categories)


def as_given(name, answers):
    """Complete answers, less what the format leaves unknown."""
    key, random = key_of(name), np.random.default_rng(5)
    if name == "most-least":
        return skipped_like(key.design, answers, np.tile(np.int8([1, 1, 1, 0, 1, 1]), (len(answers), 24)))
    if name == "skipping":
        return answers * (random.random(answers.shape) > random.uniform(0, 0.5, (len(answers), 1)))
    return answers


def diagnosed(name, people, tamper=lambda answers, truth: None):
    key = key_of(name)
    simulation = simulate_key(key, people, 11)
    tamper(simulation.responses.answers, simulation.true_scores)
    responses = replace(simulation.responses, answers=as_given(name, simulation.responses.answers))
    return diagnose(fit(key.form, responses, OPTIONS), responses)


@pytest.mark.parametrize("name", ["binary", "graded", "triplets"])
def test_implied_shares_and_correlations_match_a_large_simulation(name):
    key = key_of(name)
    parameters = key.parameters._replace(thresholds=key.parameters.thresholds + 0.6)
    answers, truth = key.design.simulate(parameters, 60_000, np.random.default_rng(1))
    implied, columns = implied_by(key.design, parameters), key.design.columns
    correlations = np.corrcoef(np.column_stack([answers, truth]).T)
    assert np.abs(implied.correlations - correlations[:columns, :columns]).max() < 0.02
    assert np.abs(implied.with_traits - correlations[:columns, columns:]).max() < 0.02
    assert np.abs(implied.shares - key.design.counts(answers) / 60_000).max() < 0.01


@every_format
def test_a_true_model_raises_no_alarm(name):
    findings = diagnosed(name, 800).findings
    assert findings.associations.srmsr == pytest.approx(findings.associations.noise, rel=0.06)
    assert findings.associations.verdict == "good"
    assert (findings.associations.dependent_pairs, findings.misfitting_blocks) == (0, [])
    assert findings.straight_lining <= 4


@every_format
def test_planted_faults_are_found(name):
    key = key_of(name)
    first, second = key.form.columns[:2]
    strengths = np.abs(key.design.trait_weights(key.parameters)).sum(axis=1)
    strong = max(range(2, len(key.form.blocks)), key=lambda block: strengths[key.form.columns[block].start])

    def tamper(answers, truth):
        answers[::3, second] = answers[::3, first]
        turned = key.form.columns[strong]
        leaning = truth @ key.design.trait_weights(key.parameters)[turned.start]
        top = leaning > np.quantile(leaning, 0.6)
        answers[top, turned] = key.categories + 1 - answers[top, turned]
        utilities = np.random.default_rng(2).random((len(key.design.slot_traits), 40))
        answers[:40] = 1 + (key.design.differences @ utilities > 0).T * (key.categories - 1)
        answers[40:45] = 1

    diagnosis = diagnosed(name, 1500, tamper)
    worst, respondents = diagnosis.findings.associations.pairs[0], diagnosis.respondents
    assert (worst.first, worst.second, worst.dependent) == (0, 1, True)
    assert strong in diagnosis.findings.misfitting_blocks
    assert respondents.misfit[:40].mean() > 0.6
    assert respondents.straight_lining[40:45].all()
    assert respondents.flagged[45:].mean() < 0.02


def test_a_trait_that_the_form_does_not_know_makes_the_fit_poor():
    form = random_form(40, 2, 4, mixed=True, seed=3)
    responses = simulate_key(true_key(form, 5), 600, 1).responses
    merged = dict.fromkeys(form.traits[1:], form.traits[1])
    blocks = [
        Block(
            block.name,
            tuple(replace(one, trait=merged.get(one.trait, one.trait)) for one in block.statements),
        )
        for block in form.blocks
    ]
    found = diagnose(fit(Form(tuple(blocks)), responses, OPTIONS), responses).findings.associations
    assert found.verdict == "poor"


@every_format
def test_person_fit_is_standard_normal_however_much_was_answered(name):
    key = key_of(name)
    answers = as_given(name, simulate_key(key, 8000, 4).responses.answers)
    values = person_fit(Sample.of(key.design, key.parameters, answers, 1))
    assert np.mean(values < MISFIT_BELOW) == pytest.approx(0.01, abs=0.004)
    for half in np.array_split(values[np.argsort(np.count_nonzero(answers, axis=1))], 2):
        assert (half.mean(), half.std()) == pytest.approx((0, 1), abs=0.07)


@pytest.mark.parametrize("name", ["graded", "triplets", "most-least", "skipping"])
def test_a_contribution_is_what_rescoring_without_the_block_loses(name):
    key = key_of(name)
    responses = simulate_key(key, 200, 2).responses
    responses = replace(responses, answers=as_given(name, responses.answers))
    lost = contributions(Sample.of(key.design, key.parameters, responses.answers, 1))
    variances = np.mean(score(key, responses).errors ** 2, axis=0)
    for index in (0, 5, 11):
        without = key.model_copy(update={"excluded_blocks": (key.form.blocks[index].name,)})
        grown = np.mean(score(without, responses).errors ** 2, axis=0) - variances
        assert lost[index] == pytest.approx(grown, abs=0.12 * grown.max())


def test_classical_scores_count_keyed_points():
    statements = Statement("a", "A", keying=1), Statement("b", "B", keying=-1), Statement("c", "C", keying=1)
    triplet = Design.of_form(Form((Block("1", statements),)), 2)
    # b over a over c, then only "c most", then skipped.
    scores = classical_scores(triplet, np.int8([[2, 1, 1], [0, 2, 2], [0, 0, 0]]))
    assert scores.tolist() == [[0, -1, -1], [-0.5, 0.5, 1], [0, 0, 0]]
    pair = Design.of_form(Form((Block("1", statements[::2]),)), 5)
    assert classical_scores(pair, np.int8([[1], [3], [4]])).tolist() == [[1, -1], [0, 0], [-0.5, 0.5]]


def test_straight_lining_ignores_skips_and_the_order_of_blocks():
    key = key_of("graded")
    answers = np.tile(np.int8([1, 2, 3, 4]), (4, 12))
    answers[1, 20:], answers[1, 30] = 5, 0
    answers[2], answers[2, ::6] = 3, 1
    answers[3] = 0
    found = straight_lining(Sample.of(key.design, key.parameters, answers, 1))
    assert found.longest_runs.tolist() == [1, 27, 5, 0]
    assert found.flagged.tolist() == [False, True, True, False]
    assert found.same_shares[2] == pytest.approx(40 / 48)


@pytest.mark.parametrize(
    ("answers", "label"),
    [
        ([2, 1, 1], "B > A > C"),
        ([1, 1, 1, 0, 1, 1], "A > B, C > D"),
        ([0, 2, 2], "C > A, B"),
        ([1, 0, 0], "A > B"),
    ],
)
def test_orders_are_named(answers, label):
    code = sum(answer * 3**place for place, answer in enumerate(answers))
    assert _order_label(code, 3 if len(answers) == 3 else 4) == label


def test_a_form_of_one_block_has_no_residuals_or_person_fit():
    form = random_form(1, 4, 4, mixed=True, seed=1)
    responses = simulate_key(true_key(form, 2), 100, 1).responses
    findings = diagnose(fit(form, responses, OPTIONS), responses).findings
    assert (findings.associations, findings.checked, findings.flagged) == (None, 0, 0)
    assert findings.summary()["srmsr"] is None
    assert findings.blocks[0].observed.sum() == pytest.approx(1, abs=0.002)


def test_blocks_that_are_off_blank_or_constant_are_left_out():
    key = key_of("graded")
    responses = simulate_key(key, 300, 1).responses
    responses.answers[:, 1], responses.answers[:, 2] = 0, 5
    options = OPTIONS.model_copy(update={"exclude_blocks": (key.form.blocks[0].name,), "exclude_ids": ("7",)})
    diagnosis = diagnose(fit(key.form, responses, options), responses)
    findings = diagnosis.findings
    assert findings.blocks[:2] == (None, None)
    assert np.isnan(findings.associations.by_block).tolist() == [True] * 3 + [False] * 45
    assert findings.contributions[:2] == pytest.approx(0, abs=1e-9)
    assert (findings.associations.verdict, findings.misfitting_blocks) == ("good", [])
    assert len(diagnosis.respondents.person_fit) == 299


def test_booklets_that_share_no_respondent_are_not_compared():
    key = key_of("graded")
    answers = simulate_key(key, 800, 1).responses.answers
    answers[:400, :16] = answers[400:, 32:] = 0
    responses = Responses(ids=tuple(map(str, range(800))), answers=answers, categories=5)
    findings = diagnose(fit(key.form, responses, OPTIONS), responses).findings
    assert findings.associations.srmsr == pytest.approx(findings.associations.noise, rel=0.08)
    assert not any(pair.first < 16 and pair.second >= 32 for pair in findings.associations.pairs)


def test_blocks_of_all_sizes_can_share_a_form():
    statements = iter(random_form(36, 2, 4, mixed=True, seed=3).statements)
    sizes = [2, 3, 4] * 8
    form = Form(tuple(Block(str(at), tuple(islice(statements, size))) for at, size in enumerate(sizes)))
    responses = simulate_key(true_key(form, 2), 600, 1).responses
    findings = diagnose(fit(form, responses, OPTIONS), responses).findings
    assert (findings.associations.verdict, findings.misfitting_blocks) == ("good", [])
    assert [len(block.observed_curves) for block in findings.blocks[:3]] == [1, 3, 6]
    by_size = findings.contributions.sum(axis=1).reshape(8, 3).mean(axis=0)
    assert 0 < by_size[0] < by_size[1] < by_size[2]


def test_another_column_never_replaces_a_score():
    assert with_extras({"id": ["1"], "A": [0.5]}, {"A": ("x",)}) == {
        "id": ["1"],
        "A": [0.5],
        "A_given": ("x",),
    }
