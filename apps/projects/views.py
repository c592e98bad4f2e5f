from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.projects import actions
from apps.projects.access import UserRequest, get_object, get_project
from apps.projects.forms import MemberForm, ProjectForm, RoleForm
from apps.projects.models import Member, Role
from apps.web.deleting import delete_page
from apps.web.forms import errors_on, posted
from apps.web.paging import page_of


def project_list(request: UserRequest) -> HttpResponse:
    memberships = request.user.memberships.select_related("project").order_by("-project_id")
    return render(request, "projects/list.html", {"page": page_of(request, memberships, 48)})


def create(request: UserRequest) -> HttpResponse:
    form = ProjectForm(posted(request))
    if form.is_valid():
        return redirect(actions.create_project(request.user, **form.cleaned_data))
    return render(request, "projects/create.html", {"form": form})


def edit(request: UserRequest, project_id: int) -> HttpResponse:
    form = ProjectForm(posted(request), instance=get_project(request, project_id, Role.OWNER))
    if form.is_valid():
        messages.success(request, "The project has been saved.")
        return redirect(form.save())
    return render(request, "projects/edit.html", {"form": form})


def delete(request: UserRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.OWNER)
    consequence = "Its banks, forms, responses, fits and scores go with it, for all of its members."
    return delete_page(request, project, consequence, "projects:list", actions.delete_project)


def members(request: UserRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.OWNER if request.method == "POST" else Role.VIEWER)
    form = MemberForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            member = actions.add_member(project, **form.cleaned_data)
            messages.success(request, f"{member} has joined the project.")
            return redirect("projects:members", project.pk)
    context = {"form": form, "members": project.members.select_related("user"), "roles": Role.choices}
    return render(request, "projects/members.html", context)


@require_POST
def change_role(request: UserRequest, pk: int) -> HttpResponse:
    member = get_object(request, Member, pk, Role.OWNER)
    form = RoleForm(request.POST)
    if form.is_valid():
        actions.change_role(member, form.cleaned_data["role"])
        messages.success(request, f"{member} now has the {member.role} role.")
    return redirect("projects:members", member.project_id)


@require_POST
def remove_member(request: UserRequest, pk: int) -> HttpResponse:
    member = get_object(request, Member, pk, Role.OWNER)
    actions.remove_member(member)
    messages.success(request, f"{member} has left the project.")
    if member.user == request.user:
        return redirect("projects:list")
    return redirect("projects:members", member.project_id)
