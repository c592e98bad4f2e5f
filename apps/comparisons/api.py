from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.calibration.models import Pilot
from apps.comparisons import actions
from apps.comparisons.models import Comparison, ParameterTable, RatingSet
from apps.comparisons.uploads import NewParameterTable, NewRatingSet, ScaleFileOptions
from apps.fitting.models import Fit
from apps.projects.models import Project
from apps.projects.scoping import ScopedField, ScopedSerializer, ScopedViewSet
from apps.responses.models import ResponseSet
from apps.uploads.importing import ImportSerializer, import_in_one_call
from apps.web.downloads import table_download, table_schema
from apps.web.serializers import OptionsSerializer
from forcedchoice.dfit.options import BlockOptions, ImpactOptions, ParameterOptions, ScaleOptions

CREATION = ["id", "project", "created_by", "created_at"]


class RatingSetSerializer(ScopedSerializer[RatingSet]):
    class Meta:
        model = RatingSet
        read_only_fields = [*CREATION, "people", "statements", "categories"]
        fields = ["name", *read_only_fields]


class ParameterTableSerializer(ScopedSerializer[ParameterTable]):
    class Meta:
        model = ParameterTable
        read_only_fields = [*CREATION, "items"]
        fields = ["name", *read_only_fields]


class DfitComparisonSerializer(ScopedSerializer[Comparison]):
    state = serializers.CharField(source="job.state", read_only=True)

    class Meta:
        model = Comparison
        read_only_fields = [
            *CREATION,
            *("kind", "job", "options", "summary"),
            *("rating_set", "pilot", "response_set", "focal_set", "reference_table", "focal_table", "fit"),
        ]
        fields = ["name", "state", *read_only_fields]


class ParameterImportSerializer(ImportSerializer):
    project = ScopedField[Project](queryset=Project.objects.all())


class RatingSetImportSerializer(ParameterImportSerializer):
    options_class = ScaleFileOptions


class NamedStartSerializer(OptionsSerializer):
    name = serializers.CharField(max_length=200, default="")


class ScaleComparisonSerializer(NamedStartSerializer):
    options_class = ScaleOptions
    rating_set = ScopedField[RatingSet](queryset=RatingSet.objects.all())


class PilotComparisonSerializer(NamedStartSerializer):
    options_class = ScaleOptions
    pilot = ScopedField[Pilot](queryset=Pilot.objects.all())


class BlockComparisonSerializer(NamedStartSerializer):
    options_class = BlockOptions
    response_set = ScopedField[ResponseSet](queryset=ResponseSet.objects.all())
    focal_set = ScopedField[ResponseSet](
        queryset=ResponseSet.objects.all(), required=False, help_text="The focal group, in place of `group`."
    )


class TableComparisonSerializer(NamedStartSerializer):
    options_class = ParameterOptions
    reference_table = ScopedField[ParameterTable](queryset=ParameterTable.objects.all())
    focal_table = ScopedField[ParameterTable](queryset=ParameterTable.objects.all())


class ImpactSerializer(NamedStartSerializer):
    options_class = ImpactOptions
    fit = ScopedField[Fit](queryset=Fit.objects.all())


class RatingSetViewSet(mixins.UpdateModelMixin, mixins.DestroyModelMixin, ScopedViewSet[RatingSet]):
    """Rating-scale answers that need no bank."""

    queryset = RatingSet.objects.select_related("created_by")
    serializer_class = RatingSetSerializer

    @extend_schema(request={"multipart/form-data": RatingSetImportSerializer})
    def create(self, request: Request) -> Response:
        body = self.validated(RatingSetImportSerializer)
        return import_in_one_call(NewRatingSet(body["project"]), self, body)


class ParameterTableViewSet(mixins.UpdateModelMixin, mixins.DestroyModelMixin, ScopedViewSet[ParameterTable]):
    """One group's graded response parameters: item, a, b1, b2 and so on."""

    queryset = ParameterTable.objects.select_related("created_by")
    serializer_class = ParameterTableSerializer

    @extend_schema(request={"multipart/form-data": ParameterImportSerializer})
    def create(self, request: Request) -> Response:
        body = self.validated(ParameterImportSerializer)
        return import_in_one_call(NewParameterTable(body["project"]), self, body)


class ComparisonViewSet(mixins.UpdateModelMixin, mixins.DestroyModelMixin, ScopedViewSet[Comparison]):
    """DFIT comparisons and scores in use. `summary` is null until the job is done."""

    queryset = Comparison.objects.select_related("created_by", "job")
    serializer_class = DfitComparisonSerializer

    @extend_schema(request=ScaleComparisonSerializer, responses={202: DfitComparisonSerializer})
    @action(detail=False, methods=["post"])
    def scale(self, request: Request) -> Response:
        """Fits the graded response model, and compares any groups or raters."""
        body = self.validated(ScaleComparisonSerializer)
        return self._started(
            actions.start_scale(body["rating_set"], self.user, body["options"], body["name"])
        )

    @extend_schema(request=PilotComparisonSerializer, responses={202: DfitComparisonSerializer})
    @action(detail=False, methods=["post"])
    def pilot(self, request: Request) -> Response:
        """As `scale`, for the answers of a bank's pilot."""
        body = self.validated(PilotComparisonSerializer)
        return self._started(actions.start_scale(body["pilot"], self.user, body["options"], body["name"]))

    @extend_schema(request=BlockComparisonSerializer, responses={202: DfitComparisonSerializer})
    @action(detail=False, methods=["post"])
    def blocks(self, request: Request) -> Response:
        """Compares groups, or honest and faking conditions, on a forced-choice form."""
        body = self.validated(BlockComparisonSerializer)
        given = body["response_set"], self.user, body["options"], body["name"], body.get("focal_set")
        return self._started(actions.start_blocks(*given))

    @extend_schema(request=TableComparisonSerializer, responses={202: DfitComparisonSerializer})
    @action(detail=False, methods=["post"])
    def tables(self, request: Request) -> Response:
        """Compares two tables of parameters."""
        body = self.validated(TableComparisonSerializer)
        given = body["reference_table"], body["focal_table"], self.user, body["options"], body["name"]
        return self._started(actions.start_tables(*given))

    @extend_schema(request=ImpactSerializer, responses={202: DfitComparisonSerializer})
    @action(detail=False, methods=["post"])
    def impact(self, request: Request) -> Response:
        """Correlations with criteria, group differences and adverse impact of a fit's scores."""
        body = self.validated(ImpactSerializer)
        return self._started(actions.start_impact(body["fit"], self.user, body["options"], body["name"]))

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def report(self, request: Request, pk: str) -> Response:
        """Everything that the dashboard shows, curves included."""
        return Response(self.get_object().load().model_dump(mode="json"))

    @extend_schema(parameters=[OpenApiParameter("table", description="Default: items, or else the first.")])
    @table_schema
    @action(detail=True)
    def download(self, request: Request, pk: str) -> FileResponse:
        return table_download(
            request, *actions.table_of(self.get_object(), request.query_params.get("table"))
        )

    def perform_update(self, serializer: serializers.BaseSerializer[Comparison]) -> None:
        # Only the name is written: the job may be saving its summary at this moment.
        if (comparison := serializer.instance) and "name" in serializer.validated_data:
            comparison.name = serializer.validated_data["name"]
            comparison.save(update_fields=["name"])

    def perform_destroy(self, instance: Comparison) -> None:
        actions.delete_comparison(instance)

    def _started(self, comparison: Comparison) -> Response:
        return Response(self.get_serializer(comparison).data, status=202)
