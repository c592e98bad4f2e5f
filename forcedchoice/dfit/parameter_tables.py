"""Comparing two tables of graded response parameters, estimated elsewhere."""

from dataclasses import replace

import numpy as np

from forcedchoice.arrays import Floats
from forcedchoice.compiling import single_threaded_algebra
from forcedchoice.dfit.groups import places
from forcedchoice.dfit.indices import Units
from forcedchoice.dfit.linking import Pair, density_of, independent
from forcedchoice.dfit.options import ParameterOptions
from forcedchoice.dfit.purification import given_anchors, purify, unlinked
from forcedchoice.dfit.rating_pairs import rating_contrast
from forcedchoice.dfit.report import Parameters, Report
from forcedchoice.errors import InputError, listed
from forcedchoice.graded.fitting import LOGISTIC_SCALE, NODES
from forcedchoice.graded.items import Items
from forcedchoice.graded.likelihood import Likelihood

SIMULATED = 40_000
NO_SIZES = "Without the groups' sizes there are no sampling errors, so the fixed cutoffs flag alone."


def pair_tables(reference: Parameters, focal: Parameters, options: ParameterOptions) -> Pair:
    """Refuses at once what cannot be compared."""
    places(focal.items, reference.items, "item in the reference table named")
    order = places(reference.items, focal.items, "item in the focal table named")
    factor = LOGISTIC_SCALE if options.metric == "normal" else 1.0
    first, second = (
        Items.from_table(factor * v[:, 0], v[:, 1:]) for v in (reference.values, focal.values[order])
    )
    if unlike := [reference.items[item] for item in np.flatnonzero(first.categories != second.categories)]:
        raise InputError(f"The tables differ in the number of thresholds of {listed(unlike)}.")
    if (options.reference_size is None) != (options.focal_size is None):
        raise InputError("Give the sizes of both groups, or of neither.")
    if options.linked and options.anchors:
        raise InputError("Tables that are already on one scale need no anchors.")
    # Reverse-keyed items are turned, or they would cancel the others in the summed curves.
    backward = (first.slopes < 0) & (second.slopes < 0)
    units = Units.of_scale(reference.items, first.categories)
    given_anchors(units, options)
    return Pair(units, first.turned(backward), second.turned(backward), density_of(None), None)


@single_threaded_algebra()
def compare_tables(
    reference: Parameters,
    focal: Parameters,
    options: ParameterOptions,
    names: tuple[str, str] = ("reference", "focal"),
) -> Report:
    pair, random = pair_tables(reference, focal, options), np.random.default_rng(options.seed)
    if options.reference_size and options.focal_size:
        roots = (
            _root(pair.reference, options.reference_size, random),
            _root(pair.focal, options.focal_size, random),
        )
        pair = replace(pair, roots=independent(*roots))
    purified = (unlinked if options.linked else purify)(pair.units, pair.link, options)
    contrast = rating_contrast(
        pair,
        purified,
        options,
        options.focal_size,
        [] if pair.roots else [NO_SIZES],
        reference=names[0],
        focal=names[1],
        reference_size=options.reference_size,
    )
    return Report(options=options.model_dump(mode="json"), contrasts=(contrast,))


def _root(items: Items, size: int, random: np.random.Generator) -> Floats:
    """The sampling error that complete answers of `size` standard normal respondents would leave."""
    answers = items.simulate(random.standard_normal((SIMULATED, 1)), random)
    information = sum(rows.T @ rows for rows in Likelihood(items, answers, NODES).gradients())
    values, vectors = np.linalg.eigh(information * size / SIMULATED)
    # A category that nobody reaches has no information, and no effect on the expected scores either.
    return np.asarray(vectors / np.sqrt(np.maximum(values, 1e-3)))
