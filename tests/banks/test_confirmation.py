from dataclasses import replace

import numpy as np
import pytest

from forcedchoice.bank import Bank, Correlations, Statement
from forcedchoice.calibration.confirmation import calibrate
from forcedchoice.calibration.options import UNASSIGNED, CalibrationOptions
from forcedchoice.calibration.result import Calibration
from forcedchoice.errors import InputError

OPTIONS = CalibrationOptions()


def changed(bank, **changes):
    statements = tuple(replace(one, **changes.get(one.item, {})) for one in bank.statements)
    return replace(bank, statements=statements)


def assert_recovers(found, truth):
    for name in ("loading", "intercept"):
        errors = np.array([getattr(row, f"{name}_se") for row in found.statements])
        misses = [
            getattr(a, name) - getattr(b, name)
            for a, b in zip(found.statements, truth.statements, strict=True)
        ]
        assert np.abs(misses / errors).max() < 3.5
        assert errors.max() < 0.06
    assert found.correlations == pytest.approx(np.array(truth.correlations.values), abs=0.1)


def test_sound_statements_are_recovered_and_not_flagged(true_bank, pilot_of):
    found = calibrate(true_bank, pilot_of(true_bank), OPTIONS)
    assert_recovers(found, true_bank)
    assert found.converged
    assert not found.warnings
    assert not any(row.flags for row in found.statements)
    assert all(scale.alpha < scale.omega + 0.01 < scale.alpha + 0.03 for scale in found.scales)
    assert Calibration.model_validate_json(found.model_dump_json()) == found


def test_booklets_with_statements_never_seen_together_are_recovered(true_bank, pilot_of):
    ratings = pilot_of(true_bank, 3000)
    ratings.answers[::2, 0::6] = ratings.answers[::2, 1::6] = 0
    ratings.answers[1::2, 4::6] = ratings.answers[1::2, 5::6] = 0
    found = calibrate(true_bank, ratings, OPTIONS)
    assert_recovers(found, true_bank)
    assert found.missing_share == pytest.approx(1 / 3)
    assert all(row.item_rest > 0.3 and not row.flags for row in found.statements)


def test_each_fault_gets_its_flag_and_only_clear_evidence_turns_a_key(true_bank, pilot_of):
    truth = changed(true_bank, A2={"loading": -0.7}, B4={"loading": 0.15}, C4={"loading": 0.0})
    found = calibrate(true_bank, pilot_of(truth, cross={"B2": ("C", 0.45)}), OPTIONS)
    flagged = {row.item: row.flags for row in found.statements if row.flags}
    assert flagged == {"A2": ("miskeyed",), "B2": ("cross-loading",), "B4": ("weak",), "C4": ("weak",)}
    assert found.statements[1].item_rest < 0
    assert found.statements[7].cross_trait == "C"
    turned = zip(found.applied_to(true_bank).statements, true_bank.statements, strict=True)
    assert [new.item for new, old in turned if new.keying != old.keying] == ["A2"]


def test_answers_that_are_already_reverse_scored_are_refused(true_bank, pilot_of):
    ratings = pilot_of(true_bank, 400)
    ratings.answers[:, 2::3] = 6 - ratings.answers[:, 2::3]
    with pytest.raises(InputError, match="reverse-scored already"):
        calibrate(true_bank, ratings, OPTIONS)


def test_a_correlation_that_nobody_informs_is_called_a_guess(true_bank, pilot_of):
    ratings = pilot_of(true_bank, 600)
    ratings.answers[::2, :6] = ratings.answers[1::2, 12:] = 0
    assert calibrate(true_bank, ratings, OPTIONS).warnings[0].endswith("guesses: A with C.")


def test_what_the_pilot_does_not_cover_is_named_and_left_as_it_is(true_bank, pilot_of):
    ratings = pilot_of(true_bank, 400)
    ratings.answers[:, 14:] = ratings.answers[7] = 0
    ratings.answers[ratings.answers[:, 0] > 0, 0] = 3
    found = calibrate(true_bank, ratings, OPTIONS)
    for part in ("same answer: A1", "nobody answered them: C3", "answered nothing: id 7", "have answers: C."):
        assert part in " ".join(found.warnings)
    revised = found.applied_to(true_bank)
    assert revised.statements[12:] == true_bank.statements[12:]
    assert revised.correlations.matrix("AB")[0, 1] == pytest.approx(found.correlations[0][1], abs=1e-4)


def test_new_correlations_never_make_the_old_ones_impossible(true_bank, pilot_of):
    others = (Statement("D1", "D", keying=1), Statement("E1", "E", keying=1))
    old = np.eye(5)
    old[0, 1], old[0, 3], old[1, 3], old[3, 4] = -0.7, 0.85, -0.85, 0.1
    bank = Bank(true_bank.statements + others, Correlations.from_matrix("ABCDE", old + old.T - np.eye(5)))
    merged = calibrate(bank, pilot_of(true_bank, 400), OPTIONS).applied_to(bank).correlations
    assert merged.matrix("AB")[0, 1] > 0.15
    assert merged.matrix("DE")[0, 1] == 0.1


def test_a_pool_without_traits_is_sent_to_exploration(true_bank, pilot_of):
    pool = Bank(tuple(Statement(one.item, UNASSIGNED) for one in true_bank.statements))
    with pytest.raises(InputError, match="Explore"):
        calibrate(pool, pilot_of(true_bank, 100), OPTIONS)


def test_straight_liners_are_named_and_move_no_estimate(true_bank, pilot_of):
    ratings = pilot_of(true_bank, 1650)
    ratings.answers[:150] = 5
    ratings.answers[0, 0] = 0
    found = calibrate(true_bank, ratings, OPTIONS)
    assert_recovers(found, true_bank)
    assert found.respondents == 1500
    assert "one answer to every statement" in found.warnings[0] and "and 142 more" in found.warnings[0]


def test_one_answer_throughout_is_honest_if_all_keys_agree(true_bank, pilot_of):
    positive = changed(true_bank, **{s.item: {"keying": 1, "loading": 0.7} for s in true_bank.statements})
    ratings = pilot_of(positive, 300)
    ratings.answers[0] = 5
    assert calibrate(positive, ratings, OPTIONS).respondents == 300


def test_twin_statements_that_take_over_their_trait_are_named(true_bank, pilot_of):
    ratings = pilot_of(true_bank, 400)
    ratings.answers[:, 3] = ratings.answers[:, 1]
    assert any("load over 0.95: A2, A4." in each for each in calibrate(true_bank, ratings, OPTIONS).warnings)
