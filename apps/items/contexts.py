"""What pages and API both derive from a desirability context."""

from collections.abc import Mapping

from pydantic import BaseModel, Field

from forcedchoice.arrays import Columns
from forcedchoice.desirability import Index, Weights, agreement
from forcedchoice.errors import InputError
from forcedchoice.responses import Ratings

MAX_AGREEMENT_STATEMENTS = 2000


class AgreementOptions(BaseModel):
    index: Index = Field("bp", description="Brennan and Prediger's index, or Gwet's AC.")
    weights: Weights = Field("linear", description="How the credit for a near miss falls with its distance.")


def agreement_columns(ratings: Ratings, query: Mapping[str, object]) -> Columns:
    """The square matrix of agreement, for the options in a URL's query."""
    options = AgreementOptions.model_validate(dict(query.items()))
    if len(ratings.items) > MAX_AGREEMENT_STATEMENTS:
        raise InputError(f"The agreement table is limited to {MAX_AGREEMENT_STATEMENTS:,} statements.")
    matrix = agreement(ratings, ratings.items, options.index, options.weights).round(4)
    corner = "" if "item" in ratings.items else "item"
    return {corner: ratings.items, **dict(zip(ratings.items, matrix, strict=True))}
