"""Where uploaded banks, correlations and desirability ratings go."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from pydantic import Field

from apps.items import actions
from apps.items.changes import compare, merged
from apps.items.models import Bank, DesirabilityContext
from apps.projects.models import Project
from apps.uploads.kinds import register
from apps.uploads.tables import BankKind, CorrelationsKind, RatingsKind
from forcedchoice import bank as core
from forcedchoice.calibration.options import UNASSIGNED
from forcedchoice.responses import Ratings
from forcedchoice.tables import Imported, Table, TableOptions, bank_from_table


@register
class NewBank(BankKind[Project]):
    slug = "bank"
    title = "Upload an item bank"
    target_model = Project

    def save(self, imported: Imported[core.Bank], options: Any, name: str, user: User) -> Bank:
        return actions.create_bank(self.target, user, name, imported.value)


@register
class NewPool(NewBank):
    slug = "pool"
    title = "Upload statements without traits"
    about = (
        "One row per statement, with the columns item and text. Next, upload a pilot's answers and explore "
        "them to find the traits."
    )

    def read(self, table: Table, options: Any) -> Imported[core.Bank]:
        return bank_from_table(table, options, UNASSIGNED)


class RevisionOptions(TableOptions):
    keep_absent: bool = Field(
        False,
        title="Keep what the file lacks",
        description="Statements and columns that are not in the file stay as they are, and are not removed.",
    )


@register
class RevisedBank(BankKind[Bank]):
    slug = "bank-revision"
    title = "Upload a new version"
    target_model = Bank
    named = False
    options_class = RevisionOptions
    preview_template = "items/revision_preview.html"

    @cached_property
    def current(self) -> core.Bank:
        return self.target.load()

    def version(self) -> int:
        return self.target.revision

    def read(self, table: Table, options: Any) -> Imported[core.Bank]:
        imported = bank_from_table(table, options, UNASSIGNED if self.current.traits == (UNASSIGNED,) else "")
        if not options.keep_absent:
            return imported
        absent = [name for name, column in self.match(table, options).columns.items() if column is None]
        return replace(imported, value=merged(self.current, imported.value, absent))

    def summary(self, value: core.Bank) -> dict[str, Any]:
        changes = compare(self.current, value)
        counts = {name: getattr(changes, name) for name in ("added", "changed", "removed", "unchanged")}
        return counts | {"changes": changes.records()["statements"]}

    def preview(self, value: core.Bank) -> dict[str, Any]:
        return {"changes": compare(self.current, value)}

    def save(self, imported: Imported[core.Bank], options: Any, name: str, user: User) -> Bank:
        return actions.revise_bank(self.target, imported.value, self.target.revision)


@register
class BankCorrelations(CorrelationsKind[Bank]):
    slug = "correlations"
    title = "Upload trait correlations"
    target_model = Bank

    def version(self) -> int:
        return self.target.revision

    def traits(self) -> Sequence[str]:
        return self.target.traits()

    def save(self, imported: Imported[core.Correlations], options: Any, name: str, user: User) -> Bank:
        content = replace(self.target.load(), correlations=imported.value)
        return actions.revise_bank(self.target, content, self.target.revision)


class BankRatings(RatingsKind[Bank]):
    target_model = Bank

    def load_statements(self) -> Sequence[core.Statement]:
        return self.target.load().statements


@register
class DesirabilityRatings(BankRatings):
    slug = "desirability"
    title = "Upload desirability ratings"
    about = (
        "One row per rater and one column per statement, or the other way round. A higher rating means more "
        "desirable. Name the ratings after their context, such as General or Nurse."
    )

    def save(self, imported: Imported[Ratings], options: Any, name: str, user: User) -> DesirabilityContext:
        return actions.create_context(self.target, user, name, imported.value)
