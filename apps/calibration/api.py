from typing import Any, TypeVar

from django.http import FileResponse, Http404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.calibration import actions
from apps.calibration.models import Calibration, Exploration, Pilot
from apps.calibration.uploads import PilotRatings
from apps.items.api import RevisingViewSet, review_schema, upload_schema
from apps.items.serializers import RATINGS_FIELDS, BankSerializer, RatingsImportSerializer
from apps.jobs.api import JobSerializer
from apps.projects.scoping import ScopedField, ScopedSerializer, ScopedViewSet
from apps.uploads.importing import import_in_one_call
from apps.web.downloads import table_download, table_schema
from apps.web.serializers import OptionsSerializer
from forcedchoice.calibration.options import CalibrationOptions, ExplorationOptions, ScaleOptions
from forcedchoice.tables import rating_columns

Analysis = TypeVar("Analysis", Calibration, Exploration)


class PilotSerializer(ScopedSerializer[Pilot]):
    class Meta:
        model = Pilot
        fields = read_only_fields = RATINGS_FIELDS


class CalibrationSerializer(ScopedSerializer[Calibration]):
    class Meta:
        model = Calibration
        fields = read_only_fields = ["id", "project", "bank", "pilot", "outcome", "created_by", "created_at"]


class ExplorationSerializer(ScopedSerializer[Exploration]):
    class Meta:
        model = Exploration
        fields = read_only_fields = CalibrationSerializer.Meta.fields


class CalibrationStartSerializer(OptionsSerializer):
    options_class = CalibrationOptions
    pilot = ScopedField[Pilot](queryset=Pilot.objects.all())


class ExplorationStartSerializer(CalibrationStartSerializer):
    options_class: Any = ExplorationOptions


class ScalesSerializer(OptionsSerializer):
    options_class = ScaleOptions
    name = serializers.CharField(max_length=200, help_text="The new bank's.")


class PilotViewSet(mixins.DestroyModelMixin, ScopedViewSet[Pilot]):
    """Rating-scale answers to a bank's statements, from which it is calibrated or explored."""

    queryset = Pilot.objects.select_related("created_by")
    serializer_class = PilotSerializer
    id_filters = ("project", "bank")

    @upload_schema(RatingsImportSerializer, PilotSerializer)
    def create(self, request: Request) -> Response:
        body = self.validated(RatingsImportSerializer)
        return import_in_one_call(PilotRatings(body["bank"]), self, body)

    @table_schema
    @action(detail=True)
    def download(self, request: Request, pk: str) -> FileResponse:
        pilot = self.get_object()
        return table_download(request, rating_columns(pilot.load()), pilot.name)


class AnalysisViewSet(mixins.DestroyModelMixin, RevisingViewSet[Analysis]):
    id_filters = ("project", "bank", "pilot")

    @extend_schema(responses=dict[str, Any])
    @action(detail=True)
    def result(self, request: Request, pk: str) -> Response:
        """Every figure of the analysis, with its options and warnings."""
        return Response(self.get_object().load().model_dump(mode="json"))

    @table_schema
    @action(detail=True, url_path=r"tables/(?P<table>\w+)")
    def table(self, request: Request, pk: str, table: str) -> FileResponse:
        """Calibrations have `statements`, `scales` and `trait_pairs`; explorations `loadings`, `scree`."""
        analysis = self.get_object()
        if (columns := analysis.load().tables().get(table)) is None:
            raise Http404
        return table_download(request, columns, f"{analysis} {table}")


class CalibrationViewSet(AnalysisViewSet[Calibration]):
    """Ordinal factor analyses of pilots. Nothing enters the bank until you POST to `changes`."""

    queryset = Calibration.objects.select_related("created_by")
    serializer_class = CalibrationSerializer

    @extend_schema(request=CalibrationStartSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Starts a job, whose `result_id` will be the calibration's id."""
        body = self.validated(CalibrationStartSerializer)
        job = actions.start_calibration(body["pilot"], self.user, body["options"])
        return Response(JobSerializer(job).data, 202)

    @review_schema
    @action(detail=True, methods=["get", "post"])
    def changes(self, request: Request, pk: str) -> Response:
        """GET shows what the calibration would change in the bank, and POST changes it."""
        analysis = self.get_object()
        return self.review(analysis.bank, analysis.load().applied_to)


class ExplorationViewSet(AnalysisViewSet[Exploration]):
    """Exploratory factor analyses of pilots."""

    queryset = Exploration.objects.select_related("created_by")
    serializer_class = ExplorationSerializer

    @extend_schema(request=ExplorationStartSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Starts a job, whose `result_id` will be the exploration's id."""
        body = self.validated(ExplorationStartSerializer)
        job = actions.start_exploration(body["pilot"], self.user, body["options"])
        return Response(JobSerializer(job).data, 202)

    @extend_schema(request=ScalesSerializer, responses={201: BankSerializer})
    @action(detail=True, methods=["post"])
    def scales(self, request: Request, pk: str) -> Response:
        """Builds a new bank from each factor's top-loading statements."""
        analysis, body = self.get_object(), self.validated(ScalesSerializer)
        bank = actions.create_scales(analysis, self.user, body["name"], body["options"])
        return Response(BankSerializer(bank).data, 201)
