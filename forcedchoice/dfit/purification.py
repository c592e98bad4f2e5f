"""Choosing the anchors: link, drop what is flagged, and link again."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from forcedchoice.arrays import Flags
from forcedchoice.dfit.groups import chosen
from forcedchoice.dfit.indices import Linked, Units
from forcedchoice.dfit.options import FlagOptions
from forcedchoice.dfit.replication import Verdicts, flag_units
from forcedchoice.dfit.report import Ending, Step
from forcedchoice.errors import InputError

ROUNDS = {"all": 1, "two_stage": 2, "iterated": 10}
FEWEST_ANCHORS = 2


@dataclass(frozen=True, eq=False)
class Purified:
    """The last link, and the way there."""

    linked: Linked
    verdicts: Verdicts
    anchors: Flags
    steps: tuple[Step, ...]
    ending: Ending


def given_anchors(units: Units, options: FlagOptions) -> Flags | None:
    if not options.anchors:
        return None
    anchors = chosen(options.anchors, units.names, "item or block to anchor on named")
    if (units.traits[anchors].sum(axis=0) < np.minimum(units.traits.sum(axis=0), FEWEST_ANCHORS)).any():
        raise InputError(f"Name at least {FEWEST_ANCHORS} anchors for each trait.")
    return anchors


def unlinked(units: Units, link: Callable[[Flags], Linked], options: FlagOptions) -> Purified:
    """For groups that are on one scale already."""
    none = np.zeros(len(units.names), bool)
    linked = link(none)
    return Purified(linked, flag_units(linked, options), none, (), "unlinked")


def purify(units: Units, link: Callable[[Flags], Linked], options: FlagOptions) -> Purified:
    given = given_anchors(units, options)
    anchors = np.ones(len(units.names), bool) if given is None else given
    names, steps, seen = np.array(units.names), [], set()
    ending: Ending | None = None
    while True:
        linked = link(anchors)
        verdicts = flag_units(linked, options)
        steps.append(
            Step(
                left_out=tuple(names[~anchors].tolist()),
                flagged=tuple(names[verdicts.flagged].tolist()),
                means=linked.means,
                sds=linked.sds,
            )
        )
        seen.add(anchors.tobytes())
        following = _next_anchors(units, verdicts)
        if given is not None:
            ending = "given"
        elif ending is None and np.array_equal(following, anchors):
            ending = "settled"
        elif ending is None and len(steps) == ROUNDS[options.linking]:
            ending = "limit" if options.linking == "iterated" else "as_asked"
        if ending:
            return Purified(linked, verdicts, anchors, tuple(steps), ending)
        if following.tobytes() in seen:
            ending = "cycle"
        anchors = following


def _next_anchors(units: Units, verdicts: Verdicts) -> Flags:
    """All but the flagged, the worst dropped first. Each trait keeps half its units for the link."""
    anchors = np.ones(len(units.names), bool)
    totals = units.traits.sum(axis=0)
    room = totals - np.maximum(-(-totals // 2), FEWEST_ANCHORS)
    for unit in np.argsort(-verdicts.surprise):
        if verdicts.flagged[unit] and (room[units.traits[unit]] > 0).all():
            anchors[unit] = False
            room -= units.traits[unit]
    return anchors
