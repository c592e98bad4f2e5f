import numpy as np
import pytest

from forcedchoice.bank import Bank, Correlations, Statement
from forcedchoice.responses import Ratings

THRESHOLDS = np.array([-1.5, -0.5, 0.5, 1.5])


@pytest.fixture(scope="session")
def true_bank():
    """Three correlated traits of six statements, every third one negatively keyed."""
    sizes = [0.8, 0.7, -0.6, 0.5, 0.65, -0.75]
    statements = tuple(
        Statement(
            f"{trait}{number}",
            trait,
            f"Statement {number} about {trait}.",
            keying=int(np.sign(loading)),
            loading=loading,
            intercept=(number - 3) / 5,
        )
        for trait in "ABC"
        for number, loading in enumerate(sizes, 1)
    )
    return Bank(statements, Correlations(tuple("ABC"), ((1, 0.3, -0.2), (0.3, 1, 0), (-0.2, 0, 1))))


@pytest.fixture(scope="session")
def pilot_of():
    """Simulated five-point answers. `cross` maps a statement to a second trait and its loading on it."""

    def simulate(bank, people=1500, seed=1, cross=()):
        random = np.random.default_rng(seed)
        correlations = bank.correlations.matrix(bank.traits)
        items = [statement.item for statement in bank.statements]
        pattern = np.array(
            [[s.loading * (s.trait == trait) for trait in bank.traits] for s in bank.statements]
        )
        for item, (trait, loading) in dict(cross).items():
            pattern[items.index(item), bank.traits.index(trait)] = loading
        traits = random.multivariate_normal(np.zeros(len(bank.traits)), correlations, people)
        errors = np.sqrt(1 - np.diag(pattern @ correlations @ pattern.T))
        utilities = traits @ pattern.T + errors * random.normal(size=(people, len(items)))
        utilities += [statement.intercept for statement in bank.statements]
        answers = (1 + np.searchsorted(THRESHOLDS, utilities)).astype(np.int8)
        return Ratings(ids=tuple(map(str, range(people))), items=tuple(items), answers=answers, categories=5)

    return simulate
