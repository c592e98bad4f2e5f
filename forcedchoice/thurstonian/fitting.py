"""Fit the Thurstonian model to answers to a form, or to rating-scale answers."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from forcedchoice.analysis import Progress, silent, versions
from forcedchoice.bank import Statement
from forcedchoice.compiling import single_threaded_algebra
from forcedchoice.errors import InputError, listed
from forcedchoice.form import Form
from forcedchoice.responses import Ratings, Responses
from forcedchoice.scores import Scores
from forcedchoice.stan.limits import check_stan_size
from forcedchoice.stan.toolchain import require_cmdstan
from forcedchoice.thurstonian import engines, findings
from forcedchoice.thurstonian.checks import MIN_RESPONDENTS, check_design
from forcedchoice.thurstonian.design import Design
from forcedchoice.thurstonian.estimates import Reported, report_normal
from forcedchoice.thurstonian.fast import estimate
from forcedchoice.thurstonian.key import ScoringKey, score_answers, without_blocks
from forcedchoice.thurstonian.model import Model
from forcedchoice.thurstonian.options import FitOptions
from forcedchoice.thurstonian.priors import Priors
from forcedchoice.thurstonian.result import Fit, Record
from forcedchoice.thurstonian.straight_liners import straight_liners


@dataclass(frozen=True, eq=False)
class RatingFit:
    """An ordinal factor analysis. Statements keep their order, and are not reverse-scored."""

    values: Reported
    errors: Reported
    scores: Scores
    converged: bool


@single_threaded_algebra()
def fit(
    form: Form, responses: Responses, options: FitOptions | None = None, progress: Progress = silent
) -> Fit:
    started, options = time.perf_counter(), options or FitOptions()
    responses = check(form, responses, options)
    design, answers = (
        Design.of_form(form, responses.categories),
        without_blocks(form, responses, options.exclude_blocks),
    )
    model, bank = Model(design), form.correlations.matrix(form.traits) if form.correlations else None
    priors = Priors.of(model, options.prior == "bank", bank if options.prior == "bank" else None)
    engine = engines.stan if options.engine == "stan" else engines.fast
    liners = straight_liners(model, answers, options.seed)
    used = answers.any(axis=1) & ~liners
    if used.sum() < MIN_RESPONDENTS:
        raise InputError(
            f"{liners.sum()} respondents kept to one answer or side in nearly every block. That leaves "
            f"{used.sum()} to calibrate on, and a fit needs {MIN_RESPONDENTS}."
        )
    found = engine(model, priors, responses.ids, answers, used, options, progress)
    warnings = (
        *found.warnings,
        *findings.about_sides(design, found.values, list(compress(responses.ids, liners))),
        *findings.about_scores(found.scores),
        *findings.about_keys(design, found.values, found.errors, bank),
        *findings.about_answers(form, design, answers, options.exclude_blocks, found.scores),
    )
    key = ScoringKey(
        form=form,
        categories=design.categories,
        parameters=found.parameters,
        allowance=found.allowance,
        excluded_blocks=options.exclude_blocks,
    )
    record = Record(
        options=options,
        values=found.values,
        errors=found.errors,
        converged=found.converged,
        warnings=warnings,
        sampling=found.sampling,
        seconds=round(time.perf_counter() - started, 3),
        versions=versions(),
    )
    return Fit(key, record, found.scores, found.nearby)


def check(form: Form, responses: Responses, options: FitOptions) -> Responses:
    """Refuse at once what cannot be fitted. Returns the responses less the respondents switched off."""
    for kind, names, known in (
        ("block", options.exclude_blocks, {block.name for block in form.blocks}),
        ("respondent", options.exclude_ids, set(responses.ids)),
    ):
        if unknown := [name for name in names if name not in known]:
            raise InputError(f"There is no {kind} to switch off named {listed(unknown)}.")
    if responses.categories > 2 and not form.all_pairs:
        raise InputError("Graded answers need a form of pairs alone.")
    responses = responses.without(options.exclude_ids)
    design = Design.of_form(form, responses.categories)
    check_design(design, without_blocks(form, responses, options.exclude_blocks), options.prior == "bank")
    if options.engine == "stan":
        check_stan_size(responses.answers.size, Model(design).size)
        require_cmdstan()
    return responses


@single_threaded_algebra()
def fit_ratings(
    statements: Sequence[Statement], ratings: Ratings, seed: int = 1, progress: Progress = silent
) -> RatingFit:
    """Each statement loads on its own trait. `ratings` has one column for each statement, in their order."""
    design = Design.of_ratings(statements, ratings.categories)
    check_design(design, ratings.answers, False)
    model = Model(design)
    given = ratings.answers[ratings.answers.any(axis=1)]
    found = estimate(model, Priors.of(model, False, None), given, seed, progress)
    scores = score_answers(design, model.parameters(found.vector), None, ratings.ids, ratings.answers)
    return RatingFit(*report_normal(model, found.vector, found.root), scores, found.converged)
