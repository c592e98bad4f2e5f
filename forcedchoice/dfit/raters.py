"""Multi-rater data: how alike a ratee's raters are, and whether that bends the items' parameters.

The second is Craig and Kaiser's (2001) comparison of one random rater per ratee with all raters, at equal N.
"""

from contextlib import suppress
from itertools import product

import numpy as np

from forcedchoice.analysis import Progress
from forcedchoice.arrays import Codes, Floats, Integers
from forcedchoice.dfit.contrast import fixed_flags
from forcedchoice.dfit.groups import FEWEST_CLUSTERS
from forcedchoice.dfit.indices import FIXED_ALPHA
from forcedchoice.dfit.options import ScaleOptions
from forcedchoice.dfit.purification import Purified, purify
from forcedchoice.dfit.rating_pairs import Sample, fit_pair
from forcedchoice.dfit.report import RaterCell, Raters
from forcedchoice.errors import InputError
from forcedchoice.graded.clusters import Clusters, intraclass_correlation
from forcedchoice.graded.coding import Coding
from forcedchoice.graded.fitting import GradedFit
from forcedchoice.responses import SKIPPED


def describe_raters(
    answers: Codes,
    clusters: Clusters,
    fit: GradedFit,
    robust_root: Floats,
    coding: Coding,
    options: ScaleOptions,
    progress: Progress,
) -> Raters:
    """`answers` are keyed, with a column for each of the coding's items."""
    values = np.where(answers == SKIPPED, np.nan, answers)
    centred = np.ma.masked_invalid(values - np.nanmean(values, axis=0))
    single, of_mean = intraclass_correlation(centred.mean(axis=1).filled(np.nan), clusters)
    sizes = clusters.sizes
    cells, note = list[RaterCell](), ""
    if not options.group and options.draws:
        cells, note = _one_against_all(answers, clusters, fit, coding, options, progress)
    return Raters(
        ratees=clusters.used,
        median_raters=float(np.median(sizes)),
        most_raters=int(sizes.max()),
        intraclass=single if np.isfinite(single) else None,
        intraclass_of_mean=of_mean if np.isfinite(of_mean) else None,
        item_intraclass=np.array([intraclass_correlation(item, clusters)[0] for item in values.T]),
        error_inflation=float(np.nanmedian(fit.items.errors(robust_root) / fit.items.errors(fit.root))),
        cells=tuple(cells),
        note=note,
    )


def draw_samples(clusters: Clusters, size: int, random: np.random.Generator) -> tuple[Integers, Integers]:
    """The rows of one rater for each of `size` ratees, and `size` rows of whole ratees.

    The two start from opposite ends of one shuffle, so they share ratees only where there are too few.
    """
    turns = random.permutation(clusters.count)[clusters.owners]
    rows = np.lexsort((random.random(len(turns)), turns))
    firsts = rows[np.flatnonzero(np.diff(turns[rows], prepend=-1))]
    return firsts[:size], rows[-size:]


def _one_against_all(
    answers: Codes,
    clusters: Clusters,
    fit: GradedFit,
    coding: Coding,
    options: ScaleOptions,
    progress: Progress,
) -> tuple[list[RaterCell], str]:
    sizes = sorted(set(options.sample_sizes))
    if clusters.used < sizes[0]:
        return [], (
            f"{clusters.used:,} ratees are too few to compare one rater per ratee with all raters: the "
            f"smallest sample needs {sizes[0]:,}."
        )
    if clusters.sizes.max() == 1:
        return [], "Every ratee has one rater, so there is nothing to compare."
    best = np.argsort(-fit.items.slopes, kind="stable")
    lengths = sorted({min(length, len(best)) for length in options.scale_lengths})
    plan = list(product([size for size in sizes if size <= clusters.used], lengths))
    settings, cells = options.model_copy(update={"anchors": ()}), []
    for number, (size, length) in enumerate(plan):
        random, runs = np.random.default_rng([options.seed, size, length]), []
        names = [coding.items[item] for item in best[:length]]
        for draw in range(options.draws):
            progress(
                (number + draw / options.draws) / len(plan), f"One rater against all: {size}, {length} items"
            )
            one, every = (
                Sample(answers[np.ix_(rows, best[:length])], clusters.keep(rows))
                for rows in draw_samples(clusters, size, random)
            )
            if every.clusters and every.clusters.used >= FEWEST_CLUSTERS:
                # A sample that cannot be fitted is left out, and the cell says how many remain.
                with suppress(InputError):
                    both = Coding.of(
                        names, [one.answers, every.answers], coding.used.shape[1], options.min_count
                    )
                    pair = fit_pair(both, one, every, settings)
                    runs.append(_figures(purify(pair.units, pair.link, settings), size))
        if runs:
            cells.append(_cell(size, length, np.array(runs)))
    notes = [
        f"{clusters.used:,} ratees are too few for a sample of {s:,}." for s in sizes if s > clusters.used
    ]
    if sum(cell.draws for cell in cells) < len(plan) * options.draws:
        notes.append("Some samples could not be fitted, and were left out.")
    return cells, " ".join(notes)


def _figures(run: Purified, size: int) -> list[float]:
    linked, flagged = run.linked, run.verdicts.flagged
    significant = linked.chi_squares(size)[1] < FIXED_ALPHA
    shares = (flagged, flagged.any(), significant, fixed_flags(linked, size))
    return [linked.ncdif.max(), linked.ncdif.mean(), linked.dtf, *(float(np.mean(share)) for share in shares)]


def _cell(size: int, length: int, figures: Floats) -> RaterCell:
    names = ("mean_ncdif", "mean_dtf", "flagged", "any_flagged", "chi_square_significant", "fixed_flagged")
    means = dict(zip(names, figures[:, 1:].mean(axis=0).tolist(), strict=True))
    return RaterCell(size=size, length=length, draws=len(figures), largest_ncdif=figures[:, 0].max(), **means)
