"""The sizes that the Stan engine refuses before any work starts."""

from forcedchoice.errors import InputError

# Every chain holds a few hundred bytes for each comparison, and the parameters' whole covariance.
MAX_COMPARISONS = 3_000_000
MAX_PARAMETERS = 3000


def check_stan_size(comparisons: int, parameters: int) -> None:
    for count, limit, what in (
        (comparisons, MAX_COMPARISONS, "comparisons over all respondents"),
        (parameters, MAX_PARAMETERS, "parameters"),
    ):
        if count > limit:
            raise InputError(
                f"This fit has {count:,} {what}, and Stan's limit is {limit:,}. Use the fast engine."
            )
