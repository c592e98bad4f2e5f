"""The base of every API resource: it sees only the caller's projects, and checks the caller's role."""

from typing import Any, TypeVar, cast

from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from rest_framework import serializers
from rest_framework.filters import BaseFilterBackend
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.viewsets import ReadOnlyModelViewSet

from apps.projects.access import path_to_project, project_id_of, require_role, visible
from apps.projects.models import Role

Row = TypeVar("Row", bound=Model)


class IdFilter(BaseFilterBackend):
    """`?project=ID`, and the like for the view's other `id_filters`."""

    def filter_queryset(
        self, request: Request, queryset: QuerySet[Any, Any], view: Any
    ) -> QuerySet[Any, Any]:
        for name in view.id_filters:
            if (given := request.query_params.get(name)) is None:
                continue
            if not (given.isascii() and given.isdigit() and len(given) < 19):
                raise serializers.ValidationError({name: ["Give an id."]})
            queryset = queryset.filter(
                **{path_to_project(queryset.model) if name == "project" else name: given}
            )
        return queryset

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        return [{"name": name, "in": "query", "schema": {"type": "integer"}} for name in view.id_filters]


class ScopedViewSet(ReadOnlyModelViewSet[Row]):
    # Lists and retrieves. Viewers may read; any other method needs `writing_role`, unless its action is one
    # of `viewer_actions`. (A docstring here would describe every resource in the OpenAPI schema.)

    filter_backends = [IdFilter]
    lookup_value_regex = r"[0-9]{1,18}"
    id_filters: tuple[str, ...] = ("project",)
    viewer_actions: tuple[str, ...] = ()
    writing_role = Role.EDITOR
    project_id: int | None = None

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def get_queryset(self) -> QuerySet[Row]:
        return visible(super().get_queryset(), self.request.user)

    def check_object_permissions(self, request: Request, obj: Row) -> None:
        self.admit(obj)

    def admit(self, row: Model) -> None:
        """Checks the role for an object that the URL or the body names. All must share one project."""
        project_id = project_id_of(row)
        if self.project_id not in (None, project_id):
            raise serializers.ValidationError("This belongs to another project.")
        reading = self.request.method in SAFE_METHODS or self.action in self.viewer_actions
        if self.project_id is None and not reading:
            require_role(self.user, project_id, self.writing_role)
        self.project_id = project_id

    def validated(self, serializer_class: type[serializers.Serializer[Any]]) -> dict[str, Any]:
        """The request's body, as that serializer reads it."""
        serializer = serializer_class(data=self.request.data, context=self.get_serializer_context())
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)


class ScopedField(serializers.PrimaryKeyRelatedField[Row]):
    """The id of a project, or of an object in one. To an outsider it does not exist."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(pk_field=serializers.IntegerField(), **kwargs)

    def get_queryset(self) -> QuerySet[Row]:
        return visible(cast(QuerySet[Row], super().get_queryset()), self.context["request"].user)

    def to_internal_value(self, data: Any) -> Row:
        row = super().to_internal_value(data)
        self.context["view"].admit(row)
        return row


class ScopedSerializer(serializers.ModelSerializer[Row]):
    # Its relations are scoped, and `created_by` is a user name.

    serializer_related_field = ScopedField

    def build_relational_field(self, field_name: str, relation_info: Any) -> tuple[Any, dict[str, Any]]:
        if relation_info.related_model is User:
            return serializers.SlugRelatedField, {"slug_field": "username", "read_only": True}
        return super().build_relational_field(field_name, relation_info)
