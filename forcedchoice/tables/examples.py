"""Template files: a few made-up rows that show each table's columns, and that import as they are."""

from collections.abc import Sequence

import numpy as np

from forcedchoice.arrays import Columns
from forcedchoice.bank import Bank, Correlations, Statement
from forcedchoice.form import Block, Form
from forcedchoice.responses import Ratings, Responses
from forcedchoice.tables.correlations import correlation_columns
from forcedchoice.tables.forms import form_columns
from forcedchoice.tables.options import Layout
from forcedchoice.tables.ratings import rating_columns
from forcedchoice.tables.responses import response_columns
from forcedchoice.tables.statements import bank_columns

STATEMENTS = (
    Statement("S1", "Sociability", "I start conversations with strangers.", 1, 0.7, desirability=3.8),
    Statement("O1", "Order", "I plan my week ahead.", 1, 0.65, desirability=4.1),
    Statement("C1", "Calm", "I stay steady when plans change.", 1, 0.6, desirability=4.3),
    Statement("S2", "Sociability", "I keep to myself at work.", -1, -0.6, desirability=2.6),
    Statement("O2", "Order", "I leave tasks to the last day.", -1, -0.55, desirability=2.1),
    Statement("C2", "Calm", "I dwell on small setbacks.", -1, -0.7, desirability=2.2),
)
IDS = ("example1", "example2")


def bank_template() -> Columns:
    return bank_columns(Bank(STATEMENTS))


def form_template() -> Columns:
    return form_columns(Form(tuple(Block(f"B{at + 1}", STATEMENTS[2 * at : 2 * at + 2]) for at in range(3))))


def correlations_template(traits: Sequence[str]) -> Columns:
    return correlation_columns(Correlations.from_matrix(traits, np.eye(len(traits))))


def responses_template(form: Form, layout: Layout, categories: int) -> Columns:
    """One respondent who keeps each block's order, and one who turns it round."""
    categories = categories if layout == "graded" else 2
    answers = np.repeat(np.array([[1], [categories]], np.int8), len(form.comparisons), axis=1)
    if layout == "most-least":
        for block, columns in zip(form.blocks, form.columns, strict=True):
            if len(block.statements) == 4:
                answers[:, columns.start + 3] = 0  # Most and least leave the middle two unordered.
    return response_columns(form, Responses(ids=IDS, answers=answers, categories=categories), layout)


def ratings_template(statements: Sequence[Statement]) -> Columns:
    answers = (np.arange(len(statements)) + np.array([[0], [2]])) % 5 + 1
    items = tuple(statement.item for statement in statements)
    return rating_columns(Ratings(ids=IDS, answers=answers.astype(np.int8), categories=5, items=items))
