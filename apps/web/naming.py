from collections.abc import Iterable
from itertools import chain, count


def unused_name(name: str, taken: Iterable[str]) -> str:
    """An automatic name, numbered if need be, so that lists and comparisons can tell things apart."""
    taken = set(taken)
    return next(each for each in chain([name], (f"{name} ({n})" for n in count(2))) if each not in taken)
