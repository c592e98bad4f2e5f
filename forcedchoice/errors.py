"""Errors that a user can mend, as opposed to faults in the program."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pydantic import ValidationError

PROBLEMS_IN_MESSAGE = 20


@dataclass(frozen=True)
class Problem:
    """One thing wrong with an input. `row` is the number that a spreadsheet shows beside it."""

    message: str
    row: int | None = None
    column: str | None = None

    def __str__(self) -> str:
        place = [f"row {self.row}"] if self.row is not None else []
        place += [self.column] if self.column else []
        return f"{', '.join(place)}: {self.message}" if place else self.message


class InputError(ValueError):
    """The input cannot be used. The message names the cause and is safe to show."""

    def __init__(self, message: str, problems: Iterable[Problem] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.problems = tuple(problems)

    def __str__(self) -> str:
        lines = [self.message, *(f"  {problem}" for problem in self.problems[:PROBLEMS_IN_MESSAGE])]
        if len(self.problems) > PROBLEMS_IN_MESSAGE:
            lines.append(f"  and {len(self.problems) - PROBLEMS_IN_MESSAGE} more")
        return "\n".join(lines)


def listed(names: Sequence[str], most: int = 8) -> str:
    """The first few names, for a message."""
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def problems_of(error: ValidationError, row: int | None = None) -> list[Problem]:
    """Pydantic's findings as problems, with the field as the column."""
    return [
        Problem(
            found["msg"].removeprefix("Value error, "), row, str(found["loc"][0]) if found["loc"] else None
        )
        for found in error.errors()
    ]
