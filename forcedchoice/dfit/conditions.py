"""Honest against faking: what happens to the scores, and whether DIF follows the desirability gap."""

import numpy as np
from scipy.stats import spearmanr

from forcedchoice.analysis import Progress, portion
from forcedchoice.arrays import Floats, Integers
from forcedchoice.bank import repeated
from forcedchoice.dfit import groups
from forcedchoice.dfit.groups import Group
from forcedchoice.dfit.indices import Linked
from forcedchoice.dfit.options import BlockOptions
from forcedchoice.dfit.report import Conditions, ConditionTrait
from forcedchoice.errors import InputError
from forcedchoice.form import Form
from forcedchoice.responses import Responses
from forcedchoice.tables.cells import plain, quoted
from forcedchoice.thurstonian import FitOptions, fit, score

TOP_SHARE = 0.2
FEWEST_PAIRS = 20
FEWEST_GAPS = 5


def same_people(
    responses: Responses, person: str, reference: Group, focal: Group
) -> tuple[Integers, Integers]:
    """The places, within each group, of the people who are in both."""
    cells, places = groups.column(responses, person), []
    for group in (reference, focal):
        names = [plain(cells[row]) for row in np.flatnonzero(group.rows)]
        if twice := repeated(filter(None, names)):
            raise InputError(f"Group {quoted(group.name)} has two rows with {person} = {quoted(twice[0])}.")
        places.append({name: place for place, name in enumerate(names) if name})
    both = [name for name in places[0] if name in places[1]]
    if len(both) < FEWEST_PAIRS:
        raise InputError(
            f"Only {len(both)} values of {person} are in both groups. If they are different people, name no "
            "person column."
        )
    return np.array([places[0][name] for name in both]), np.array([places[1][name] for name in both])


def compare_conditions(
    form: Form,
    responses: Responses,
    honest: Group,
    faking: Group,
    linked: Linked,
    options: BlockOptions,
    progress: Progress,
) -> Conditions:
    """The honest fit scores both conditions, as it would in use. Each reliability is from its own fit."""
    settings, faked = FitOptions(seed=options.seed), responses.keep(faking.rows)
    first = fit(form, responses.keep(honest.rows), settings, portion(progress, 0, 0.5))
    second = fit(form, faked, settings, portion(progress, 0.5, 1))
    before, after = first.scores.values, score(first.key, faked).values
    pairs = same_people(responses, options.person, honest, faking) if options.person else None
    traits = []
    for index, name in enumerate(form.traits):
        old, new = before[:, index], after[:, index]
        spread, error = old.std(ddof=1), np.sqrt(old.var(ddof=1) / len(old) + new.var(ddof=1) / len(new))
        if pairs:
            old, new = old[pairs[0]], new[pairs[1]]
            error = (new - old).std(ddof=1) / np.sqrt(len(old))
        traits.append(
            ConditionTrait(
                name=name,
                shift=(new.mean() - old.mean()) / spread,
                shift_error=error / spread,
                honest_reliability=first.scores.reliabilities[index],
                faking_reliability=second.scores.reliabilities[index],
                stability=_spearman(old, new)[0] if pairs else None,
                top_kept=_top_kept(old, new) if pairs else None,
            )
        )
    gaps, toward = _desirability(form, linked)
    known = np.isfinite(gaps)
    correlation, p_value = _spearman(gaps[known], linked.ncdif[known])
    return Conditions(
        pairs=len(pairs[0]) if pairs else 0,
        traits=tuple(traits),
        gaps=gaps,
        toward_desirable=toward,
        gap_correlation=correlation,
        gap_p_value=p_value,
    )


def _spearman(first: Floats, second: Floats) -> tuple[float | None, float | None]:
    if len(first) < FEWEST_GAPS or min(np.ptp(first), np.ptp(second)) < 1e-9:
        return None, None
    found = spearmanr(first, second)
    return float(found.statistic), float(found.pvalue)


def _top_kept(honest: Floats, faking: Floats) -> float:
    count = round(TOP_SHARE * len(honest))
    return len(np.intersect1d(np.argsort(-honest)[:count], np.argsort(-faking)[:count])) / count


def _desirability(form: Form, linked: Linked) -> tuple[Floats, Floats]:
    """Each block's largest gap, and how far faking moves its answers toward the more desirable statement."""
    values = [np.array([s.desirability for s in block.statements], dtype=float) for block in form.blocks]
    gaps = np.array(
        [values[block][second] - values[block][first] for block, first, second in form.comparisons]
    )
    largest = np.array([np.ptp(block) for block in values])
    return largest, linked.units.mean(np.sign(gaps) * linked.mean_differences)
