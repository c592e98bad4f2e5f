"""What each chart of scores and parameters means for one fit, in plain words."""

import numpy as np

from forcedchoice.arrays import Floats
from forcedchoice.diagnostics.comparison import Comparison
from forcedchoice.diagnostics.dashboard import Z_95, Dashboard, between_traits
from forcedchoice.errors import listed
from forcedchoice.scores import IPSATIVE_BELOW, Scores
from forcedchoice.tables.cells import counted
from forcedchoice.thurstonian import Fit

# A common rule of thumb for decisions about individuals.
GOOD_RELIABILITY = 0.8
GOOD_RECOVERY = 0.8
WEAK_LOADING = 0.3


def figure(value: float, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


def reliability(board: Dashboard) -> str:
    values, traits = board.reliabilities, board.traits
    low = [traits[at] for at in np.argsort(values) if round(values[at], 2) < GOOD_RELIABILITY]
    aim = f"the {GOOD_RELIABILITY:.2f} that is usually asked for decisions about individuals"
    if len(traits) == 1:
        text = f"The reliability is {figure(values[0])}, which {'is under' if low else 'reaches'} {aim}."
    else:
        verdict = (
            f"{listed(low, 4)} {'is' if len(low) == 1 else 'are'} under" if low else "Every trait reaches"
        )
        verdict = "No trait reaches" if len(low) == len(traits) else verdict
        text = f"Reliability runs {_range(values, traits)}. {verdict} {aim}."
    if board.truth:
        text += (
            f" Against the simulation’s true scores it is {figure(board.truth.reliabilities.mean())} on "
            f"average, where {figure(values.mean())} is reported."
        )
    elif board.ipsative:
        text += " These scores are ipsative, so the true figures may be lower."
    return text


def standard_errors(board: Dashboard) -> str:
    typical = float(np.median(board.typical_errors))
    group, trait = np.unravel_index(board.curve_errors.argmax(), board.curve_errors.shape)
    text = (
        f"A typical score is known to within ±{figure(Z_95 * typical)} SD, with 95% certainty. Least "
        f"precise is {board.traits[trait]} around {figure(board.curve_scores[group, trait], 1)}, at "
        f"±{figure(Z_95 * board.curve_errors[group, trait])}."
    )
    return text + (
        f" The intervals hold {board.truth.coverage:.1%} of the true scores." if board.truth else ""
    )


def intercorrelations(board: Dashboard) -> str:
    scores, estimates = (
        between_traits(each).mean() for each in (board.score_correlations, board.correlations)
    )
    line = board.ipsative_correlation
    text = (
        f"The scores correlate {figure(scores)} on average. Fully ipsative scores would give "
        f"{figure(line)}, and the traits themselves are estimated at {figure(estimates)}"
    )
    if board.truth:
        text += f" (truly {figure(between_traits(board.truth.correlations).mean())})"
    if estimates - scores < 0.05:
        return f"{text}, so the format does not pull the scores’ correlations down."
    return f"{text}, so the format pulls the scores’ correlations down by about {figure(estimates - scores)}."


def recovery(board: Dashboard) -> str:
    text = (
        f"The mean of a person’s scores should correlate {figure(board.recovery)} with their true overall "
        "level"
    )
    if board.truth:
        text += f", and in this simulation it does so at {figure(board.truth.recovery)}"
    if board.ipsative:
        return (
            f"{text}. Under {IPSATIVE_BELOW:.2f} scores count as ipsative: they show which traits stand out "
            "in a person, but hardly who is high or low on all of them."
        )
    if board.recovery < GOOD_RECOVERY:
        return f"{text}. People who are high or low on every trait are only partly told apart."
    return f"{text}. The scores are not ipsative, and people can be compared with one another."


def correlations(board: Dashboard) -> str:
    upper = np.triu(board.correlations, 1)
    first, second = np.unravel_index(np.abs(upper).argmax(), upper.shape)
    overlap = " They are hard to tell apart." if abs(upper[first, second]) > 0.8 else ""
    return (
        "These are the correlations of the traits themselves, free of measurement error. The strongest is "
        f"{figure(upper[first, second])}, between {board.traits[first]} and {board.traits[second]}.{overlap}"
    )


def classical(board: Dashboard, trait: int) -> str:
    name, together = board.traits[trait], board.classical_agreement[trait]
    if np.isnan(together):
        return f"Everyone has the same classical score on {name}, so only the model tells people apart."
    text = f"On {name}, counting points and the model’s scores correlate {figure(together)}."
    if board.truth:
        return (
            f"{text} Their true reliabilities are {figure(board.truth.classical_reliabilities[trait])} "
            f"and {figure(board.truth.reliabilities[trait])}."
        )
    return (
        f"{text} The model also weighs each statement by its loading, and allows for what it was up against."
    )


def loadings(fit: Fit) -> str:
    columns = fit.item_columns()
    on = {
        item: (loading, flag)
        for item, loading, flag in zip(columns["item"], columns["loading"], columns["flag"], strict=True)
        if np.isfinite(loading)
    }
    sizes = np.abs([loading for loading, _ in on.values()])
    against = [item for item, (_, flag) in on.items() if flag]
    verdict = (
        f"The answers contradict the key of {listed(against)}." if against else "None contradicts its key."
    )
    return (
        f"The median loading is {figure(float(np.median(sizes)))} in size, and "
        f"{np.sum(sizes < WEAK_LOADING)} of {counted(len(on), 'statement')} load under {WEAK_LOADING:.2f}. "
        f"{verdict}"
    )


def locations(fit: Fit) -> str:
    columns = fit.item_columns()
    intercepts = np.asarray(columns["intercept"])
    top = int(np.nanargmax(intercepts))
    lead = (
        "A pair’s thresholds mark where the answer moves one step toward its second statement."
        if fit.form.all_pairs
        else "An intercept is a statement’s appeal beside the others in its block."
    )
    return (
        f"{lead} In a one-sided block most people answer alike, so it tells less. The most one-sided is "
        f"block {columns['block'][top]}, where {columns['item'][top]} lies {figure(intercepts[top])} SD "
        "above the block’s mean."
    )


def profile(scores: Scores, row: int) -> str:
    if not scores.answered[row]:
        return "This respondent answered nothing. These are the population’s mean and spread, not scores."
    values, margins = scores.values[row], Z_95 * scores.errors[row]
    parts = [
        f"{side} average on "
        f"{listed([scores.traits[at] for at in np.argsort(-sign * values) if clear[at]], 5)}"
        for side, sign in (("above", 1), ("below", -1))
        if (clear := sign * values > margins).any()
    ]
    text = (
        f"Clearly {', and clearly '.join(parts)}." if parts else "No score differs clearly from the average."
    )
    return f"{text} Each bar holds the true score with 95% probability."


def compared_reliability(comparison: Comparison) -> str:
    gains = comparison.reliabilities[0] - comparison.reliabilities[1]
    most = int(np.abs(gains).argmax())
    if abs(gains[most]) < 0.005:
        return "The two fits are equally reliable on every trait."
    this, other = comparison.reliabilities.mean(axis=1)
    return (
        f"Mean reliability is {figure(this)} in this fit and {figure(other)} in the other. They differ most "
        f"on {comparison.traits[most]}, where this one is {figure(abs(gains[most]))} "
        f"{'higher' if gains[most] > 0 else 'lower'}."
    )


def compared_scores(comparison: Comparison, trait: int) -> str:
    return (
        f"Over the {counted(comparison.respondents, 'id')} in both fits, the scores on "
        f"{comparison.traits[trait]} correlate {figure(comparison.score_correlations[trait], 3)}, and "
        f"typically differ by {figure(comparison.score_distances[trait])} SD."
    )


def compared_loadings(comparison: Comparison) -> str:
    distances = np.abs(comparison.loadings[0] - comparison.loadings[1])
    return (
        f"The loadings of the {counted(len(distances), 'statement')} in both fits differ by "
        f"{figure(distances.mean())} on average, and most for {comparison.items[distances.argmax()]}, by "
        f"{figure(distances.max())}."
    )


def _range(values: Floats, traits: tuple[str, ...]) -> str:
    low, high = values.argmin(), values.argmax()
    return f"from {figure(values[low])} ({traits[low]}) to {figure(values[high])} ({traits[high]})"
