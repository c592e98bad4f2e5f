"""Finding the traits in a pool of statements that has no key yet."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from forcedchoice.analysis import Progress, portion, silent, versions
from forcedchoice.arrays import Columns, Floats
from forcedchoice.bank import Bank, Statement, repeated
from forcedchoice.calibration import factors
from forcedchoice.calibration.moments import MIN_SHARED, Moments, moments
from forcedchoice.calibration.options import MAX_FACTORS, MIN_SCALE_LENGTH, ExplorationOptions, ScaleOptions
from forcedchoice.calibration.pilot import defined, match
from forcedchoice.calibration.scales import consistency
from forcedchoice.compiling import single_threaded_algebra
from forcedchoice.errors import InputError, listed
from forcedchoice.responses import Ratings
from forcedchoice.storage import Stored
from forcedchoice.tables.cells import plain

MAX_STATEMENTS = 1000
# A statement joins a scale only if its second-largest loading is at most this share of its largest.
MAX_SECOND_LOADING = 0.75


class ExploredStatement(Stored):
    item: str
    text: str
    loadings: tuple[float, ...]
    communality: float
    # The index of the factor that it loads on most, and whether it is in that factor's scale.
    factor: int
    chosen: bool

    @property
    def loading(self) -> float:
        return self.loadings[self.factor]


class Factor(Stored):
    """A rotated factor, and the scale of its top-loading statements."""

    name: str
    variance_share: float
    statements: int
    alpha: float | None
    first_factor_share: float | None


class Exploration(Stored):
    version: Literal[1] = 1
    options: ExplorationOptions
    versions: dict[str, str]
    respondents: int
    eigenvalues: tuple[float, ...]
    chance_eigenvalues: tuple[float, ...]
    suggested_factors: int
    first_factor_share: float
    factors: tuple[Factor, ...]
    correlations: tuple[tuple[float, ...], ...]
    # By factor, and within a factor from the largest loading down.
    statements: tuple[ExploredStatement, ...]
    converged: bool
    warnings: tuple[str, ...]

    def summary(self) -> dict[str, Any]:
        """All but the long tables."""
        return self.model_dump(mode="json", exclude={"statements", "eigenvalues", "chance_eigenvalues"})

    def tables(self) -> dict[str, Columns]:
        rows, numbers = self.statements, range(1, len(self.eigenvalues) + 1)
        loadings: Columns = {
            "item": [row.item for row in rows],
            "text": [row.text for row in rows],
            "scale": [self.factors[row.factor].name if row.chosen else None for row in rows],
            **{factor.name: [row.loadings[at] for row in rows] for at, factor in enumerate(self.factors)},
            "communality": [row.communality for row in rows],
        }
        scree = {"factor": numbers, "eigenvalue": self.eigenvalues, "chance": self.chance_eigenvalues}
        return {"loadings": loadings, "scree": scree}


@single_threaded_algebra()
def explore(
    bank: Bank, ratings: Ratings, options: ExplorationOptions, progress: Progress = silent
) -> Exploration:
    """The bank's traits and keys play no part."""
    pilot = match(bank.statements, ratings)
    items = pilot.ratings.items
    if len(items) > MAX_STATEMENTS:
        raise InputError(f"Explore at most {MAX_STATEMENTS:,} statements at a time, not {len(items):,}.")
    progress(0.0, "Correlating the statements")
    observed = moments(pilot.ratings.answers)
    _check_correlations(items, observed)
    eigenvalues = factors.eigenvalues(observed.correlations)
    chance = factors.chance_eigenvalues(
        pilot.ratings.answers, observed.counts, options.seed, portion(progress, 0.05, 0.6)
    )
    suggested = int(np.cumprod(eigenvalues > chance).sum())
    most = min(factors.most_factors(len(items)), MAX_FACTORS)
    wanted = options.factors or int(np.clip(suggested, 1, most))
    if wanted > most:
        raise InputError(f"{len(items)} statements can identify at most {most} factors, not {wanted}.")
    # Parallel analysis also passes factors too slight for a scale, which then split the real ones.
    for count in [options.factors] if options.factors else range(wanted, 0, -1):
        progress(0.7, f"Extracting and rotating {count} factors")
        extraction = factors.extract(observed.correlations, count)
        pattern, correlations = factors.rotate(extraction.loadings, np.random.default_rng(options.seed))
        statements = _place(pilot.statements, pattern, extraction.uniquenesses, options)
        if len({row.factor for row in statements if row.chosen}) == count:
            break
    shares = factors.explained(pattern, correlations)
    return Exploration(
        options=options,
        versions=versions(),
        respondents=len(pilot.ratings.ids),
        eigenvalues=eigenvalues.tolist(),
        chance_eigenvalues=chance.tolist(),
        suggested_factors=suggested,
        first_factor_share=eigenvalues[0] / len(items),
        factors=tuple(_factor(at, shares[at], statements, items, observed) for at in range(count)),
        correlations=correlations.tolist(),
        statements=statements,
        converged=extraction.converged,
        warnings=(*pilot.warnings, *_warnings(items, extraction, suggested, len(pilot.ratings.ids))),
    )


def build_scales(bank: Bank, exploration: Exploration, options: ScaleOptions) -> Bank:
    """A bank of the chosen statements with their new traits and keys, ready to be calibrated."""
    known = [factor.name for factor in exploration.factors]
    if unknown := [name for name in (*options.names, *options.flip) if name not in known]:
        raise InputError(f"There is no factor {unknown[0]}. The factors are {listed(known)}.")
    named = [
        options.names.get(factor.name, factor.name) for factor in exploration.factors if factor.statements
    ]
    if twice := repeated(plain(name) for name in named if name):
        raise InputError(f"Two factors are named {twice[0]}. Give each a name of its own.")
    if named and not any(named):
        raise InputError("Give at least one factor a name.")
    statement_of = {statement.item: statement for statement in bank.statements}
    chosen = []
    for row in exploration.statements:
        factor = known[row.factor]
        if row.chosen and row.item in statement_of and (trait := options.names.get(factor, factor)):
            key: Literal[1, -1] = 1 if (row.loading > 0) != (factor in options.flip) else -1
            # Parameters that were estimated for another trait do not carry over.
            blank = replace(statement_of[row.item], loading=None, loading_se=None, uniqueness=None)
            chosen.append(replace(blank, trait=trait, keying=key, alpha=None, delta=None, tau=None))
    if not chosen:
        raise InputError(f"No scale has {MIN_SCALE_LENGTH} statements that load clearly on its factor.")
    kept = {statement.item for statement in chosen}
    return Bank(tuple(replace(one, enemies=tuple(filter(kept.__contains__, one.enemies))) for one in chosen))


def _check_correlations(items: Sequence[str], observed: Moments) -> None:
    for wrong, message in (
        (
            np.isnan(observed.correlations),
            f"Exploring needs varied answers to every two statements from at least {MIN_SHARED} "
            "of the same respondents, which these lack",
        ),
        (
            (np.abs(observed.correlations) > 1 - 1e-9) & (observed.counts > 3 * MIN_SHARED),
            "These statements have identical or mirrored answers, so remove one of each two",
        ),
    ):
        if pairs := [
            f"{items[first]} with {items[second]}" for first, second in np.argwhere(np.triu(wrong, 1))
        ]:
            raise InputError(f"{message}: {listed(pairs)}.")


def _place(
    statements: Sequence[Statement], pattern: Floats, uniquenesses: Floats, options: ExplorationOptions
) -> tuple[ExploredStatement, ...]:
    sizes = np.sort(np.pad(np.abs(pattern), ((0, 0), (1, 0))), axis=1)
    largest, factor = sizes[:, -1], np.abs(pattern).argmax(axis=1)
    clear = (largest >= options.min_loading) & (sizes[:, -2] <= MAX_SECOND_LOADING * largest)
    order = np.lexsort((-largest, factor))
    chosen: set[int] = set()
    for at in range(pattern.shape[1]):
        top = order[(factor[order] == at) & clear[order]][: options.scale_length]
        chosen.update(top.tolist() if len(top) >= MIN_SCALE_LENGTH else ())
    return tuple(
        ExploredStatement(
            item=statements[row].item,
            text=statements[row].text,
            loadings=pattern[row].tolist(),
            communality=1 - uniquenesses[row],
            factor=int(factor[row]),
            chosen=row in chosen,
        )
        for row in order
    )


def _factor(
    at: int, share: float, statements: Sequence[ExploredStatement], items: Sequence[str], observed: Moments
) -> Factor:
    scale = [row for row in statements if row.chosen and row.factor == at]
    columns = [items.index(row.item) for row in scale]
    within = observed.correlations[np.ix_(columns, columns)]
    keys = np.sign([row.loading for row in scale])
    return Factor(
        name=f"F{at + 1}",
        variance_share=share,
        statements=len(scale),
        alpha=defined(consistency(within, observed.deviations[columns], keys).alpha),
        first_factor_share=factors.eigenvalues(within)[0] / len(scale) if scale else None,
    )


def _warnings(
    items: Sequence[str], extraction: factors.Extraction, suggested: int, respondents: int
) -> list[str]:
    at_limit = np.flatnonzero(extraction.uniquenesses < factors.MIN_UNIQUENESS * 1.001).tolist()
    warnings = []
    if not suggested:
        warnings.append("No factor stands out from shuffled answers: the statements have little in common.")
    if not extraction.converged:
        warnings.append("The extraction did not converge. Try fewer factors.")
    if at_limit:
        warnings.append(
            f"The factors explain all the variance of {listed([items[row] for row in at_limit])} "
            "(a Heywood case), which usually means too many factors."
        )
    if respondents <= len(items):
        warnings.append("With so few respondents, the factors are unlikely to hold in another sample.")
    return warnings
