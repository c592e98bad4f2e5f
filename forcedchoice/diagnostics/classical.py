"""Classical scores: the points that a respondent gave to each trait's statements."""

import numpy as np

from forcedchoice.arrays import Codes, Floats
from forcedchoice.diagnostics.sample import batches, leanings
from forcedchoice.thurstonian.design import Design


def classical_scores(design: Design, answers: Codes) -> Floats:
    """(respondents, traits). A statement earns from -1 if last in its block to 1 if first, times its key."""
    weights = design.keys[design.slot_statements] / (design.sizes - 1)[design.slot_blocks]
    points = design.differences @ (np.eye(len(design.traits))[design.slot_traits] * weights[:, None])
    scale = leanings(design.categories)
    return np.concatenate([scale.take(answers[rows]) @ points for rows in batches(len(answers))])
