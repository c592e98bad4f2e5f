import numpy as np
import pytest
from scipy import stats

from forcedchoice.bank import Statement
from forcedchoice.errors import InputError
from forcedchoice.form import Block, Form
from forcedchoice.norms import Norms, norms_of, standing_of
from forcedchoice.responses import Responses
from forcedchoice.tables import table_bytes

FORM = Form(
    tuple(
        Block(f"b{index}", tuple(Statement(f"{trait}{index}", trait, keying=1) for trait in pair))
        for index, pair in enumerate(["AB", "BC"])
    )
)


def answering(people):
    return Responses(ids=tuple(map(str, range(people))), answers=np.ones((people, 2), np.int8), categories=2)


def group(people=400):
    """Normal, skewed, and heavily tied."""
    random = np.random.default_rng(1)
    return np.column_stack(
        [random.normal(0.3, 0.8, people), random.exponential(size=people), random.integers(0, 5, people)]
    )


@pytest.mark.parametrize(("people", "tolerance"), [(400, 0.001), (50_000, 0.1)])
def test_percentiles_are_middle_ranks(people, tolerance):
    scores = group(people)
    norms = Norms.model_validate_json(norms_of(FORM, answering(people), scores).model_dump_json())
    expected = 100 * (stats.rankdata(scores.round(4), axis=0) - 0.5) / people
    found = standing_of(norms, FORM, answering(people), scores)
    assert np.abs(found.percentiles - expected).max() <= tolerance
    assert found.t_scores == pytest.approx(50 + 10 * stats.zscore(scores, ddof=1))


def test_stens_of_a_normal_group_have_the_textbook_shares():
    scores = group(200_000)
    stens = standing_of(norms_of(FORM, answering(200_000), scores), FORM, answering(200_000), scores).stens
    shares = 100 * np.bincount(stens[:, 0].astype(int))[1:] / len(stens)
    assert shares == pytest.approx([2.3, 4.4, 9.2, 15.0, 19.1, 19.1, 15.0, 9.2, 4.4, 2.3], abs=0.3)


def test_extreme_scores_stay_on_the_scales():
    norms = norms_of(FORM, answering(400), group())
    found = standing_of(norms, FORM, answering(2), np.array([[-99.0] * 3, [99.0] * 3]))
    assert found.stens.tolist() == [[1] * 3, [10] * 3]
    assert found.percentiles[:, 0].tolist() == [0.125, 99.875]


def test_unanswered_trait_neither_shapes_the_norms_nor_gets_a_standing():
    responses, scores = answering(400), group()
    responses.answers[:100, 1] = 0
    norms = norms_of(FORM, responses, scores)
    assert [norm.people for norm in norms.traits.values()] == [400, 400, 300]
    assert norms.traits["C"].mean == pytest.approx(scores[100:, 2].mean())
    header, first = table_bytes(standing_of(norms, FORM, responses, scores).columns()).decode().split()[:2]
    assert header.startswith("A_percentile,A_t,A_sten,B_")
    assert first.endswith(",,,") and first.split(",")[2].isdigit()


@pytest.mark.parametrize(("scores", "cause"), [(group(29), "at least 30"), (np.ones((40, 3)), "same score")])
def test_useless_groups_are_refused(scores, cause):
    with pytest.raises(InputError, match=cause):
        norms_of(FORM, answering(len(scores)), scores)
