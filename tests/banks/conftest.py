import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.calibration.actions import create_pilot
from apps.items.actions import create_bank, create_context
from forcedchoice.bank import Bank, Correlations, Statement
from forcedchoice.responses import Ratings
from forcedchoice.tables import table_bytes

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


@pytest.fixture
def bank(project, owner, true_bank):
    return create_bank(project, owner, "Three traits", true_bank)


@pytest.fixture
def pilot(bank, owner, true_bank, pilot_of):
    return create_pilot(bank, owner, "Spring", pilot_of(true_bank, 400))


@pytest.fixture
def context(bank, owner):
    answers = np.array([(5, 4, 1), (4, 4, 2), (5, 0, 2)], np.int8)
    ratings = Ratings(ids=("r1", "r2", "r3"), items=("A1", "B1", "C3"), answers=answers, categories=5)
    return create_context(bank, owner, "Nurse", ratings)


@pytest.fixture
def file_of():
    """An uploaded file of that text, or of those columns."""
    return lambda content: SimpleUploadedFile(
        "table.csv", content.encode() if isinstance(content, str) else table_bytes(content)
    )
