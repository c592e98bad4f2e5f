from typing import Any

from rest_framework import serializers

from apps.assembly.models import Curve, Form, Point
from apps.assembly.uploads import FormOptions
from apps.items.models import Bank, DesirabilityContext
from apps.projects.models import Project
from apps.projects.scoping import ScopedField, ScopedSerializer
from apps.uploads.importing import ImportSerializer
from apps.web.serializers import OptionsSerializer
from forcedchoice.assembly.options import MAX_BLOCKS, AssemblyOptions, CurveOptions


class FormSerializer(ScopedSerializer[Form]):
    summary = serializers.DictField(source="summary.report", read_only=True, help_text="As in summary.json.")

    class Meta:
        model = Form
        read_only_fields = [
            "id",
            "project",
            "categories",
            "bank",
            "context",
            "job",
            "edited_from",
            "parallel_to",
            "created_by",
            "created_at",
        ]
        fields = ["name", *read_only_fields, "summary"]


class FullFormSerializer(FormSerializer):
    blocks = serializers.ListField(
        child=serializers.DictField(), source="content.form.blocks", read_only=True
    )
    correlations = serializers.DictField(source="content.form.correlations", read_only=True, allow_null=True)

    class Meta(FormSerializer.Meta):
        fields = [*FormSerializer.Meta.fields, "blocks", "correlations"]


class FormUploadSerializer(ImportSerializer):
    options_class = FormOptions
    project = ScopedField[Project](queryset=Project.objects.all())


class AssemblySerializer(OptionsSerializer):
    options_class: type[AssemblyOptions] = AssemblyOptions
    bank = ScopedField[Bank](queryset=Bank.objects.all())
    name = serializers.CharField(max_length=200, default="", allow_blank=True)

    def get_fields(self) -> dict[str, Any]:
        # Declared here, because a serializer has a `context` of its own.
        ratings = DesirabilityContext.objects.all()
        note = "Desirability ratings to use in place of the bank's own values."
        return super().get_fields() | {
            "context": ScopedField(queryset=ratings, default=None, allow_null=True, help_text=note)
        }


class NewCurveSerializer(AssemblySerializer):
    options_class = CurveOptions
    omitted = ("forms",)


class EditSerializer(serializers.Serializer[Any]):
    block = serializers.CharField()
    position = serializers.IntegerField(min_value=1, default=1)
    item = serializers.CharField(default=None, allow_null=True, help_text="Without it, the block is removed.")


class DraftSerializer(serializers.Serializer[Any]):
    edits = serializers.ListField(child=EditSerializer(), default=list, max_length=4 * MAX_BLOCKS)
    bank = ScopedField[Bank](
        queryset=Bank.objects.all(), default=None, help_text="For a form without its own."
    )


class EditsSerializer(DraftSerializer):
    name = serializers.CharField(max_length=200, default="", allow_blank=True)


class PlaceSerializer(DraftSerializer):
    block = serializers.CharField()
    position = serializers.IntegerField(min_value=1)
    search = serializers.CharField(default="", allow_blank=True)


class SuggestionSerializer(serializers.Serializer[Any]):
    item = serializers.CharField(source="statement.item")
    trait = serializers.CharField(source="statement.trait")
    text = serializers.CharField(source="statement.text")
    exchanged_with = serializers.CharField(allow_null=True, help_text="The block that it would come from.")
    mean_reliability = serializers.FloatField(source="prediction.mean_reliability")
    reliability = serializers.DictField(source="prediction.reliability")
    person_mean_recovery = serializers.FloatField(source="prediction.person_mean_recovery")
    broken_rules = serializers.ListField(child=serializers.CharField())


class PointSerializer(serializers.ModelSerializer[Point]):
    summary = serializers.DictField(source="summary.report", read_only=True, allow_null=True)

    class Meta:
        model = Point
        read_only_fields = ["id", "value", "kept_as"]
        fields = [*read_only_fields, "summary"]


class CurveSerializer(ScopedSerializer[Curve]):
    options = serializers.DictField(source="stored_options", read_only=True)
    points = PointSerializer(many=True, read_only=True)

    class Meta:
        model = Curve
        read_only_fields = ["id", "project", "name", "bank", "context", "created_by", "created_at"]
        fields = [*read_only_fields, "options", "points"]


class KeepSerializer(serializers.Serializer[Any]):
    value = serializers.FloatField(help_text="The value of the point whose form to keep.")
