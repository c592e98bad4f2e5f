from dataclasses import replace

import numpy as np
import pytest

from forcedchoice.bank import Bank, Statement
from forcedchoice.calibration import factors
from forcedchoice.calibration.exploration import Exploration, build_scales, explore
from forcedchoice.calibration.moments import moments
from forcedchoice.calibration.options import ExplorationOptions, ScaleOptions
from forcedchoice.errors import InputError
from forcedchoice.tables import bank_from_table, ratings_from_table, read_table

# From R on bfi25's pairwise correlations: factanal with 5 factors, then GPArotation's oblimin.
UNIQUENESSES = """.8502 .5985 .4885 .7143 .5168 .6792 .5733 .6828 .5348 .5653 .6315 .4519 .5595 .4815 .5953
    .2945 .3426 .4748 .5221 .6616 .6763 .7558 .5271 .7430 .7258"""
LARGEST_LOADINGS = """.3595 .6031 .6676 .4561 .5774 .5319 .6376 .5642 .6429 .5704 .5647 .6667 .3413 .5272
    .3940 .8522 .8166 .6650 .4201 .4389 .5338 .4407 .6327 .3786 .5218"""
FACTOR_CORRELATIONS = ".0064 .0287 .1746 .1978 .2013 .2074 .2207 .2301 .2350 .3131"


@pytest.fixture(scope="module")
def pool(true_bank):
    return Bank(tuple(Statement(one.item, "Pool", one.text, desirability=3) for one in true_bank.statements))


@pytest.fixture(scope="module")
def exploration(pool, true_bank, pilot_of):
    return explore(pool, pilot_of(true_bank), ExplorationOptions(scale_length=5))


def test_extraction_and_rotation_match_r(shared):
    table = np.genfromtxt(shared / "data/bfi25/responses.csv", delimiter=",", skip_header=1, filling_values=0)
    extraction = factors.extract(moments(table[:, 1:26].astype(np.int8)).correlations, 5)
    pattern, correlations = factors.rotate(extraction.loadings, np.random.default_rng(1))
    for found, expected in (
        (extraction.uniquenesses, UNIQUENESSES),
        (np.abs(pattern).max(axis=1), LARGEST_LOADINGS),
        (np.sort(np.abs(correlations[np.tril_indices(5, -1)])), FACTOR_CORRELATIONS),
    ):
        assert found == pytest.approx(np.array(expected.split(), float), abs=2e-4)
    assert pattern @ correlations @ pattern.T == pytest.approx(extraction.loadings @ extraction.loadings.T)


def test_the_scales_are_the_true_traits_less_their_weakest_statement(pool, true_bank, exploration):
    assert exploration.suggested_factors == 3
    assert exploration.converged
    built = build_scales(pool, exploration, ScaleOptions())
    scales = {frozenset(one.item for one in built.statements if one.trait == trait) for trait in built.traits}
    assert scales == {frozenset(f"{trait}{number}" for number in (1, 2, 3, 5, 6)) for trait in "ABC"}
    keys = {one.item: one.key for one in true_bank.statements}
    assert all(one.key == keys[one.item] and one.desirability == 3 for one in built.statements)
    assert Exploration.model_validate_json(exploration.model_dump_json()) == exploration


def test_scales_can_be_named_reversed_and_dropped(pool, exploration):
    plain = {one.item: one.key for one in build_scales(pool, exploration, ScaleOptions()).statements}
    built = build_scales(pool, exploration, ScaleOptions(names={"F1": "Calm", "F3": ""}, flip=["F1"]))
    assert built.traits == ("Calm", "F2")
    assert all((one.key != plain[one.item]) == (one.trait == "Calm") for one in built.statements)
    with pytest.raises(InputError, match="no factor F9"):
        build_scales(pool, exploration, ScaleOptions(names={"F9": "Calm"}))


def test_a_three_form_design_finds_the_same_factors(pool, true_bank, pilot_of):
    ratings = pilot_of(true_bank)
    for form in range(3):
        ratings.answers[form::3, form::3] = 0
    found = explore(pool, ratings, ExplorationOptions())
    assert [factor.statements for factor in found.factors] == [6, 6, 6]


def test_noise_has_no_factor(pool, true_bank, pilot_of):
    ratings = pilot_of(true_bank)
    noise = replace(ratings, answers=np.random.default_rng(5).permuted(ratings.answers, axis=0))
    found = explore(pool, noise, ExplorationOptions())
    assert found.suggested_factors == 0
    with pytest.raises(InputError, match="No scale"):
        build_scales(pool, found, ScaleOptions())


def test_unusable_answers_are_refused_by_name(pool, true_bank, pilot_of):
    ratings = pilot_of(true_bank, 200)
    with pytest.raises(InputError, match="at most 12 factors"):
        explore(pool, ratings, ExplorationOptions(factors=13))
    ratings.answers[:, 1] = 6 - ratings.answers[:, 0]
    with pytest.raises(InputError, match=r"mirrored.*A1 with A2"):
        explore(pool, ratings, ExplorationOptions())
    ratings.answers[::2, 0] = ratings.answers[1::2, 1] = 0
    with pytest.raises(InputError, match=r"same respondents.*A1 with A2"):
        explore(pool, ratings, ExplorationOptions())


def test_by_default_a_factor_too_slight_for_a_scale_is_not_extracted(shared):
    pool = bank_from_table(read_table(shared / "data/bfi25/items.csv")).value
    ratings = ratings_from_table(read_table(shared / "data/bfi25/responses.csv"), pool.statements).value
    found = explore(pool, ratings, ExplorationOptions())
    assert (found.suggested_factors, len(found.factors)) == (6, 5)
    assert len({(row.item[0], row.factor) for row in found.statements if row.chosen}) == 5
