from typing import Any

from django.http import FileResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from apps.fitting import actions
from apps.fitting import serializers as shapes
from apps.fitting.models import Fit
from apps.fitting.pages import FITS
from apps.fitting.score_table import SHOWN, ScoreTable
from apps.projects.scoping import ScopedViewSet
from apps.web.downloads import table_download, table_schema
from forcedchoice.diagnostics.comparison import compare
from forcedchoice.diagnostics.tables import TABLES
from forcedchoice.errors import InputError
from forcedchoice.thurstonian import FitOptions


class FitViewSet(mixins.DestroyModelMixin, ScopedViewSet[Fit]):
    """Thurstonian fits. Poll one until its `state` is `done`; `summary` then holds its main results."""

    queryset = FITS
    serializer_class = shapes.FitSerializer
    id_filters = ("project", "response_set")

    @extend_schema(request=shapes.NewFitSerializer, responses={202: shapes.FitSerializer})
    def create(self, request: Request) -> Response:
        """Queues a fit. Cancel it through its `job`."""
        body = self.validated(shapes.NewFitSerializer)
        fit = actions.start_fit(body["response_set"], self.user, body["options"], body["name"])
        return Response(self.get_serializer(fit).data, status=202)

    @extend_schema(request=shapes.RefitSerializer, responses={202: shapes.FitSerializer})
    @action(detail=True, methods=["post"])
    def refit(self, request: Request, pk: str) -> Response:
        """Queues a new fit of the same responses. Options that are not given stay as they were."""
        fit, body = self.get_object(), self.validated(shapes.RefitSerializer)
        options = FitOptions(**fit.stored_options | body["options"].model_dump(exclude_unset=True))
        again = actions.refit(fit, self.user, options, body["name"], body["exclude_flagged"])
        return Response(self.get_serializer(again).data, status=202)

    def partial_update(self, request: Request, pk: str) -> Response:
        """Renames the fit."""
        fit = actions.rename_fit(self.get_object(), self.validated(shapes.FitSerializer)["name"])
        return Response(self.get_serializer(fit).data)

    @extend_schema(
        parameters=[
            OpenApiParameter("search", description="Part of an id."),
            OpenApiParameter("show", enum=[name for name in SHOWN if name]),
            OpenApiParameter(
                "sort",
                description="`id`, `answered`, `person_fit`, `longest_run`, `same_answer_share` or "
                "`score:TRAIT`, after a minus for falling order.",
            ),
        ],
        responses=shapes.RespondentSerializer(many=True),
    )
    @action(detail=True, filter_backends=[])
    def scores(self, request: Request, pk: str) -> Response:
        """Each respondent's scores and flags, a page at a time."""
        fit = self.get_object()
        table = ScoreTable(fit.load().scores, fit.respondents())
        page: Any = self.paginate_queryset(table.rows(request.query_params).tolist())
        return self.get_paginated_response(table.records(page))

    @extend_schema(
        parameters=[
            OpenApiParameter("table", enum=list(TABLES), default="scores"),
            OpenApiParameter(
                "extras", bool, description="Adds the responses' other columns, such as groups."
            ),
        ]
    )
    @table_schema
    @action(detail=True)
    def download(self, request: Request, pk: str) -> FileResponse:
        """One of the tables that `fcweb fit` writes."""
        fit, table = self.get_object(), request.query_params.get("table", "scores")
        extras = request.query_params.get("extras") in serializers.BooleanField.TRUE_VALUES
        return table_download(request, actions.table_of(fit, table, extras), f"{fit} {table}")

    @extend_schema(responses=shapes.BlockAnswersSerializer(many=True))
    @action(detail=True, pagination_class=None, filter_backends=[])
    def answers(self, request: Request, pk: str) -> Response:
        """Observed against expected answers, for each block that has any."""
        fit = self.get_object()
        blocks = zip(fit.response_set.form.load().blocks, fit.findings().blocks, strict=True)
        return Response([{"block": block.name, **shapes.as_json(found)} for block, found in blocks if found])

    @extend_schema(responses=dict)
    @action(detail=True)
    def sampling(self, request: Request, pk: str) -> Response:
        """Stan's R-hat and effective sample sizes for each quantity, and the traces that mixed worst."""
        if not (report := self.get_object().load().record.sampling):
            raise InputError("Only a Stan fit has chains.")
        return Response(shapes.as_json(report))

    @extend_schema(
        parameters=[OpenApiParameter("with", int, required=True, description="The other fit.")],
        responses=shapes.ComparedFitsSerializer,
    )
    @action(detail=True)
    def compare(self, request: Request, pk: str) -> Response:
        """Traits and respondents are matched by name."""
        fit = self.get_object()
        if not (wanted := request.query_params.get("with")):
            raise InputError("Name the other fit with ?with=ID.")
        other = get_object_or_404(FITS.filter(project=fit.project_id), pk=wanted)
        both = compare(fit.load(), other.load())
        return Response({"respondents": both.respondents, "traits": both.records()})

    def perform_destroy(self, instance: Fit) -> None:
        actions.delete_fit(instance)
