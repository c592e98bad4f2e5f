"""One respondent's answers in words, so that a reversed coding is seen before it mirrors every score."""

from itertools import combinations
from typing import NamedTuple

from forcedchoice.bank import Statement
from forcedchoice.form import Block, Form
from forcedchoice.responses import SKIPPED, Answers, Responses
from forcedchoice.tables.rankings import translate


class Reading(NamedTuple):
    """What was said of each statement of a block, best liked first. Empty if the block was skipped."""

    block: str
    verdicts: list[tuple[str, Statement]]


def fullest_respondent(answers: Answers) -> int:
    """The first of those who skipped least."""
    return int((answers.answers != SKIPPED).sum(axis=1).argmax())


def answers_in_words(form: Form, responses: Responses, respondent: int) -> list[Reading]:
    readings = []
    for block, columns in zip(form.blocks, form.columns, strict=True):
        answers = responses.answers[respondent : respondent + 1, columns]
        if not answers.any():
            verdicts = []
        elif len(block.statements) == 2:
            verdicts = _pair(block, int(answers[0, 0]), responses.categories)
        else:
            size = len(block.statements)
            ranks = translate(answers, size, "pairwise", "ranks")[0][0].tolist()
            verdicts = _ranking(block, ranks, answers[0].tolist())
        readings.append(Reading(block.name, verdicts))
    return readings


def _pair(block: Block, answer: int, categories: int) -> list[tuple[str, Statement]]:
    first, second = block.statements
    lean = (categories + 1) / 2 - answer
    if lean == 0:
        return [("Equally like me", first), ("Equally like me", second)]
    strength = ""
    if categories > 3:
        strength = "much " if answer in (1, categories) else "slightly " if abs(lean) <= 1 else ""
    liked, other = (first, second) if lean > 0 else (second, first)
    return [(f"{strength}more like me".capitalize(), liked), (f"{strength}less like me".capitalize(), other)]


def _ranking(block: Block, ranks: list[int], comparisons: list[int]) -> list[tuple[str, Statement]]:
    size = len(ranks)
    lead = [0] * size
    for (first, second), answer in zip(combinations(range(size), 2), comparisons, strict=True):
        step = (0, 1, -1)[answer]
        lead[first] += step
        lead[second] -= step
    words = {2: "Second", 3: "Third"} | {1: "Most like me", size: "Least like me"}
    partial = {1: "More like me", 0: "Not placed", -1: "Less like me"}
    return [
        (words.get(ranks[at]) or partial[(lead[at] > 0) - (lead[at] < 0)], block.statements[at])
        for at in sorted(range(size), key=lambda at: -lead[at])
    ]
