"""How a form was answered: the counts behind a response set's page."""

import numpy as np
from pydantic import BaseModel

from forcedchoice.arrays import Integers
from forcedchoice.form import Form
from forcedchoice.responses import SKIPPED, Responses
from forcedchoice.tables.rankings import translate


class BlockTally(BaseModel):
    """`counts` are a graded pair's answers by category, or else how often each statement came first."""

    block: str
    answered: int
    counts: list[int]


class Tally(BaseModel):
    respondents: int
    complete: int  # answered something in every block
    without_answers: int
    blocks: list[BlockTally]

    @property
    def skipped_share(self) -> float:
        return 1 - sum(block.answered for block in self.blocks) / (self.respondents * len(self.blocks))


def tally(form: Form, responses: Responses) -> Tally:
    by_column = np.asfortranarray(responses.answers)
    blocks = []
    for block, columns in zip(form.blocks, form.columns, strict=True):
        answers, size = by_column[:, columns], len(block.statements)
        if size == 2:
            counts = np.bincount(answers[:, 0], minlength=responses.categories + 1)
        else:
            counts = np.bincount(translate(answers, size, "pairwise", "orders")[0][:, 0], minlength=size + 1)
        answered = int(answers.any(axis=1).sum())
        blocks.append(BlockTally(block=block.name, answered=answered, counts=counts[1:].tolist()))
    answered_blocks = blocks_answered(form, responses)
    return Tally(
        respondents=len(responses.ids),
        complete=int((answered_blocks == len(blocks)).sum()),
        without_answers=int((answered_blocks == 0).sum()),
        blocks=blocks,
    )


def blocks_answered(form: Form, responses: Responses) -> Integers:
    """For each respondent, the blocks with at least a partial answer."""
    starts = [columns.start for columns in form.columns]
    answered: Integers = np.logical_or.reduceat(responses.answers != SKIPPED, starts, axis=1).sum(axis=1)
    return answered
