"""The pages that ask for a form or a decision chart."""

import json
from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from pydantic import JsonValue, TypeAdapter

from apps.assembly import actions
from apps.assembly.forms import AssemblyForm, CurveForm, RequestForm
from apps.assembly.lookups import id_in
from apps.assembly.models import Form
from apps.items.models import Bank
from apps.jobs.models import Job
from apps.projects.access import UserRequest, get_project
from apps.projects.models import Project, Role
from apps.web.forms import errors_on, posted
from forcedchoice.assembly import Impossible

CHANGES = TypeAdapter(dict[str, JsonValue])


def assemble(request: UserRequest, project_id: int) -> HttpResponse:
    return _ask(request, project_id, AssemblyForm, actions.start_assembly)


def new_curve(request: UserRequest, project_id: int) -> HttpResponse:
    return _ask(request, project_id, CurveForm, actions.start_curve)


def _ask(
    request: UserRequest, project_id: int, form_class: type[RequestForm[Any]], start: Callable[..., Job]
) -> HttpResponse:
    project = get_project(request, project_id, Role.EDITOR)
    form = form_class(project, posted(request), initial=_initial(request, project))
    context: dict[str, Any] = {"form": form, "charting": form_class is CurveForm}
    if form.is_valid():
        given = form.cleaned_data
        changes = CHANGES.validate_json(request.POST.get("remedy", "{}"))
        options = form.options_class.model_validate(form.options.model_dump() | changes)
        with errors_on(form):
            try:
                return redirect(start(given["bank"], request.user, options, given["name"], given["context"]))
            except Impossible as refusal:
                remedies = [(each.description, json.dumps(each.changes)) for each in refusal.remedies]
                context |= {"refusal": refusal.message, "remedies": remedies}
    context["has_banks"] = Bank.objects.filter(project=project).exists()
    return render(request, "assembly/request.html", context)


def _initial(request: UserRequest, project: Project) -> dict[str, Any]:
    """?like=ID starts from that form's request, and each ?lock=BLOCK keeps one of its blocks."""
    initial: dict[str, Any] = {"blocks": 20, "bound": True} | {
        name: request.GET[name] for name in ("bank", "context", "vary") if name in request.GET
    }
    if "like" not in request.GET:
        return initial
    model = get_object_or_404(Form, project=project, pk=id_in(request.GET["like"]))
    if model.summary.recipe:
        initial |= model.summary.recipe.options.model_dump()
    if names := request.GET.getlist("lock"):
        blocks = [block for block in model.load().blocks if block.name in names]
        initial["locked"] = [" + ".join(each.item for each in block.statements) for block in blocks]
    return initial | {"bank": model.bank_id, "context": model.context_id}
