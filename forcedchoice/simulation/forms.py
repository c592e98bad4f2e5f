"""Forms with made-up parameters, for checking what a design can recover."""

from typing import Literal

import numpy as np

from forcedchoice.bank import Correlations, Statement
from forcedchoice.form import Block, Form

Loadings = Literal["realistic", "high"]


def random_form(
    blocks: int,
    size: int,
    traits: int,
    *,
    mixed: bool = False,
    loadings: Loadings = "realistic",
    seed: int = 1,
) -> Form:
    """Traits get about equal numbers of statements, and correlate about .1 on average, give or take .2.

    Realistic loadings are N(.5, .16) within [.1, .9], and high ones U(.65, .95), as in Lingel et al. (2024).
    With `mixed`, each statement is keyed at random.
    """
    random = np.random.default_rng(seed)
    shape = (blocks, size)
    sizes = (
        random.uniform(0.65, 0.95, shape)
        if loadings == "high"
        else random.normal(0.5, 0.16, shape).clip(0.1, 0.9)
    )
    keys = random.choice([1, -1], shape) if mixed else np.ones(shape, dtype=int)
    intercepts, used, made = random.normal(0, 0.5, shape), np.zeros(traits), []
    for block in range(blocks):
        chosen = random.permutation(np.resize(np.argsort(used + 2 * random.random(traits)), size))
        np.add.at(used, chosen, 1)
        statements = (
            Statement(
                item=f"S{block * size + position + 1}",
                trait=f"T{trait + 1}",
                keying=1 if keys[block, position] > 0 else -1,
                loading=keys[block, position] * sizes[block, position],
                intercept=intercepts[block, position],
            )
            for position, trait in enumerate(chosen)
        )
        made.append(Block(f"B{block + 1}", tuple(statements)))
    factors = random.normal((0.3, 0, 0), 0.35, (traits, 3))
    covariances = factors @ factors.T + 0.6 * np.eye(traits)
    sds = np.sqrt(np.diag(covariances))
    names = [f"T{trait + 1}" for trait in range(traits)]
    return Form(tuple(made), Correlations.from_matrix(names, (covariances / np.outer(sds, sds)).round(10)))
