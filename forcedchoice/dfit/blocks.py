"""Comparing groups, or honest and faking conditions, on a forced-choice form."""

from dataclasses import dataclass, replace

import numpy as np

from forcedchoice.analysis import Progress, portion, silent
from forcedchoice.arrays import Flags, Floats
from forcedchoice.compiling import single_threaded_algebra
from forcedchoice.dfit import groups
from forcedchoice.dfit.block_links import BlockLink, block_design, block_units, expected_along
from forcedchoice.dfit.conditions import compare_conditions, same_people
from forcedchoice.dfit.contrast import contrast_of, curves, telling_columns
from forcedchoice.dfit.groups import Group
from forcedchoice.dfit.indices import Linked
from forcedchoice.dfit.options import BlockOptions
from forcedchoice.dfit.purification import given_anchors, purify, unlinked
from forcedchoice.dfit.report import Contrast, Curves, Report, Trait
from forcedchoice.dfit.two_groups import TwoGroups
from forcedchoice.errors import InputError, listed
from forcedchoice.form import Form
from forcedchoice.graded.clusters import Clusters
from forcedchoice.responses import Responses
from forcedchoice.thurstonian import FitOptions, check
from forcedchoice.thurstonian.fast import estimate
from forcedchoice.thurstonian.model import Model
from forcedchoice.thurstonian.priors import Priors
from forcedchoice.thurstonian.straight_liners import straight_liners

MAX_PARAMETERS = 3000
FEWEST_ANSWERS = 20
FEWEST_BLOCKS = 3
# A trait whose focal mean has a larger standard error is called poorly linked.
LOOSE_MEAN = 0.25
MOSTLY = 0.8
FAKING_AS_TRAITS = (
    "Faking that lifts all of a trait's blocks cannot be told from a higher trait, so it shows in the means "
    "and the score shifts. DIF is only what remains."
)


@dataclass(frozen=True, eq=False)
class Prepared:
    reference: Group
    focal: list[Group]
    clusters: Clusters | None
    notes: list[str]


def prepare(form: Form, responses: Responses, options: BlockOptions) -> Prepared:
    """Refuses at once what cannot be compared."""
    if not options.group:
        raise InputError("Name the column that holds the groups.")
    if options.faking and not options.reference:
        raise InputError("Name the honest condition as the reference group.")
    check(form, responses, FitOptions())
    design = block_design(form, responses.categories)
    if (size := Model(design).size) > MAX_PARAMETERS:
        raise InputError(f"This form has {size:,} parameters, and a comparison takes {MAX_PARAMETERS:,}.")
    given_anchors(block_units(form, design), options)
    reference, focal, notes = groups.split(responses, options.group, options.reference, options.focal)
    for group in focal if options.person else ():
        same_people(responses, options.person or "", reference, group)
    shared = options.ratee or options.person
    clusters = groups.clusters_of(responses, shared, [reference, *focal]) if shared else None
    return Prepared(reference, focal, clusters, notes)


@single_threaded_algebra()
def compare_blocks(
    form: Form, responses: Responses, options: BlockOptions, progress: Progress = silent
) -> Report:
    data, contrasts = prepare(form, responses, options), []
    for number, focal in enumerate(data.focal):
        own = portion(progress, number / len(data.focal), (number + 1) / len(data.focal))
        contrasts.append(_compare(form, responses, data, focal, options, own))
    return Report(
        options=options.model_dump(mode="json"), notes=tuple(data.notes), contrasts=tuple(contrasts)
    )


def _compare(
    form: Form, responses: Responses, data: Prepared, focal: Group, options: BlockOptions, progress: Progress
) -> Contrast:
    reference, warnings = data.reference, groups.size_warnings(data.reference, focal)
    form, responses, sparse = _shared_blocks(form, responses, reference, focal)
    if sparse:
        warnings.append(f"Not compared, for under {FEWEST_ANSWERS} answers in a group: {listed(sparse, 20)}.")
    design = block_design(form, responses.categories)
    model, units = Model(design), block_units(form, design)
    rows = [_attentive(model, responses, group, options.seed) for group in (reference, focal)]
    if liners := [
        responses.ids[row] for row in np.flatnonzero((reference.rows | focal.rows) & ~(rows[0] | rows[1]))
    ]:
        warnings.append(
            f"Left out for keeping to one answer or side in nearly every block: {listed(liners)}."
        )
    first, second = responses.answers[rows[0]], responses.answers[rows[1]]
    start = estimate(model, Priors.of(model, True, None), first, options.seed, portion(progress, 0, 0.3))
    progress(0.3, f"Linking group {focal.name}")
    clusters = (data.clusters.keep(rows[0]), data.clusters.keep(rows[1])) if data.clusters else None
    link = BlockLink(units, TwoGroups(model, start.vector, first, second, options.seed), clusters)
    # A link would take much of the faking for a rise in the traits, which the same people cannot have had.
    pairs = len(same_people(responses, options.person, reference, focal)[0]) if options.person else 0
    same_traits = options.faking and not options.anchors and pairs >= MOSTLY * max(len(first), len(second))
    if options.faking and not same_traits:
        warnings.append(FAKING_AS_TRAITS)
    purified = (unlinked if same_traits else purify)(units, link.link, options)
    linked = purified.linked
    progress(0.7, "Finding the effect on the scores")
    effects, errors = link.score_effects(purified.verdicts.flagged), link.mean_errors
    if loose := [trait for trait, error in zip(form.traits, errors, strict=True) if error > LOOSE_MEAN]:
        warnings.append(
            f"The answers say little about the groups' true difference in {listed(loose)}, as is usual when "
            "blocks are equally keyed. The flags allow for that."
        )
    conditions = None
    if options.faking:
        conditions = compare_conditions(
            form, responses, reference, focal, linked, options, portion(progress, 0.7, 1)
        )
    return contrast_of(
        purified,
        [_block_curves(link, column) for column in telling_columns(linked)],
        options,
        len(second),
        float(np.abs(effects).max()),
        warnings,
        noun="block",
        reference=reference.name,
        focal=focal.name,
        reference_size=len(first),
        traits=tuple(_trait(link, linked, index, effect) for index, effect in enumerate(effects)),
        score_difference=None,
        conditions=conditions,
    )


def _attentive(model: Model, responses: Responses, group: Group, seed: int) -> Flags:
    """The group's rows less its straight-liners, a few of whom can bend every block's parameters."""
    rows = group.rows.copy()
    rows[group.rows] = ~straight_liners(model, responses.answers[group.rows], seed)
    if rows.sum() < groups.SMALLEST_GROUP:
        raise InputError(f"Too few of group {group.name} vary their answers from block to block.")
    return rows


def _shared_blocks(
    form: Form, responses: Responses, reference: Group, focal: Group
) -> tuple[Form, Responses, list[str]]:
    """The form and the answers without the blocks that either group hardly answered, and those blocks."""
    answered = block_design(form, responses.categories).answered_blocks(responses.answers)
    kept: Flags = np.minimum(answered[reference.rows].sum(0), answered[focal.rows].sum(0)) >= FEWEST_ANSWERS
    if kept.sum() < FEWEST_BLOCKS:
        raise InputError(f"A comparison needs {FEWEST_BLOCKS} blocks that both groups answered.")
    columns = kept[[comparison.block for comparison in form.comparisons]]
    return (
        replace(form, blocks=tuple(form.blocks[block] for block in np.flatnonzero(kept))),
        replace(responses, answers=responses.answers[:, columns]),
        [form.blocks[block].name for block in np.flatnonzero(~kept)],
    )


def _along(link: BlockLink, direction: Floats, scoring: Floats, about: str) -> Curves:
    first, second = (scoring @ expected_along(blocks, direction) for blocks in (link.reference, link.focal))
    spread = float(np.sqrt(direction @ link.focal.covariance @ direction))
    return curves(first, second, float(direction @ link.focal.means), spread, about)


def _block_curves(link: BlockLink, column: int) -> Curves:
    """Along the mix of traits that the comparison measures, in the reference group's SDs."""
    design, own = link.groups.model.design, link.groups.populations(link.groups.point)[0].parameters
    weights = design.trait_weights(link.reference.parameters)[column]
    first, second = (design.statements[slot].item for slot in design.column_slots[column])
    direction = weights / np.sqrt(weights @ own.correlations @ weights)
    return _along(link, direction, np.eye(design.columns)[column], f"{second} over {first}")


def _trait(link: BlockLink, linked: Linked, index: int, effect: float) -> Trait:
    design = link.groups.model.design
    along = _along(link, np.eye(len(design.traits))[index], linked.units.scoring[:, index] * np.sqrt(2), "")
    mean, sd = linked.means[index], linked.sds[index]
    return Trait(name=design.traits[index], mean=mean, sd=sd, effect=effect, curves=along)
