"""The analysis of a rating scale: the model for everyone, then groups or raters."""

from dataclasses import dataclass, replace

import numpy as np

from forcedchoice.analysis import Progress, portion, silent
from forcedchoice.arrays import Columns, Flags
from forcedchoice.calibration.moments import moments
from forcedchoice.compiling import single_threaded_algebra
from forcedchoice.dfit import groups
from forcedchoice.dfit.groups import Group
from forcedchoice.dfit.indices import Units
from forcedchoice.dfit.options import ScaleOptions
from forcedchoice.dfit.purification import given_anchors, purify
from forcedchoice.dfit.raters import describe_raters
from forcedchoice.dfit.rating_pairs import Sample, fit_pair, parameters_of, rating_contrast
from forcedchoice.dfit.reading import named_columns
from forcedchoice.dfit.report import Contrast, Report, Scale
from forcedchoice.errors import InputError, listed
from forcedchoice.graded.clusters import Clusters
from forcedchoice.graded.coding import MAX_ITEMS, MIN_ITEMS, Coding, keyed
from forcedchoice.graded.fitting import fit_graded
from forcedchoice.responses import Ratings
from forcedchoice.scores import DECIMALS
from forcedchoice.tables.cells import quoted

# The first component should hold this share of the variance, and this many times the second's.
FIRST_SHARE, FIRST_TO_SECOND = 0.2, 3.0
WEAK_SLOPE = 0.3


@dataclass(frozen=True, eq=False)
class Prepared:
    """The scale's items alone, keyed one way, for those who answered any."""

    ratings: Ratings
    reverse: Flags
    reference: Group | None
    focal: list[Group]
    clusters: Clusters | None
    notes: list[str]

    def sample(self, group: Group) -> Sample:
        return Sample(self.ratings.answers[group.rows], self.clusters and self.clusters.keep(group.rows))


def prepare(ratings: Ratings, options: ScaleOptions) -> Prepared:
    """Refuses at once what cannot be analysed."""
    names = named_columns(options.items, ratings.items, "item") if options.items else ratings.items
    if not MIN_ITEMS <= len(names) <= MAX_ITEMS:
        raise InputError(f"A scale needs {MIN_ITEMS} to {MAX_ITEMS} items, and this one has {len(names)}.")
    ratings = replace(ratings, items=names, answers=ratings.answers[:, [*map(ratings.items.index, names)]])
    ratings = ratings.keep(ratings.answers.max(axis=1) > 0)
    if len(ratings.ids) < groups.SMALLEST_GROUP:
        raise InputError(f"The model needs {groups.SMALLEST_GROUP} respondents, and has {len(ratings.ids)}.")
    given_anchors(Units.of_scale(names, np.full(len(names), ratings.categories)), options)
    told = groups.chosen(options.reversed_items, names, "item to reverse named")
    ratings, reverse = keyed(ratings, told if told.any() else None)
    reference, focal, notes = None, list[Group](), list[str]()
    if options.group:
        reference, focal, notes = groups.split(ratings, options.group, options.reference, options.focal)
    elif options.reference or options.focal:
        raise InputError("Name the group column too.")
    if reverse.any() and not told.any():
        notes.append(f"Reversed the items that run against the rest: {listed(_among(names, reverse), 20)}.")
    samples = [reference, *focal] if reference else [Group("", np.ones(len(ratings.ids), bool))]
    clusters = groups.clusters_of(ratings, options.ratee, samples) if options.ratee else None
    return Prepared(ratings, reverse, reference, focal, clusters, notes)


@single_threaded_algebra()
def analyse_scale(
    ratings: Ratings, options: ScaleOptions, progress: Progress = silent
) -> tuple[Report, Columns]:
    """The report, and everyone's score from the model fitted to all."""
    data = prepare(ratings, options)
    ratings, clusters = data.ratings, data.clusters
    progress(0, "Fitting the graded response model")
    coding = Coding.of(ratings.items, [ratings.answers], ratings.categories, 1)
    answers = coding.apply(ratings.answers)
    fit = fit_graded(answers, coding.categories, coding.items)
    root = fit.robust_root(clusters) if clusters else fit.root
    scores, errors = fit.likelihood.scores()
    eigenvalues = np.linalg.eigvalsh(np.nan_to_num(moments(answers).correlations))[::-1].astype(float)
    scale = Scale(
        respondents=len(answers),
        parameters=parameters_of(coding.items, fit.items, root),
        labels=tuple(coding.labels()),
        reversed_items=tuple(_among(ratings.items, data.reverse)),
        log_likelihood=fit.likelihood.value,
        reliability=scores.var() / (scores.var() + np.mean(errors**2)),
        eigenvalues=eigenvalues,
        unidimensional=bool(
            eigenvalues[0] >= max(FIRST_SHARE * len(eigenvalues), FIRST_TO_SECOND * eigenvalues[1])
        ),
    )
    contrasts = []
    for number, focal in enumerate(data.focal):
        progress(0.1 + 0.9 * number / len(data.focal), f"Comparing group {focal.name}")
        contrasts.append(_compare(data, data.reference or focal, focal, options))
    raters = None
    if clusters:
        given = ratings.answers[:, coding.kept]
        raters = describe_raters(given, clusters, fit, root, coding, options, portion(progress, 0.1, 1))
    report = Report(
        options=options.model_dump(mode="json"),
        notes=tuple(data.notes),
        warnings=tuple(_warnings(scale, coding)),
        scale=scale,
        raters=raters,
        contrasts=tuple(contrasts),
    )
    return report, {"id": ratings.ids, "score": scores.round(DECIMALS), "score_se": errors.round(DECIMALS)}


def _compare(data: Prepared, reference: Group, focal: Group, options: ScaleOptions) -> Contrast:
    first, second, ratings = data.sample(reference), data.sample(focal), data.ratings
    try:
        coding = Coding.of(
            ratings.items, [first.answers, second.answers], ratings.categories, options.min_count
        )
        pair = fit_pair(coding, first, second, options)
        purified = purify(pair.units, pair.link, options)
    except InputError as error:
        raise InputError(f"{quoted(focal.name)} against {quoted(reference.name)}: {error.message}") from None
    warnings = groups.size_warnings(reference, focal)
    if coding.dropped:
        warnings.append(
            f"Not compared, as fewer than two categories have {options.min_count} answers in both groups: "
            f"{listed(coding.dropped, 20)}."
        )
    labels = zip(coding.items, coding.labels(), coding.used[coding.kept], strict=True)
    return rating_contrast(
        pair,
        purified,
        options,
        len(second.answers),
        warnings,
        reference=reference.name,
        focal=focal.name,
        reference_size=len(first.answers),
        merged={item: merged for item, merged, used in labels if len(merged) < used.sum()},
    )


def _among(names: tuple[str, ...], which: Flags) -> list[str]:
    return [names[place] for place in np.flatnonzero(which)]


def _warnings(scale: Scale, coding: Coding) -> list[str]:
    warnings, (first, second), slopes = [], scale.eigenvalues[:2], scale.parameters.values[:, 0]
    if not scale.unidimensional:
        warnings.append(
            f"These items may measure more than one trait: the first two eigenvalues are {first:.1f} and "
            f"{second:.1f}. A second trait can look like DIF, so analyse one scale at a time."
        )
    if backward := _among(coding.items, slopes < -WEAK_SLOPE):
        warnings.append(f"These items run against the rest, so check their keys: {listed(backward)}.")
    if weak := _among(coding.items, np.abs(slopes) <= WEAK_SLOPE):
        warnings.append(f"These items hardly measure the trait: {listed(weak)}.")
    if coding.dropped:
        warnings.append(f"Left out the items on which nobody differs: {listed(coding.dropped)}.")
    return warnings
