"""Simulated banks and ratings for the assembly tests."""

from dataclasses import replace

import numpy as np

from forcedchoice.bank import Bank, Correlations, Statement
from forcedchoice.responses import Ratings


def make_bank(per_trait=12, traits="ABCD", seed=0):
    random = np.random.default_rng(seed)
    statements = []
    for trait in traits:
        for number in range(1, per_trait + 1):
            loading = round(random.uniform(0.15, 0.85), 3) * (-1 if number % 3 == 0 else 1)
            statements.append(
                Statement(
                    f"{trait}{number}",
                    trait,
                    f"I am like number {len(statements) + 1}.",
                    loading=loading,
                    intercept=round(random.normal(0, 0.4), 2),
                    desirability=round(3 + 0.6 * loading + random.normal(0, 0.4), 1),
                    tags={"facet": f"{trait}-{number % 2}", "source": "xyz"[number // 2 % 3]},
                )
            )
    return Bank(tuple(statements), Correlations.from_matrix(traits, 0.2 + 0.8 * np.eye(len(traits))))


def changed(bank, change):
    """`change(statement)` gives the fields to replace."""
    return replace(bank, statements=tuple(replace(each, **change(each)) for each in bank.statements))


def make_ratings(bank):
    means = np.array([statement.desirability for statement in bank.statements])
    answers = np.random.default_rng(0).normal(means, 0.6, (30, len(means))).round().clip(1, 5)
    items = tuple(statement.item for statement in bank.statements)
    return Ratings(
        ids=tuple(f"r{n}" for n in range(30)), items=items, answers=answers.astype(np.int8), categories=5
    )


def items_of(form):
    return [[statement.item for statement in block.statements] for block in form.blocks]
