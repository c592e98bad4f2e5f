"""Public data sets and survey exports, read as they are."""

import csv

import numpy as np
import pytest

from forcedchoice import tables
from forcedchoice.bank import Statement
from forcedchoice.errors import InputError
from forcedchoice.form import Block, Form
from forcedchoice.tables import RatingOptions, ResponseOptions, TableOptions, read_table


@pytest.fixture
def table(shared):
    return lambda name: read_table(shared / "data" / name)


def test_spss_file_equals_the_same_data_as_csv(table):
    bank = tables.bank_from_table(table("bfi25/items.csv")).value
    spss = tables.ratings_from_table(table("export_spss_sav/bfi.sav"), bank.statements).value
    text = tables.ratings_from_table(table("bfi25/responses.csv"), bank.statements).value
    assert spss.answers.shape == (2800, 25) and spss.categories == 6
    assert (spss.answers == 0).sum() == 508
    # The two files list the same people in different orders.
    people = [sorted(zip(read.answers.tolist(), read.extras["age"], strict=True)) for read in (spss, text)]
    assert people[0] == people[1]


@pytest.mark.parametrize("group", ["FC1", "FC2"])
def test_most_least_filtered_on_group_equals_the_rank_file(table, group):
    form = tables.form_from_table(table(f"hexaco_fc_li2025/form_{group}.csv")).value
    ranks = tables.responses_from_table(table(f"hexaco_fc_li2025/ranks_{group}.csv"), form).value
    options = ResponseOptions(where={"Group": group})
    picks = tables.responses_from_table(table("hexaco_fc_li2025/most_least.csv"), form, options)
    answered = picks.value.keep(picks.value.answers.any(axis=1))
    assert answered.ids == ranks.ids
    assert np.array_equal(answered.answers, ranks.answers)
    assert any("3 respondents with no answers" in note for note in picks.notes)


def test_two_forms_in_one_file_are_pointed_out(table):
    form = tables.form_from_table(table("hexaco_fc_li2025/form_FC1.csv")).value
    notes = tables.responses_from_table(table("hexaco_fc_li2025/most_least.csv"), form).notes
    assert any(note.startswith("Column Group holds FC1, FC2.") for note in notes)


def test_qualtrics_rank_questions(table, shared):
    sizes = {"No context 3 opts 1": 3, "No context 4 opts 2": 4, "Symbols 4 Opts": 4, "App_Tate1993": 3}
    form = Form(
        tuple(
            Block(name, tuple(Statement(f"s{block}{at}", f"T{at}", keying=1) for at in range(size)))
            for block, (name, size) in enumerate(sizes.items())
        )
    )
    name = "export_qualtrics_rank/pretest_numeric.csv"
    responses = tables.responses_from_table(table(name), form).value
    with (shared / "data" / name).open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))[2:]
    assert responses.ids == tuple(row["ResponseId"] for row in rows) and len(rows) == 102
    for column, (block, first, second) in enumerate(form.comparisons):
        for row, answer in zip(rows, responses.answers[:, column], strict=True):
            a, b = (int(row[f"{form.blocks[block].name}_{at + 1}"]) for at in (first, second))
            if min(a, b) > 0:
                assert answer == (1 if a < b else 2)
    # The first respondent ranked three of four options 1, 2, 3, which leaves the last place to the fourth.
    assert responses.answers[0, form.columns[1]].tolist() == [1] * 6


def test_a_row_of_zeros_is_unanswered_but_a_stray_zero_is_asked_about(table, shared):
    bank = tables.bank_from_table(table("ipip50/bank.csv")).value
    pilot = table("ipip50/responses.csv")
    ratings = tables.ratings_from_table(pilot, bank.statements, RatingOptions(missing=("0",))).value
    assert ratings.answers.shape == (19719, 50) and ratings.categories == 5
    plain = tables.ratings_from_table(pilot, bank.statements)
    assert (plain.value.answers == ratings.answers).all()
    assert "Read 1 row of nothing but 0 as unanswered." in plain.notes
    stray = (shared / "data/ipip50/responses.csv").read_bytes().replace(b"\n1,1,1,4,", b"\n1,1,1,0,")
    with pytest.raises(InputError, match="list 0 as a missing code"):
        tables.ratings_from_table(tables.read_table(stray), bank.statements)


def test_graded_pairs_show_their_categories(table):
    form = tables.form_from_table(table("sim_graded_pairs/form.csv")).value
    read = tables.responses_from_table(table("sim_graded_pairs/responses.csv"), form)
    assert read.detected == {"id_column": "id", "layout": "graded", "categories": 5}
    assert read.value.answers[0, :4].tolist() == [4, 1, 1, 2]


def test_bank_with_mapped_columns(table):
    options = TableOptions(columns={"trait": "facet", "keying": "facet_keying"})
    bank = tables.bank_from_table(table("spi135/items.csv"), options).value
    assert len(bank.traits) == 27
    assert bank.statements[1].desirability == -1.5456 and bank.statements[1].tags == {"source": "IPIP"}


def test_correlations_headed_by_short_codes(table):
    neo = table("neo_pi_r_correlations/correlations.csv")
    assert tables.correlations_from_table(neo).value.traits[0] == "N1Anxiety"
    assert tables.correlations_from_table(neo, traits=["N1", "N3"]).value.matrix(["N1", "N3"])[0, 1] == 0.64
