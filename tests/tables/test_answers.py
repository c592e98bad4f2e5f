"""Responses in the four layouts, and ratings."""

import pytest

from forcedchoice import tables
from forcedchoice.bank import Statement
from forcedchoice.errors import InputError
from forcedchoice.form import Block, Form
from forcedchoice.tables import RatingOptions, read_table


def graded(*codes, times=10):
    return "id,B1\n" + "".join(f"p{at},{code}\n" for at, code in enumerate(codes * times))


# Each says b > c > a. The comparisons are a-b, a-c and b-c, with 1 where the first wins.
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("id,a,b,c\np,3,1,2", {}),
        ("C,id,A,B\n2.0,p,3.0,1.0", {}),
        ("id,B1_1,B1_2,B1_3\np,3,1,2", {}),
        ("id,a,b,c\np,2,0,1", {"lowest": 0}),
        ("id,a,b,c\np,1,3,2", {"reverse": True}),
        ("id,a,b,c\np,last,first,-99", {"labels": {"First": "1", "Last": "3"}, "missing": ["-99"]}),
        ("id,B1_1,B1_2,B1_3\np,2,3,1", {"orders": True}),
        ("id,B1_1,B1_2,B1_3\np,b,c,a", {"orders": True}),
        ("id,B1_most,B1_least\np,2,1", {}),
        ("id,B1 Most,B1.least\np,I am b.,I am a.", {}),
        ("id,B1_most,B1_least\np,1,2", {"reverse": True}),
        ("id,Q1_0_1_RANK,Q1_0_GROUP,Q1_1_GROUP\np,1,b,a", {}),
        ("id,ab,ac,bc\np,0,0,1", {}),
        ("id,ba,c_a,bc\np,1,1,1", {}),
        ("id,ab,ac,bc\np,,0,1", {}),
        ("id,ab,ac,bc\np,2,2,1", {"labels": {"2": "0"}}),
        ("id,x,y,c\np,3,1,2", {"columns": {"a": "x", "b": "y"}}),
        ("id,age,x,y,z\np,30,3,1,2", {"first_column": "x", "layout": "ranks"}),
        ("  p   3  1 2\n", {"layout": "ranks"}),
    ],
)
def test_ways_to_give_one_ranking(read, form_of, text, options):
    responses = read(text, form_of(3), **options).value
    assert (responses.ids, responses.answers.tolist()) == (("p",), [[2, 2, 1]])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b,c,d\n,1,,", [2, 0, 0, 1, 1, 0]),
        ("a,b,c,d\n2,,1,", [1, 2, 1, 2, 0, 1]),
        ("a,b,c,d\n2,3,,", [1, 0, 0, 0, 0, 0]),
        ("B1_most,B1_least\n1,4", [1, 1, 1, 0, 1, 1]),
        ("B1_most,B1_least\n,1", [2, 2, 2, 0, 0, 0]),
        ("ab,ac,ad,bc,bd,cd\n1,,,1,,1", [1] * 6),
    ],
)
def test_partial_answers_are_used_as_far_as_they_go(read, form_of, text, expected):
    assert read(text, form_of(4)).value.answers.tolist() == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,a,b,c\np,1,1,3", "row 2, a, b, c: Two statements of block B1 have the same rank"),
        ("id,B1_most,B1_least\np,2,2", "row 2, B1_most, B1_least: .* both most and least"),
        ("id,ab,ac,bc\np,1,0,1", "row 2, ab, ac, bc: .* circle"),
        ("id,ab,ac,bc\np,1,2,2", "row 2, ac: “2” is not an answer from 0 to 1"),
        ("id,a,b,c\np,1,2,4", "row 2, c: “4” is not an answer from 1 to 3"),
        ("id,a,b,c\np,1,2.5,3", "row 2, b"),
        ("id,a,b,c\np,0,1,2", "Set the lowest code to 0"),
        ("id,a,b,c\np,1,2,3\np,3,2,1", "row 3, id: “p” is also in row 2"),
        ("id,a,b,c\np,1,2,3\nq,1,2", "row 3: This row has 3 cells"),
        ("id,a,b\np,1,2", "no column for c"),
        ("id,x,y\np,1,2", "No column holds answers"),
        ("1 2 3\n3 2 1", "Choose the layout"),
        ("id,a,b,c\np,,,", "no usable answers"),
    ],
)
def test_problems_name_their_place(read, form_of, text, message):
    with pytest.raises(InputError, match=message):
        read(text, form_of(3))


FAULTY = "id,a,b,c,d,e,site\np,1,2,3,1,2,N\nq,1,1,3,2,1,S\np,3,2,1,1,2,N\nr,,,,,,S\n"


def test_setting_cells_aside_keeps_the_rest_of_the_row(read, form_of):
    imported = read(FAULTY, form_of(3, 2), set_aside="cells")
    assert imported.value.ids == ("p", "q", "r")
    assert imported.value.answers.tolist() == [[1, 1, 1, 1], [0, 0, 0, 2], [0, 0, 0, 0]]
    assert imported.value.extras == {"site": ("N", "S", "S")}
    assert [problem.row for problem in imported.set_aside] == [3, 4]
    assert "Set aside 1 row with problems: 4." in imported.notes
    assert "Kept 1 respondent with no answers: r." in imported.notes


def test_setting_rows_aside(read, form_of):
    assert read(FAULTY, form_of(3, 2), set_aside="rows").value.ids == ("p", "r")


def test_rows_can_be_numbered_where_ids_repeat(read, form_of):
    responses = read("id,a,b\np,1,2\np,2,1\n", form_of(2), id_column="-").value
    assert (responses.ids, responses.extras) == (("1", "2"), {"id": ("p", "p")})


def test_filter(read, form_of):
    text = "a,b,wave\n1,2,1\n2,1,2.0\n1,2,2\n"
    imported = read(text, form_of(2), where={"Wave": "2"})
    assert imported.value.ids == ("2", "3")
    assert imported.notes[0] == "Kept the 2 of 3 rows where wave is 2."
    with pytest.raises(InputError, match="No row has wave = “3”"):
        read(text, form_of(2), where={"wave": "3"})


def test_absent_columns_count_as_skipped_only_when_asked(read, form_of):
    imported = read("B1\n3\n", form_of(2, 2), categories=5, skip_absent=True)
    assert imported.value.answers.tolist() == [[3, 0]]


def test_a_statement_in_two_blocks_needs_its_block_named(read, form_of):
    a, b, c = form_of(3).statements
    form = Form((Block("X", (a, b)), Block("Y", (a, c))))
    assert read("X_a,b,Y_a,c\n1,2,2,1", form).value.answers.tolist() == [[1, 2]]
    with pytest.raises(InputError, match="no column for X_a, Y_a"):
        read("a,b,c\n1,2,2", form)


def test_categories_are_inferred_only_where_plain(read, form_of):
    form = form_of(2)
    assert read(graded(1, 2, 3, 4), form).value.categories == 4
    for unclear in (graded(1, 2, 3, times=1), graded(1, 2, 3, 9), graded(2, 3, 4), graded(1, 2) + "slip,3\n"):
        with pytest.raises(InputError, match="Set the categories"):
            read(unclear, form)
    with pytest.raises(InputError, match="Set the lowest code to 0"):
        read(graded(0, 1, 2, 3, 4), form)


def test_the_forms_categories_hold_unless_the_file_disagrees(form_of):
    def categories(text):
        return tables.responses_from_table(
            read_table(text.encode()), form_of(2), categories=5
        ).value.categories

    assert categories(graded(1, 2, times=1)) == 5
    with pytest.raises(InputError, match="The form has 5 categories"):
        categories(graded(1, 2, times=30))
    with pytest.raises(InputError, match="from 1 to 5"):
        categories(graded(1, 7))


def test_a_scale_from_zero_that_runs_the_other_way(read, form_of):
    responses = read(graded(0, 1, "", times=1), form_of(2), categories=5, lowest=0, reverse=True).value
    assert responses.answers.ravel().tolist() == [5, 4, 0]


def test_blocks_named_by_numbers(read, form_of):
    form = Form(tuple(Block(block.name[1:], block.statements) for block in form_of(2, 2, 2).blocks))
    for text in ("1,2,3\n2,2,1\n", "X1,X2,X3\n2,2,1\n", "2 2 1\n"):
        assert read(text, form, categories=3, layout="graded").value.answers.tolist() == [[2, 2, 1]]


def named(**blocks):
    """`named(X="1 2")` has block X of items 1 and 2. A leading underscore is dropped."""
    return Form(
        tuple(
            Block(name.lstrip("_"), tuple(Statement(item, "T", keying=1) for item in items.split()))
            for name, items in blocks.items()
        )
    )


def test_answers_that_spell_the_blocks_numbers_are_not_a_header(read):
    form = named(_1="a b", _2="c d", _3="e f")
    responses = read("5 4 4\n3 1 2\n1 2 3\n4 4 5\n", form, layout="graded", categories=5).value
    assert responses.answers.tolist() == [[5, 4, 4], [3, 1, 2], [1, 2, 3], [4, 4, 5]]


def test_blocks_and_items_both_named_by_numbers(read):
    form = named(_1="1 2", _2="3 4")
    for text in ("1,2\n1,2\n", "who 1 2\np 1 2\n", "1,2,3,4\n1,2,2,1\n", "id,1,2,3,4\np,1,2,2,1\n"):
        assert read(text, form, categories=2).value.answers.tolist() == [[1, 2]]
    with pytest.raises(InputError, match="ranks, not graded"):
        read("id,1,2,3,4\np,1,2,2,1\n", form, layout="graded", categories=2)


def test_columns_taken_in_order_do_not_tell_the_layout(read, form_of):
    with pytest.raises(InputError, match="Choose the layout"):
        read("q1,q2,q3,sex,site\n1,2,1,2,1\n", form_of(3, 2), first_column="q1")


@pytest.mark.parametrize(
    ("blocks", "header", "expected"),
    [
        ({"X": "1 11", "Y": "2 3"}, "111,32", [1, 2]),
        ({"X": "1 23", "Y": "12 3"}, "1_23,3_12", [1, 2]),
        ({"X": "a b", "Y": "b a"}, "ab,ba", [1, 1]),
        ({"X": "E+ E-", "Y": "c d"}, "E-E+,cd", [2, 1]),
    ],
)
def test_comparisons_whose_names_are_alike(read, blocks, header, expected):
    assert read(f"id,{header}\np,1,1", named(**blocks)).value.answers.tolist() == [expected]


def test_a_comparison_in_both_orders_is_not_half_read(read, form_of):
    with pytest.raises(InputError, match="ab and ba compare the same two statements"):
        read("id,ab,ba\np,1,\nq,,1\n", form_of(2))


def test_a_wording_that_two_statements_share_picks_neither(read):
    form = Form((Block("X", tuple(Statement(item, "T", "Same", 1) for item in "abc")),))
    with pytest.raises(InputError, match="row 2, X_most"):
        read("X_most,X_least\nSame,a\n", form)


def test_a_filter_tells_007_from_7(read, form_of):
    assert read("id,a,b,site\np,1,2,007\nq,1,2,7\n", form_of(2), where={"site": "007"}).value.ids == ("p",)


@pytest.mark.parametrize("header", ['""', "Person ID"])
def test_other_id_columns(read, form_of, header):
    assert read(f"{header},a,b\nAnn,1,2\nBo,2,1\n", form_of(2)).value.ids == ("Ann", "Bo")


def test_an_empty_row_among_numbered_respondents_is_named(read, form_of):
    assert "The numbering passes over 1 empty row." in read("a,b\n1,2\n,\n2,1\n", form_of(2)).notes


def test_answers_in_words(read, form_of):
    def words(text, form, **options):
        readings = tables.answers_in_words(form, read(text, form, **options).value, 0)
        return [[(verdict, statement.item) for verdict, statement in each.verdicts] for each in readings]

    assert words("B1,B2,B3\n5,3,", form_of(2, 2, 2), categories=5) == [
        [("Much more like me", "b"), ("Much less like me", "a")],
        [("Equally like me", "c"), ("Equally like me", "d")],
        [],
    ]
    assert words("B1_most,B1_least\n3,1", form_of(4)) == [
        [("Most like me", "c"), ("Not placed", "b"), ("Not placed", "d"), ("Least like me", "a")]
    ]


def ratings(text, form, **options):
    return tables.ratings_from_table(read_table(text.encode()), form.statements, RatingOptions(**options))


@pytest.mark.parametrize(
    "text",
    [
        "rater,a,b\nAnn,1,4\nBo,2,\n",
        "id,I am b.,I am a.\nAnn,4,1\nBo,,2\n",
        "item,text,Ann,Bo,Mean\na,I am a.,1,2,1.5\nb,I am b.,4,,4\n",
    ],
)
def test_raters_by_statements_either_way_round(form_of, text):
    value = ratings(text, form_of(3), categories=5).value
    assert (value.ids, value.items, value.answers.tolist()) == (("Ann", "Bo"), ("a", "b"), [[1, 4], [2, 0]])


def test_numbered_raters_are_not_taken_for_numbered_items():
    form, rows = named(X="1 2 3"), ",1,2\n1,1,2\n2,3,4\n3,5,5\n"
    assert ratings("item" + rows, form, categories=5).value.answers.tolist() == [[1, 3, 5], [2, 4, 5]]
    assert ratings("id" + rows, form, categories=5).value.answers.tolist() == [[1, 2], [3, 4], [5, 5]]


def test_an_unknown_statement_is_listed(form_of):
    text = "item,Ann,Bo\na,1,2\nzz,3,3\nb,4,4\n"
    with pytest.raises(InputError, match="row 3, zz: The bank has no such statement"):
        ratings(text, form_of(3), categories=5)
    assert ratings(text, form_of(3), categories=5, set_aside="rows").value.items == ("a", "b")
