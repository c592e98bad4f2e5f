"""Answers to a form, in and out of the four layouts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from forcedchoice.arrays import Codes, Columns, Flags
from forcedchoice.errors import InputError, listed
from forcedchoice.form import Block, Form
from forcedchoice.responses import Responses
from forcedchoice.tables.cells import counted, number, plain
from forcedchoice.tables.layouts import (
    Question,
    answer_names,
    check_columns,
    guess_layout,
    locate,
    possible_layouts,
    questions_of,
)
from forcedchoice.tables.limits import check_cells
from forcedchoice.tables.options import Layout, ResponseOptions
from forcedchoice.tables.rankings import Coding, translate
from forcedchoice.tables.records import Match, Records, records_of
from forcedchoice.tables.respondents import ID_NAMES, Respondents, mirrored, respondent_columns
from forcedchoice.tables.table import Imported, Table

FORM_MARKERS = ("form", "version", "group", "condition", "booklet")
IMPOSSIBLE: dict[Coding, str] = {
    "ranks": "Two statements of block {} have the same rank",
    "orders": "One statement of block {} is ranked twice",
    "most-least": "One statement of block {} is picked as both most and least",
    "pairwise": "The comparisons of block {} go round in a circle",
}


def match_responses(table: Table, form: Form, options: ResponseOptions) -> Match:
    records = records_of(table, options, [*ID_NAMES, *answer_names(form, table)])
    with suppress(InputError):
        layout = options.layout or guess_layout(records, form, options.first_column)
        names = [question.name for question in questions_of(form, layout)]
        return Match(
            records, dict(zip(names, locate(records, form, layout, options.first_column), strict=True))
        )
    return Match(records, {})


def responses_from_table(
    table: Table, form: Form, options: ResponseOptions | None = None, categories: int | None = None
) -> Imported[Responses]:
    """`categories` are those that the form was made or fitted with. The options' own come first."""
    options = options or ResponseOptions()
    records = records_of(table, options, [*ID_NAMES, *answer_names(form, table)])
    layout = options.layout or guess_layout(records, form, options.first_column)
    if layout not in possible_layouts(form):
        raise InputError("The graded layout needs a form of pairs. Choose ranks, most-least or pairwise.")
    if options.orders and layout != "ranks":
        raise InputError(f"Only ranks can be given as orders, and this is the {layout} layout.")
    questions = questions_of(form, layout)
    records.check_mapping([*(question.name for question in questions), "id"])
    columns = locate(records, form, layout, options.first_column)
    absent = [question.name for question, column in zip(questions, columns, strict=True) if column is None]
    if len(absent) == len(questions):
        raise InputError(
            f"The {layout} layout needs {counted(len(absent), 'column')}: {listed(absent, 4)}. "
            + records.describe_columns()
        )
    if absent and not options.skip_absent:
        raise InputError(
            f"The file has no column for {listed(absent)}. Map the columns, or skip absent ones."
        )

    if records.header_row and not options.first_column:
        check_columns(records, form, layout, columns)
    check_cells(len(records.rows) * len(form.comparisons))
    respondents = Respondents(records, options, columns)
    respondents.detected["layout"] = layout
    if options.layout is None:
        respondents.notes.append(f"The columns are those of the {layout} layout.")
    if absent:
        respondents.notes.append(f"Counted as skipped, having no column: {listed(absent)}.")
    respondents.notes += _hints_at_other_forms(records)
    if layout == "graded":
        return respondents.finish(Responses, *respondents.scale(categories))
    coding: Coding = "orders" if options.orders else layout
    return respondents.finish(Responses, _comparisons(respondents, form, questions, coding), 2)


def _hints_at_other_forms(records: Records) -> Iterator[str]:
    """A survey's export often holds several forms under the same column names."""
    for column, name in enumerate(records.names):
        if plain(name) in FORM_MARKERS and len(values := sorted(set(records.texts(column)) - {""})) > 1:
            yield f"Column {name} holds {listed(values)}. If these people took different forms, filter on it."


def _comparisons(
    respondents: Respondents, form: Form, questions: Sequence[Question], coding: Coding
) -> Codes:
    codes = _codes(respondents, form, questions, coding)
    owners = np.array([question.block for question in questions])
    answers = np.zeros((len(codes), len(form.comparisons)), np.int8, order="F")
    for index, block in enumerate(form.blocks):
        own = np.flatnonzero(owners == index)
        settled, possible = translate(codes[:, own], len(block.statements), coding, "pairwise")
        answers[:, form.columns[index]] = settled
        if not possible.all():
            columns = [column for at in own.tolist() if (column := respondents.columns[at]) is not None]
            _report_impossible(respondents, ~possible, columns, IMPOSSIBLE[coding].format(block.name))
    return mirrored(answers, 2) if respondents.options.reverse else answers


def _codes(respondents: Respondents, form: Form, questions: Sequence[Question], coding: Coding) -> Codes:
    lowest, records = respondents.options.lowest, respondents.records
    blocks = [form.blocks[question.block] for question in questions]
    if coding != "pairwise":
        names = [] if coding == "ranks" else [_positions_by_name(block, lowest) for block in blocks]
        sizes = [len(block.statements) for block in blocks]
        return respondents.within(respondents.numbers(names), lowest, sizes)
    advice = "Write 1 if the first statement is preferred and 0 if the second is, or give label codes (2=0)."
    codes = respondents.within(respondents.numbers(), 0, [2] * len(questions), advice)
    for index, (question, column) in enumerate(zip(questions, respondents.columns, strict=True)):
        if column is None or not question.is_flipped(records.names[column]):
            codes[:, index] = mirrored(codes[:, index], 2)
    return codes


def _positions_by_name(block: Block, lowest: int) -> dict[str, int]:
    """A pick may be given as the statement's name or wording. A number is always a position."""
    names = [{plain(statement.item), plain(statement.text)} for statement in block.statements]
    return {
        name: position
        for position, own in enumerate(names, lowest)
        for name in own
        if name and number(name) is None and sum(name in other for other in names) == 1
    }


def _report_impossible(respondents: Respondents, rows: Flags, columns: list[int], message: str) -> None:
    records = respondents.records

    def describe(place: int) -> str:
        cells = records.table.cells[records.indices[place], columns]
        return f"{message}: {listed([records.table.texts[cell] or 'empty' for cell in cells])}."

    respondents.report(rows, listed([records.names[column] for column in columns]), describe)


def fitting_layouts(form: Form, responses: Responses) -> list[Layout]:
    """The layouts that hold these answers without loss."""
    return [layout for layout in possible_layouts(form) if _cells(form, responses, layout) is not None]


def response_columns(form: Form, responses: Responses, layout: Layout) -> Columns:
    cells = _cells(form, responses, layout) if layout in possible_layouts(form) else None
    if cells is None:
        fitting = " or ".join(fitting_layouts(form, responses))
        raise InputError(f"The {layout} layout cannot hold these answers. Choose {fitting}.")
    names = [question.name for question in questions_of(form, layout)]
    if layout == "pairwise":
        return respondent_columns(responses, names, mirrored(cells, 2), lowest=0)
    return respondent_columns(responses, names, cells)


def _cells(form: Form, responses: Responses, layout: Layout) -> Codes | None:
    if layout != "graded" and responses.categories > 2:
        return None
    if layout == "graded" or layout == "pairwise":
        return responses.answers
    parts = []
    for block, columns in zip(form.blocks, form.columns, strict=True):
        answers, size = responses.answers[:, columns], len(block.statements)
        cells, _ = translate(answers, size, "pairwise", layout)
        if not np.array_equal(translate(cells, size, layout, "pairwise")[0], answers):
            return None
        parts.append(cells)
    return np.hstack(parts)
