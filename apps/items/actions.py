"""Every change to a bank. Each takes the bank's row lock first, so changes never interleave."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from pydantic import ValidationError

from apps.items.models import STATEMENT_FIELDS, Bank, DesirabilityContext, Statement
from apps.projects.models import Project
from forcedchoice import bank as core
from forcedchoice.calibration.pilot import defined
from forcedchoice.desirability import summarise
from forcedchoice.errors import InputError, Problem, listed, problems_of
from forcedchoice.responses import Ratings
from forcedchoice.tables.cells import plain

BATCH = 1000


class Conflict(InputError):
    """The user decided on a version that someone else has changed since."""


@transaction.atomic
def create_bank(project: Project, user: User, name: str, content: core.Bank) -> Bank:
    bank = Bank.objects.create(project=project, created_by=user, name=name)
    _write(bank, content)
    return bank


@transaction.atomic
def revise_bank(bank: Bank, content: core.Bank, revision: int) -> Bank:
    """Makes the bank equal `content`, if it is still at the `revision` that the user reviewed.

    Content without correlations leaves the bank's own in place.
    """
    _lock(bank)
    require_revision(bank, revision)
    _next_revision(bank)
    _write(bank, content)
    return bank


def require_revision(bank: Bank, revision: int) -> None:
    if bank.revision != revision:
        raise Conflict("The bank has changed since you last saw it. Review the changes again.")


def rename_bank(bank: Bank, name: str) -> Bank:
    bank.name = name
    bank.save(update_fields=["name"])
    return bank


def check_statement(bank: Bank, values: Mapping[str, Any], row: Statement | None = None) -> core.Statement:
    """The statement that `values` would add to the bank, or turn `row` into."""
    kept = {name: getattr(row, name) for name in STATEMENT_FIELDS} if row else {}
    try:
        statement = core.Statement(**kept | dict(values))
    except ValidationError as error:
        raise InputError("Check the statement.", problems_of(error)) from None
    others = dict(bank.statements.exclude(pk=row.pk if row else 0).values_list("item", "trait"))
    problems = []
    if row and statement.item != row.item:
        problems.append(Problem("A name cannot change, as ratings and forms refer to it.", column="item"))
    elif not row and plain(statement.item) in map(plain, others):
        problems.append(Problem("The bank already has a statement of this name.", column="item"))
    new_enemies = [enemy for enemy in statement.enemies if enemy not in kept.get("enemies", ())]
    if unknown := [enemy for enemy in new_enemies if enemy not in others]:
        problems.append(Problem(f"The bank has no other statement {listed(unknown)}.", column="enemies"))
    if problems:
        raise InputError("Check the statement.", problems)
    # A slip of letter case must not start a new trait.
    spellings = {plain(trait): trait for trait in set(others.values())}
    return replace(statement, trait=spellings.get(plain(statement.trait), statement.trait))


@transaction.atomic
def add_statement(bank: Bank, values: Mapping[str, Any]) -> Statement:
    _next_revision(bank)
    last = bank.statements.aggregate(last=Max("position", default=-1))["last"]
    row = _row(bank, check_statement(bank, values), last + 1, bank.revision)
    row.save()
    return row


@transaction.atomic
def update_statement(row: Statement, values: Mapping[str, Any], revision: int) -> Statement:
    """`revision` is the statement's when the user read it."""
    bank = row.bank
    _next_revision(bank)
    current = bank.statements.filter(pk=row.pk, revision=revision).first()
    if current is None:
        raise Conflict("Someone else has changed this statement since you read it.")
    updated = _row(bank, check_statement(bank, values, current), current.position, bank.revision)
    updated.pk = row.pk
    updated.save()
    return updated


@transaction.atomic
def delete_statement(row: Statement) -> None:
    bank = row.bank
    _next_revision(bank)
    if not bank.statements.exclude(pk=row.pk).exists():
        raise InputError("A bank needs at least one statement. Delete the bank instead.")
    row.delete()
    for other in bank.statements.exclude(enemies=[]):
        if row.item in other.enemies:
            other.enemies.remove(row.item)
            other.revision = bank.revision
            other.save()


@transaction.atomic
def create_context(bank: Bank, user: User, name: str, ratings: Ratings) -> DesirabilityContext:
    _lock(bank)
    if plain(name) in map(plain, bank.contexts.values_list("name", flat=True)):
        raise InputError(f"This bank already has a context named {name}. Choose another name.")
    summary = summarise(ratings)
    return DesirabilityContext.objects.create(
        **DesirabilityContext.fields_for(bank, user, name, ratings),
        means=summary.means_by_item(),
        reliability=defined(summary.mean_reliability),
    )


def _lock(bank: Bank) -> None:
    bank.refresh_from_db(from_queryset=Bank.objects.select_for_update())


def _next_revision(bank: Bank) -> None:
    _lock(bank)
    bank.revision += 1
    bank.changed_at = timezone.now()
    bank.save(update_fields=["revision", "changed_at"])


def _write(bank: Bank, content: core.Bank) -> None:
    """Unchanged statements keep their revision, so that an edit in progress on one of them still saves."""
    old = {row.item: row for row in bank.statements.all()}
    rows = []
    for position, statement in enumerate(content.statements):
        row = old.pop(statement.item, None)
        if row is None or row.load() != statement:
            rows.append(_row(bank, statement, position, bank.revision))
        elif row.position != position:
            rows.append(_row(bank, statement, position, row.revision))
    Statement.objects.filter(pk__in=[row.pk for row in old.values()]).delete()
    Statement.objects.bulk_create(
        rows,
        BATCH,
        update_conflicts=True,
        unique_fields=["bank", "item"],
        update_fields=[*STATEMENT_FIELDS, "position", "revision", "search_text"],
    )
    if content.correlations:
        bank.correlation_traits = list(content.correlations.traits)
        bank.correlation_values = list(map(list, content.correlations.values))
        bank.save(update_fields=["correlation_traits", "correlation_values"])


def _row(bank: Bank, statement: core.Statement, position: int, revision: int) -> Statement:
    return Statement(
        bank=bank,
        position=position,
        revision=revision,
        search_text=plain(
            " ".join([statement.item, statement.trait, statement.text, *statement.tags.values()])
        ),
        **{name: getattr(statement, name) for name in STATEMENT_FIELDS},
    )
