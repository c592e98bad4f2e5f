import pytest

from apps.assembly.actions import save_form
from apps.items.actions import create_bank
from forcedchoice.assembly import AssemblyOptions, assemble
from forcedchoice.assembly.search import annealing
from tests.assembly.banks import make_bank


@pytest.fixture
def short_search(monkeypatch):
    """For tests of what a search may do, rather than how good its result is."""
    monkeypatch.setattr(annealing, "MOVES_PER_PLACE", 200)


@pytest.fixture(scope="session")
def content():
    return make_bank()


@pytest.fixture(scope="session")
def assembly(content):
    return assemble(content, AssemblyOptions(blocks=12, max_gap=0.5, balance="traits", bound=True))[0]


@pytest.fixture
def bank(project, owner, content):
    return create_bank(project, owner, "Work styles", content)


@pytest.fixture
def form(bank, owner, assembly):
    return save_form(bank.project, owner, "Short <b>form</b>", assembly, bank=bank)
