from typing import Any

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.fitting.models import Fit
from apps.jobs.api import JobSerializer
from apps.projects.scoping import ScopedField, ScopedSerializer, ScopedViewSet
from apps.responses.models import ResponseSet
from apps.scoring import actions
from apps.scoring.models import Key, ScoreSet
from apps.scoring.profiles import profile_of
from apps.scoring.uploads import FileToScore
from apps.uploads.importing import ImportSerializer, import_in_one_call
from apps.web.downloads import download, table_download, table_schema
from forcedchoice.tables import ResponseOptions
from forcedchoice.tables.layouts import LAYOUTS

MAX_ANSWERS = 10_000


class KeySerializer(ScopedSerializer[Key]):
    class Meta:
        model = Key
        exclude = ["format", "job"]
        read_only_fields = ["project", "form", "fit"]


class FreezeSerializer(serializers.Serializer[Any]):
    fit = ScopedField[Fit](queryset=Fit.objects.all())
    name = serializers.CharField(max_length=200)
    norm_group = ScopedField[ResponseSet](
        queryset=ResponseSet.objects.all(),
        required=False,
        allow_null=True,
        help_text="A response set of the same form. Default: the fit's own respondents.",
    )


class PersonSerializer(serializers.Serializer[Any]):
    answers = serializers.DictField(
        help_text='One row of a responses file, such as {"b1": 2, "b2": 5}. Absent or null is skipped.'
    )
    layout = serializers.ChoiceField(LAYOUTS, default=None, help_text="Default: from the answers' names.")

    def validate_answers(self, answers: dict[str, Any]) -> dict[str, str]:
        if len(answers) > MAX_ANSWERS:
            raise serializers.ValidationError(f"Give at most {MAX_ANSWERS:,} answers.")
        return {name: "" if answer is None else str(answer) for name, answer in answers.items()}


class TraitResultSerializer(serializers.Serializer[Any]):
    score = serializers.FloatField()
    se = serializers.FloatField()
    percentile = serializers.FloatField(allow_null=True)
    sten = serializers.IntegerField(allow_null=True)
    t = serializers.FloatField(allow_null=True)
    t_low = serializers.FloatField(allow_null=True, help_text="The 95% interval of the T score.")
    t_high = serializers.FloatField(allow_null=True)


class ProfileSerializer(serializers.Serializer[Any]):
    traits = serializers.DictField(child=TraitResultSerializer())
    blocks_answered = serializers.IntegerField()
    warnings = serializers.ListField(child=serializers.CharField(), help_text="Those of the key's fit.")


class KeyViewSet(mixins.DestroyModelMixin, ScopedViewSet[Key]):
    """Fits frozen with norms, which score new people the same way for good."""

    queryset = Key.objects.select_related("job", "created_by")
    serializer_class = KeySerializer
    id_filters = ("project", "form", "fit")
    viewer_actions = ("score",)

    @extend_schema(request=FreezeSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Freezes a fit. The job's `result_id` is the key."""
        job = actions.freeze_fit(user=self.user, **self.validated(FreezeSerializer))
        return Response(JobSerializer(job).data, status=202)

    def perform_destroy(self, instance: Key) -> None:
        actions.delete_with_job(instance)

    @extend_schema(request=PersonSerializer, responses=ProfileSerializer)
    @action(detail=True, methods=["post"])
    def score(self, request: Request, pk: str) -> Response:
        """Scores one person at once, and stores nothing."""
        key = self.get_object()
        scored = actions.score_person(key, **self.validated(PersonSerializer))
        traits = {result.trait: result for result in profile_of(scored, key.load().norms, 0)}
        plain = f"{key.fit_coding().note} These answers were read in the plain coding."
        warnings = [*key.warnings, plain] if key.coding else key.warnings
        profile = {"traits": traits, "blocks_answered": scored.scores.answered[0], "warnings": warnings}
        return Response(ProfileSerializer(profile).data)

    @table_schema
    @action(detail=True)
    def norms(self, request: Request, pk: str) -> FileResponse:
        """The norm table: each trait's mean, SD and sten boundaries."""
        key = self.get_object()
        return table_download(request, key.load().norms.columns(), f"{key} norms")

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True)
    def download(self, request: Request, pk: str) -> FileResponse:
        """Unzipped, a folder for `fcweb score`."""
        key = self.get_object()
        return download(actions.key_archive(key), f"{key}.zip")


class ScoreSetSerializer(ScopedSerializer[ScoreSet]):
    class Meta:
        model = ScoreSet
        fields = ["id", "project", "key", "response_set", "created_by", "created_at"]
        read_only_fields = ["project"]


class FileToScoreSerializer(ImportSerializer):
    key = ScopedField[Key](queryset=Key.objects.all())
    options_class = ResponseOptions


class ScoreSetViewSet(mixins.DestroyModelMixin, ScopedViewSet[ScoreSet]):
    """Response sets scored with a key."""

    queryset = ScoreSet.objects.select_related("job", "created_by", "response_set")
    serializer_class = ScoreSetSerializer
    id_filters = ("project", "key", "response_set")

    @extend_schema(responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Scores a stored response set. The job's `result_id` is the score set."""
        job = actions.score_response_set(user=self.user, **self.validated(ScoreSetSerializer))
        return Response(JobSerializer(job).data, status=202)

    def perform_destroy(self, instance: ScoreSet) -> None:
        actions.delete_with_job(instance)

    @extend_schema(request={"multipart/form-data": FileToScoreSerializer}, responses={201: JobSerializer})
    @action(detail=False, methods=["post"])
    def upload(self, request: Request) -> Response:
        """Imports a file of responses and scores it. The job's `result_id` is the score set."""
        body = self.validated(FileToScoreSerializer)
        key = body["key"]
        # No preview shows the answers here, and the wrong coding would mirror every score.
        if not body.get("mapping"):
            key.fit_coding().require_stated(body["options"].model_fields_set)
        return import_in_one_call(FileToScore(key), self, body, represent=JobSerializer)

    @table_schema
    @action(detail=True)
    def download(self, request: Request, pk: str) -> FileResponse:
        """The table that `fcweb score` writes."""
        score_set = self.get_object()
        return table_download(request, score_set.load().columns(), f"{score_set} scores")
