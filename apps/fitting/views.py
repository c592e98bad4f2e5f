"""The pages that list, start, rename and delete fits."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from apps.fitting import actions
from apps.fitting.forms import RenameForm, StartForm
from apps.fitting.models import Fit
from apps.projects.access import UserRequest, get_object, get_project
from apps.projects.models import Role
from apps.responses.models import ResponseSet
from apps.web.forms import errors_on, posted
from apps.web.paging import page_of
from forcedchoice.stan import toolchain


def fit_list(request: UserRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    fits = Fit.objects.filter(project=project).select_related("job", "response_set")
    page = page_of(request, fits.defer("response_set__stored_tally", "response_set__set_aside"))
    context = {
        "page": page,
        "live": any(fit.job.active for fit in page),
        "has_responses": ResponseSet.objects.filter(project=project).exists(),
    }
    return render(request, "fitting/list.html", context)


def start(request: UserRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.EDITOR)
    if not ResponseSet.objects.filter(project=project).exists():
        return redirect("fitting:list", project_id)
    form = StartForm(project, posted(request), initial={"response_set": request.GET.get("responses")})
    if form.is_valid():
        with errors_on(form):
            given = form.cleaned_data
            return redirect(actions.start_fit(given["response_set"], request.user, form.options, given["name"]))
    return render(request, "fitting/start.html", {"form": form, "add_stan": _how_to_add_stan()})


def overview(request: UserRequest, pk: int) -> HttpResponse:
    fit = get_object(request, Fit, pk)
    return render(request, "jobs/detail.html", {"job": fit.job})


def _how_to_add_stan() -> str:
    return "" if toolchain.find_cmdstan() else toolchain.HOW_TO_ADD


def rename(request: UserRequest, pk: int) -> HttpResponse:
    fit = get_object(request, Fit, pk, Role.EDITOR)
    form = RenameForm(posted(request))
    if form.is_valid():
        return redirect(actions.rename_fit(fit, form.cleaned_data["name"]))
    form.initial["name"] = fit.name
    return render(request, "fitting/rename.html", {"fit": fit, "form": form})


def delete(request: UserRequest, pk: int) -> HttpResponse:
    fit = get_object(request, Fit, pk, Role.EDITOR)
    if request.method == "POST":
        actions.delete_fit(fit)
        messages.success(request, f"“{fit}” has been deleted.")
        return redirect("fitting:list", fit.project_id)
    context = {"object": fit, "consequence": "Its scores and parameters go with it. The responses stay."}
    return render(request, "confirm_delete.html", context)
