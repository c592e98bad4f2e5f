"""Scores in use: correlations with criteria, group differences and adverse impact. Intervals are 95%."""

import numpy as np
from scipy.stats import fisher_exact

from forcedchoice.arrays import Flags, Floats
from forcedchoice.dfit import groups
from forcedchoice.dfit.groups import Group
from forcedchoice.dfit.options import ImpactOptions
from forcedchoice.dfit.report import Estimate, GroupImpact, Impact, Report, Validity
from forcedchoice.errors import InputError
from forcedchoice.responses import Responses
from forcedchoice.scores import Scores
from forcedchoice.tables.cells import NO_VALUE, number, plain, quoted

Z = 1.959964
FOUR_FIFTHS = 0.8
SMALLEST_GROUP = 10
COMPOSITE = "Weighted composite"
UNKNOWN = Estimate(value=None, low=None, high=None)


def prepare(
    traits: tuple[str, ...], responses: Responses, options: ImpactOptions
) -> tuple[Floats, dict[str, Floats], list[Group], list[str]]:
    """The weights, the criteria, the groups with the reference first, and notes. Refuses at once."""
    if not (options.criteria or options.group):
        raise InputError("Name a criterion, a group column or both.")
    weights = np.zeros(len(traits))
    weights[groups.places(list(options.weights), traits, "trait")] = list(options.weights.values())
    criteria = {name: _criterion(responses, name, options.missing_codes) for name in options.criteria}
    if not options.group:
        return weights, criteria, [], []
    reference, focal, notes = groups.split(responses, options.group, options.reference, (), SMALLEST_GROUP)
    return weights, criteria, [reference, *focal], notes


def assess_impact(scores: Scores, responses: Responses, options: ImpactOptions) -> Report:
    """`scores` and `responses` hold the same respondents in the same order."""
    weights, criteria, compared, notes = prepare(scores.traits, responses, options)
    scored = scores.answered > 0
    named = dict(zip(scores.traits, scores.values.T, strict=True))
    signs = dict(zip(scores.traits, np.where(weights < 0, -1, 1).tolist(), strict=True))
    if weights.any():
        composite = scores.values @ weights
        named = {COMPOSITE: (composite - composite[scored].mean()) / composite[scored].std(), **named}
    validities, impacts = [], []
    for name, values in named.items():
        for criterion, outcomes in criteria.items():
            both = scored & np.isfinite(outcomes)
            found = _correlation(values[both], outcomes[both])
            validities.append(
                Validity(score=name, criterion=criterion, respondents=both.sum(), correlation=found)
            )
        sign = signs.get(name, 1)
        cut = options.cut
        if cut is None:
            cut = sign * float(np.quantile(sign * values[scored], 1 - options.selected))
        for focal in compared[1:]:
            rows = compared[0].rows & scored, focal.rows & scored
            impacts.append(_impact(name, focal.name, values, sign * values >= sign * cut, cut, *rows))
    impact = Impact(
        reference=compared[0].name if compared else None,
        reference_size=int((compared[0].rows & scored).sum()) if compared else None,
        validities=tuple(validities),
        groups=tuple(impacts),
    )
    return Report(options=options.model_dump(mode="json"), notes=tuple(notes), impact=impact)


def _criterion(responses: Responses, name: str, missing: tuple[float, ...]) -> Floats:
    cells = groups.column(responses, name)
    numbers = {text: number(text) for text in set(cells)}
    for respondent, text in zip(responses.ids, cells, strict=True):
        if numbers[text] is None and plain(text) not in NO_VALUE:
            raise InputError(
                f"Criterion {name} must hold numbers, but respondent {respondent} has {quoted(text)}."
            )
    if any("," in text for text in numbers) and any("." in text and numbers[text] for text in numbers):
        raise InputError(f"Criterion {name} has both commas and points in its numbers. Use one decimal mark.")
    values = np.array([numbers[text] for text in cells], dtype=float)
    return np.where(np.isin(values, missing), np.nan, values)


def _interval(value: float, error: float) -> Floats:
    return np.array([value, value - Z * error, value + Z * error])


def _estimate(values: Floats) -> Estimate:
    return Estimate(value=values[0], low=values[1], high=values[2])


def _correlation(first: Floats, second: Floats) -> Estimate:
    if len(first) < SMALLEST_GROUP or not (np.ptp(first) and np.ptp(second)):
        return UNKNOWN
    value = np.clip(np.corrcoef(first, second)[0, 1], -1 + 1e-12, 1 - 1e-12)
    return _estimate(np.tanh(_interval(np.arctanh(value), (len(first) - 3) ** -0.5)))


def _difference(reference: Floats, focal: Floats) -> Estimate:
    """Cohen's d with the pooled SD, focal less reference."""
    total = len(reference) + len(focal)
    pooled = np.sqrt((len(reference) * reference.var() + len(focal) * focal.var()) / (total - 2))
    if not pooled:
        return UNKNOWN
    value = (focal.mean() - reference.mean()) / pooled
    return _estimate(_interval(value, np.sqrt(1 / len(reference) + 1 / len(focal) + value**2 / (2 * total))))


def _impact(
    score: str, group: str, values: Floats, selected: Flags, cut: float, reference: Flags, focal: Flags
) -> GroupImpact:
    sizes = np.array([reference.sum(), focal.sum()])
    passed = np.array([selected[reference].sum(), selected[focal].sum()])
    rates = passed / sizes
    ratio = UNKNOWN
    if passed.all():
        ratio = _estimate(
            np.exp(_interval(np.log(rates[1] / rates[0]), np.sqrt(np.sum(1 / passed - 1 / sizes))))
        )
    elif passed[0]:
        ratio = Estimate(value=0, low=None, high=None)
    return GroupImpact(
        score=score,
        group=group,
        respondents=sizes[1],
        difference=_difference(values[reference], values[focal]),
        cut=cut,
        rate=rates[1],
        reference_rate=rates[0],
        ratio=ratio,
        p_value=float(fisher_exact(np.array([passed, sizes - passed])).pvalue),
        # The rule holds each group to the one that is selected most, which need not be the reference.
        adverse=bool(rates.min() < FOUR_FIFTHS * rates.max()),
    )
