from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.projects import actions
from apps.projects.models import Member, Project, Role
from apps.projects.scoping import ScopedSerializer, ScopedViewSet


class ProjectSerializer(ScopedSerializer[Project]):
    role = serializers.ChoiceField(Role.choices, read_only=True, help_text="The caller's role.")

    class Meta:
        model = Project
        fields = ["id", "name", "description", "role", "created_at"]


class ProjectViewSet(
    mixins.CreateModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, ScopedViewSet[Project]
):
    """The caller's projects. Whoever creates one owns it, and only owners may change or delete it."""

    queryset = Project.objects.all()
    serializer_class = ProjectSerializer
    id_filters = ()
    writing_role = Role.OWNER

    def get_queryset(self) -> QuerySet[Project]:
        own = Member.objects.filter(project=OuterRef("pk"), user__pk=self.user.pk)
        return super().get_queryset().annotate(role=Subquery(own.values("role")))

    def perform_create(self, serializer: serializers.BaseSerializer[Any]) -> None:
        project = actions.create_project(self.user, **serializer.validated_data)
        serializer.instance = self.get_queryset().get(pk=project.pk)

    def perform_destroy(self, instance: Project) -> None:
        actions.delete_project(instance)


class MemberSerializer(ScopedSerializer[Member]):
    username = serializers.CharField(source="user.username", max_length=150)

    class Meta:
        model = Member
        fields = ["id", "project", "username", "role"]
        extra_kwargs = {"role": {"required": True}}


class RoleSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(Role.choices)


class MemberViewSet(mixins.CreateModelMixin, mixins.DestroyModelMixin, ScopedViewSet[Member]):
    """Who has which role in a project. Only owners may change this."""

    queryset = Member.objects.select_related("user")
    serializer_class = MemberSerializer
    writing_role = Role.OWNER

    def perform_create(self, serializer: serializers.BaseSerializer[Any]) -> None:
        given = serializer.validated_data
        serializer.instance = actions.add_member(given["project"], given["user"]["username"], given["role"])

    @extend_schema(request=RoleSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        member = actions.change_role(self.get_object(), self.validated(RoleSerializer)["role"])
        return Response(self.get_serializer(member).data)

    def perform_destroy(self, instance: Member) -> None:
        actions.remove_member(instance)
