"""Decision charts: the best form at each value of one setting, with everything else held."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from forcedchoice.analysis import Progress, silent
from forcedchoice.arrays import Columns
from forcedchoice.assembly.assembling import Assembly, optimise
from forcedchoice.assembly.feasibility import find_start
from forcedchoice.assembly.options import MAX_BLOCKS, CurveOptions
from forcedchoice.assembly.pool import Pool
from forcedchoice.assembly.refusal import refusal
from forcedchoice.assembly.summary import Summary
from forcedchoice.bank import Bank
from forcedchoice.errors import InputError
from forcedchoice.responses import Ratings

OPTION_VARIED = {"length": "blocks", "gap": "max_gap", "mixed": "mixed_share", "categories": "categories"}
GAPS_IN_SDS = (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3)
MIXED_SHARES = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1)
CATEGORIES = (2, 3, 4, 5, 7, 9, 11)
LENGTHS = 8


@dataclass(frozen=True)
class Point:
    value: float
    # None where no form keeps the rules.
    assembly: Assembly | None


def trace_curve(
    bank: Bank, options: CurveOptions, progress: Progress = silent, ratings: Ratings | None = None
) -> list[Point]:
    pool, name = Pool(bank, options, ratings), OPTION_VARIED[options.vary]
    values = _values(pool, options)
    found: dict[float, Assembly | None] = {}

    def visit(value: float) -> Summary | None:
        if value not in found:
            steps = len(values) + 5 * (options.vary == "length")
            progress(min(len(found) / steps, 0.99), f"Assembling with {name.replace('_', ' ')} {value:g}")
            start = find_start(pool, options.at(**{name: value}))
            found[value] = optimise(start, silent)[0] if start else None
        assembly = found[value]
        return assembly.summary if assembly else None

    if not any([visit(value) for value in values]):  # noqa: C419 (every value must be visited)
        raise refusal(pool, options.at())
    if options.vary == "length":
        _find_shortest(visit, values, _capacity(pool, options), options.target)
    return [Point(value, found[value]) for value in sorted(found)]


def _capacity(pool: Pool, options: CurveOptions) -> int:
    return max(min(len(pool.statements) * options.reuse // options.size, MAX_BLOCKS), 1)


def _values(pool: Pool, options: CurveOptions) -> list[float]:
    """A spread of values, with the request's own among them."""
    values: Sequence[float] = CATEGORIES if options.vary == "categories" else MIXED_SHARES
    own = getattr(options, OPTION_VARIED[options.vary])
    if options.vary == "length":
        longest, shortest = min(2 * options.blocks, _capacity(pool, options)), len(pool.traits) / options.size
        own = min(own, longest)
        values = [max(round(longest * step / LENGTHS), math.ceil(shortest)) for step in range(1, LENGTHS + 1)]
    elif options.vary == "gap":
        if not pool.desirability_sd:
            raise InputError("The statements do not differ in desirability, so there is no gap to vary.")
        values = [float(f"{share * pool.desirability_sd:.2g}") for share in GAPS_IN_SDS]
    return sorted({*values, own} - {None})


def _find_shortest(
    visit: Callable[[float], Summary | None], lengths: Sequence[float], capacity: int, target: float
) -> None:
    """Visit lengths until two neighbours bracket the target, or the longest form that the rules allow."""
    below = max(length for length in lengths if visit(length))
    reaching = [length for length in lengths if _reaches(visit(length), target)]
    if reaching:
        below = max((length for length in lengths if length < reaching[0]), default=0)
    above = (
        reaching[0]
        if reaching
        else min((length for length in lengths if length > below), default=capacity + 1)
    )
    while above - below > 1:
        middle = min((below + above) // 2, 2 * below + 1)
        summary = visit(middle)
        reaching += [middle] * _reaches(summary, target)
        # Past a length that reaches the target, a length without a form can only be too short.
        if _reaches(summary, target) or (summary is None and not reaching):
            above = middle
        else:
            below = middle


def judged_reliability(summary: Summary) -> float:
    """What is held against the target: the weakest trait's if that is the objective, and else the mean."""
    if summary.recipe and summary.recipe.options.objective == "weakest":
        return summary.prediction.lowest_reliability
    return summary.prediction.mean_reliability


def _reaches(summary: Summary | None, target: float) -> bool:
    return summary is not None and judged_reliability(summary) >= target


def first_to_reach(summaries: Sequence[Summary | None], target: float) -> int | None:
    return next((index for index, summary in enumerate(summaries) if _reaches(summary, target)), None)


def curve_columns(vary: str, values: Sequence[float], summaries: Sequence[Summary | None]) -> Columns:
    measures: dict[str, Callable[[Summary], float | str | None]] = {
        "mean_reliability": lambda summary: summary.prediction.mean_reliability,
        "lowest_reliability": lambda summary: summary.prediction.lowest_reliability,
        "person_mean_recovery": lambda summary: summary.prediction.person_mean_recovery,
        "bound": lambda summary: summary.bound,
        "mixed_blocks": lambda summary: summary.mixed_blocks,
        "largest_gap": lambda summary: summary.largest_gap,
        "eased_defaults": lambda summary: " ".join(summary.recipe.eased if summary.recipe else ()),
    }
    columns = {
        name: [summary and measure(summary) for summary in summaries] for name, measure in measures.items()
    }
    return {
        OPTION_VARIED[vary]: np.array(values, dtype=int if vary in ("length", "categories") else float),
        **columns,
    }
