"""What tables with one row per respondent share: ids, answer codes, and problems that may be set aside."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from forcedchoice.arrays import Codes, Flags
from forcedchoice.errors import InputError, Problem, listed
from forcedchoice.form import MAX_CATEGORIES
from forcedchoice.responses import SKIPPED, Answers
from forcedchoice.tables.cells import counted, meaning, number, plain, quoted
from forcedchoice.tables.options import RatingOptions
from forcedchoice.tables.records import NO_COLUMN, Records
from forcedchoice.tables.table import EMPTY, Imported

Kind = TypeVar("Kind", bound=Answers)

ID_NAMES = (
    "id",
    "ResponseId",
    "Response ID",
    "respondent",
    "respondent_id",
    "participant",
    "participant_id",
    "person_id",
    "subject_id",
    "candidate_id",
    "rater",
)
MAX_LISTED = 1000
OFTEN = 5
# Whole numbers are held as bytes, with two values set apart.
BLANK, UNREADABLE, LARGEST = -128, 127, 120


class Respondents:
    """Collects the answers' problems while they are read, then stops or sets them aside."""

    def __init__(
        self,
        records: Records,
        options: RatingOptions,
        columns: Sequence[int | None],
        noun: str = "respondent",
    ) -> None:
        self.records, self.options, self.columns, self.noun = records, options, columns, noun
        self.notes = list(records.notes)
        self.detected: dict[str, Any] = {}
        self.problems: list[Problem] = []
        self.problem_count = 0
        self.faulty = np.zeros(len(records.rows), bool)
        self.unusable = np.zeros(len(records.rows), bool)
        if len({*columns} - {None}) < len(columns) - columns.count(None):
            twice = next(column for column in columns if column is not None and columns.count(column) > 1)
            raise InputError(f"Column {records.names[twice]} is mapped to two answers.")
        if options.first_column or not (records.header_row or options.columns):
            names = [records.names[column] for column in columns if column is not None]
            self.notes.append(f"Columns {names[0]} to {names[-1]} were taken as the answers, in their order.")
        for place, problem in records.uneven_rows(short=True).items():
            self.leave_out(place, problem)
        self.id_column = self._find_id_column()
        self.ids = self._read_ids()

    def _find_id_column(self) -> int | None:
        if self.options.id_column == NO_COLUMN:
            return None
        if self.options.id_column:
            return self.records.named(self.options.id_column)
        if not self.records.header_row:
            return 0 if self.columns[0] == 1 and not self.options.columns else None
        found = [self.records.find(name) for name in ID_NAMES] + [self._row_names()]
        return next((column for column in found if column is not None and column not in self.columns), None)

    def _row_names(self) -> int | None:
        """R and pandas write them as a first column without a name."""
        records = self.records
        if records.table.cells[records.header_row - 1, 0] != EMPTY:
            return None
        cells = records.cells(0)
        return 0 if cells.all() and len(np.unique(cells)) == len(cells) else None

    def _read_ids(self) -> list[str]:
        records = self.records
        if self.id_column is None:
            self.notes.append("With no id column, respondents are numbered in the file's order.")
            if empty := int(np.ptp(records.indices - records.serials)):
                self.notes.append(f"The numbering passes over {counted(empty, 'empty row')}.")
            return list(map(str, records.serials.tolist()))
        self.detected["id_column"] = name = records.names[self.id_column]
        ids = records.texts(self.id_column)
        first_places: dict[str, int] = {}
        for place, text in enumerate(ids):
            if self.unusable[place]:
                continue
            first = first_places.setdefault(text, place)
            if not text or first != place:
                message = (
                    f"{quoted(text)} is also in row {records.rows[first]}." if text else "The id is empty."
                )
                self.leave_out(place, Problem(message, records.rows[place], name))
        return ids

    def leave_out(self, place: int, problem: Problem) -> None:
        self.unusable[place] = True
        self.add(problem)

    def add(self, problem: Problem) -> None:
        self.problem_count += 1
        if len(self.problems) < MAX_LISTED:
            self.problems.append(problem)

    def report(self, rows: Flags, column: str, describe: Callable[[int], str]) -> None:
        places = np.flatnonzero(rows & ~self.unusable)
        self.faulty[places] = True
        self.problem_count += len(places)
        room = max(MAX_LISTED - len(self.problems), 0)
        self.problems += [
            Problem(describe(at), self.records.rows[at], column) for at in places[:room].tolist()
        ]

    def numbers(self, names: Sequence[Mapping[str, int]] = ()) -> Codes:
        """(respondents, columns) of whole numbers. `names` are further labels, for each column."""
        records, texts = self.records, self.records.table.texts
        labels = {
            meaning(label): self._label_code(label, code) for label, code in self.options.labels.items()
        }
        numbers = np.full((len(self.columns), len(records.rows)), BLANK, np.int8)
        lookup = np.zeros(len(texts), np.int8)
        for index, column in enumerate(self.columns):
            if column is None:
                continue
            cells = records.cells(column)
            for cell in np.flatnonzero(np.bincount(cells)).tolist():
                said = meaning(texts[cell])
                value = labels.get(said, names[index].get(plain(texts[cell]), said) if names else said)
                if said in records.missing and said not in labels:
                    lookup[cell] = BLANK
                else:
                    whole = not isinstance(value, str) and value == int(value) and abs(value) <= LARGEST
                    lookup[cell] = int(value) if whole else UNREADABLE
            numbers[index] = lookup[cells]
        numbers[:, self.unusable] = BLANK
        return numbers.T

    @staticmethod
    def _label_code(label: str, code: str) -> float:
        if (value := number(code)) is None:
            raise InputError(f"The code of the label {quoted(label)} must be a number, not {quoted(code)}.")
        return value

    def within(self, numbers: Codes, lowest: int, counts: Sequence[int], advice: str = "") -> Codes:
        """Codes from 1 to each column's count. Whatever lies outside is reported and skipped."""
        codes = np.zeros_like(numbers)
        for index, (column, count) in enumerate(zip(self.columns, counts, strict=True)):
            values = numbers[:, index]
            valid = (values >= lowest) & (values < lowest + count)
            codes[:, index] = (values + (1 - lowest)) * valid
            if column is not None and (wrong := ~valid & (values != BLANK)).any():
                self._report_outside(wrong, column, lowest, lowest + count - 1, advice)
        return codes

    def _report_outside(self, wrong: Flags, column: int, lowest: int, highest: int, advice: str) -> None:
        cells = self.records.cells(column)

        def describe(place: int) -> str:
            text = self.records.table.texts[cells[place]]
            value = number(text)
            if value is None:
                remedy = "Give this label a code, or list it as a missing code."
            elif value == 0 and lowest == 1:
                remedy = "Set the lowest code to 0, or list 0 as a missing code."
                remedy += " If 1 means the first statement and 0 the second, also reverse." * (highest == 2)
            else:
                remedy = advice or "If it means no answer, list it as a missing code."
            return f"{quoted(text)} is not an answer from {lowest} to {highest}. {remedy}"

        self.report(wrong, self.records.names[column], describe)

    def scale(self, expected: int | None = None) -> tuple[Codes, int]:
        """Answers on one ordered scale, and its number of categories."""
        numbers, options = self.numbers(), self.options
        if options.lowest == 1:
            self._blank_rows_of_zeros(numbers)
        tally = sum(np.bincount(column.view(np.uint8), minlength=256) for column in numbers.T)
        counts = np.trim_zeros(np.roll(tally, -options.lowest)[:MAX_CATEGORIES], "b").tolist()
        highest = options.lowest + len(counts) - 1
        categories = options.categories or _plain_categories(counts, expected)
        codes = self.within(numbers, options.lowest, [categories or MAX_CATEGORIES] * len(self.columns))
        if not counts:
            self._stop_at_problems()
            raise InputError("The file holds no answers.")
        if categories is None:
            seen = ", ".join(f"{code} ({n:,}×)" for code, n in enumerate(counts, options.lowest) if n)
            doubt = f"The form has {expected} categories" if expected else "The scale's length is unclear"
            raise InputError(f"{doubt}, and the answers hold {seen}. Set the categories.", self.problems)
        if len(counts) < categories:
            self.notes.append(f"The scale has {categories} categories, but no answer is above {highest}.")
        elif not (options.categories or expected):
            self.notes.append(f"The answers run from {options.lowest} to {highest}: {categories} categories.")
        self.detected["categories"] = categories
        return (mirrored(codes, categories) if options.reverse else codes), categories

    def _blank_rows_of_zeros(self, numbers: Codes) -> None:
        """If 0 were a point on the scale, it would also occur beside other answers."""
        rows = np.flatnonzero(~numbers.all(axis=1))
        if 0 < len(rows) < len(numbers) / 10 and numbers.shape[1] >= OFTEN and not numbers[rows].any():
            numbers[rows] = BLANK
            self.notes.append(f"Read {counted(len(rows), 'row')} of nothing but 0 as unanswered.")

    def _stop_at_problems(self) -> None:
        self.problems.sort(key=lambda problem: problem.row or 0)
        if self.problem_count and self.options.set_aside == "nothing":
            raise InputError(
                f"The answers have {counted(self.problem_count, 'problem')}. Correct the file or how it is "
                "read, or set the cells or their rows aside.",
                self.problems,
            )

    def finish(self, kind: type[Kind], answers: Codes, categories: int, **fields: Any) -> Imported[Kind]:
        self._stop_at_problems()
        others = self.records.others({*self.columns, self.id_column})
        extras = {name: tuple(self.records.texts(column)) for name, column in others.items()}
        answers = np.ascontiguousarray(answers)
        value = kind(ids=tuple(self.ids), answers=answers, categories=categories, extras=extras, **fields)
        left_out = self.unusable | (self.faulty & (self.options.set_aside == "rows"))
        if left_out.any():
            value = value.keep(~left_out)
            rows = [str(self.records.rows[place]) for place in np.flatnonzero(left_out)]
            self.notes.append(f"Set aside {counted(len(rows), 'row')} with problems: {listed(rows)}.")
        if mended := int((self.faulty & ~left_out).sum()):
            self.notes.append(f"Set aside the faulty answers of {counted(mended, self.noun)}, as if skipped.")
        silent = [value.ids[place] for place in np.flatnonzero(~value.answers.any(axis=1))]
        if len(silent) == len(value.ids):
            raise InputError("The file holds no usable answers.", self.problems)
        if silent:
            self.notes.append(f"Kept {counted(len(silent), self.noun)} with no answers: {listed(silent)}.")
        if extras:
            self.notes.append(f"Other columns: {listed(list(extras))}.")
        return Imported(value, tuple(self.notes), tuple(self.problems), self.detected)


def _plain_categories(counts: list[int], expected: int | None) -> int | None:
    """Plain if every code up to the highest occurs, and both ends too often to be slips."""
    if expected:
        # Either end of a pair's scale is about as likely as the other.
        return None if 0 < len(counts) < expected and counts[0] >= 4 * OFTEN else expected
    whole = len(counts) > 1 and all(counts) and counts[0] >= OFTEN
    return len(counts) if whole and counts[-1] >= max(OFTEN, counts[-2] / 100) else None


def mirrored(codes: Codes, count: int) -> Codes:
    return np.where(codes == SKIPPED, codes, count + 1 - codes)


def respondent_columns(
    answers: Answers, names: Sequence[str], cells: Codes, lowest: int = 1
) -> dict[str, Any]:
    """The way back: ids, answers with skipped ones masked, and the other columns."""
    columns: dict[str, Any] = {"id": answers.ids}
    for name, codes in zip(names, cells.T, strict=True):
        columns[name] = np.ma.masked_array(codes + (lowest - 1), codes == SKIPPED)
    taken = set(map(plain, columns))
    return columns | {f"{name}_" if plain(name) in taken else name: v for name, v in answers.extras.items()}
