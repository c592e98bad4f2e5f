"""Two groups on one rating scale: fitted apart, linked and compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from forcedchoice.arrays import Codes, Floats
from forcedchoice.dfit.contrast import contrast_of, curves
from forcedchoice.dfit.indices import Units
from forcedchoice.dfit.linking import Pair, density_of, independent
from forcedchoice.dfit.options import FlagOptions, ScaleOptions
from forcedchoice.dfit.purification import Purified
from forcedchoice.dfit.report import GRID, Contrast, Parameters, Trait
from forcedchoice.graded.clusters import Clusters, degrees_of_freedom
from forcedchoice.graded.coding import Coding
from forcedchoice.graded.fitting import fit_graded
from forcedchoice.graded.items import Items


@dataclass(frozen=True, eq=False)
class Sample:
    answers: Codes
    clusters: Clusters | None


def fit_pair(coding: Coding, reference: Sample, focal: Sample, options: ScaleOptions) -> Pair:
    first, second = (
        fit_graded(coding.apply(sample.answers), coding.categories, coding.items)
        for sample in (reference, focal)
    )
    units = Units.of_scale(coding.items, coding.categories)
    weights = density_of(second.likelihood.scores()[0] if options.density == "scores" else None)
    if reference.clusters and focal.clusters:
        roots = first.robust_root(reference.clusters), second.robust_root(focal.clusters)
        degrees = degrees_of_freedom(reference.clusters, focal.clusters)
        return Pair(units, first.items, second.items, weights, roots, degrees)
    return Pair(units, first.items, second.items, weights, independent(first.root, second.root))


def parameters_of(names: tuple[str, ...], items: Items, root: Floats | None) -> Parameters:
    values = np.column_stack([items.slopes, items.thresholds])
    return Parameters(
        items=names, values=values, errors=values * np.nan if root is None else items.errors(root)
    )


def rating_contrast(
    pair: Pair,
    purified: Purified,
    options: FlagOptions,
    focal_size: int | None,
    warnings: Sequence[str],
    **parts: Any,
) -> Contrast:
    linked = purified.linked
    mean, sd, spread = float(linked.means[0]), float(linked.sds[0]), float(np.sqrt(linked.score_variance))
    reference, focal = pair.reference.expected(GRID), pair.focal.linked(sd, mean).expected(GRID)
    difference = float(linked.mean_differences.sum())
    total = curves(reference.sum(axis=0), focal.sum(axis=0), mean, sd)
    groups = zip((pair.reference, pair.focal), pair.roots or (None, None), strict=True)
    return contrast_of(
        purified,
        [curves(first, second, mean, sd) for first, second in zip(reference, focal, strict=True)],
        options,
        focal_size,
        float(np.sqrt(linked.dtf)) / spread,
        warnings,
        noun="item",
        traits=(Trait(name="Scale", mean=mean, sd=sd, effect=difference / spread, curves=total),),
        score_difference=difference,
        parameters=tuple(parameters_of(pair.units.names, items, root) for items, root in groups),
        **parts,
    )
