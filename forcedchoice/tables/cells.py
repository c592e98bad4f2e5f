"""What the text of one cell means, and the words used to report on cells."""

import re
import unicodedata
from functools import lru_cache

LONGEST_NAME = 2000  # A statement's wording may head its column.
NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "#null!", ".", "*"})

_NUMBER = re.compile(r"[+-]?([0-9]{1,30}([.,][0-9]*)?|[.,][0-9]+)([eE](-[0-9]{1,3}|\+?[0-9]{1,2}))?")
_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufeff\u200b]")
_FORMULA = re.compile(r"(^\s*|;)(?='*[=+\-@])")
_DEFUSED = re.compile(r"(^|;)'(?='*[=+\-@])")
_TYPOGRAPHY = str.maketrans("−–—‘’“”", "---''\"\"")


def tidy(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text.strip()
    return unicodedata.normalize("NFC", _CONTROL.sub("", text).replace("\xa0", " ")).strip()


def plain(text: str) -> str:
    """The form in which names are compared: letter case, spacing and typography do not count."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return " ".join(text.casefold().split())


def number(text: str) -> float | None:
    """A number with either decimal mark, or None."""
    text = plain(text)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def meaning(text: str) -> str | float:
    """Equal for two cells that say the same, such as -99 and -99.0."""
    value = number(text)
    return plain(text) if value is None else value


def loose(name: str) -> str:
    """A column's name as R and SPSS cannot spoil it: `1 most`, `X1.most` and `1_most` are the same."""
    return _loose(name[:LONGEST_NAME])


@lru_cache(maxsize=2**15)
def _loose(name: str) -> str:
    return re.sub(r"^x(?=[0-9]+(_|$))", "", re.sub(r"[\W_]+", "_", plain(name)).strip("_")) or plain(name)


def defuse(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a formula, also where it splits cells at semicolons."""
    return text if _NUMBER.fullmatch(text) else _FORMULA.sub(r"\1'", text)


def restore(text: str) -> str:
    """The reverse of `defuse`."""
    return _DEFUSED.sub(r"\1", text) if "'" in text else text


def quoted(text: str) -> str:
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
