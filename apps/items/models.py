from collections.abc import Sequence
from dataclasses import fields
from typing import Any, ClassVar, Self

import numpy as np
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.projects.access import Row
from apps.projects.models import ProjectObject
from forcedchoice import bank as core
from forcedchoice.desirability import with_means
from forcedchoice.errors import InputError
from forcedchoice.responses import Ratings
from forcedchoice.tables.storage import pack_answers, unpack_answers

STATEMENT_FIELDS = tuple(field.name for field in fields(core.Statement))


class Bank(ProjectObject):
    name = models.CharField(max_length=200)
    # As uploaded or calibrated, so they may cover other traits than the statements now have.
    correlation_traits = models.JSONField(default=list, editable=False)
    correlation_values = models.JSONField(default=list, editable=False)
    revision = models.PositiveIntegerField(default=1, editable=False, help_text="Rises with every change.")
    changed_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("items:statements", args=[self.pk])

    def load(self, context: "DesirabilityContext | None" = None) -> core.Bank:
        """With a context, its mean ratings are the desirability."""
        statements = tuple(core.Statement(**values) for values in self.statements.values(*STATEMENT_FIELDS))
        content = core.Bank(statements, self.correlations(core.traits_of(statements)))
        return context.applied_to(content) if context else content

    def traits(self) -> list[str]:
        firsts = self.statements.values("trait").annotate(first=models.Min("position")).order_by("first")
        return [row["trait"] for row in firsts]

    def correlations(self, traits: Sequence[str]) -> core.Correlations | None:
        """A trait that was added after the correlations counts as independent of the others."""
        known = [trait for trait in traits if trait in self.correlation_traits]
        if not known:
            return None
        stored = core.Correlations.from_matrix(self.correlation_traits, np.array(self.correlation_values))
        places = [traits.index(trait) for trait in known]
        matrix = np.eye(len(traits))
        matrix[np.ix_(places, places)] = stored.matrix(known)
        return core.Correlations.from_matrix(traits, matrix)

    def known_correlations(self) -> core.Correlations:
        if known := self.correlations(self.traits()):
            return known
        raise InputError("This bank has no trait correlations.")


class Statement(models.Model):
    """The row of a `forcedchoice.bank.Statement`, which alone decides what is valid."""

    bank = models.ForeignKey(Bank, models.CASCADE, related_name="statements")
    position = models.PositiveIntegerField(editable=False)
    revision = models.PositiveIntegerField(editable=False, help_text="The bank's when this last changed.")
    # SQLite ignores letter case in ASCII only, so searches run on a folded copy.
    search_text = models.TextField(editable=False)

    item = models.TextField(help_text="The name that heads this statement's column in files of answers.")
    trait = models.TextField()
    text = models.TextField(blank=True)
    keying = models.SmallIntegerField(
        null=True,
        blank=True,
        choices=[(1, "Positive"), (-1, "Negative")],
        help_text="Default: as the loading.",
    )
    loading = models.FloatField(null=True, blank=True, help_text="Standardised, between −1 and 1.")
    loading_se = models.FloatField("standard error of the loading", null=True, blank=True)
    intercept = models.FloatField(default=0, blank=True, help_text="The mean utility.")
    uniqueness = models.FloatField(null=True, blank=True, help_text="Default: 1 − loading².")
    desirability = models.FloatField(null=True, blank=True, help_text="On the scale of the bank's others.")
    enemies = models.JSONField(default=list, blank=True)
    alpha = models.FloatField(null=True, blank=True, help_text="Ideal-point discrimination.")
    delta = models.FloatField(null=True, blank=True, help_text="Ideal-point location.")
    tau = models.FloatField(null=True, blank=True, help_text="Ideal-point threshold.")
    tags = models.JSONField(default=dict, blank=True)

    project_path = "bank__project"

    class Meta:
        ordering = ["bank_id", "position"]
        constraints = [models.UniqueConstraint(fields=["bank", "item"], name="one_statement_per_name")]

    def __str__(self) -> str:
        return self.item

    def get_absolute_url(self) -> str:
        return reverse("items:edit-statement", args=[self.pk])

    @property
    def key(self) -> int:
        return self.load().key

    @property
    def tag_pairs(self) -> list[tuple[str, str]]:
        # In a template, `tags.items` would find a tag named "items".
        return list(self.tags.items())

    @property
    def against_key(self) -> bool:
        return (self.keying or 0) * (self.loading or 0) < 0

    def load(self) -> core.Statement:
        return core.Statement(**{name: getattr(self, name) for name in STATEMENT_FIELDS})


class RatingsManager(models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().defer("packed")


class StoredRatings(ProjectObject):
    """Rating-scale answers to a bank's statements. They never change, and are deleted with their row."""

    name = models.CharField(max_length=200)
    people = models.PositiveIntegerField(editable=False)
    statements = models.PositiveIntegerField(editable=False)
    categories = models.PositiveSmallIntegerField(editable=False)
    packed = models.BinaryField()

    objects: ClassVar[RatingsManager[Self]] = RatingsManager()

    class Meta(ProjectObject.Meta):
        abstract = True
        base_manager_name = "objects"

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def fields_for(bank: Bank, user: User, name: str, ratings: Ratings) -> dict[str, Any]:
        return {
            "project_id": bank.project_id,
            "bank": bank,
            "created_by": user,
            "name": name,
            "people": len(ratings.ids),
            "statements": len(ratings.items),
            "categories": ratings.categories,
            "packed": pack_answers(ratings),
        }

    def load(self) -> Ratings:
        return unpack_answers(bytes(self.packed), Ratings)


class DesirabilityContext(StoredRatings):
    """Raters' judgements of a bank's statements for one setting, such as a given job."""

    bank = models.ForeignKey(Bank, models.CASCADE, related_name="contexts")
    means = models.JSONField(editable=False, help_text="Each rated statement's mean.")
    reliability = models.FloatField(null=True, editable=False, help_text="The reliability of the means.")

    def get_absolute_url(self) -> str:
        return reverse("items:context", args=[self.pk])

    def applied_to(self, bank: core.Bank) -> core.Bank:
        return with_means(bank, self.means)
