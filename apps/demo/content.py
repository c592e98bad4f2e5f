"""The demo's statements were written for it by a language model. All of its numbers are simulated."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from forcedchoice.arrays import Floats
from forcedchoice.bank import Bank, Correlations
from forcedchoice.responses import Ratings
from forcedchoice.tables import bank_from_table, read_table

CORRELATIONS = Correlations(
    ("Drive", "Order", "Sociability", "Composure", "Curiosity"),
    (
        (1.0, 0.35, 0.25, 0.15, 0.20),
        (0.35, 1.0, 0.00, 0.20, -0.15),
        (0.25, 0.00, 1.0, 0.25, 0.20),
        (0.15, 0.20, 0.25, 1.0, 0.05),
        (0.20, -0.15, 0.20, 0.05, 1.0),
    ),
)
RATING_THRESHOLDS = (-1.5, -0.5, 0.4, 1.4)


def simulated_bank(random: np.random.Generator) -> Bank:
    statements = bank_from_table(read_table(Path(__file__).with_name("statements.csv"))).value.statements
    return Bank(
        tuple(
            replace(
                statement,
                loading=round(statement.key * random.uniform(0.5, 0.85), 2),
                desirability=round(random.normal(3.2 + 0.4 * statement.key, 0.45), 2),
            )
            for statement in statements
        ),
        CORRELATIONS,
    )


def pilot_ratings(bank: Bank, people: int, random: np.random.Generator) -> Ratings:
    """Self-ratings from the ordinal factor model with the bank's loadings."""
    scores = random.multivariate_normal(np.zeros(len(bank.traits)), CORRELATIONS.matrix(bank.traits), people)
    own = scores[:, [bank.traits.index(statement.trait) for statement in bank.statements]]
    loadings = np.array([statement.loading for statement in bank.statements], float)
    utilities = own * loadings + random.normal(0, np.sqrt(1 - loadings**2), own.shape)
    return _ratings(bank, "P", 1 + np.digitize(utilities, RATING_THRESHOLDS).astype(float))


def desirability_ratings(bank: Bank, raters: int, random: np.random.Generator) -> Ratings:
    means = np.array([statement.desirability for statement in bank.statements], float)
    return _ratings(bank, "R", random.normal(means, 0.6, (raters, len(means))).round().clip(1, 5))


def _ratings(bank: Bank, prefix: str, answers: Floats) -> Ratings:
    return Ratings(
        ids=tuple(f"{prefix}{number}" for number in range(1, len(answers) + 1)),
        answers=answers.astype(np.int8),
        categories=5,
        items=tuple(statement.item for statement in bank.statements),
    )
