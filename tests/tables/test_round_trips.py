"""Whatever is written imports back unchanged, and never runs as a formula."""

import csv
import io
import zipfile
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forcedchoice import tables
from forcedchoice.bank import Bank, Correlations, Statement
from forcedchoice.errors import InputError
from forcedchoice.form import Block, Form
from forcedchoice.responses import Ratings, Responses
from forcedchoice.tables import RatingOptions, ResponseOptions, examples, read_table, table_bytes
from forcedchoice.tables.layouts import possible_layouts

AWKWARD = [
    "=1+1",
    "'=1",
    "+x",
    "-1",
    "@a",
    "a;=1",
    "007",
    "NA",
    '"',
    "a,b\nc",
    "<r><t>x</t></r>",
    "_x000D_",
    "é嘲",
]
texts = st.one_of(st.sampled_from(AWKWARD), st.text("ab'=-;,|\" \t\n1.é", max_size=8).map(str.strip))


def again(columns, file_format="csv"):
    return read_table(table_bytes(columns, file_format))


def statement(item, text, **fields):
    return Statement(item, "T", text, tags={"note": text} if text else {}, **fields)


@given(st.lists(texts.filter(bool), min_size=1, max_size=5, unique=True), texts, st.floats(-0.99, 0.99))
def test_any_bank(items, text, loading):
    bank = Bank(tuple(statement(item, text, loading=loading) for item in items))
    assert tables.bank_from_table(again(tables.bank_columns(bank))).value == bank


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_a_form_with_every_parameter(file_format):
    fields = {"keying": -1, "loading": -0.1 - 0.2, "loading_se": 1e-5, "intercept": 1.234, "uniqueness": 0.4}
    fields |= {"desirability": 3.0, "enemies": ("007", "elsewhere"), "alpha": 1.2, "delta": -1.0, "tau": -0.5}
    other = Statement("plain", "=U", keying=1)
    blocks = tuple(Block(text, (statement(text, text, **fields), other)) for text in AWKWARD)
    form = Form(blocks, Correlations(("T", "=U"), ((1.0, 0.3), (0.3, 1.0))))
    assert tables.form_from_table(again(tables.form_columns(form), file_format)).value == form


def test_correlations():
    correlations = Correlations(("NA", "007", "Trait"), ((1.0, 0.3, 0.0), (0.3, 1.0, -0.1), (0.0, -0.1, 1.0)))
    assert (
        tables.correlations_from_table(again(tables.correlation_columns(correlations))).value == correlations
    )


def test_nothing_runs_as_a_formula():
    columns = {"=name": [*AWKWARD, "\t=1", " =1"], "number": [-1.5] * (len(AWKWARD) + 2)}
    text = table_bytes(columns).decode("utf-8-sig")
    for delimiter in ",;":
        cells = [cell.strip() for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]
    assert text.splitlines()[1] == "'=1+1,-1.5"
    with zipfile.ZipFile(io.BytesIO(table_bytes(columns, "xlsx"))) as workbook:
        assert b"<f>" not in workbook.read("xl/worksheets/sheet1.xml")


def test_only_text_that_needs_it_gets_a_byte_order_mark():
    assert table_bytes({"id": ["a"], "x": np.array([np.nan])}) == b"id,x\na,\n"
    assert table_bytes({"id": ["é"]}).startswith(b"\xef\xbb\xbf")


@settings(max_examples=15)
@given(st.lists(st.integers(2, 4), min_size=1, max_size=4), st.integers(0, 100))
def test_rankings_in_every_layout_that_fits(form_of, sizes, seed):
    form, random = form_of(*sizes), np.random.default_rng(seed)
    parts = []
    for size in sizes:
        utilities, answered = random.normal(size=(12, size)), random.random(12) < 0.9
        pairs = combinations(range(size), 2)
        parts += [(1 + (utilities[:, a] < utilities[:, b])) * answered for a, b in pairs]
    responses = Responses(
        ids=tuple(AWKWARD[:12]),
        answers=np.array(parts, np.int8).T,
        categories=2,
        extras={"group": tuple(AWKWARD[1:13])},
    )
    layouts = tables.fitting_layouts(form, responses)
    assert {"ranks", "pairwise"} <= set(layouts) and ("most-least" in layouts) == (4 not in sizes)
    for layout in layouts:
        table = again(tables.response_columns(form, responses, layout))
        back = tables.responses_from_table(table, form, ResponseOptions(categories=2)).value
        assert (back.ids, back.extras) == (responses.ids, responses.extras)
        assert np.array_equal(back.answers, responses.answers)


def test_a_layout_that_would_lose_answers_is_refused(form_of):
    responses = Responses(ids=("p",), answers=np.array([[4]], np.int8), categories=5)
    with pytest.raises(InputError, match="Choose graded"):
        tables.response_columns(form_of(2), responses, "ranks")


def test_ratings_through_a_workbook_and_through_storage(form_of):
    answers = np.array([[1, 0], [5, 3]], np.int8)
    ratings = Ratings(
        ids=("007", "NA"), answers=answers, categories=5, items=("a", "b"), extras={"g": ("", "x")}
    )
    table = again(tables.rating_columns(ratings), "xlsx")
    for back in (
        tables.ratings_from_table(table, form_of(2).statements, RatingOptions(categories=5)).value,
        tables.unpack_answers(tables.pack_answers(ratings), Ratings),
    ):
        assert back.answers.tolist() == answers.tolist()
        assert vars(replace(back, answers=None)) == vars(replace(ratings, answers=None))


def test_templates_import_as_they_are(form_of):
    assert len(tables.bank_from_table(again(examples.bank_template())).value.traits) == 3
    pairs = tables.form_from_table(again(examples.form_template())).value
    for form in (pairs, form_of(3, 4)):
        for layout in possible_layouts(form):
            table = again(examples.responses_template(form, layout, 5))
            assert tables.responses_from_table(table, form, categories=5).detected["layout"] == layout
