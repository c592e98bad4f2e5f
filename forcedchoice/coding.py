"""How the codes in a fit's file were read.

The next wave usually comes from the same survey, and reading it another way would mirror every score.
"""

from collections.abc import Collection, Mapping
from typing import Any, Literal, Self

from forcedchoice.errors import InputError
from forcedchoice.storage import Stored

CODING_FILE = "coding.json"
PLAIN = {"reverse": False, "orders": False, "lowest": 1}


class Coding(Stored):
    """`options` holds only those that differ from the plain coding."""

    version: Literal[1] = 1
    options: dict[str, bool | int] = {}

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        return cls(
            options={name: given[name] for name in PLAIN if given.get(name, PLAIN[name]) != PLAIN[name]}
        )

    @property
    def note(self) -> str:
        given = ", ".join(f"{name}={str(value).lower()}" for name, value in self.options.items())
        return f"The fit's own file was read with {given}."

    def require_stated(self, stated: Collection[str]) -> None:
        if missing := [name for name in self.options if name not in stated]:
            raise InputError(
                f"{self.note} Say whether that holds for this file too, by giving {' and '.join(missing)}."
            )
