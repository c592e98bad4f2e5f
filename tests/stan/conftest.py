import pytest

from forcedchoice.bank import Statement
from forcedchoice.form import Block, Form
from forcedchoice.stan.program import compiled_program
from forcedchoice.stan.toolchain import find_cmdstan


@pytest.fixture(scope="session")
def program():
    if not find_cmdstan():
        pytest.skip("CmdStan is absent: `python -m forcedchoice.stan` installs it")
    return compiled_program()


@pytest.fixture(scope="session")
def form_of():
    """Makes a form from blocks such as "A1 b2": the letter is the trait, in lower case if reverse-keyed."""

    def statement(name):
        size = 0.5 + 0.06 * (int(name[1:]) * 3 % 5)
        return Statement(item=name, trait=name[0].upper(), loading=size if name[0].isupper() else -size)

    return lambda *blocks: Form(
        tuple(Block(f"B{n}", tuple(map(statement, names.split()))) for n, names in enumerate(blocks, 1))
    )
