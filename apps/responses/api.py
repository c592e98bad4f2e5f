from typing import Any

from django.http import FileResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.assembly.models import Form
from apps.projects.scoping import ScopedField, ScopedSerializer, ScopedViewSet
from apps.responses import actions
from apps.responses.models import ResponseSet
from apps.responses.uploads import NewResponseSet
from apps.uploads.importing import ImportSerializer, import_in_one_call
from apps.web.downloads import table_download, table_schema
from apps.web.serializers import OptionsSerializer
from forcedchoice.simulation import SimulationOptions
from forcedchoice.tables import ResponseOptions
from forcedchoice.tables.layouts import LAYOUTS


class ResponseSetSerializer(ScopedSerializer[ResponseSet]):
    class Meta:
        model = ResponseSet
        read_only_fields = [
            "id",
            "project",
            "form",
            "respondents",
            "categories",
            "layout",
            "layouts",
            "simulated",
            "options",
            "notes",
            "created_by",
            "created_at",
        ]
        fields = ["name", *read_only_fields]


class ResponseSetDetailSerializer(ResponseSetSerializer):
    tally = serializers.JSONField(source="stored_tally", read_only=True, help_text="Answer counts by block.")
    set_aside = serializers.JSONField(read_only=True)

    class Meta(ResponseSetSerializer.Meta):
        fields = [*ResponseSetSerializer.Meta.fields, "set_aside", "tally"]


class ResponseImportSerializer(ImportSerializer):
    options_class = ResponseOptions
    form = ScopedField[Form](queryset=Form.objects.all())


class SimulationSerializer(OptionsSerializer):
    options_class = SimulationOptions
    form = ScopedField[Form](queryset=Form.objects.all())
    name = serializers.CharField(max_length=200, default="")


class ResponseSetViewSet(mixins.UpdateModelMixin, mixins.DestroyModelMixin, ScopedViewSet[ResponseSet]):
    """The answers to a form, uploaded or simulated. Only a set's name can be changed."""

    queryset = ResponseSet.objects.select_related("created_by")
    id_filters = ("project", "form")

    def get_serializer_class(self) -> type[serializers.Serializer[Any]]:
        return ResponseSetSerializer if self.action == "list" else ResponseSetDetailSerializer

    @extend_schema(request={"multipart/form-data": ResponseImportSerializer})
    def create(self, request: Request) -> Response:
        """Imports a file of responses, and adds a `report` on how it was read."""
        body = self.validated(ResponseImportSerializer)
        return import_in_one_call(NewResponseSet(body["form"]), self, body)

    @extend_schema(request=SimulationSerializer, responses={201: ResponseSetDetailSerializer})
    @action(detail=False, methods=["post"])
    def simulate(self, request: Request) -> Response:
        """Without `categories`, the form's own are used."""
        body = self.validated(SimulationSerializer)
        form, given = body["form"], body["options"].model_dump(exclude_unset=True)
        options = SimulationOptions(**{"categories": form.categories} | given)
        response_set = actions.simulate_response_set(form, self.user, options, body["name"])
        return Response(self.get_serializer(response_set).data, status=201)

    @extend_schema(parameters=[OpenApiParameter("layout", enum=LAYOUTS)])
    @table_schema
    @action(detail=True)
    def download(self, request: Request, pk: str) -> FileResponse:
        response_set = self.get_object()
        columns = actions.answer_columns(response_set, request.query_params.get("layout"))
        return table_download(request, columns, response_set.name)

    @table_schema
    @action(detail=True, url_path="true-scores")
    def true_scores(self, request: Request, pk: str) -> FileResponse:
        response_set = self.get_object()
        return table_download(
            request, actions.true_score_columns(response_set), f"{response_set} true scores"
        )

    def perform_destroy(self, instance: ResponseSet) -> None:
        actions.delete_response_set(instance)
