"""What the text of one cell means, and the words used to report on cells."""

import re
import unicodedata
from collections.abc import Sequence

NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "#null!", ".", "*"})

_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,2})?")
_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufeff\u200b]")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_TYPOGRAPHY = str.maketrans("−–—‘’“”", "---''\"\"")


def tidy(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text.strip()
    return unicodedata.normalize("NFC", _CONTROL.sub("", text).replace("\xa0", " ")).strip()


def plain(text: str) -> str:
    """The form in which names are compared: letter case, spacing and typography do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).casefold().split())


def number(text: str) -> float | None:
    """A number with either decimal mark, or None."""
    text = plain(text)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def meaning(text: str) -> str | float:
    """Equal for two cells that say the same, such as -99 and -99.0."""
    value = number(text)
    return plain(text) if value is None else value


def defuse(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def restore(text: str) -> str:
    """The reverse of `defuse`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def quoted(text: str) -> str:
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"


def listed(names: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(name if len(name) <= 60 else name[:59] + "…" for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
