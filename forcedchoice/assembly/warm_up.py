"""A tiny run through every kernel of assembly, to compile them ahead of the first request."""

from forcedchoice.assembly import AssemblyOptions, assemble
from forcedchoice.assembly.editing import Draft
from forcedchoice.bank import Bank, Statement


def warm_up() -> None:
    bank = Bank(tuple(Statement(f"S{n}", f"T{n % 3}", loading=0.3 + n / 30) for n in range(12)))
    for size in (2, 3):
        (assembly,) = assemble(bank, AssemblyOptions(blocks=3, size=size, bound=True))
        Draft(assembly, bank.statements).suggest("B01", 1)
