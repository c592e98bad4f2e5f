"""What cannot be fitted, and why."""

import numpy as np

from forcedchoice.arrays import Codes
from forcedchoice.errors import InputError
from forcedchoice.thurstonian.design import EMPTY, Design

MIN_RESPONDENTS = 20
MAX_TRAITS = 50


def check_design(design: Design, answers: Codes, use_loadings: bool) -> None:
    if len(design.traits) > MAX_TRAITS:
        raise InputError(f"There are {len(design.traits)} traits, and the limit is {MAX_TRAITS}.")
    if clash := [trait for trait in design.traits if trait == "id" or f"{trait}_se" in design.traits]:
        raise InputError(f"Rename trait {clash[0]}: two columns of the scores would have the same name.")
    if (people := int(answers.any(axis=1).sum())) < MIN_RESPONDENTS:
        raise InputError(
            f"A fit needs answers from at least {MIN_RESPONDENTS} respondents, and has {people}."
        )
    variety = np.count_nonzero(design.counts(answers), axis=1)
    if variety.max() < 2:
        raise InputError("Everyone gave the same answers, so nothing tells the respondents apart.")

    # What is known before the fit of how each answered comparison depends on each trait.
    loadings = np.array(
        [statement.loading if use_loadings else None for statement in design.statements], dtype=float
    )
    known = np.where(np.isnan(loadings), design.keys, loadings)[design.slot_statements]
    in_trait = np.eye(len(design.traits))[design.slot_traits] * (design.slot_statements != EMPTY)[:, None]
    answered = design.differences[variety > 0]
    met, directed = (
        (abs(answered) @ in_trait).any(axis=0),
        (answered @ (in_trait * known[:, None])).any(axis=0),
    )
    for index, trait in enumerate(design.traits):
        if not design.keys[design.statement_traits == index].any():
            raise InputError(f"Trait {trait} has no direction. Give its statements a keying or a loading.")
        if not met[index]:
            raise InputError(f"Trait {trait} cannot be scored: none of its statements has an answer.")
        if not directed[index]:
            raise InputError(
                f"Nothing fixes the direction of trait {trait}: its statements meet only each other, with "
                "the same key, so its scores could come out mirrored. Give the form their loadings and "
                "use the bank as the prior, or add blocks that mix traits or keys."
            )
