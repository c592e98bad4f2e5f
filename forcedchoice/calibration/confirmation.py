"""Calibrating keyed statements: the ordinal factor analysis, and what it says about each statement."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import ndtri

from forcedchoice.analysis import Progress, portion, silent, versions
from forcedchoice.arrays import Codes, Floats
from forcedchoice.bank import Bank
from forcedchoice.calibration.cross_loadings import cross_loadings
from forcedchoice.calibration.moments import MIN_SHARED, moments
from forcedchoice.calibration.options import MIN_SCALE_LENGTH, UNASSIGNED, CalibrationOptions
from forcedchoice.calibration.pilot import Pilot, defined, match, without_straight_liners
from forcedchoice.calibration.result import CalibratedStatement, Calibration, Flag, Scale
from forcedchoice.calibration.scales import consistency, omega
from forcedchoice.compiling import single_threaded_algebra
from forcedchoice.errors import InputError, listed
from forcedchoice.responses import SKIPPED, Ratings
from forcedchoice.thurstonian import RatingFit, findings, fit_ratings
from forcedchoice.thurstonian.design import Design

MAX_STATEMENTS = 1000
# The chance that a statement with no cross-loading shows a clear one on some trait.
FALSE_FLAG_RATE = 0.01
SUSPECT_LOADING = 0.95


@single_threaded_algebra()
def calibrate(
    bank: Bank, ratings: Ratings, options: CalibrationOptions, progress: Progress = silent
) -> Calibration:
    """Statements that the pilot says nothing about are left out, and named in the warnings."""
    pilot = _calibrated_part(bank, ratings)
    answers = pilot.ratings.answers
    found = fit_ratings(pilot.statements, pilot.ratings, options.seed, portion(progress, 0, 0.95))
    progress(0.95, "Checking each statement")
    design = Design.of_ratings(pilot.statements, ratings.categories)
    _refuse_reverse_scored(design, found)
    loadings = found.values.loadings
    keys = np.where(design.keys, design.keys, np.copysign(1, loadings))
    item_rest, alpha_if_dropped = np.empty((2, len(keys)))
    scales = []
    for index, trait in enumerate(design.traits):
        own = np.flatnonzero(design.statement_traits == index)
        observed = moments(answers[:, own])
        scale = consistency(observed.correlations, observed.deviations, keys[own])
        item_rest[own], alpha_if_dropped[own] = scale.item_rest, scale.alpha_if_dropped
        reliability = omega(loadings[own], found.values.thresholds[own], keys[own])
        scales.append(Scale(trait=trait, statements=len(own), alpha=defined(scale.alpha), omega=reliability))
    statements = tuple(_statements(pilot, design, found, item_rest, alpha_if_dropped, options))
    prior = bank.correlations.matrix(design.traits) if bank.correlations else None
    return Calibration(
        options=options,
        versions=versions(),
        respondents=len(answers),
        missing_share=float(np.mean(answers == SKIPPED)),
        statements=statements,
        scales=tuple(scales),
        correlations=found.values.correlations.tolist(),
        correlation_ses=found.errors.correlations.tolist(),
        converged=found.converged,
        warnings=(
            *_warnings(design, answers, found, statements),
            *findings.about_keys(design, found.values, found.errors, prior),
            *pilot.warnings,
        ),
    )


def _calibrated_part(bank: Bank, ratings: Ratings) -> Pilot:
    """A trait needs three statements, or its loadings cannot be told apart."""
    keyed = [statement for statement in bank.statements if statement.trait != UNASSIGNED]
    if not keyed:
        raise InputError("These statements have no traits yet. Explore the pilot first to find them.")
    pilot = without_straight_liners(match(keyed, ratings))
    sizes = Counter(statement.trait for statement in pilot.statements)
    short = [trait for trait, size in sizes.items() if size < MIN_SCALE_LENGTH]
    if len(short) == len(sizes):
        raise InputError(f"No trait has answers to {MIN_SCALE_LENGTH} or more statements.")
    if short:
        note = (
            f"Traits left out because fewer than {MIN_SCALE_LENGTH} statements have answers: {listed(short)}."
        )
        rest = match([one for one in pilot.statements if one.trait not in short], pilot.ratings)
        pilot = Pilot(rest.statements, rest.ratings, (*pilot.warnings, note, *rest.warnings))
    if (size := len(pilot.statements)) > MAX_STATEMENTS:
        raise InputError(f"Calibrate at most {MAX_STATEMENTS:,} statements at a time, not {size:,}.")
    return pilot


def _refuse_reverse_scored(design: Design, found: RatingFit) -> None:
    """Such answers fit well, but would turn the key of every negative statement. A few are only flagged."""
    miskeyed = findings.contradicts_key(design, found.values, found.errors)
    signs, traits = np.sign(found.values.loadings), design.statement_traits
    one_way = np.array([len(set(signs[traits == trait])) == 1 for trait in range(len(design.traits))])
    mixed = [trait for trait in np.unique(traits) if {1, -1} <= set(design.keys[traits == trait])]
    if miskeyed.sum() >= max(4, len(signs) / 6) and one_way[mixed].all():
        raise InputError(
            "These answers seem to be reverse-scored already: within each trait, positively and negatively "
            "keyed statements load the same way. Use the answers as they were given, or correct the keys."
        )


def _statements(
    pilot: Pilot,
    design: Design,
    found: RatingFit,
    item_rest: Floats,
    alpha_if_dropped: Floats,
    options: CalibrationOptions,
) -> Iterator[CalibratedStatement]:
    values, errors, answers = found.values, found.errors, pilot.ratings.answers
    cross, cross_errors = cross_loadings(
        answers, design.categories, design.statement_traits, values.loadings, values.correlations
    )
    clear = np.abs(cross) > -ndtri(FALSE_FLAG_RATE / 2 / max(len(design.traits) - 1, 1)) * cross_errors
    clear[np.arange(len(cross)), design.statement_traits] = False
    miskeyed = findings.contradicts_key(design, values, errors)
    respondents = np.count_nonzero(answers, axis=0)
    for row, statement in enumerate(pilot.statements):
        other = int(np.argmax(np.abs(cross[row]) * clear[row])) if clear[row].any() else None
        applies: dict[Flag, bool] = {
            "miskeyed": miskeyed[row],
            "weak": abs(values.loadings[row]) < options.min_loading,
            "cross-loading": other is not None and abs(cross[row, other]) > options.max_cross_loading,
        }
        yield CalibratedStatement(
            item=statement.item,
            trait=statement.trait,
            text=statement.text,
            respondents=int(respondents[row]),
            loading=values.loadings[row],
            loading_se=errors.loadings[row],
            intercept=values.intercepts[row],
            intercept_se=errors.intercepts[row],
            thresholds=values.thresholds[row].tolist(),
            item_rest=defined(item_rest[row]),
            alpha_if_dropped=defined(alpha_if_dropped[row]),
            cross_trait=None if other is None else design.traits[other],
            cross_loading=None if other is None else cross[row, other],
            flags=tuple(flag for flag, found_here in applies.items() if found_here),
        )


def _warnings(
    design: Design, answers: Codes, found: RatingFit, statements: Sequence[CalibratedStatement]
) -> Iterator[str]:
    if not found.converged:
        yield "The estimates did not converge. Treat them as rough."
    seen = np.column_stack(
        [answers[:, design.statement_traits == at].any(axis=1) for at in range(len(design.traits))]
    )
    apart = np.argwhere(np.triu(seen.T.astype(float) @ seen < MIN_SHARED, 1)).tolist()
    if pairs := [f"{design.traits[first]} with {design.traits[second]}" for first, second in apart]:
        yield f"Hardly anyone answered on both traits, so these correlations are guesses: {listed(pairs)}."
    if extreme := [row.item for row in statements if abs(row.loading) > SUSPECT_LOADING]:
        yield (
            f"These statements load over {SUSPECT_LOADING}: {listed(extreme)}. If two of them say the same "
            "thing, they have taken over their trait. Remove one, and calibrate again."
        )
    if few := [row.item for row in statements if row.respondents < findings.SMALL_SAMPLE]:
        yield (
            f"Fewer than {findings.SMALL_SAMPLE} respondents answered these statements, so their loadings "
            f"lean on the others': {listed(few)}."
        )
