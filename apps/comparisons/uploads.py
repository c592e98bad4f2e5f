from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from pydantic import Field

from apps.comparisons.actions import create_parameter_table, create_rating_set
from apps.comparisons.models import ParameterTable, RatingSet
from apps.projects.models import Project
from apps.uploads.kinds import Kind, register
from apps.uploads.tables import SHOWN, RatingsKind
from forcedchoice.arrays import Columns
from forcedchoice.bank import Statement
from forcedchoice.dfit import reading
from forcedchoice.dfit.report import Parameters
from forcedchoice.responses import Ratings
from forcedchoice.tables import Imported, RatingOptions, Table, TableOptions
from forcedchoice.tables.records import Match


class ScaleFileOptions(RatingOptions):
    items: tuple[str, ...] = Field(
        default=(),
        title="Item columns",
        description="A:B stands for those from A to B. Default: numbered columns, such as Q1, Q2, Q3.",
    )


@register
class NewRatingSet(RatingsKind[Project]):
    slug = "rating-set"
    title = "Upload rating-scale answers"
    target_model = Project
    table = "rating-set"
    about = (
        "One row per respondent or rater, and one column per item. No bank is needed. Other columns, such as "
        "the group or the ratee, are kept."
    )
    options_class = ScaleFileOptions

    def load_statements(self) -> Sequence[Statement]:
        """Those of the template. A file brings its own."""
        return [Statement(f"Q{number}", "scale") for number in range(1, 6)]

    def match(self, table: Table, options: Any) -> Match:
        self.statements = reading.item_statements(table, options.items, options)
        return super().match(table, options)

    def read(self, table: Table, options: Any) -> Imported[Ratings]:
        self.statements = reading.item_statements(table, options.items, options)
        return reading.scale_from_table(table, options.items, options)

    def save(self, imported: Imported[Ratings], options: Any, name: str, user: User) -> RatingSet:
        return create_rating_set(self.target, user, name, imported.value)


@register
class NewParameterTable(Kind[Project, Parameters]):
    slug = "parameter-table"
    title = "Upload a table of parameters"
    target_model = Project
    table = "parameters"
    about = (
        "One group's graded response parameters: a row per item, with the columns item, a, b1, b2 and so on."
    )
    preview_template = "comparisons/parameters_preview.html"

    def match(self, table: Table, options: TableOptions) -> Match:
        return reading.match_parameters(table, options)

    def read(self, table: Table, options: TableOptions) -> Imported[Parameters]:
        return reading.parameters_from_table(table, options)

    def summary(self, value: Parameters) -> dict[str, Any]:
        return {"items": len(value.items), "thresholds": value.values.shape[1] - 1}

    def preview(self, value: Parameters) -> dict[str, Any]:
        return {"parameter_rows": value.rows()[:SHOWN]}

    def templates(self) -> Mapping[str, Columns]:
        columns: Columns = {
            "item": ["Q1", "Q2", "Q3"],
            "a": [1.8, 1.2, 2.1],
            "b1": [-1, -1.4, 0.2],
            "b2": [0.6, 0.3, 1.5],
        }
        return {"parameters": columns}

    def save(self, imported: Imported[Parameters], options: Any, name: str, user: User) -> ParameterTable:
        return create_parameter_table(self.target, user, name, imported.value)
