from collections.abc import Callable
from typing import Any, TypeVar

from django.db.models import Count, QuerySet
from django.http import FileResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.items import actions, uploads
from apps.items import serializers as shapes
from apps.items.changes import compare, except_for
from apps.items.contexts import agreement_columns
from apps.items.forms import matching
from apps.items.models import Bank, DesirabilityContext, Statement
from apps.items.review import Proposal
from apps.projects.scoping import Row, ScopedViewSet
from apps.uploads.importing import import_in_one_call
from apps.web.downloads import table_download, table_schema
from forcedchoice.desirability import summarise
from forcedchoice.tables import bank_columns, correlation_columns, rating_columns

Handler = TypeVar("Handler", bound=Callable[..., Response])
Shape = type[serializers.Serializer[Any]]


def upload_schema(body: Shape, result: Shape) -> Callable[[Handler], Handler]:
    return extend_schema(request={"multipart/form-data": body}, responses={201: result})


class RevisingViewSet(ScopedViewSet[Row]):
    # A resource that changes a bank, and answers 409 if the caller has not seen its latest revision.

    def handle_exception(self, exc: Exception) -> Response:
        response = super().handle_exception(exc)
        if isinstance(exc, actions.Conflict):
            response.status_code = 409
        return response

    def review(self, bank: Bank, propose: Proposal) -> Response:
        """GET shows the changes and POST makes them."""
        current = bank.load()
        proposed = propose(current)
        if self.request.method == "POST":
            body = self.validated(shapes.AcceptanceSerializer)
            proposed = except_for(current, proposed, body["keep"], body["keep_correlations"])
            actions.revise_bank(bank, proposed, body["revision"])
        return Response({"revision": bank.revision, **compare(current, proposed).records()})


review_schema = extend_schema(request=shapes.AcceptanceSerializer, responses=shapes.ChangesSerializer)


class BankViewSet(mixins.DestroyModelMixin, RevisingViewSet[Bank]):
    """Item banks. Their statements are under `statements/?bank=ID`."""

    queryset = Bank.objects.select_related("created_by").annotate(size=Count("statements")).order_by("-pk")
    serializer_class = shapes.BankSerializer

    @upload_schema(shapes.NewBankSerializer, shapes.BankSerializer)
    def create(self, request: Request) -> Response:
        """Imports all of a file or, if it has problems, nothing."""
        body = self.validated(shapes.NewBankSerializer)
        kind = uploads.NewPool if body["pool"] else uploads.NewBank
        return import_in_one_call(kind(body["project"]), self, body)

    def partial_update(self, request: Request, pk: str) -> Response:
        """Renames the bank."""
        bank = actions.rename_bank(self.get_object(), self.validated(shapes.BankSerializer)["name"])
        return Response(self.get_serializer(bank).data)

    @upload_schema(shapes.RevisedBankSerializer, shapes.BankSerializer)
    @action(detail=True, methods=["post"])
    def revise(self, request: Request, pk: str) -> Response:
        """Replaces the statements with a file's. With `dry_run`, the report lists what would change."""
        bank, body = self.get_object(), self.validated(shapes.RevisedBankSerializer)
        actions.require_revision(bank, body["revision"])
        return import_in_one_call(uploads.RevisedBank(bank), self, body, self._as_stored)

    @table_schema
    @action(detail=True)
    def download(self, request: Request, pk: str) -> FileResponse:
        """The statements, as a file that imports back unchanged."""
        bank = self.get_object()
        return table_download(request, bank_columns(bank.load()), bank.name)

    @table_schema
    @action(detail=True)
    def correlations(self, request: Request, pk: str) -> FileResponse:
        bank = self.get_object()
        return table_download(request, correlation_columns(bank.known_correlations()), f"{bank} correlations")

    @upload_schema(shapes.CorrelationsSerializer, shapes.BankSerializer)
    @correlations.mapping.post
    def upload_correlations(self, request: Request, pk: str) -> Response:
        """Replaces the trait correlations with a file's."""
        kind = uploads.BankCorrelations(self.get_object())
        return import_in_one_call(kind, self, self.validated(shapes.CorrelationsSerializer))

    def _as_stored(self, bank: Bank) -> shapes.BankSerializer:
        return shapes.BankSerializer(self.get_queryset().get(pk=bank.pk))


@extend_schema_view(
    list=extend_schema(
        parameters=[
            OpenApiParameter("search", description="Words that the name, text, trait or tags must hold."),
            OpenApiParameter("trait"),
        ]
    )
)
class StatementViewSet(mixins.DestroyModelMixin, RevisingViewSet[Statement]):
    """The statements of item banks."""

    queryset = Statement.objects.all()
    serializer_class = shapes.StatementSerializer
    id_filters = ("project", "bank")

    def get_queryset(self) -> QuerySet[Statement]:
        return matching(super().get_queryset(), self.request.query_params)

    def create(self, request: Request) -> Response:
        values = self.validated(shapes.StatementSerializer)
        return Response(self.get_serializer(actions.add_statement(values.pop("bank"), values)).data, 201)

    @extend_schema(request=shapes.StatementChangeSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Changes the given fields. Answers 409 if the statement is no longer at the given `revision`."""
        row, values = self.get_object(), self.validated(shapes.StatementChangeSerializer)
        revision = values.pop("revision")
        return Response(self.get_serializer(actions.update_statement(row, values, revision)).data)

    def perform_destroy(self, instance: Statement) -> None:
        actions.delete_statement(instance)


class ContextViewSet(mixins.DestroyModelMixin, RevisingViewSet[DesirabilityContext]):
    """Raters' judgements of a bank's statements, each set for one named context."""

    queryset = DesirabilityContext.objects.select_related("created_by")
    serializer_class = shapes.ContextSerializer
    id_filters = ("project", "bank")

    @upload_schema(shapes.RatingsImportSerializer, shapes.ContextSerializer)
    def create(self, request: Request) -> Response:
        body = self.validated(shapes.RatingsImportSerializer)
        return import_in_one_call(uploads.DesirabilityRatings(body["bank"]), self, body)

    @table_schema
    @action(detail=True)
    def ratings(self, request: Request, pk: str) -> FileResponse:
        context = self.get_object()
        return table_download(request, rating_columns(context.load()), f"{context} ratings")

    @table_schema
    @action(detail=True)
    def means(self, request: Request, pk: str) -> FileResponse:
        """Each statement's number of raters, mean and standard deviation."""
        context = self.get_object()
        return table_download(request, summarise(context.load()).columns(), f"{context} means")

    @table_schema
    @extend_schema(parameters=[shapes.AgreementSerializer])
    @action(detail=True)
    def agreement(self, request: Request, pk: str) -> FileResponse:
        """The chance-corrected agreement of every two statements' ratings."""
        context = self.get_object()
        columns = agreement_columns(context.load(), request.query_params)
        return table_download(request, columns, f"{context} agreement")

    @review_schema
    @action(detail=True, methods=["get", "post"])
    def changes(self, request: Request, pk: str) -> Response:
        """GET shows what making these means the bank's desirability would change, and POST does it."""
        context = self.get_object()
        return self.review(context.bank, context.applied_to)
