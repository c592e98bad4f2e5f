from dataclasses import replace

import numpy as np
import pytest

from forcedchoice.dfit import simulation
from forcedchoice.dfit.block_links import block_design
from forcedchoice.dfit.blocks import compare_blocks
from forcedchoice.dfit.impact import COMPOSITE, assess_impact
from forcedchoice.dfit.options import BlockOptions, ImpactOptions
from forcedchoice.dfit.two_groups import TwoGroups
from forcedchoice.errors import InputError
from forcedchoice.scores import Scores
from forcedchoice.thurstonian import true_key
from forcedchoice.thurstonian.model import Model

BY_GROUP = BlockOptions(group="group", reference="a")


def answers_of(form, pull, people=600):
    """Group b is .6 higher on the first trait, and is pulled toward the first block's first statement."""
    key, random = true_key(form, 5 if form.all_pairs else 2), np.random.default_rng(1)
    traits, in_b = simulation.draw_traits(key, 2 * people, random), np.arange(2 * people) >= people
    traits[in_b, 0] += 0.6
    pulls = pull * np.outer(in_b, np.arange(len(key.design.slot_blocks)) == 0)
    answers = simulation.form_answers(key, traits, pulls, random)
    return simulation.as_responses(answers, key.categories, group=np.where(in_b, "b", "a"))


@pytest.mark.parametrize("sizes", [[2] * 16, [3] * 12, [4, 3, 2] * 4])
def test_the_pulled_block_is_found(form_of, sizes):
    form = form_of(sizes)
    contrast = compare_blocks(form, answers_of(form, 0.8), BY_GROUP).contrasts[0]
    assert [(unit.name, unit.direction) for unit in contrast.mattering] == [("B0", "lower")]
    assert [trait.mean for trait in contrast.traits] == pytest.approx([0.6, 0, 0, 0], abs=0.25)
    assert contrast.traits[0].effect > 0.05 and contrast.traits[1].effect < 0
    assert sum(unit.cdif for unit in contrast.units) == pytest.approx(contrast.dtf)


def test_a_true_difference_is_no_dif_despite_straight_liners_and_an_unanswered_block(form_of):
    form = form_of([2] * 16)
    responses = answers_of(form, 0)
    responses.answers[-30:] = 5
    responses.answers[600:, 5] = 0
    contrast = compare_blocks(form, responses, BY_GROUP).contrasts[0]
    assert len(contrast.units) == 15 and not contrast.flagged and contrast.score_effect == 0
    assert "B5" in contrast.warnings[0] and "1171" in contrast.warnings[1] and contrast.focal_size == 570


def test_gradient_matches_finite_differences(form_of):
    form, random = form_of([2, 3, 4] * 2), np.random.default_rng(0)
    model, answers = Model(block_design(form, 2)), answers_of(form, 0, 100).answers
    groups = TwoGroups(model, random.normal(0, 0.3, model.size), answers[:100], answers[100:], 1)
    point = groups.point + random.normal(0, 0.2, len(groups.point))
    for step in random.normal(0, 1e-3, (4, len(point))):
        gradient = [groups.log_posterior(point) for _ in range(3)][-1][1]
        up, down = ([groups.log_posterior(point + s) for _ in range(3)][-1][0] for s in (step, -step))
        assert (up - down) / 2 == pytest.approx(gradient @ step, rel=0.02, abs=2e-3)


def test_the_same_people_honest_and_faking(form_of):
    form, random = form_of([2] * 16), np.random.default_rng(0)
    key = true_key(form, 5)
    both = simulation.honest_and_faking(key, simulation.draw_traits(key, 300, random), 1.2, random)
    order = np.r_[:300, 300 + random.permutation(300)]
    people = tuple(np.array(both.extras["person"])[order].tolist())
    shuffled = replace(both, answers=both.answers[order], extras=both.extras | {"person": people})
    options = BlockOptions(group="condition", reference="honest", faking=True, person="person")
    contrast = compare_blocks(form, shuffled, options).contrasts[0]
    found = contrast.conditions
    assert contrast.ending == "unlinked" and not any(trait.mean for trait in contrast.traits)
    assert contrast.traits[1].effect == pytest.approx(found.traits[1].shift, abs=0.1)
    assert contrast.clustered and found.pairs == 300 and contrast.units[0].matters
    assert found.traits[1].shift > 0.1 and found.traits[0].shift < -0.1
    assert all(0.6 < trait.stability < trait.honest_reliability + 0.1 for trait in found.traits)
    assert found.gaps[0] == 1 and found.toward_desirable[0] > 0.5 and found.gap_correlation > 0
    with pytest.raises(InputError, match="Only 0 values of id"):
        compare_blocks(form, both, options.model_copy(update={"person": "id"}))


def in_use(outcome=None, **options):
    """Scores 0 to 99. Group a holds the lowest 20 and the highest 30."""
    values = np.arange(100.0)[:, None]
    groups = np.where((values[:, 0] < 20) | (values[:, 0] >= 70), "a", "b")
    outcome = outcome or ["-99", "", *map(str, range(2, 100))]
    responses = simulation.as_responses(np.ones((100, 1), np.int8), 2, group=groups, outcome=outcome)
    scores = Scores(responses.ids, ("T",), values, values * 0, np.zeros(100), np.ones(100, int))
    return assess_impact(scores, responses, ImpactOptions(**options)).impact


def test_adverse_impact_by_hand():
    (row,) = in_use(group="group", reference="a", selected=0.4).groups
    assert (row.rate, row.reference_rate, row.ratio.value) == pytest.approx((0.2, 0.6, 1 / 3))
    assert row.adverse and row.p_value < 0.001 and row.ratio.low < 1 / 3 < row.ratio.high < 0.8
    pooled = np.sqrt((np.var(np.r_[:20, 70:100], ddof=1) + np.var(np.r_[20:70], ddof=1)) / 2)
    assert row.difference.value == pytest.approx(-10 / pooled)
    assert in_use(group="group", reference="a", cut=70).groups[0].ratio.value == 0


def test_a_negative_weight_selects_low_scores():
    composite, trait = in_use(group="group", reference="a", selected=0.3, weights={"t": -1}).groups
    assert composite.score == COMPOSITE
    assert (composite.rate, composite.reference_rate) == (trait.rate, trait.reference_rate) == (0.2, 0.4)


def test_criteria_skip_missing_values_and_refuse_words():
    (row,) = in_use(criteria=("Outcome",), missing_codes=(-99,)).validities
    assert (row.respondents, row.correlation.value) == (98, pytest.approx(1))
    with pytest.raises(InputError, match="respondent 1 has “good”"):
        in_use(["good"] * 100, criteria=("outcome",))
