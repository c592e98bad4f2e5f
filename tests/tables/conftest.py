import pytest

from forcedchoice import tables
from forcedchoice.bank import Statement
from forcedchoice.form import Block, Form


@pytest.fixture(scope="session")
def form_of():
    """`form_of(3, 2)` has a triplet B1 of a, b, c and a pair B2 of d, e."""

    def make(*sizes):
        names = iter("abcdefghijklmnopqrstuvwxyz")
        return Form(
            tuple(
                Block(
                    f"B{number}",
                    tuple(
                        Statement(name, f"T{at}", f"I am {name}.", loading=0.6)
                        for at, name in zip(range(size), names, strict=False)
                    ),
                )
                for number, size in enumerate(sizes, 1)
            )
        )

    return make


@pytest.fixture(scope="session")
def read():
    """`read(text, form, **options)` imports responses."""

    def imported(text, form, **given):
        options = tables.ResponseOptions(**given)
        return tables.responses_from_table(tables.read_table(text.encode(), options), form, options)

    return imported
