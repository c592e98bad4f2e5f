"""What a test developer should know about how a request was read."""

from collections.abc import Iterator, Sequence

import numpy as np

from forcedchoice.assembly.feasibility import describe_barred
from forcedchoice.assembly.rules import Defaults, Rules
from forcedchoice.bank import Correlations, Statement, traits_of
from forcedchoice.errors import listed
from forcedchoice.planning import ASSUMED_LOADING


def assumptions(statements: Sequence[Statement], correlations: Correlations | None) -> Iterator[str]:
    """What a prediction for these statements has to assume."""
    if missing := sum(statement.loading is None for statement in statements):
        which = "The statements have" if missing == len(statements) else f"{missing} of the statements have"
        yield (
            f"{which} no loading, so {ASSUMED_LOADING} in the direction of the key is assumed. "
            "The predicted reliability is a rough guide until they are calibrated."
        )
    if contrary := [each.item for each in statements if each.key * (each.loading or 0) < 0]:
        yield (
            f"These statements load against their key: {listed(contrary)}. The prediction follows the "
            "loadings, but the count of mixed-keyed blocks follows the keys. Correct one or the other."
        )
    if correlations is None:
        yield "No trait correlations were given, so the traits are assumed to be independent."


def notes_on_rules(rules: Rules) -> Iterator[str]:
    pool, options = rules.pool, rules.options
    if pool.prior:
        yield "The prediction is corrected for choosing statements on estimated loadings."
    if pool.undirected:
        yield f"Statements left out for having no key: {len(pool.undirected)}."
    if lost := [trait for trait in traits_of(pool.undirected) if trait not in pool.traits]:
        yield f"Traits left out because none of their statements has a key: {listed(lost)}."
    yield from describe_barred(rules)
    if not pool.rated.any() and options.min_agreement is None:
        keyed = ", and all blocks are equally keyed" if rules.mixed_blocks == 0 else ""
        yield f"The bank has no desirability, so blocks are not matched on it{keyed}."
    share, mixed = options.mixed_share, rules.mixed_blocks
    if share is not None and mixed is not None and not np.isclose(mixed, share * options.blocks):
        yield f"The nearest to the mixed-keyed share is {rules.mixed_blocks} of {options.blocks} blocks."
    if options.reuse > 1:
        yield "People tend to answer a repeated statement alike, so reuse adds less than is predicted."


def eased_defaults(rules: Rules) -> Iterator[str]:
    """The defaults that the bank could not meet."""
    usual, eased = Defaults(), rules.defaults
    if eased.gap_in_sds != usual.gap_in_sds:
        result = "dropped" if rules.max_gap is None else f"widened to {rules.max_gap:.3g}"
        yield f"No form was found within the default desirability gap, so it was {result}."
    if eased.rated_only != usual.rated_only:
        yield "Statements without a desirability were needed, and count as being of average desirability."
    if eased.min_loading != usual.min_loading:
        yield f"The default least loading of {usual.min_loading} was lowered to {eased.min_loading:g}."
    if eased.trait_tolerance != usual.trait_tolerance:
        yield "No form was found with the traits evenly balanced, so their numbers of statements differ."
    if eased.equal_keying != usual.equal_keying:
        yield "No form was found with equal keying throughout, so blocks may be mixed-keyed."


def rules_in_words(rules: Rules) -> Iterator[str]:
    options = rules.options
    yield "The statements of a block measure different traits."
    if rules.max_gap is not None:
        yield f"Desirability differs by at most {rules.max_gap:.3g} within a block."
    if options.min_agreement is not None:
        yield f"Rater agreement ({options.agreement_index.upper()}) is at least {options.min_agreement:g}."
    if rules.mixed_blocks is not None:
        yield f"{rules.mixed_blocks} of {options.blocks} blocks are mixed-keyed."
    if rules.min_loading and not np.isnan(rules.pool.strength).all():
        yield f"Loadings are at least {rules.min_loading:g}."
    low, high = rules.trait_limits[0].min(), rules.trait_limits[1].max()
    if (low, high) != (1, options.blocks):
        yield f"Each trait has {low if low == high else f'{low} to {high}'} statements."
    if rules.pairing_limits:
        yield "Any two traits meet in {} to {} blocks.".format(*rules.pairing_limits)
    for tag in options.balance_tags:
        yield f"The values of {tag} are balanced."
    if any(rules.pool.enemies):
        yield f"Enemies never share a {options.enemies}."
    for name in ("required", "excluded", "locked"):
        if entries := getattr(options, name):
            yield f"{name.capitalize()}: {listed(entries, 40)}."
    yield (
        "No statement is reused."
        if options.reuse == 1
        else f"A statement appears at most {options.reuse} times."
    )
