"""No form breaks a rule. The check here is written apart from the product's own."""

from collections import Counter
from itertools import combinations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from forcedchoice.assembly import AssemblyOptions, Impossible, assemble
from forcedchoice.assembly.options import PRECISION_OBJECTIVES
from forcedchoice.bank import Bank
from forcedchoice.desirability import agreement
from forcedchoice.errors import InputError
from tests.assembly.banks import changed, items_of, make_bank, make_ratings

pytestmark = pytest.mark.usefixtures("short_search")

ENEMIES = {"A1": ("B1", "C2"), "B2": ("B4",), "D5": ("A5", "gone")}
RULES = {
    "categories": st.integers(2, 11),
    "max_gap": st.sampled_from([0, 0.2, 0.5, 1]),
    "min_agreement": st.sampled_from([0.1, 0.45]),
    "mixed_share": st.sampled_from([0, 0.25, 0.5, 1]),
    "min_loading": st.sampled_from([0, 0.3, 0.5]),
    "balance": st.sampled_from(["traits", "pairings", "none"]),
    "balance_tags": st.sampled_from([["facet"], ["source"], ["Facet", "source"]]),
    "tolerance": st.integers(0, 1),
    "per_trait": st.sampled_from([{"A": 3}, {"B": 5, "C": 4}]),
    "min_per_trait": st.integers(2, 4),
    "max_per_trait": st.integers(5, 9),
    "enemies": st.just("block"),
    "required": st.sampled_from([["A1"], ["C3", "D5", "D6"]]),
    "excluded": st.sampled_from([["A2"], ["B5", "B7", "C1"]]),
    "locked": st.sampled_from([["A4+B4"], ["C4+D4", "A7 + C7"]]),
    "reuse": st.integers(2, 3),
    "forms": st.just(2),
}


@st.composite
def requests(draw):
    names = draw(st.sets(st.sampled_from(sorted(RULES)), min_size=2, max_size=7))
    others = () if "forms" in names else ("loading-difference", "desirability", "agreement", "random")
    return AssemblyOptions(
        blocks=draw(st.integers(5, 12)),
        size=draw(st.integers(2, 4)),
        objective=draw(st.sampled_from((*PRECISION_OBJECTIVES, *others))),
        seed=draw(st.integers(0, 99)),
        **{name: draw(RULES[name]) for name in sorted(names)},
    )


def assert_even(counts, tolerance):
    mean = sum(counts) / len(counts)
    assert all(abs(count - mean) < 1 + tolerance for count in counts)


def assert_form_keeps(options, bank, ratings, form):
    order = [each.item for each in bank.statements]
    alike = agreement(ratings, order)
    placed = [each for block in form.blocks for each in block.statements]
    meetings = [pair for block in form.blocks for pair in combinations(block.statements, 2)]
    uses, per_trait = Counter(each.item for each in placed), Counter(each.trait for each in placed)
    assert [len(block.statements) for block in form.blocks] == [options.size] * options.blocks
    assert set(placed) <= set(bank.statements) and set(per_trait) == set(bank.traits)
    assert max(uses.values()) <= options.reuse and not uses.keys() & options.excluded
    assert len(set(map(frozenset, meetings))) == len(meetings)
    for one, other in meetings:
        assert one.trait != other.trait
        assert options.max_gap is None or abs(one.desirability - other.desirability) <= options.max_gap + 1e-9
        assert alike[order.index(one.item), order.index(other.item)] >= (options.min_agreement or -9) - 1e-9
    for one, other in combinations(placed, 2) if options.enemies == "form" else meetings:
        assert one.item not in other.enemies and other.item not in one.enemies
    assert min(abs(each.loading) for each in placed) >= (options.min_loading or 0)
    if options.mixed_share is not None:
        assert (
            abs(sum(block.mixed_keyed for block in form.blocks) - options.mixed_share * options.blocks) <= 0.5
        )
    assert all(per_trait[trait] == count for trait, count in options.per_trait.items())
    assert (options.min_per_trait or 1) <= min(per_trait.values())
    assert max(per_trait.values()) <= (options.max_per_trait or options.blocks)
    if options.balance in ("traits", "pairings"):
        assert_even(
            [per_trait[trait] for trait in bank.traits if trait not in options.per_trait], options.tolerance
        )
    if options.balance == "pairings":
        pairings = Counter(frozenset((one.trait, other.trait)) for one, other in meetings)
        assert_even([pairings[frozenset(pair)] for pair in combinations(bank.traits, 2)], options.tolerance)
    tagged = Counter(value for each in placed for value in each.tags.values())
    for tag in options.balance_tags:
        for values in ["xyz"] if tag == "source" else [(f"{trait}-0", f"{trait}-1") for trait in bank.traits]:
            assert_even([tagged[value] for value in values], options.tolerance)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(requests(), st.integers(0, 3))
def test_a_request_is_kept_to_the_letter_or_refused_with_remedies_that_work(options, bank_seed):
    bank = changed(make_bank(14, "ABCDE", bank_seed), lambda each: {"enemies": ENEMIES.get(each.item, ())})
    ratings = make_ratings(bank)
    try:
        found = assemble(bank, options, ratings=ratings)
    except Impossible as refusal:
        options = AssemblyOptions(**options.model_dump() | refusal.remedies[0].changes)
        found = assemble(bank, options, ratings=ratings)
    assert len(found) == options.forms
    for assembly in found:
        assert_form_keeps(options, bank, ratings, assembly.form)
    used = [each.item for assembly in found for each in assembly.form.statements]
    assert len(set(used)) == len(used) and set(options.required) <= set(used)
    blocks = [set(block) for assembly in found for block in items_of(assembly.form)]
    for entry in options.locked:
        assert any(set(entry.replace(" ", "").split("+")) <= block for block in blocks)


def refusal_of(bank, **request):
    with pytest.raises(Impossible) as caught:
        assemble(bank, AssemblyOptions(**request))
    return caught.value


def test_a_refusal_names_the_rule_and_its_nearest_value(content):
    spaced = changed(content, lambda each: {"desirability": "ABCD".index(each.trait) * 0.7})
    refusal = refusal_of(spaced, blocks=8, max_gap=0.3, min_loading=0.2)
    assert [remedy.changes for remedy in refusal.remedies] == [{"max_gap": 0.7}]
    assert "Largest desirability gap (max-gap): 0.7 in place of 0.3." in str(refusal)


@pytest.mark.parametrize(
    ("asked", "reason", "changes"),
    [
        ({"blocks": 30}, "60 places to fill, and 48 usable", {"blocks": 24}),
        ({"blocks": 30}, "60 places", {"reuse": 2}),
        ({"blocks": 1}, "need 4 places", {"blocks": 2}),
        ({"blocks": 20, "mixed_share": 1}, "the rarer key has 16", {"mixed_share": 0.8}),
        ({"blocks": 6, "min_per_trait": 4}, "need 16 places", {"min_per_trait": 3}),
        ({"blocks": 6, "size": 3, "traits": ["A", "B"]}, "3 different traits", {"size": 2}),
        ({"blocks": 6, "required": ["A1", "B1"], "excluded": ["A1"]}, "A1 is on the", {"required": ["B1"]}),
        ({"blocks": 6, "locked": ["A1+A2"]}, "same trait", {"locked": []}),
    ],
)
def test_refusals_by_counting(content, asked, reason, changes):
    refusal = refusal_of(content, **asked)
    assert reason in refusal.message
    assert changes in [remedy.changes for remedy in refusal.remedies]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"required": ["Z9"]}, "no statement Z9"),
        ({"excluded": ["Z9"]}, "no statement Z9"),
        ({"weights": {"Z": 2}}, "no trait Z"),
        ({"weights": dict.fromkeys("ABCD", 0)}, "weight above 0"),
        ({"balance_tags": ["colour"]}, "no tag colour. It has facet, source"),
        ({"locked": ["A1+B1+C1"]}, "up to 2 different"),
        ({"min_agreement": 0.2}, "needs raters' desirability ratings"),
    ],
)
def test_mistaken_requests_name_the_cause(content, asked, message):
    with pytest.raises(InputError, match=message):
        assemble(content, AssemblyOptions(blocks=6, **asked))


def test_defaults_give_a_balanced_matched_form_of_sound_statements(content):
    (found,) = assemble(content, AssemblyOptions(blocks=12))
    assert set(found.summary.statements_per_trait.values()) == {6}
    assert min(abs(each.loading) for each in found.form.statements) >= 0.2
    assert found.summary.largest_gap <= 0.5 * found.summary.recipe.desirability_sd
    assert not found.summary.recipe.eased


def test_defaults_do_not_depend_on_the_desirability_scale(content):
    rescaled = changed(content, lambda each: {"desirability": 25 * each.desirability - 80})
    forms = [items_of(assemble(bank, AssemblyOptions(blocks=12))[0].form) for bank in (content, rescaled)]
    assert forms[0] == forms[1]


def test_defaults_give_way_and_say_so(content):
    (found,) = assemble(content, AssemblyOptions(blocks=24))
    assert len(found.form.statements) == 48
    assert any("least loading of 0.2 was lowered" in note for note in found.summary.notes)


def test_a_scarce_trait_gives_all_it_has(content):
    scarce = Bank(
        tuple(each for each in content.statements if each.trait != "D" or each.item in ("D1", "D2"))
    )
    (found,) = assemble(scarce, AssemblyOptions(blocks=10, min_loading=0, max_gap=2))
    assert found.summary.statements_per_trait == {"A": 6, "B": 6, "C": 6, "D": 2}


def test_keys_alone_assemble_with_stated_assumptions(content):
    keys = changed(content, lambda each: {"keying": each.key, "loading": None, "desirability": None})
    (found,) = assemble(Bank(keys.statements), AssemblyOptions(blocks=12))
    notes = " ".join(found.summary.notes)
    assert (
        "0.5 in the direction of the key" in notes and "independent" in notes and "no desirability" in notes
    )
    assert found.summary.mixed_blocks == 0 and found.summary.prediction.ipsative
    assert "has no desirability" in refusal_of(keys, blocks=12, max_gap=1).message


def test_a_stated_gap_never_uses_an_unrated_statement(content):
    partly = changed(content, lambda each: {"desirability": None} if abs(each.loading) > 0.7 else {})
    (found,) = assemble(partly, AssemblyOptions(blocks=10, max_gap=5))
    assert all(each.desirability is not None for each in found.form.statements)


def test_a_trait_without_keys_is_left_out_unless_it_is_named(content):
    partly = changed(content, lambda each: {"loading": None} if each.trait == "A" else {})
    (found,) = assemble(partly, AssemblyOptions(blocks=6))
    assert set(found.form.traits) == set("BCD") and "having no key: 12" in found.summary.notes[0]
    assert "has a key: A." in found.summary.notes[1]
    assert "Trait A can fill 0 of" in refusal_of(partly, blocks=6, traits=["A", "B"]).message


@pytest.mark.parametrize(("sign", "entry"), [("+", "A1+ + B1+"), ("", "A1+B1"), ("", "A1 + B1")])
def test_locked_names_may_hold_a_plus_sign(content, sign, entry):
    bank = changed(content, lambda each: {"item": each.item + sign})
    (found,) = assemble(bank, AssemblyOptions(blocks=4, locked=[entry]))
    assert {f"A1{sign}", f"B1{sign}"} in map(set, items_of(found.form))


def test_a_statement_that_loads_against_its_key_is_named(content):
    bank = changed(content, lambda each: {"keying": -each.key} if each.item == "A1" else {})
    (found,) = assemble(bank, AssemblyOptions(blocks=4, required=["A1"]))
    assert "load against their key: A1." in found.summary.notes[0]
