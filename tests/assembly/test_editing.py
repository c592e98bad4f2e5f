import pytest

from forcedchoice.assembly import Assembly, summarise
from forcedchoice.assembly.editing import Draft, Edit
from forcedchoice.errors import InputError
from forcedchoice.form import Block, Form
from tests.assembly.banks import changed, items_of


def after(assembly, content, item):
    return Draft(assembly, content.statements, [Edit(block="B01", position=2, item=item)])


def test_suggestions_are_the_best_sound_swaps_and_predict_their_effect(assembly, content):
    suggestions = Draft(assembly, content.statements).suggest("B01", 2)
    drafts = {
        each.item: after(assembly, content, each.item)
        for each in content.statements
        if each not in assembly.form.blocks[0].statements
    }
    sound = {
        item: draft.finish().summary.prediction.mean_reliability
        for item, draft in drafts.items()
        if not draft.broken_rules
    }
    assert [each.statement.item for each in suggestions][:3] == sorted(sound, key=sound.get, reverse=True)[:3]
    for each in suggestions:
        assert each.prediction.mean_reliability == pytest.approx(sound[each.statement.item])


def test_a_statement_in_use_trades_places(assembly, content):
    before = items_of(assembly.form)
    edited = items_of(after(assembly, content, before[3][0]).form)
    assert (edited[0][1], edited[3][0]) == (before[3][0], before[0][1])


def test_a_search_finds_rule_breakers_and_the_new_form_says_so(assembly, content):
    first = assembly.form.blocks[0].statements[0]
    twin = next(each for each in content.statements if each.trait == first.trait and each != first)
    (found,) = Draft(assembly, content.statements).suggest("B01", 2, twin.text.upper())
    summary = after(assembly, content, twin.item).finish().summary
    assert found.broken_rules == summary.recipe.broken_rules
    assert any("measure the same trait" in rule for rule in found.broken_rules)
    assert summary.bound is None


def test_a_form_keeps_its_own_copies_when_the_bank_changes(assembly, content):
    draft = Draft(assembly, changed(content, lambda _: {"loading": 0.01}).statements)
    assert draft.form == assembly.form and not draft.broken_rules


def test_removing_a_block_lowers_reliability(assembly):
    summary = Draft(assembly, (), [Edit(block="B02")]).finish().summary
    assert summary.blocks == 11 and summary.bound is None
    assert summary.prediction.mean_reliability < assembly.summary.prediction.mean_reliability


def test_an_uploaded_form_of_mixed_sizes_can_be_edited(content):
    named = {each.item: each for each in content.statements}
    rows = [("A1", "A2"), ("B1", "C1", "D1"), ("A1", "B2", "C2", "D2")]
    form = Form(tuple(Block(f"Q{n}", tuple(named[item] for item in row)) for n, row in enumerate(rows)))
    draft = Draft(Assembly(form, summarise(form, 2)), content.statements)
    assert not draft.broken_rules
    assert {each.statement.trait for each in draft.suggest("Q1", 1)} <= {"A", "B"}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"block": "X"}, "no block X"),
        ({"block": "B01", "position": 3}, "no position 3"),
        ({"block": "B01", "item": "Z"}, "no statement Z"),
    ],
)
def test_mistaken_edits(assembly, edit, message):
    with pytest.raises(InputError, match=message):
        Draft(assembly, (), [Edit(**edit)])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda each: {"desirability": each.desirability + 0.3}, "desirability values"),
        (lambda each: {"loading": -each.loading} if each.trait == "B" else {}, "key B in opposite"),
    ],
)
def test_a_bank_on_another_scale_offers_no_statements(assembly, content, change, cause):
    bank, own = changed(content, change), assembly.form.statements
    draft = Draft(assembly, bank.statements)
    assert cause in draft.bank_changed
    assert all(each.statement in own for each in draft.suggest("B01", 1, "like"))
    with pytest.raises(InputError, match=cause):
        after(assembly, bank, next(each.item for each in content.statements if each not in own))


def test_correcting_one_statement_leaves_the_bank_on_offer(assembly, content):
    first = assembly.form.statements[0]
    bank = changed(
        content, lambda each: {"desirability": 9, "loading": -each.loading} if each == first else {}
    )
    assert Draft(assembly, bank.statements).bank_changed is None
