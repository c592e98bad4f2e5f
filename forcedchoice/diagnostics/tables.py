"""A fit's tables, as the command writes them and as pages and the API serve them."""

from collections.abc import Callable, Mapping, Sequence

from forcedchoice.arrays import Columns
from forcedchoice.diagnostics.result import Diagnosis
from forcedchoice.tables import correlation_columns
from forcedchoice.thurstonian import Fit

TABLES: dict[str, Callable[[Fit, Diagnosis], Columns]] = {
    "scores": lambda fit, _: fit.scores.columns(),
    "items": lambda fit, _: fit.item_columns(),
    "correlations": lambda fit, _: correlation_columns(fit.correlations),
    "correlation_errors": lambda fit, _: fit.correlation_error_columns(),
    "blocks": lambda fit, found: found.findings.block_columns(fit.form, fit.key.excluded_blocks),
    "residuals": lambda fit, found: found.findings.residual_columns(fit.form),
    "respondents": lambda fit, found: found.respondents.columns(fit.scores),
}
BY_RESPONDENT = ("scores", "respondents")


def with_extras(columns: Columns, extras: Mapping[str, Sequence[str]]) -> Columns:
    """The responses' other columns go last, and never replace one of ours."""
    joined = dict(columns)
    for name, cells in extras.items():
        while name in joined:
            name += "_given"
        joined[name] = cells
    return joined
