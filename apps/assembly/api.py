from typing import Any

from django.http import FileResponse
from django.template.loader import render_to_string
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.assembly import actions
from apps.assembly import serializers as shapes
from apps.assembly.models import Curve, Form
from apps.assembly.uploads import NewForm
from apps.assembly.views import questionnaire_context
from apps.jobs.api import JobSerializer
from apps.projects.scoping import ScopedViewSet
from apps.uploads.importing import import_in_one_call
from apps.web.downloads import download, table_download, table_schema
from forcedchoice.assembly.editing import Edit
from forcedchoice.errors import InputError
from forcedchoice.tables import form_columns


class FormViewSet(mixins.DestroyModelMixin, ScopedViewSet[Form]):
    """Forms, with their predicted reliability and ipsativity. Only a form's name can change."""

    queryset = Form.objects.select_related("created_by").prefetch_related("parallel_to")
    id_filters = ("project", "bank", "job")
    viewer_actions = ("suggestions",)

    def get_serializer_class(self) -> Any:
        return shapes.FormSerializer if self.action == "list" else shapes.FullFormSerializer

    @extend_schema(
        request={"multipart/form-data": shapes.FormUploadSerializer},
        responses={201: shapes.FullFormSerializer},
    )
    def create(self, request: Request) -> Response:
        """Imports a form of pairs, triplets or quads from a file."""
        body = self.validated(shapes.FormUploadSerializer)
        return import_in_one_call(NewForm(body["project"]), self, body)

    def partial_update(self, request: Request, pk: str) -> Response:
        """Renames the form."""
        form = self.get_object()
        actions.rename(form, self.validated(shapes.FormSerializer)["name"])
        return Response(self.get_serializer(form).data)

    @extend_schema(request=shapes.AssemblySerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"])
    def assemble(self, request: Request) -> Response:
        """Queues an assembly. The job's `result_id` is the form; `forms/?job=ID` lists parallel ones."""
        job = actions.start_assembly(user=self.user, **self.validated(shapes.AssemblySerializer))
        return Response(JobSerializer(job).data, status=202)

    @extend_schema(request=shapes.PlaceSerializer, responses=shapes.SuggestionSerializer(many=True))
    @action(detail=True, methods=["post"], pagination_class=None, filter_backends=[])
    def suggestions(self, request: Request, pk: str) -> Response:
        """The best statements for one place after `edits`, each with the prediction that it would give."""
        form, body = self.get_object(), self.validated(shapes.PlaceSerializer)
        draft = actions.draft_of(form, [Edit(**edit) for edit in body["edits"]], body["bank"])
        found = draft.suggest(body["block"], body["position"], body["search"])
        return Response(shapes.SuggestionSerializer(found, many=True).data)

    @extend_schema(request=shapes.EditsSerializer, responses={201: shapes.FullFormSerializer})
    @action(detail=True, methods=["post"])
    def edit(self, request: Request, pk: str) -> Response:
        """Saves the form with these edits as a new form."""
        form, body = self.get_object(), self.validated(shapes.EditsSerializer)
        edited = actions.edit_form(
            form, self.user, [Edit(**edit) for edit in body["edits"]], body["name"], body["bank"]
        )
        return Response(self.get_serializer(edited).data, status=201)

    @table_schema
    @action(detail=True)
    def download(self, request: Request, pk: str) -> FileResponse:
        form = self.get_object()
        return table_download(request, form_columns(form.load()), form.name)

    @extend_schema(responses={(200, "text/html"): OpenApiTypes.STR})
    @action(detail=True)
    def questionnaire(self, request: Request, pk: str) -> FileResponse:
        """The printable questionnaire, as one HTML file."""
        form = self.get_object()
        page = render_to_string("assembly/questionnaire.html", questionnaire_context(form))
        return download(page.encode(), f"{form.name}.html")


class CurveViewSet(mixins.DestroyModelMixin, ScopedViewSet[Curve]):
    """Decision charts: the best form at each length, gap, mixed-keyed share or number of categories."""

    queryset = Curve.objects.select_related("created_by").prefetch_related("points")
    serializer_class = shapes.CurveSerializer
    id_filters = ("project", "bank")

    @extend_schema(request=shapes.NewCurveSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Queues a chart. The job's `result_id` is the chart."""
        job = actions.start_curve(user=self.user, **self.validated(shapes.NewCurveSerializer))
        return Response(JobSerializer(job).data, status=202)

    @extend_schema(request=shapes.KeepSerializer, responses={201: shapes.FullFormSerializer})
    @action(detail=True, methods=["post"])
    def keep(self, request: Request, pk: str) -> Response:
        """Saves the form at one point."""
        point = self.get_object().points.filter(value=self.validated(shapes.KeepSerializer)["value"]).first()
        if point is None:
            raise InputError("The chart has no point at this value.")
        return Response(shapes.FullFormSerializer(actions.keep_point(point, self.user)).data, status=201)
