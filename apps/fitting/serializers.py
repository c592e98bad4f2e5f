import json
from typing import Any

from pydantic import BaseModel
from rest_framework import serializers

from apps.fitting.actions import FLAGS
from apps.fitting.models import Fit
from apps.projects.scoping import ScopedField, ScopedSerializer
from apps.responses.models import ResponseSet
from apps.web.serializers import OptionsSerializer
from forcedchoice.thurstonian import FitOptions


def as_json(result: BaseModel) -> Any:
    """By way of text, which turns NaN into null."""
    return json.loads(result.model_dump_json())


class FitSerializer(ScopedSerializer[Fit]):
    state = serializers.CharField(source="job.state", read_only=True)
    progress = serializers.FloatField(source="job.progress", read_only=True)
    error = serializers.CharField(source="job.error", read_only=True)
    options = serializers.JSONField(source="stored_options", read_only=True)

    class Meta:
        model = Fit
        read_only_fields = [
            "id",
            "project",
            "response_set",
            "job",
            "refit_of",
            "summary",
            "created_by",
            "created_at",
        ]
        fields = ["name", "state", "progress", "error", "options", *read_only_fields]


class NewFitSerializer(OptionsSerializer):
    options_class = FitOptions
    response_set = ScopedField[ResponseSet](queryset=ResponseSet.objects.all())
    name = serializers.CharField(max_length=200, default="")


class RefitSerializer(OptionsSerializer):
    options_class = FitOptions
    name = serializers.CharField(max_length=200, default="")
    exclude_flagged = serializers.ListField(
        child=serializers.ChoiceField(list(FLAGS)),
        default=list,
        help_text="Also switches off the respondents to whom this fit gave these flags.",
    )


class TraitScoreSerializer(serializers.Serializer[Any]):
    trait = serializers.CharField()
    score = serializers.FloatField()
    se = serializers.FloatField()
    classical = serializers.FloatField()


class RespondentSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(help_text="The row among the scores, from 1.")
    id = serializers.CharField()
    answered = serializers.IntegerField(help_text="Blocks.")
    person_fit = serializers.FloatField(allow_null=True)
    misfit = serializers.BooleanField()
    longest_run = serializers.IntegerField()
    same_answer_share = serializers.FloatField(allow_null=True)
    straight_lining = serializers.BooleanField()
    traits = TraitScoreSerializer(many=True)


class BlockAnswersSerializer(serializers.Serializer[Any]):
    block = serializers.CharField()
    answered = serializers.IntegerField()
    labels = serializers.ListField(help_text="A pair's categories, or orders of the positions A to D.")
    observed = serializers.ListField(help_text="The share of each.")
    expected = serializers.ListField()
    observed_curves = serializers.ListField(help_text="For each comparison, the mean answer in five groups.")
    expected_curves = serializers.ListField()
    curve_errors = serializers.ListField()
    gap = serializers.FloatField()
    p = serializers.FloatField()
    misfits = serializers.BooleanField()


class ComparedTraitSerializer(serializers.Serializer[Any]):
    trait = serializers.CharField()
    reliability = serializers.FloatField()
    other_reliability = serializers.FloatField()
    difference = serializers.FloatField()
    score_correlation = serializers.FloatField(allow_null=True)
    score_distance = serializers.FloatField(allow_null=True, help_text="The root mean square difference.")


class ComparedFitsSerializer(serializers.Serializer[Any]):
    respondents = serializers.IntegerField(help_text="The ids that have answers in both fits.")
    traits = ComparedTraitSerializer(many=True)
