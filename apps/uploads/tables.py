"""How each table is read and previewed, for the kinds of upload to build on."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from apps.uploads.kinds import Kind, Target
from forcedchoice import tables
from forcedchoice.arrays import Columns
from forcedchoice.bank import Bank, Correlations, Statement
from forcedchoice.form import Form
from forcedchoice.responses import Answers, Ratings, Responses
from forcedchoice.tables import Imported, RatingOptions, ResponseOptions, Table, TableOptions, examples
from forcedchoice.tables.correlations import match_correlations
from forcedchoice.tables.forms import FORM_COLUMNS
from forcedchoice.tables.layouts import possible_layouts
from forcedchoice.tables.ratings import match_ratings
from forcedchoice.tables.records import Match
from forcedchoice.tables.responses import match_responses
from forcedchoice.tables.statements import BANK_COLUMNS, match_statements

SHOWN = 6


class BankKind(Kind[Target, Bank]):
    table = "bank"
    about = (
        "One row per statement, with the columns item and trait. Add text, keying, loading, intercept, "
        "desirability and enemies where you have them. Other columns are kept as tags."
    )
    preview_template = "uploads/previews/bank.html"

    def match(self, table: Table, options: TableOptions) -> Match:
        return match_statements(table, options, BANK_COLUMNS)

    def read(self, table: Table, options: Any) -> Imported[Bank]:
        return tables.bank_from_table(table, options)

    def summary(self, value: Bank) -> dict[str, Any]:
        return {
            "statements": len(value.statements),
            "traits": len(value.traits),
            "with_loadings": sum(statement.loading is not None for statement in value.statements),
            "with_desirability": sum(statement.desirability is not None for statement in value.statements),
        }

    def preview(self, value: Bank) -> dict[str, Any]:
        return {"statements": value.statements[:SHOWN]}

    def templates(self) -> Mapping[str, Columns]:
        return {"bank": examples.bank_template()}


class CorrelationsKind(Kind[Target, Correlations]):
    table = "correlations"
    about = "One row per trait: its name, then one column per trait. Either triangle is enough."
    preview_template = "uploads/previews/correlations.html"
    named = False

    @abstractmethod
    def traits(self) -> Sequence[str]:
        """The traits that the matrix must cover."""

    def match(self, table: Table, options: TableOptions) -> Match:
        return match_correlations(table, options)

    def read(self, table: Table, options: Any) -> Imported[Correlations]:
        return tables.correlations_from_table(table, options, self.traits())

    def summary(self, value: Correlations) -> dict[str, Any]:
        return {"traits": len(value.traits)}

    def preview(self, value: Correlations) -> dict[str, Any]:
        traits = value.traits[:30]
        return {"traits": traits, "matrix": list(zip(traits, value.matrix(traits).tolist(), strict=True))}

    def templates(self) -> Mapping[str, Columns]:
        return {"correlations": examples.correlations_template(self.traits() or ["Trait"])}


class FormKind(Kind[Target, Form]):
    table = "form"
    about = (
        "One row per statement in a block, with the columns block, position, item, trait and either keying "
        "or loading. Blocks hold 2 to 4 statements. A bank's other columns may follow."
    )
    preview_template = "uploads/previews/form.html"

    def match(self, table: Table, options: TableOptions) -> Match:
        return match_statements(table, options, FORM_COLUMNS)

    def read(self, table: Table, options: Any) -> Imported[Form]:
        return tables.form_from_table(table, options)

    def summary(self, value: Form) -> dict[str, Any]:
        return {
            "blocks": len(value.blocks),
            "statements": len(value.statements),
            "traits": len(value.traits),
            "mixed_keyed_blocks": sum(block.mixed_keyed for block in value.blocks),
        }

    def preview(self, value: Form) -> dict[str, Any]:
        return {"blocks": value.blocks[: SHOWN // 2]}

    def templates(self) -> Mapping[str, Columns]:
        return {"form": examples.form_template()}


class RatingsKind(Kind[Target, Ratings]):
    table = "ratings"
    about = (
        "One row per person and one column per statement, named as in the bank, or the other way round. "
        "Do not reverse-score the answers."
    )
    options_class = RatingOptions
    preview_template = "uploads/previews/ratings.html"

    @abstractmethod
    def load_statements(self) -> Sequence[Statement]: ...

    @cached_property
    def statements(self) -> Sequence[Statement]:
        return self.load_statements()

    def match(self, table: Table, options: RatingOptions) -> Match:
        return match_ratings(table, self.statements, options)

    def read(self, table: Table, options: Any) -> Imported[Ratings]:
        return tables.ratings_from_table(table, self.statements, options)

    def summary(self, value: Ratings) -> dict[str, Any]:
        return {"people": len(value.ids), "statements": len(value.items)} | _scale_summary(value)

    def preview(self, value: Ratings) -> dict[str, Any]:
        person = tables.fullest_respondent(value)
        by_item = {statement.item: statement for statement in self.statements}
        given = zip(value.items[:SHOWN], value.answers[person].tolist(), strict=False)
        return {"respondent": value.ids[person], "given": [(by_item[item], code) for item, code in given]}

    def templates(self) -> Mapping[str, Columns]:
        return {"ratings": examples.ratings_template(self.statements)}


class ResponsesKind(Kind[Target, Responses]):
    table = "responses"
    about = (
        "One row per respondent, with an id and the answers as graded pairs, ranks, most and least, or "
        "pairwise comparisons. An empty cell is a skipped answer. Other columns, such as groups, are kept."
    )
    options_class = ResponseOptions
    preview_template = "uploads/previews/responses.html"

    @abstractmethod
    def load_form(self) -> Form: ...

    @abstractmethod
    def categories(self) -> int:
        """Those that the form was made or fitted with."""

    @cached_property
    def form(self) -> Form:
        return self.load_form()

    def match(self, table: Table, options: ResponseOptions) -> Match:
        return match_responses(table, self.form, options)

    def read(self, table: Table, options: Any) -> Imported[Responses]:
        return tables.responses_from_table(table, self.form, options, self.categories())

    def summary(self, value: Responses) -> dict[str, Any]:
        return {"respondents": len(value.ids), "blocks": len(self.form.blocks)} | _scale_summary(value)

    def preview(self, value: Responses) -> dict[str, Any]:
        person = tables.fullest_respondent(value)
        readings = tables.answers_in_words(self.form, value, person)
        return {"respondent": value.ids[person], "readings": [r for r in readings if r.verdicts][:4]}

    def templates(self) -> Mapping[str, Columns]:
        return {
            layout: examples.responses_template(self.form, layout, self.categories())
            for layout in possible_layouts(self.form)
        }


def _scale_summary(answers: Answers) -> dict[str, Any]:
    scale = {"categories": answers.categories} if answers.categories > 2 else {}
    return scale | {"without_answers": int((~answers.answers.any(axis=1)).sum())}
