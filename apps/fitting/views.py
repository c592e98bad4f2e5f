"""The pages that list, start, repeat, download, rename and delete fits."""

from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.fitting import actions
from apps.fitting.forms import RefitForm, RenameForm, StartForm
from apps.fitting.models import Fit
from apps.fitting.pages import FITS
from apps.projects.access import UserRequest, get_object, get_project
from apps.projects.models import Role
from apps.responses.models import ResponseSet
from apps.web.deleting import delete_page
from apps.web.downloads import table_download
from apps.web.forms import errors_on, posted
from apps.web.paging import page_of
from forcedchoice.stan import toolchain


def fit_list(request: UserRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    page = page_of(request, FITS.filter(project=project))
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
            return redirect(
                actions.start_fit(given["response_set"], request.user, form.options, given["name"])
            )
    return render(request, "fitting/start.html", {"form": form, "add_stan": _how_to_add_stan()})


def refit(request: UserRequest, pk: int) -> HttpResponse:
    """?block= and ?flag= tick more to be switched off, and ?id= adds a respondent."""
    fit, query = get_object(request, FITS, pk, Role.EDITOR), request.GET
    initial = fit.stored_options | {
        "exclude_blocks": [*fit.options.exclude_blocks, *query.getlist("block")],
        "exclude_ids": [*fit.options.exclude_ids, *query.getlist("id")],
        "flags": query.getlist("flag"),
    }
    form = RefitForm(fit, posted(request), initial=initial)
    if form.is_valid():
        with errors_on(form):
            given = form.cleaned_data
            return redirect(
                actions.refit(fit, request.user, form.options, given["name"], given.get("flags", ()))
            )
    return render(request, "fitting/refit.html", {"fit": fit, "form": form, "add_stan": _how_to_add_stan()})


def download(request: UserRequest, pk: int) -> FileResponse:
    fit, table = get_object(request, FITS, pk), request.GET.get("table", "scores")
    return table_download(request, actions.table_of(fit, table, "extras" in request.GET), f"{fit} {table}")


def _how_to_add_stan() -> str:
    return "" if toolchain.find_cmdstan() else f"The Stan engine needs CmdStan. {toolchain.HOW_TO_ADD}"


def rename(request: UserRequest, pk: int) -> HttpResponse:
    fit = get_object(request, Fit, pk, Role.EDITOR)
    form = RenameForm(posted(request))
    if form.is_valid():
        return redirect(actions.rename_fit(fit, form.cleaned_data["name"]))
    form.initial["name"] = fit.name
    return render(request, "fitting/rename.html", {"fit": fit, "form": form})


def delete(request: UserRequest, pk: int) -> HttpResponse:
    fit = get_object(request, Fit, pk, Role.EDITOR)
    consequence = "Its scores and parameters go with it. The responses stay."
    return delete_page(
        request, fit, consequence, reverse("fitting:list", args=[fit.project_id]), actions.delete_fit
    )
