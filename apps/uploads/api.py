"""An import in two steps through the API, and saved mappings."""

from typing import Any

from django.db.models import Model
from django.http import FileResponse, Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.projects.access import visible
from apps.projects.models import Role
from apps.projects.scoping import ScopedField, ScopedSerializer, ScopedViewSet
from apps.uploads import actions
from apps.uploads.importing import NamesSerializer, ReportSerializer, report_of
from apps.uploads.kinds import AnyKind, all_kinds
from apps.uploads.models import SavedMapping, Upload
from apps.web.downloads import table_download, table_schema
from apps.web.errors import problem_records


class UploadSerializer(ScopedSerializer[Upload]):
    class Meta:
        model = Upload
        fields = read_only_fields = [
            "id",
            "project",
            "kind",
            "target",
            "filename",
            "options",
            "result_url",
            "created_by",
            "created_at",
        ]


class ReviewSerializer(UploadSerializer):
    report = ReportSerializer(allow_null=True, read_only=True, help_text="Null while there is an error.")
    error = serializers.CharField(allow_null=True, read_only=True)
    problems = serializers.ListField(child=serializers.DictField(), read_only=True)
    columns = serializers.DictField(read_only=True, help_text="The file's column for each expected one.")

    class Meta(UploadSerializer.Meta):
        fields = [*UploadSerializer.Meta.fields, "report", "error", "problems", "columns"]


class TargetSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(sorted(all_kinds()))
    target = serializers.IntegerField(
        min_value=0,
        max_value=2**62,
        help_text="The id of the project, bank, form or fit that the file is for.",
    )


class OptionsChangeSerializer(serializers.Serializer[Any]):
    options = serializers.JSONField(default=dict, help_text="The same options as in an import in one call.")

    def validate_options(self, options: Any) -> Any:
        if not isinstance(options, dict):
            raise serializers.ValidationError("Give an object.")
        return options


class StartSerializer(TargetSerializer, OptionsChangeSerializer):
    file = serializers.FileField()
    mapping = ScopedField[SavedMapping](
        queryset=SavedMapping.objects.all(), required=False, help_text="A saved mapping."
    )


class ConfirmedSerializer(serializers.Serializer[Any]):
    result_id = serializers.IntegerField()
    result_url = serializers.CharField()


class UploadViewSet(ScopedViewSet[Upload]):
    """Upload a file, change its options until the review shows no error, then confirm it."""

    queryset = Upload.objects.select_related("created_by")
    serializer_class = UploadSerializer

    def get_queryset(self) -> Any:
        # A viewer may not see a file that has not been imported. Writing tells a viewer 403 instead.
        uploads = super().get_queryset()
        return visible(uploads, self.request.user, Role.EDITOR) if self.request.method == "GET" else uploads

    @extend_schema(request={"multipart/form-data": StartSerializer}, responses={201: ReviewSerializer})
    def create(self, request: Request) -> Response:
        body = self.validated(StartSerializer)
        kind = self._kind(body)
        options = actions.options_from(kind, body.get("mapping"), body["options"])
        return Response(
            self._review(actions.start_upload(kind, body["file"], options, self.user)), status=201
        )

    @extend_schema(responses=ReviewSerializer)
    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return Response(self._review(self.get_object()))

    @extend_schema(request=OptionsChangeSerializer, responses=ReviewSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Changes the given options and keeps the others."""
        upload = self.get_object()
        given = upload.options | self.validated(OptionsChangeSerializer)["options"]
        actions.change_options(upload, actions.options_from(actions.kind_of(upload), None, given))
        return Response(self._review(upload))

    def destroy(self, request: Request, pk: str) -> Response:
        actions.discard_upload(self.get_object())
        return Response(status=204)

    @extend_schema(request=NamesSerializer, responses={201: ConfirmedSerializer})
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: str) -> Response:
        """Imports all of the file or, if it has problems, nothing."""
        upload = self.get_object()
        kind = actions.kind_of(upload)
        options = actions.options_from(kind, None, upload.options)
        result = actions.confirm_upload(upload, kind, options, self.user, **self.validated(NamesSerializer))
        return Response({"result_id": result.pk, "result_url": upload.result_url}, status=201)

    @extend_schema(parameters=[TargetSerializer, OpenApiParameter("layout", str)])
    @table_schema
    @action(detail=False)
    def template(self, request: Request) -> FileResponse:
        """A file to fill in. Responses have one for each `layout`."""
        query = TargetSerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        templates = self._kind(query.validated_data).templates()
        name = request.query_params.get("layout", next(iter(templates)))
        if name not in templates:
            raise Http404
        return table_download(request, templates[name], f"{name}-template")

    def _kind(self, body: dict[str, Any]) -> AnyKind:
        kind = all_kinds()[body["kind"]]
        target: Model | None
        target = visible(kind.target_model._default_manager.filter(pk=body["target"]), self.user).first()
        if target is None:
            raise serializers.ValidationError(
                {"target": [f"There is no such {kind.target_model._meta.verbose_name}."]}
            )
        self.admit(target)
        return kind(target)

    def _review(self, upload: Upload) -> dict[str, Any]:
        kind = actions.kind_of(upload)
        review = actions.review_upload(upload, kind, actions.options_from(kind, None, upload.options))
        names, columns = (review.match.records.names, review.match.columns) if review.match else ((), {})
        return {
            **self.get_serializer(upload).data,
            "report": report_of(kind, review.imported) | {"detected": review.detected}
            if review.imported
            else None,
            "error": review.error.message if review.error else None,
            "problems": problem_records(review.error) if review.error else [],
            "columns": {name: None if column is None else names[column] for name, column in columns.items()},
        }


class MappingSerializer(ScopedSerializer[SavedMapping]):
    class Meta:
        model = SavedMapping
        fields = read_only_fields = ["id", "project", "name", "table", "options", "created_by", "created_at"]


class MappingViewSet(mixins.DestroyModelMixin, ScopedViewSet[SavedMapping]):
    """Options saved by an import's `mapping_name`. Pass one's id as `mapping` with the next file."""

    queryset = SavedMapping.objects.select_related("created_by")
    serializer_class = MappingSerializer
