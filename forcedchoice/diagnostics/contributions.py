"""What each block adds to each trait's reliability."""

import numpy as np

from forcedchoice.arrays import Floats
from forcedchoice.diagnostics.sample import Sample
from forcedchoice.thurstonian.ep.likelihood import Likelihood

ANSWERS_PER_BLOCK = 200
MOST_RESPONDENTS = 1000
TOLERANCE = 1e-2


def contributions(sample: Sample) -> Floats:
    """(blocks, traits): the reliability lost if that block alone is switched off and the parameters stay.

    A reliability is 1 less the mean posterior variance. Expectation propagation has already turned each
    answer into a normal factor, so a block is taken out of a respondent's posterior with no rescoring.
    """
    design, parameters = sample.design, sample.parameters
    answering = sample.answers[sample.answers.any(axis=1)]
    people = min(int(ANSWERS_PER_BLOCK / design.answered_blocks(answering).mean()), MOST_RESPONDENTS)
    answers = answering[np.random.default_rng([sample.seed, 3]).permutation(len(answering))[:people]]
    likelihood = Likelihood(design, answers)
    covariances = likelihood.posteriors(parameters, TOLERANCE).covariances
    precisions = likelihood.sites[:, 0].swapaxes(1, 2).reshape(-1, design.columns)[: len(answers)]
    weights = design.trait_weights(parameters)

    lost = np.zeros((len(design.sizes), len(design.traits)))
    pairs = design.pair_columns
    moves = covariances @ weights[pairs].T  # (respondents, traits, pairs)
    kept = 1 - precisions[:, pairs] * np.einsum("ntp,pt->np", moves, weights[pairs])
    lost[design.sizes == 2] = np.einsum("ntp,np->pt", moves**2, precisions[:, pairs] / kept) / len(answers)

    for block in np.flatnonzero(design.sizes > 2):
        columns, slots = (
            slice(*starts[block : block + 2]) for starts in (design.column_starts, design.slot_starts)
        )
        differences = design.differences[columns, slots].toarray()
        on_utilities = differences.T * precisions[:, None, columns] @ differences
        loadings = np.eye(len(design.traits))[:, design.slot_traits[slots]] * parameters.slopes[slots]
        moves = covariances @ loadings
        # A larger block's factor Ω sits on its utilities, so the traits feel (Ω⁻¹ + error variances)⁻¹.
        spread = np.diag(parameters.error_variances[slots]) - loadings.T @ moves
        gains = np.linalg.solve(np.eye(len(spread[0])) + on_utilities @ spread, on_utilities)
        lost[block] = np.einsum("nts,nts->t", moves @ gains, moves) / len(answers)
    return lost
