from dataclasses import replace

import numpy as np
import pytest

from forcedchoice.bank import Correlations, Statement
from forcedchoice.errors import InputError
from forcedchoice.form import Block, Form
from forcedchoice.simulation import SimulationOptions, random_form, simulate
from forcedchoice.thurstonian import Fit, FitOptions, fit, score, true_key

KEYS_ALONE = FitOptions(prior="keying")


def answers_to(form, people=400, categories=5, seed=7):
    simulation = simulate(form, SimulationOptions(people=people, categories=categories, seed=seed))
    return simulation.responses, simulation.true_scores


def validity(scores, truth):
    return np.array([np.corrcoef(*pair)[0, 1] for pair in zip(scores.values.T, truth.T, strict=True)])


def coverage(values, errors, truth):
    return np.mean(np.abs(values - truth) < 1.96 * errors)


def rekeyed(form, wrong):
    """The form with the key of some statements reversed, and no loadings."""

    def changed(statement):
        return replace(
            statement, loading=None, keying=-statement.keying if wrong(statement) else statement.keying
        )

    return replace(form, blocks=tuple(Block(b.name, tuple(map(changed, b.statements))) for b in form.blocks))


def warned(result, *words):
    return any(all(word in warning for word in words) for warning in result.record.warnings)


@pytest.fixture(scope="module")
def form():
    return random_form(30, 2, 3, mixed=True)


@pytest.fixture(scope="module")
def fitted(form):
    return fit(form, answers_to(form)[0], KEYS_ALONE)


@pytest.mark.parametrize(
    ("size", "categories", "traits", "posterior"),
    [
        (2, 2, 4, "auto"),
        (2, 11, 4, "auto"),
        (3, 2, 4, "auto"),
        (4, 2, 4, "auto"),
        (2, 5, 1, "auto"),
        (2, 5, 4, "sampled"),
    ],
)
def test_scores_and_parameters_are_recovered_with_honest_errors(size, categories, traits, posterior):
    form = random_form(80 // size, size, traits, mixed=True)
    responses, truth = answers_to(form, 600, categories)
    result = fit(form, responses, FitOptions(prior="keying", posterior=posterior))
    found, best = (
        validity(result.scores, truth),
        validity(score(true_key(form, categories), responses), truth),
    )
    assert result.record.converged
    assert result.record.warnings == ()
    assert np.all(found > best - 0.015)
    assert result.scores.reliabilities.mean() == pytest.approx(np.mean(found**2), abs=0.03)
    assert 0.93 < coverage(result.scores.values, result.scores.errors, truth) < 0.97
    loadings = [statement.loading for statement in form.statements]
    assert coverage(result.record.values.loadings, result.record.errors.loadings, loadings) > 0.87


def test_an_equally_keyed_form_does_not_overstate_its_reliability():
    overstated, covered = [], []
    for seed in range(5):
        form = random_form(90, 2, 5, seed=seed)
        responses, truth = answers_to(form, 300, seed=seed + 50)
        scores = fit(form, responses, KEYS_ALONE).scores
        overstated.append(np.mean(scores.reliabilities - validity(scores, truth) ** 2))
        covered.append(coverage(scores.values, scores.errors, truth))
    assert abs(np.mean(overstated)) < 0.03
    assert 0.93 < np.mean(covered) < 0.97


def test_a_form_of_equal_loadings_is_called_ipsative(fitted):
    form = random_form(45, 2, 3, loadings="high")
    result = fit(form, answers_to(form, categories=2)[0], KEYS_ALONE)
    assert result.scores.ipsative
    assert warned(result, "ipsative", "overall level")
    assert not fitted.scores.ipsative


def test_a_saved_fit_scores_anyone_as_the_fit_did(form, fitted, tmp_path):
    fitted.save(tmp_path)
    loaded, responses = Fit.load(tmp_path), answers_to(form)[0]
    assert loaded.summary() == fitted.summary()
    assert loaded.scores.ids == responses.ids
    alone = score(loaded.key, responses.keep(np.arange(400) == 17))
    assert alone.values[0] == pytest.approx(fitted.scores.values[17], abs=1e-4)
    assert alone.errors[0] == pytest.approx(fitted.scores.errors[17], abs=1e-4)


def test_new_people_s_errors_carry_the_calibration_s(form, fitted):
    responses, truth = answers_to(form, 3000, seed=8)
    scores, plugged = (
        score(key, responses) for key in (fitted.key, fitted.key.model_copy(update={"allowance": None}))
    )
    assert np.all(scores.errors > plugged.errors)
    assert 0.93 < coverage(scores.values, scores.errors, truth) < 0.97


@pytest.mark.parametrize("people", [60, 400])
def test_the_number_of_cores_changes_nothing(form, monkeypatch, people):
    results = []
    for threads in "13":
        monkeypatch.setenv("FCWEB_THREADS", threads)
        results.append(fit(form, answers_to(form, people)[0]).scores.values)
    assert np.array_equal(*results)


def test_the_bank_s_calibration_sharpens_a_small_sample(form):
    responses, loadings = answers_to(form, 120)[0], [statement.loading for statement in form.statements]
    banked, keyed = (
        fit(form, responses, FitOptions(prior=prior)).record.values for prior in ("bank", "keying")
    )
    assert np.std(banked.loadings - loadings) < 0.7 * np.std(keyed.loadings - loadings)


def test_a_miskeyed_statement_is_flagged_and_does_no_harm(form, fitted):
    strong = max(form.statements, key=lambda statement: abs(statement.loading))
    result = fit(rekeyed(form, lambda statement: statement == strong), answers_to(form)[0])
    flagged = [
        item for item, flag in zip(*map(result.item_columns().get, ("item", "flag")), strict=True) if flag
    ]
    assert flagged == [strong.item]
    assert warned(result, "contradict", strong.item)
    assert np.all(validity(result.scores, fitted.scores.values) > 0.995)


def test_a_trait_with_half_its_keys_wrong_is_flagged(form):
    trait = form.traits[0]
    wrong = [statement for statement in form.statements if statement.trait == trait][::2]
    result = fit(rekeyed(form, wrong.__contains__), answers_to(form)[0])
    assert warned(result, f"trait {trait}", "mirrored")


def test_a_trait_keyed_against_the_bank_s_correlations_is_flagged(form):
    form = replace(form, correlations=Correlations.from_matrix(form.traits, 0.6 * np.eye(3) + 0.4))
    result = fit(rekeyed(form, lambda statement: statement.trait == "T2"), answers_to(form)[0])
    assert warned(result, "Trait T2", "mirrored")
    assert not warned(result, "Trait T1")


def test_answers_coded_backwards_are_noticed_where_the_bank_has_intercepts(form):
    responses = answers_to(form)[0]
    assert warned(fit(form, replace(responses, answers=6 - responses.answers)), "wrong way round")


def test_empty_categories_and_blocks_answered_alike_give_a_sound_fit(form):
    responses, truth = answers_to(form)
    answers = np.where(responses.answers == 3, 2, responses.answers).astype(np.int8)
    answers[:, 0], answers[:, 1], answers[:, 2], answers[5] = 5, 2, 0, 0
    result = fit(form, replace(responses, answers=answers), KEYS_ALONE)
    assert result.record.converged
    informative = replace(responses, answers=answers * (np.arange(30) > 2))
    best = validity(score(true_key(form, 5, np.array([-1.5, 0.5, 0.5, 1.5])), informative), truth)
    assert np.all(validity(result.scores, truth) > best - 0.02)
    assert 0.92 < coverage(result.scores.values, result.scores.errors, truth) < 0.97
    assert warned(result, "alike", "B1, B2")
    assert warned(result, "Nobody answered", "B3")
    assert warned(result, "Nobody used answer 3")
    assert warned(result, "answered nothing: 6")
    assert result.scores.values[5] == pytest.approx(0)
    assert result.scores.errors[5] == pytest.approx(1)


def test_straight_liners_are_scored_but_do_not_bend_the_calibration():
    form = random_form(32, 2, 4)
    responses = answers_to(form, 300)[0]
    answers = responses.answers.copy()
    answers[:15] = np.resize([1, 5, 2], 15)[:, None]
    answers[:3, ::2] = [[2], [4], [1]]
    result = fit(form, replace(responses, answers=answers), KEYS_ALONE)
    honest = fit(form, responses.keep(np.arange(300) >= 15), KEYS_ALONE)
    assert warned(result, "in nearly every block: 1, 2, 3", "7 more")
    assert result.scores.values[15:] == pytest.approx(honest.scores.values, abs=1e-4)


def test_honest_people_whom_the_layout_makes_repeat_themselves_are_kept():
    statements = [Statement(f"s{n}", "AB"[n % 2], loading=0.75) for n in range(40)]
    form = Form(tuple(Block(f"b{n}", tuple(statements[n : n + 2])) for n in range(0, 40, 2)))
    assert not warned(fit(form, answers_to(form, categories=2)[0]), "one answer")


def test_a_liking_for_one_side_is_noticed():
    form = random_form(40, 2, 4)
    responses = answers_to(form, categories=9)[0]
    leaning = np.random.default_rng(1).integers(-2, 3, (400, 1))
    answers = np.clip(responses.answers + leaning, 1, 9).astype(np.int8)
    assert warned(fit(form, replace(responses, answers=answers), KEYS_ALONE), "liking for a position")


def test_random_answers_are_called_noise():
    form = random_form(32, 2, 4)
    responses = answers_to(form, 300, categories=2)[0]
    noise = np.random.default_rng(1).integers(1, 3, responses.answers.shape, dtype=np.int8)
    assert warned(fit(form, replace(responses, answers=noise), KEYS_ALONE), "mostly noise")


def test_wrong_bank_correlations_lose_their_weight(form, fitted):
    wrong = replace(form, correlations=Correlations.from_matrix(form.traits, 0.05 * np.eye(3) + 0.95))
    found = fit(wrong, answers_to(form)[0]).record.values.correlations
    assert found == pytest.approx(fitted.record.values.correlations, abs=0.05)


def test_a_keying_against_the_bank_s_loading_is_named(form):
    block = form.blocks[0]
    torn = replace(block.statements[0], keying=-block.statements[0].keying)
    changed = replace(form, blocks=(Block(block.name, (torn, block.statements[1])), *form.blocks[1:]))
    assert warned(fit(changed, answers_to(form)[0]), "opposite signs: S1.")


def test_one_equally_keyed_trait_needs_its_loadings_for_a_direction():
    form = random_form(30, 2, 1)
    responses, truth = answers_to(form)
    assert validity(fit(form, responses).scores, truth) > 0.5
    with pytest.raises(InputError, match="Nothing fixes the direction of trait T1"):
        fit(form, responses, KEYS_ALONE)


def test_reused_statements_share_one_loading(form):
    pool = form.statements[:20]
    reused = Form(
        tuple(Block(f"B{i}-{step}", (pool[i], pool[(i + step) % 20])) for i in range(20) for step in (1, 3))
    )
    result = fit(reused, answers_to(reused)[0], KEYS_ALONE)
    assert result.record.values.loadings == pytest.approx([s.loading for s in reused.statements], abs=0.13)
    table = result.item_columns()
    assert len(set(zip(table["item"], table["loading"], strict=True))) == 20


def test_missing_answers_widen_the_errors(form, fitted):
    responses, truth = answers_to(form)
    kept = np.random.default_rng(1).random(responses.answers.shape) < 0.4
    scores = fit(form, replace(responses, answers=responses.answers * kept), KEYS_ALONE).scores
    assert scores.errors.mean() > 1.3 * fitted.scores.errors.mean()
    assert 0.92 < coverage(scores.values, scores.errors, truth) < 0.97


def test_a_tiny_sample_is_sound_and_says_that_it_is_tiny(form):
    responses, truth = answers_to(form, 25)
    result = fit(form, responses, KEYS_ALONE)
    assert warned(result, "only 25 respondents")
    assert coverage(result.scores.values, result.scores.errors, truth) > 0.88


def test_blocks_and_people_can_be_switched_off(form):
    responses = answers_to(form)[0]
    result = fit(form, responses, FitOptions(exclude_blocks=("B2",), exclude_ids=("1", "9")))
    assert len(result.scores.ids) == 398
    assert result.item_columns()["flag"][2:4] == ["switched off"] * 2
    changed = responses.answers.copy()
    changed[:, 1] = 1
    assert np.array_equal(
        score(result.key, replace(responses, answers=changed)).values, score(result.key, responses).values
    )


def test_what_cannot_be_fitted_is_refused_with_its_cause(form, fitted):
    responses = answers_to(form)[0]
    with_first = tuple(b.name for b in form.blocks if any(s.trait == "T1" for s in b.statements))
    for attempt, cause in (
        (lambda: fit(form, answers_to(form, 5)[0]), "at least 20 respondents, and has 5"),
        (
            lambda: fit(form, responses, FitOptions(exclude_blocks=("B99",))),
            "no block to switch off named B99",
        ),
        (lambda: fit(form, responses, FitOptions(exclude_blocks=with_first)), "Trait T1 cannot be scored"),
        (lambda: fit(form, replace(responses, answers=0 * responses.answers + 3)), "same answers"),
        (lambda: fit(random_form(8, 2, 3), responses), "another form"),
        (lambda: score(fitted.key, answers_to(form, categories=7)[0]), "7 categories, but the fit had 5"),
    ):
        with pytest.raises(InputError, match=cause):
            attempt()
