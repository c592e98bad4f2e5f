"""Banks, forms and correlations."""

import pytest

from forcedchoice import tables
from forcedchoice.errors import InputError
from forcedchoice.tables import TableOptions, read_table

FORM = "block,position,item,trait,keying\n"


def convert(function, text, *more, **options):
    return function(read_table(text.encode()), TableOptions(**options), *more)


def places(function, text):
    with pytest.raises(InputError) as caught:
        convert(function, text)
    return [(problem.row, problem.column) for problem in caught.value.problems]


def test_every_problem_of_a_bank_is_listed_by_row_and_column():
    text = "item,trait,keying,loading,enemies\na,T,1,1.2,\n\nb,,1,.5,\nc,T,2,.5,\nd,T,1,high,\nd,T,1,.5,zz\n"
    expected = [(2, "loading"), (4, "trait"), (5, "keying"), (6, "loading"), (7, "item"), (7, "enemies")]
    assert places(tables.bank_from_table, text) == expected


def test_other_names_are_taken_and_reported():
    read = convert(
        tables.bank_from_table, 'Item ID,Scale,Key,Source,enemies\na,T,+,ours,"b, c"\nb,T,-,,\nc,T,,,\n'
    )
    first, second, third = read.value.statements
    assert (first.keying, second.keying, third.keying) == (1, -1, None)
    assert (first.tags, first.enemies) == ({"Source": "ours"}, ("b", "c"))
    assert "Read column Scale as trait." in read.notes


def test_a_guess_can_be_changed_or_withdrawn():
    text = "item,trait,facet,key\na,T,F,north\n"
    statement = convert(
        tables.bank_from_table, text, columns={"trait": "facet", "keying": "-"}
    ).value.statements[0]
    assert (statement.trait, statement.tags) == ("F", {"trait": "T", "key": "north"})
    with pytest.raises(InputError, match="EXPECTED=ACTUAL"):
        convert(tables.bank_from_table, "item,trait,facet\na,T,F\n", columns={"facet": "trait"})


def test_spellings_of_one_trait_are_merged():
    read = convert(tables.bank_from_table, "item,trait\na,CALM\nb,Calm\nc,Calm\nd,calm.\n")
    assert read.value.traits == ("Calm",)


def test_loadings_without_their_signs_are_refused():
    text = "item,trait,keying,loading\na,T,1,.5\nb,T,-1,.6\nc,T,-1,"
    assert places(tables.bank_from_table, text + ".7\n") == [(3, "loading"), (4, "loading")]
    assert "keying of b" in convert(tables.bank_from_table, text + "-.7\n").notes[0]


def test_a_filter_keeps_enemies_that_it_leaves_out():
    read = convert(tables.bank_from_table, "item,trait,enemies\na,T,b\nb,U,\n", where={"trait": "t"})
    assert [statement.enemies for statement in read.value.statements] == [("b",)]


def test_a_pool_takes_the_default_trait():
    assert convert(tables.bank_from_table, "item,text\na,One\n", "None yet").value.traits == ("None yet",)


def test_form_rows_may_come_in_any_order():
    form = convert(tables.form_from_table, FORM + "X,2,b,U,1\nY,1,c,T,1\nX,1,a,T,-1\nY,2,b,U,1\n").value
    assert [[s.item for s in block.statements] for block in form.blocks] == [["a", "b"], ["c", "b"]]


def test_shuffled_rows_leave_the_order_of_blocks_to_their_names():
    def form(*rows):
        return convert(tables.form_from_table, FORM + "\n".join(rows)).value

    a, b, c, d = "B2,1,a,T,1", "B2,2,b,U,1", "B10,1,c,V,1", "B10,2,d,U,1"
    assert form(d, b, a, c) == form(a, b, c, d)
    assert [block.name for block in form(c, a, d, b).blocks] == ["B10", "B2"]


def test_a_tag_that_looks_like_a_correlation_stays_a_tag():
    text = FORM.replace("\n", ",r_with_total\n") + "X,1,a,T,1,.4\nX,2,b,U,1,.5\n"
    form = convert(tables.form_from_table, text).value
    assert (form.correlations, form.statements[0].tags) == (None, {"r_with_total": ".4"})


def test_positions_from_zero():
    rows = "X,{},a,T,1\nX,{},b,U,1\n"
    zero, one = (convert(tables.form_from_table, FORM + rows.format(at, at + 1)).value for at in (0, 1))
    assert zero == one


def test_one_item_with_two_wordings_is_pointed_out():
    rows = "X,1,a,T,1,One\nX,2,b,U,1,Two\nY,1,a,T,1,Other\nY,2,b,U,1,two\n"
    notes = convert(tables.form_from_table, FORM.replace("\n", ",text\n") + rows).notes
    assert notes == ("Statement a has two wordings, but is fitted as one statement.",)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("X,1,a,T,1\nX,1,b,U,1\n", [(3, "position")]),
        ("X,1,a,T,1\nX,3,b,U,1\n", [(2, "block")]),
        ("X,0,a,T,1\nX,1,b,U,1\nY,1,c,T,1\nY,2,d,U,1\n", [(2, "block")]),
        ("X,1,a,T,1\n", [(2, "block")]),
        ("X,1,a,T,1\nX,2,b,U,\n", [(3, "keying")]),
        ("X,1,a,T,1\nX,2,b,U,1\nY,1,a,T,-1\nY,2,c,U,1\n", [(4, "item")]),
    ],
)
def test_form_problems(rows, expected):
    assert places(tables.form_from_table, FORM + rows) == expected


@pytest.mark.parametrize(
    "text",
    [
        "trait,A,B,C\nA,1,.3,-.2\nB,.3,1,.1\nC,-.2,.1,1\n",
        ",A,B,C\nA,1\nB,.3,1\nC,-.2,.1,1\n",
        ";A;B;C\nA;;0,3;-0,2\nB;;;0,1\nC;;;\n",
        "Table 2\n\ntrait,M,c,b,a\nA,3.1,-.2,.3,1\nB,2.9,.1,1,.3\nC,3.3,1,.1,-.2\n",
        "Variable,1,2,3\n1. A,—,,\n2. B,.30**,—,\n3. C,−.20*,.10,—\n",
        "Variable,1,2\n1. A,—,\n2. B,.30**,—\n3. C,−.20*,.10\n",
        ",A,B\nB,.3,\nC,-.2,.1\n",
        "A,B,C\n1,.3,-.2\n.3,1,.1\n-.2,.1,1\n",
    ],
)
def test_correlations_as_people_print_them(text):
    matrix = convert(tables.correlations_from_table, text, ["a", "b", "c"]).value.matrix(["a", "b", "c"])
    assert matrix.tolist() == [[1, 0.3, -0.2], [0.3, 1, 0.1], [-0.2, 0.1, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("trait,A,B\nA,1,.3\nB,.5,1\n", "differs above and below"),
        ("trait,A,B\nA,1,\nB,,1\n", "row 3, A: This correlation is empty"),
        ("trait,A,B\nA,1,3\nB,3,1\n", "row 2, B.*from -1 to 1"),
        ("trait,A,C\nA,1,.3\nC,.3,1\n", "lack B"),
        ("trait,A,B\nA,1,.3\nZ,.3,1\n", "“Z” has no column"),
        ("1,.3\n.3,1\n", "need the traits' names"),
    ],
)
def test_correlation_problems(text, message):
    with pytest.raises(InputError, match=message):
        convert(tables.correlations_from_table, text, ["A", "B"])
