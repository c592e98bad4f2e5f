"""Who sees what. Outsiders get 404, so that they cannot learn what exists; too low a role gets 403."""

from operator import attrgetter
from typing import Any, TypeVar

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from apps.projects.models import Member, Project, Role, roles_from

Row = TypeVar("Row", bound=Model)
Visitor = User | AnonymousUser


class UserRequest(HttpRequest):
    """The request that a view receives: the middleware has already sent strangers to sign in."""

    user: User
    member: Member


def path_to_project(model: type[Model]) -> str:
    return "pk" if model is Project else getattr(model, "project_path", "project")


def project_id_of(row: Model) -> int:
    if isinstance(row, Project):
        return row.pk
    return int(attrgetter(path_to_project(type(row)).replace("__", ".") + "_id")(row))


def visible(rows: QuerySet[Row], user: Visitor, role: Role = Role.VIEWER) -> QuerySet[Row]:
    """The rows of the projects in which the user has at least that role."""
    projects = Member.objects.filter(user__pk=user.pk or 0, role__in=roles_from(role)).values("project")
    return rows.filter(**{f"{path_to_project(rows.model)}__in": projects})


def require_role(user: Visitor, project_id: int, role: Role) -> Member:
    members = Member.objects.select_related("project")
    member = members.filter(user__pk=user.pk or 0, project__pk=project_id).first()
    if member is None:
        raise Http404
    if not member.may(role):
        raise PermissionDenied(f"This needs the {role} role, and yours in this project is {member.role}.")
    return member


def get_project(request: UserRequest, project_id: int, role: Role = Role.VIEWER) -> Project:
    """Also makes it the page's project, for the navigation and `can_edit`."""
    request.member = require_role(request.user, project_id, role)
    return request.member.project


def get_object(
    request: UserRequest, source: type[Row] | QuerySet[Row], pk: int, role: Role = Role.VIEWER
) -> Row:
    """Also makes its project the page's project."""
    row = get_object_or_404(source, pk=pk)
    get_project(request, project_id_of(row), role)
    return row


def project_context(request: HttpRequest) -> dict[str, Any]:
    member: Member | None = getattr(request, "member", None)
    if member is None:
        return {}
    return {
        "project": member.project,
        "role": member.role,
        "can_edit": member.may(Role.EDITOR),
        "is_owner": member.may(Role.OWNER),
    }
