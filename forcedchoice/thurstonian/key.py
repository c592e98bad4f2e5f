"""A scoring key: frozen parameters that score anyone who answers the form."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from forcedchoice.arrays import Codes, Floats
from forcedchoice.bank import correlation_matrix
from forcedchoice.compiling import single_threaded_algebra
from forcedchoice.errors import InputError
from forcedchoice.form import Form
from forcedchoice.planning import planning_thresholds, utility_parameters
from forcedchoice.responses import SKIPPED, Responses
from forcedchoice.scores import Scores
from forcedchoice.storage import Stored
from forcedchoice.thurstonian.design import Design, Parameters
from forcedchoice.thurstonian.ep.likelihood import Likelihood, Posteriors
from forcedchoice.thurstonian.uncertainty import Allowance, target_variances


class ScoringKey(Stored):
    version: Literal[1] = 1
    form: Form
    categories: int
    parameters: Parameters
    allowance: Allowance | None = None  # None where the parameters are known exactly
    excluded_blocks: tuple[str, ...] = ()

    @cached_property
    def design(self) -> Design:
        return Design.of_form(self.form, self.categories)

    def answers(self, responses: Responses) -> Codes:
        """The answers that count: those to blocks that were switched off are skipped."""
        if responses.categories != self.categories:
            raise InputError(
                f"These answers have {responses.categories} categories, but the fit had {self.categories}."
            )
        return without_blocks(self.form, responses, self.excluded_blocks)


def without_blocks(form: Form, responses: Responses, blocks: Sequence[str]) -> Codes:
    if responses.answers.shape[1] != len(form.comparisons):
        raise InputError("These answers belong to another form.")
    if not (
        0 <= responses.answers.min(initial=0) <= responses.answers.max(initial=0) <= responses.categories
    ):
        raise InputError(f"Answers must run from 1 to {responses.categories}, with {SKIPPED} for skipped.")
    kept = np.array([form.blocks[comparison.block].name not in blocks for comparison in form.comparisons])
    return np.where(kept, responses.answers, SKIPPED).astype(np.int8)


def score(key: ScoringKey, responses: Responses) -> Scores:
    """Each respondent's scores depend on their own answers and the key alone."""
    if not responses.ids:
        raise InputError("There is nobody to score.")
    return score_answers(key.design, key.parameters, key.allowance, responses.ids, key.answers(responses))


@single_threaded_algebra()
def score_answers(
    design: Design, parameters: Parameters, allowance: Allowance | None, ids: tuple[str, ...], answers: Codes
) -> Scores:
    def summary(posteriors: Posteriors) -> tuple[Floats, Floats]:
        if allowance:
            return allowance.applied(posteriors, parameters.correlations)
        return posteriors.means, target_variances(posteriors.covariances)

    chunks = Likelihood(design, answers).summarise(parameters, summary)
    values, variances = map(np.concatenate, zip(*chunks, strict=True))
    errors = np.sqrt(variances)
    answered = design.answered_blocks(answers).sum(axis=1)
    return Scores(ids, design.traits, values, errors[:, :-1], errors[:, -1], answered)


def true_key(form: Form, categories: int, thresholds: Floats | None = None) -> ScoringKey:
    """The key that takes the form's own parameters as known, as `forcedchoice.planning` reads them.

    `thresholds` are the pairs', on the utility difference: one row for all, or a row for each comparison.
    """
    design, utilities = Design.of_form(form, categories), utility_parameters(form.statements)
    slopes, errors, scales = design.rescaled(utilities.loadings, utilities.uniquenesses)
    cuts = planning_thresholds(categories) if thresholds is None else thresholds
    cuts = cuts - (design.differences @ utilities.intercepts[design.slot_statements])[:, None]
    correlations = correlation_matrix(form.correlations, form.traits)
    parameters = Parameters(slopes, errors, cuts / scales[design.column_slots[:, :1]], correlations)
    return ScoringKey(form=form, categories=categories, parameters=parameters)
