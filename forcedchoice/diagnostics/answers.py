"""Observed against expected answers, block by block.

Two things are compared: how often each answer was given, and how the answers move with the rest of a
respondent's answers. A pair's thresholds reproduce the first almost exactly, so there the second is the test.
"""

from itertools import combinations, groupby

import numpy as np
from scipy.special import chdtrc

from forcedchoice.arrays import Codes, Floats, Integers
from forcedchoice.diagnostics.implied import Implied
from forcedchoice.diagnostics.sample import ROWS_AT_ONCE, Sample, Singles, batches, leanings
from forcedchoice.storage import Stored, StoredFloats

GROUPS = 5
FEWEST_EXPECTED = 5
FEWEST_IN_GROUP = 10
FALSE_ALARMS = 0.05  # for all blocks together
NOTABLE_GAP = 0.04
POSITIONS = "ABCD"


class BlockAnswers(Stored):
    answered: int
    labels: tuple[str, ...]  # a pair's categories, or orders such as "B > A > C"
    observed: StoredFloats  # the share of each
    expected: StoredFloats
    # (comparisons, GROUPS): the mean answer, from 0 for the first statement to 1 for the second, in fifths of
    # the respondents ordered by what the comparison measures, as the other blocks estimate it.
    observed_curves: StoredFloats
    expected_curves: StoredFloats
    curve_errors: StoredFloats
    gap: float  # the larger of the share of answers that differ, and the curves' mean distance
    p: float
    misfits: bool


def block_answers(sample: Sample, implied: Implied) -> tuple[BlockAnswers | None, ...]:
    """None for a block that nobody answered, or that was switched off."""
    design = sample.design
    observed, expected, errors = _curves(sample, implied)
    tested = np.isfinite(errors)
    chi_squares = np.nansum(((observed - expected) / errors) ** 2, axis=1)
    # The thresholds were fitted to a curve's level, which costs it one degree of freedom.
    curve_p = chdtrc(np.maximum(tested.sum(axis=1) - 1, 1), chi_squares)
    curve_gaps = np.where(tested, np.abs(observed - expected), 0).sum(axis=1) / np.maximum(
        tested.sum(axis=1), 1
    )
    real, simulated = np.asfortranarray(sample.answers), np.asfortranarray(sample.simulated)

    blocks: list[BlockAnswers | None] = []
    for size, start, stop in zip(design.sizes, design.column_starts, design.column_starts[1:], strict=False):
        own = slice(start, stop)
        if size == 2:
            labels = [str(category + 1) for category in range(design.categories)]
            counts = np.bincount(real[:, start], minlength=design.categories + 1)[1:]
            shares, ratio = implied.shares[start], 0.0
        else:
            counts, reference = _order_counts(real[:, own]), _order_counts(simulated[:, own])
            seen = np.flatnonzero(counts + reference)
            seen = seen[np.argsort(-reference[seen], kind="stable")]
            labels, counts = [_order_label(int(code), size) for code in seen], counts[seen]
            shares, ratio = reference[seen] / max(reference.sum(), 1), counts.sum() / max(reference.sum(), 1)
        if not counts.any() or not shares.any():
            blocks.append(None)
            continue
        p = min((1 + stop - start) * min(_shares_p(counts, shares, ratio), curve_p[own].min()), 1)
        gap = max(np.abs(counts / counts.sum() - shares).sum() / 2, curve_gaps[own].max())
        blocks.append(
            BlockAnswers(
                answered=counts.sum(),
                labels=tuple(labels),
                observed=(counts / counts.sum()).round(4),
                expected=shares.round(4),
                observed_curves=observed[own].round(4),
                expected_curves=expected[own].round(4),
                curve_errors=errors[own].round(4),
                gap=gap,
                p=p,
                misfits=bool(p < FALSE_ALARMS / len(design.sizes) and gap >= NOTABLE_GAP),
            )
        )
    return tuple(blocks)


def _shares_p(counts: Integers, shares: Floats, ratio: float) -> float:
    """Pearson's test, with rare answers pooled. `ratio` is the respondents per simulated respondent."""
    expected = counts.sum() * shares
    pooled = (expected + ratio * counts) / (1 + ratio)
    rare = pooled < FEWEST_EXPECTED
    gaps = np.append((counts - expected)[~rare], (counts - expected)[rare].sum())
    variances = (1 + ratio) * np.append(pooled[~rare], max(pooled[rare].sum(), FEWEST_EXPECTED))
    return float(chdtrc(max(np.sum(~rare) + rare.any() - 1, 1), np.sum(gaps**2 / variances)))


def _order_counts(answers: Codes) -> Integers:
    """By the block's comparisons read as a number in base 3. The block skipped, number 0, counts nothing."""
    counts = np.bincount(answers @ 3 ** np.arange(answers.shape[1]), minlength=3 ** answers.shape[1])
    counts[0] = 0
    return counts


def _order_label(code: int, size: int) -> str:
    pairs = list(combinations(POSITIONS[:size], 2))
    answers = [code // 3**place % 3 for place in range(len(pairs))]
    wins = [
        pair if answer == 1 else pair[::-1] for pair, answer in zip(pairs, answers, strict=True) if answer
    ]
    losses = {name: sum(loser == name for _, loser in wins) for name in POSITIONS[:size]}
    if len(wins) != sum(losses[first] != losses[second] for first, second in pairs):
        return "; ".join(map(" > ".join, wins))
    tiers = groupby(sorted(losses, key=losses.__getitem__), losses.__getitem__)
    return " > ".join(", ".join(names) for _, names in tiers)


def _curves(sample: Sample, implied: Implied) -> tuple[Floats, Floats, Floats]:
    """The observed and expected mean answers, and the standard errors of their differences."""
    design, scale = sample.design, leanings(sample.design.categories)
    weights = _weights_of_other_blocks(sample, implied).astype(np.float32)

    def predict(answers: Codes) -> Singles:
        centred = (scale.take(answers) - implied.means.astype(np.float32)) * sample.in_answered_block(answers)
        return np.asarray(centred @ weights)

    # Any cuts will do, as both samples share them.
    first = np.sort(predict(sample.simulated[: ROWS_AT_ONCE // 2]), axis=0)
    cuts = first[len(first) * np.arange(1, GROUPS) // GROUPS]

    def moments(answers: Codes) -> tuple[Floats, Floats, Floats]:
        table = np.zeros(design.columns * GROUPS * len(scale))
        for rows in batches(len(answers)):
            predicted, cells = predict(answers[rows]), answers[rows].copy()
            for cut in cuts:
                cells += (predicted > cut).view(np.int8) * np.int8(len(scale))
            places = cells + np.arange(design.columns) * GROUPS * len(scale)
            table += np.bincount(places[sample.in_answered_block(answers[rows])], minlength=len(table))
        counts = table.reshape(design.columns, GROUPS, len(scale))
        people = np.where(counts.sum(axis=2) >= FEWEST_IN_GROUP, counts.sum(axis=2), np.nan)
        values = (scale + 1) / 2
        return people, counts @ values / people, counts @ values**2 / people

    (people, observed, observed_squares), (simulated, expected, squares) = map(
        moments, (sample.answers, sample.simulated)
    )
    # Where nearly everyone should answer alike, one stray answer must not look like many standard errors.
    variances = np.maximum(squares - expected**2, (observed_squares - observed**2)).clip(1 / people)
    return observed, expected, np.sqrt(variances * (1 / people + 1 / simulated))


def _weights_of_other_blocks(sample: Sample, implied: Implied) -> Floats:
    """(columns, columns): each column regresses what that comparison measures on the other blocks."""
    design, parameters = sample.design, sample.parameters
    # A block that misfits badly gets loadings near zero, so the keys help to say what it should measure.
    slopes = parameters.slopes + design.keys[design.slot_statements] * np.abs(parameters.slopes).mean()
    measured = design.trait_weights(parameters._replace(slopes=slopes))
    asked = np.asarray(sample.answers.any(axis=0))
    correlations = implied.correlations * np.outer(asked, asked)
    np.fill_diagonal(correlations, 1 + 1e-6)
    precision = np.linalg.inv(correlations)
    on_all = precision @ (implied.with_traits * asked[:, None]) @ measured.T
    same_block = sample.column_blocks[:, None] == sample.column_blocks
    weights = on_all - precision @ np.linalg.solve(precision * same_block, on_all * same_block)
    return np.asarray(weights * ~same_block / implied.sds[:, None])
