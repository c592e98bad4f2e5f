from typing import Any

from rest_framework import serializers

from apps.items.contexts import AgreementOptions
from apps.items.models import STATEMENT_FIELDS, Bank, DesirabilityContext, Statement
from apps.items.uploads import RevisionOptions
from apps.projects.models import Project
from apps.projects.scoping import ScopedField, ScopedSerializer
from apps.uploads.importing import ImportSerializer
from apps.web.serializers import OptionsSerializer
from forcedchoice.tables import RatingOptions, TableOptions

RATINGS_FIELDS = [
    "id",
    "project",
    "bank",
    "name",
    "people",
    "statements",
    "categories",
    "created_by",
    "created_at",
]


def revision_field(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=2**31 - 1, help_text=help_text)


class BankSerializer(ScopedSerializer[Bank]):
    statements = serializers.SerializerMethodField()

    class Meta:
        model = Bank
        read_only_fields = [
            *("id", "project", "statements", "correlation_traits", "correlation_values", "revision"),
            *("created_by", "created_at", "changed_at"),
        ]
        fields = ["name", *read_only_fields]

    def get_statements(self, bank: Bank) -> int:
        return getattr(bank, "size", None) or bank.statements.count()


class NewBankSerializer(ImportSerializer):
    project = ScopedField[Project](queryset=Project.objects.all())
    pool = serializers.BooleanField(default=False, help_text="The statements have no traits yet.")


class RevisedBankSerializer(ImportSerializer):
    options_class: type[TableOptions] = RevisionOptions
    revision = revision_field("The bank's revision when you last read it.")


class CorrelationsSerializer(ImportSerializer):
    pass


class RatingsImportSerializer(ImportSerializer):
    options_class = RatingOptions
    bank = ScopedField[Bank](queryset=Bank.objects.all())


class StatementSerializer(ScopedSerializer[Statement]):
    enemies = serializers.ListField(child=serializers.CharField(), required=False)
    tags = serializers.DictField(child=serializers.CharField(), required=False)

    class Meta:
        model = Statement
        fields = ["id", "bank", "revision", *STATEMENT_FIELDS]
        validators: list[Any] = []  # The action checks names, and ignores their letter case.

    def to_internal_value(self, data: Any) -> Any:
        values = super().to_internal_value(data)
        if unknown := [key for key in data if key not in (*self.fields, "id", "bank")]:
            raise serializers.ValidationError({key: ["There is no such field."] for key in unknown})
        return values


class StatementChangeSerializer(StatementSerializer):
    revision = revision_field("The statement's revision when you read it.")

    class Meta(StatementSerializer.Meta):
        fields = ["revision", *STATEMENT_FIELDS]
        extra_kwargs = {"item": {"required": False}, "trait": {"required": False}}


class ContextSerializer(ScopedSerializer[DesirabilityContext]):
    class Meta:
        model = DesirabilityContext
        fields = read_only_fields = [*RATINGS_FIELDS, "reliability", "means"]


class AgreementSerializer(OptionsSerializer):
    options_class = AgreementOptions


class AcceptanceSerializer(serializers.Serializer[Any]):
    revision = revision_field("The revision that came with the changes.")
    keep = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Statements to leave as they are."
    )
    keep_correlations = serializers.BooleanField(default=False)


class ChangesSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField(help_text="The bank's.")
    statements = serializers.ListField(child=serializers.DictField())
    correlations = serializers.ListField(child=serializers.DictField())
    added = serializers.IntegerField()
    changed = serializers.IntegerField()
    removed = serializers.IntegerField()
    unchanged = serializers.IntegerField()
