"""What a test developer must know before trusting a fit, in plain words."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from forcedchoice.arrays import Codes, Flags, Floats
from forcedchoice.errors import listed
from forcedchoice.form import Form
from forcedchoice.scores import Scores
from forcedchoice.thurstonian.design import Design
from forcedchoice.thurstonian.estimates import Reported

SMALL_SAMPLE = 150
MOSTLY_NOISE = 0.25
CLEAR = 2.0  # in standard errors


def contradicts_key(design: Design, values: Reported, errors: Reported) -> Flags:
    return np.asarray(design.keys * values.loadings < -CLEAR * errors.loadings)


def about_answers(
    form: Form, design: Design, answers: Codes, switched_off: Sequence[str], scores: Scores
) -> Iterator[str]:
    if silent := [name for name, count in zip(scores.ids, scores.answered, strict=True) if not count]:
        yield (
            f"These respondents answered nothing: {listed(silent)}. Their scores are the population mean "
            "with a standard error of 1, which says nothing about them."
        )
    if (people := len(scores.ids) - len(silent)) < SMALL_SAMPLE:
        yield (
            f"With only {people} respondents the loadings and correlations lean on the prior. The standard "
            "errors allow for that, but calibrate on about 300 people before decisions rest on these scores."
        )
    used = design.counts(answers) > 0
    most_used = np.maximum.reduceat(used.sum(axis=1), design.column_starts[:-1])
    variety = {block.name: count for block, count in zip(form.blocks, most_used, strict=True)}
    if blank := [name for name, count in variety.items() if count == 0 and name not in switched_off]:
        yield f"Nobody answered these blocks, so their parameters are only the prior's: {listed(blank)}."
    if alike := [name for name, count in variety.items() if count == 1]:
        yield f"Everyone answered these blocks alike, so they tell nothing about anyone: {listed(alike)}."
    if unused := [str(category + 1) for category in np.flatnonzero(~used.any(axis=0))]:
        yield (
            f"Nobody used answer {listed(unused)} of {design.categories} in any block. "
            "Check the number of categories."
        )
    if _against_the_bank(design, answers):
        yield (
            "Respondents mostly preferred the statements that the bank calls less popular or less desirable. "
            "If the answers are coded the wrong way round, every score is mirrored: check the coding."
        )


def about_keys(design: Design, values: Reported, errors: Reported, bank: Floats | None) -> Iterator[str]:
    """`bank` holds the trait correlations that the form carries."""
    if torn := [s.item for s in design.statements if s.key * (s.loading or 0) < -0.1]:
        yield (
            f"The form gives these statements a keying and a loading of opposite signs: {listed(torn)}. The "
            "keying was followed. Where that is wrong for a whole trait, its scores are mirrored."
        )
    against = contradicts_key(design, values, errors)
    if items := [
        statement.item for statement, wrong in zip(design.statements, against, strict=True) if wrong
    ]:
        yield f"The answers contradict the key of these statements: {listed(items)}. Check their keying."
    for index, trait in enumerate(design.traits):
        own, others = design.statement_traits == index, np.arange(len(design.traits)) != index
        if against[own].mean() >= 0.25 or (design.keys * values.loadings)[own].mean() < 0.1:
            yield (
                f"The keys of trait {trait} do not agree with the answers on a direction, so its scores "
                "may be mirrored. Check the keying of all its statements."
            )
        elif bank is not None and _opposed(
            values.correlations[index, others], errors.correlations[index, others], bank[index, others]
        ):
            yield (
                f"Trait {trait} correlates with the other traits the opposite way to the bank's. "
                "If its whole key is reversed, its scores are mirrored: check its keying."
            )


def about_sides(design: Design, values: Reported, straight_liners: Sequence[str]) -> Iterator[str]:
    if straight_liners:
        yield (
            f"These respondents kept to one answer or side in nearly every block: {listed(straight_liners)}. "
            "They were left out of the calibration. They have scores, but do not rely on them."
        )
    banked = np.nan_to_num(np.array([statement.loading for statement in design.statements], dtype=float))
    rises = (design.differences @ (values.loadings - banked)[design.slot_statements])[~design.mixed_keyed]
    if len(rises) > 5 and abs(rises.mean()) > max(0.1, 5 * rises.std() / len(rises) ** 0.5):
        yield (
            f"In most blocks the {'later' if rises.mean() > 0 else 'earlier'} statement has the higher "
            "loading. Unless the form was built that way, some people's liking for a position is being read "
            "as their overall level, and the reliabilities are too high. Switch aberrant respondents off."
        )


def about_scores(scores: Scores) -> Iterator[str]:
    if noise := list(compress(scores.traits, scores.reliabilities < MOSTLY_NOISE)):
        yield f"These traits' scores are mostly noise (reliability under {MOSTLY_NOISE}): {listed(noise)}."
    if scores.ipsative:
        yield (
            "These scores are largely ipsative: the form cannot separate people's overall level "
            f"(person-mean recovery is {scores.person_mean_recovery:.2f}). They show which traits stand out "
            "within a person. Comparisons between people, the reliabilities and the trait correlations are "
            "less certain than they look. Blocks that mix keying, or strong with weak statements, cure this."
        )


def _opposed(found: Floats, errors: Floats, expected: Floats) -> bool:
    """Whether the correlations' weighted mean along the bank's pattern is clearly negative."""
    size = np.abs(expected).sum()
    return bool(size > 0.2 and found @ expected < -max(0.1 * size, CLEAR * np.linalg.norm(errors * expected)))


def _against_the_bank(design: Design, answers: Codes) -> bool:
    """Reversed answers fit just as well, so only the bank's knowledge of what people prefer can show them."""
    counts = design.counts(answers)
    leaning = counts @ np.linspace(-1, 1, design.categories) / np.maximum(counts.sum(axis=1), 1)
    for name in ("intercept", "desirability"):
        by_statement = np.array([getattr(statement, name) for statement in design.statements], dtype=float)
        products = leaning * np.nan_to_num(design.differences @ by_statement[design.slot_statements])
        if products.any():
            return bool(products.sum() < -3 * np.linalg.norm(products))
    return False
