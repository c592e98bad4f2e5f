"""A larger block's answer as a partial order of its statements."""

from collections.abc import Iterator

import numpy as np

from forcedchoice.arrays import Codes, Flags, Integers
from forcedchoice.responses import SKIPPED
from forcedchoice.thurstonian.design import Design


def without_implied(design: Design, answers: Codes) -> Codes:
    """Skip the comparisons that follow from two others, which would count the same evidence twice."""
    answers = answers.copy()
    for size, columns in _ranked_columns(design):
        patterns, numbers = _patterns(answers[:, columns])
        beats = _beats(patterns, size)
        answers[:, columns] = np.where(_either_way(beats @ beats), SKIPPED, patterns)[numbers]
    return answers


def skipped_like(design: Design, complete: Codes, examples: Codes) -> Codes:
    """Hide what each example leaves unknown. In a larger block that goes by rank, as with most and least."""
    answers: Codes = complete * (examples != SKIPPED)
    for size, columns in _ranked_columns(design):
        both, numbers = _patterns(np.concatenate([complete[:, columns], examples[:, columns]], axis=2))
        patterns, known = np.split(both, 2, axis=1)
        example = _beats(known, size)
        ranks = np.argsort(_order(_beats(patterns, size)), axis=1)
        counterparts = np.take_along_axis(_order(example), ranks, axis=1)
        rows = np.arange(len(both))[:, None, None]
        kept = _either_way(example[rows, counterparts[:, :, None], counterparts[:, None, :]])
        answers[:, columns] = (patterns * kept)[numbers]
    return answers


def _ranked_columns(design: Design) -> Iterator[tuple[int, Integers]]:
    """For triplets and for quads, the (blocks, comparisons) columns."""
    for size in set(design.sizes.tolist()) - {2}:
        starts = design.column_starts[:-1][design.sizes == size]
        yield size, starts[:, None] + np.arange(size * (size - 1) // 2)


def _patterns(answers: Codes) -> tuple[Codes, Integers]:
    """The few distinct rows along the last axis, and which of them each answer is."""
    places = 3 ** np.arange(answers.shape[-1], dtype=np.int32)
    codes = np.einsum("...c,c->...", answers, places)
    seen = np.bincount(codes.ravel()) > 0
    patterns = np.flatnonzero(seen)[:, None] // places % 3
    return patterns.astype(np.int8), (np.cumsum(seen, dtype=np.int32) - 1)[codes]


def _beats(patterns: Codes, size: int) -> Flags:
    first, second = np.triu_indices(size, 1)
    beats = np.zeros((len(patterns), size, size), dtype=bool)
    beats[:, first, second], beats[:, second, first] = patterns == 1, patterns == 2
    return beats


def _either_way(relation: Flags) -> Flags:
    first, second = np.triu_indices(relation.shape[-1], 1)
    return np.asarray(relation[:, first, second] | relation[:, second, first])


def _order(beats: Flags) -> Integers:
    """The statements from most to least preferred, in an order that agrees with what is known."""
    return np.argsort(beats.sum(axis=1) - beats.sum(axis=2), axis=1, kind="stable")
