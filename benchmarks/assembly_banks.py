"""The banks that the assembly benchmarks run on."""

from pathlib import Path

import numpy as np

from forcedchoice import tables
from forcedchoice.bank import Bank, Correlations, Statement

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# Five categories, equal keying, a gap of at most 0.5, and no least loading or balance rule.
PLAIN_RULES = {"categories": 5, "mixed_share": 0, "max_gap": 0.5, "min_loading": 0, "balance": "none"}


def public_bank(name: str) -> Bank:
    """bank240 and bank600 are simulated, and ipip50 is real."""
    files = (f"sim_banks/{name}.csv", f"sim_banks/{name}_correlations.csv")
    statements, correlations = ("ipip50/bank.csv", "ipip50/correlations.csv") if name == "ipip50" else files
    return Bank(
        tables.bank_from_table(tables.read_table(DATA / statements)).value.statements,
        tables.correlations_from_table(tables.read_table(DATA / correlations)).value,
    )


def simulated_bank(statements: int, traits: int, seed: int = 1) -> Bank:
    """Loadings N(.5, .16), 35% negative; desirability rises with the loading, and intercepts with it."""
    random = np.random.default_rng(seed)
    loadings = random.normal(0.5, 0.16, statements).clip(0.1, 0.9) * random.choice(
        [1, -1], statements, p=[0.65, 0.35]
    )
    desirability = (3 + 1.5 * loadings + random.normal(0, 0.45, statements)).clip(1, 5).round(2)
    intercepts = 0.5 * (desirability - 3) + random.normal(0, 0.2, statements)
    factors = random.normal((0.3, 0, 0), 0.35, (traits, 3))
    covariances = factors @ factors.T + 0.6 * np.eye(traits)
    sds = np.sqrt(np.diag(covariances))
    names = [f"T{trait + 1:02}" for trait in range(traits)]
    return Bank(
        tuple(
            Statement(
                f"S{n + 1}",
                names[n % traits],
                loading=loadings[n],
                intercept=intercepts[n],
                desirability=desirability[n],
            )
            for n in range(statements)
        ),
        Correlations.from_matrix(names, (covariances / np.outer(sds, sds)).round(10)),
    )


def print_row(*cells: object) -> None:
    shown = (
        "" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells
    )
    print(f"| {' | '.join(shown)} |", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print("|---" * len(names) + "|")
