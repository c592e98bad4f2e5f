"""Groups, ratees and people, from the columns that were kept beside the answers."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from forcedchoice.arrays import Flags, Integers
from forcedchoice.errors import InputError, listed
from forcedchoice.graded.clusters import Clusters
from forcedchoice.responses import Answers
from forcedchoice.tables.cells import NO_VALUE, counted, meaning, plain, quoted

SMALLEST_GROUP = 50
SMALL_GROUP = 200
MAX_FOCAL = 20
FEWEST_CLUSTERS = 10
NOBODY = -1


class Group(NamedTuple):
    name: str
    rows: Flags


def places(wanted: Sequence[str], names: Sequence[str], noun: str) -> list[int]:
    """Where each wanted name stands among `names`, whatever its letter case."""
    index = {plain(name): place for place, name in enumerate(names)}
    if unknown := [name for name in wanted if plain(name) not in index]:
        choice = f"Choose from {listed(names, 12)}." if names else "There is none to choose from."
        raise InputError(f"There is no {noun} {quoted(unknown[0])}. {choice}")
    return [names.index(name) if name in names else index[plain(name)] for name in wanted]


def chosen(wanted: Sequence[str], names: Sequence[str], noun: str) -> Flags:
    return np.isin(np.arange(len(names)), places(wanted, names, noun))


def column(answers: Answers, name: str) -> tuple[str, ...]:
    names = list(answers.extras)
    if plain(name) == "id" and "id" not in map(plain, names):
        return answers.ids
    return answers.extras[names[places([name], names, "further column")[0]]]


def numbered(cells: Sequence[str]) -> tuple[Integers, list[str]]:
    """Each row's value as a number, or NOBODY if empty, and the values. 1 and 1.0 are one, as are A and a."""
    numbers: dict[str | float, int] = {}
    names, of_text = list[str](), {}
    for text in Counter(cells):
        said = meaning(text)
        if said not in NO_VALUE and said not in numbers:
            numbers[said] = len(names)
            names.append(text)
        of_text[text] = numbers.get(said, NOBODY)
    return np.array([of_text[text] for text in cells], dtype=np.int64), names


def split(
    answers: Answers, name: str, reference: str | None, focal: Sequence[str], smallest: int = SMALLEST_GROUP
) -> tuple[Group, list[Group], list[str]]:
    """The reference group, the focal groups and notes. Rows with no answer or no group belong to none."""
    numbers, values = numbered(column(answers, name))
    answered = answers.answers.any(axis=1)
    sizes = np.bincount(numbers[answered & (numbers != NOBODY)], minlength=len(values))
    if len(values) < 2:
        raise InputError(f"Column {name} must hold at least two groups.")
    index = {meaning(value): number for number, value in enumerate(values)}
    # A list is typed with commas, which a value may hold too.
    focal = [joined] if meaning(joined := ", ".join(focal)) in index else focal
    if unknown := [value for value in (reference, *focal) if value and meaning(value) not in index]:
        raise InputError(f"No row has {name} = {quoted(unknown[0])}. That column holds {listed(values)}.")
    others = list(dict.fromkeys(index[meaning(value)] for value in focal))
    rest = [number for number in np.argsort(-sizes, kind="stable").tolist() if number not in others]
    first = index[meaning(reference)] if reference else (rest or others)[0]
    if first in others:
        raise InputError(f"{quoted(values[first])} cannot be both the reference group and a focal group.")
    notes = []
    if not others:
        rest.remove(first)
        others = [number for number in rest if sizes[number] >= smallest] or rest[:1]
        if small := [values[number] for number in rest if number not in others]:
            notes.append(f"Left out the groups with under {smallest} respondents: {listed(small)}.")
    if len(others) > MAX_FOCAL:
        raise InputError(f"There are {len(others)} focal groups, and the limit is {MAX_FOCAL}. Choose some.")
    for number in (first, *others):
        if sizes[number] < smallest:
            raise InputError(
                f"Group {quoted(values[number])} of {name} has {counted(sizes[number], 'respondent')} with "
                f"answers, and a comparison needs {smallest}."
            )
    if unplaced := int((answered & (numbers == NOBODY)).sum()):
        notes.append(f"Left out {counted(unplaced, 'respondent')} with no {name}.")
    groups = [Group(values[number], answered & (numbers == number)) for number in (first, *others)]
    return groups[0], groups[1:], notes


def clusters_of(answers: Answers, name: str, groups: Sequence[Group]) -> Clusters:
    """Rows with the same text in that column form a cluster. A row with none is a cluster of its own."""
    # Compared as text: ratees 007 and 7 are two people.
    keys = [row if not cell else plain(cell) for row, cell in enumerate(column(answers, name))]
    index = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    clusters = Clusters(np.array([index[key] for key in keys]), len(index))
    for group in groups:
        if (used := clusters.keep(group.rows).used) < FEWEST_CLUSTERS:
            whose = f"Group {quoted(group.name)} has" if group.name else "There are"
            raise InputError(
                f"{whose} {counted(used, 'value')} of {name}, and robust errors need {FEWEST_CLUSTERS}."
            )
    return clusters


def size_warnings(*groups: Group) -> list[str]:
    return [
        f"Group {quoted(group.name)} has only {group.rows.sum()} respondents, so much DIF could go unseen."
        for group in groups
        if group.rows.sum() < SMALL_GROUP
    ]
