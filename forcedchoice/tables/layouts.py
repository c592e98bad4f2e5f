"""The columns that each layout gives a form, and where they are in a file."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple, get_args

from forcedchoice.errors import InputError, listed
from forcedchoice.form import Form
from forcedchoice.tables.cells import loose, plain
from forcedchoice.tables.limits import MAX_COLUMNS
from forcedchoice.tables.options import Layout
from forcedchoice.tables.records import Records
from forcedchoice.tables.table import Table

LAYOUTS: tuple[Layout, ...] = get_args(Layout)
_QUALTRICS_PICK = re.compile(r"q([0-9]+)_([01])(?![0-9])", re.IGNORECASE)


class Question(NamedTuple):
    """One answer column. `flipped` are its names with the two statements the other way round."""

    block: int
    name: str
    other_names: tuple[str, ...] = ()
    flipped: tuple[str, ...] = ()

    def is_flipped(self, column_name: str) -> bool:
        return any(
            key(column_name) != key(self.name) and key(column_name) in map(key, self.flipped)
            for key in (plain, loose)
        )


def possible_layouts(form: Form) -> tuple[Layout, ...]:
    return tuple(layout for layout in LAYOUTS if layout != "graded" or form.all_pairs)


def questions_of(form: Form, layout: Layout) -> tuple[Question, ...]:
    return _questions(
        tuple((block.name, *[each.item for each in block.statements]) for block in form.blocks), layout
    )


@lru_cache(maxsize=32)
def _questions(blocks: tuple[tuple[str, ...], ...], layout: Layout) -> tuple[Question, ...]:
    questions = []
    for index, (block, *items) in enumerate(blocks):
        if layout == "graded":
            questions.append(Question(index, block))
        elif layout == "most-least":
            questions += [Question(index, f"{block}_{pick}") for pick in ("most", "least")]
        elif layout == "ranks":
            questions += [
                Question(index, item, (f"{block}_{item}", f"{block}_{position}"))
                for position, item in enumerate(items, 1)
            ]
        else:
            questions += [
                Question(index, a + b, (f"{block}_{a}{b}", f"{a}_{b}"), (b + a, f"{b}_{a}"))
                for a, b in combinations(items, 2)
            ]
    return _without_shared_names(questions) if layout in ("ranks", "pairwise") else tuple(questions)


def _without_shared_names(questions: Sequence[Question]) -> tuple[Question, ...]:
    """A name that two questions share gives way to the next, which starts with the block's name."""
    own = Counter(["id", *(plain(question.name) for question in questions)])
    straight = Counter(key for q in questions for key in set(map(plain, (q.name, *q.other_names))))
    flipped = Counter(key for question in questions for key in set(map(plain, question.flipped)))
    return tuple(
        Question(
            question.block,
            question.name if own[plain(question.name)] == 1 else question.other_names[0],
            tuple(name for name in question.other_names if straight[plain(name)] == 1),
            tuple(
                name for name in question.flipped if flipped[plain(name)] == 1 and not straight[plain(name)]
            ),
        )
        for question in questions
    )


def answer_names(form: Form, table: Table) -> list[str]:
    """Every name that an answer column may have."""
    return [text for text in table.texts[: 2 * MAX_COLUMNS] if _QUALTRICS_PICK.match(text)] + [
        name
        for layout in possible_layouts(form)
        for question in questions_of(form, layout)
        for name in (question.name, *question.other_names, *question.flipped)
    ]


def locate(records: Records, form: Form, layout: Layout, first_column: str | None) -> list[int | None]:
    """The column of each question."""
    questions = questions_of(form, layout)
    if columns := in_order(records, len(questions), first_column):
        return columns
    picks = _qualtrics_picks(records, form) if layout == "most-least" else [()] * len(questions)
    return [
        records.find(question.name, *question.other_names, *question.flipped, *more)
        for question, more in zip(questions, picks, strict=True)
    ]


def in_order(records: Records, count: int, first_column: str | None) -> list[int | None]:
    """The columns where their order tells the answers, or none where their names do.

    Without a header, the answers are all the columns, or all after a first one of distinct ids.
    """
    spare = len(records.names) - count
    if first_column:
        start = records.named(first_column)
    elif records.header_row or records.options.columns:
        return []
    elif spare == 0 or (spare == 1 and len(set(records.texts(0))) > 0.9 * len(records.rows)):
        start = spare
    else:
        return [None] * count
    return [column if column < len(records.names) else None for column in range(start, start + count)]


def _qualtrics_picks(records: Records, form: Form) -> list[tuple[str, ...]]:
    """Question b is the block of that name where blocks are numbered, and otherwise the bth block."""
    found: dict[tuple[int, int], list[str]] = {}
    for name in records.names:
        if match := _QUALTRICS_PICK.match(plain(name)):
            found.setdefault((int(match[1]), int(match[2])), []).append(name)
    digits = [re.fullmatch(r"\D*([0-9]+)", block.name) for block in form.blocks]
    numbers = [int(match[1]) for match in digits if match]
    if len(set(numbers)) < len(form.blocks):
        numbers = list(range(1, len(form.blocks) + 1))
    picks = []
    for key in ((block, pick) for block in numbers for pick in (0, 1)):
        names = found.get(key, [])
        names = [name for name in names if "group" in plain(name)] or names
        picks.append(tuple(names) if len(names) == 1 else ())
    return picks


def guess_layout(records: Records, form: Form, first_column: str | None) -> Layout:
    """The layout whose columns the file has."""
    found = {layout: locate(records, form, layout, first_column) for layout in possible_layouts(form)}
    shares = {layout: _share_found(columns) for layout, columns in found.items()}
    best = [layout for layout, share in shares.items() if share == max(shares.values())]
    if records.header_row and not first_column:
        # Where blocks and items are both numbered, a file of ranks has a column for each block's name too.
        best = [layout for layout in best if not any({*found[layout]} < {*found[other]} for other in best)]
    if not max(shares.values()):
        examples = "; ".join(
            f"{layout}: {listed([question.name for question in questions_of(form, layout)], 2)}"
            for layout in shares
        )
        raise InputError(f"No column holds answers to this form ({examples}). {records.describe_columns()}")
    if len(best) > 1:
        raise InputError(f"The columns could be the {' or the '.join(best)} layout. Choose the layout.")
    return best[0]


def check_columns(records: Records, form: Form, layout: Layout, columns: Sequence[int | None]) -> None:
    """Columns that were found by name, yet would leave some of the file's answers unread."""
    if layout == "graded" and plain(form.blocks[0].name) in {plain(each.item) for each in form.statements}:
        ranks = {*locate(records, form, "ranks", None)}
        if None not in ranks and {*columns} < ranks:
            raise InputError("The file has a column for each statement, so its layout is ranks, not graded.")
    for question, column in zip(questions_of(form, layout), columns, strict=True):
        twin = records.find("", *question.flipped) if question.flipped else None
        if column is not None and twin is not None and twin not in columns:
            raise InputError(
                f"Columns {records.names[column]} and {records.names[twin]} compare the same two statements. "
                "Merge them into one, or delete one."
            )


def _share_found(columns: Sequence[int | None]) -> float:
    return sum(column is not None for column in columns) / len(columns)
