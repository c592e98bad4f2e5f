"""From a bank and a request to finished forms."""

from dataclasses import dataclass

from forcedchoice.analysis import Progress, portion, silent
from forcedchoice.arrays import Integers
from forcedchoice.assembly.checking import broken_rules
from forcedchoice.assembly.feasibility import Start, find_start
from forcedchoice.assembly.notes import eased_defaults, notes_on_rules, rules_in_words
from forcedchoice.assembly.options import AssemblyOptions
from forcedchoice.assembly.ordering import spread_evenly
from forcedchoice.assembly.pool import Pool
from forcedchoice.assembly.refusal import refusal
from forcedchoice.assembly.rules import Rules
from forcedchoice.assembly.search.annealing import anneal
from forcedchoice.assembly.summary import Recipe, Summary, summarise
from forcedchoice.bank import Bank, Correlations
from forcedchoice.form import Block, Form
from forcedchoice.responses import Ratings


@dataclass(frozen=True)
class Assembly:
    form: Form
    summary: Summary


def assemble(
    bank: Bank, options: AssemblyOptions, progress: Progress = silent, ratings: Ratings | None = None
) -> tuple[Assembly, ...]:
    """One form, or `options.forms` parallel ones. Raises `Impossible` if the stated rules cannot be kept.

    `ratings` are raters' judgements of desirability, for matching on agreement.
    """
    pool = Pool(bank, options, ratings)
    progress(0, "Looking for a form that keeps the rules")
    if start := find_start(pool, options):
        return optimise(start, progress)
    progress(0.3, "Looking for the rules that bind")
    raise refusal(pool, options)


def optimise(start: Start, progress: Progress) -> tuple[Assembly, ...]:
    rules, options = start.rules, start.rules.options
    slots = anneal(rules, start.slots, portion(progress, 0, 0.7)).reshape(options.forms, options.blocks, -1)
    if broken := next(broken_rules(rules, slots.tolist()), None):
        raise AssertionError(f"The search broke a rule: {broken}")
    bound = None
    if options.bound:
        from forcedchoice.assembly.bound import upper_bound  # SciPy's optimiser is slow to import.

        progress(0.7, "Proving the upper bound")
        bound = upper_bound(rules)
    progress(0.95, "Predicting reliability")
    recipe = Recipe(
        options=options,
        defaults=rules.defaults,
        desirability_sd=rules.pool.desirability_sd,
        rules=tuple(rules_in_words(rules)),
        eased=tuple(eased_defaults(rules)),
        notes=tuple(notes_on_rules(rules)),
        bound=bound,
    )
    forms = [_form(rules, spread_evenly(rules.pool, own, options.seed)) for own in slots]
    categories = options.answer_categories
    return tuple(Assembly(form, summarise(form, categories, rules.pool.prior, recipe)) for form in forms)


def _form(rules: Rules, slots: Integers) -> Form:
    pool, digits = rules.pool, max(len(str(len(slots))), 2)
    blocks = tuple(
        Block(f"B{number:0{digits}}", tuple(pool.statements[index] for index in row))
        for number, row in enumerate(slots.tolist(), 1)
    )
    known = pool.bank.correlations is not None
    return Form(blocks, Correlations.from_matrix(pool.traits, pool.correlations) if known else None)
