"""A project's forms, and the pages of one form."""

from typing import Any

from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.assembly import actions
from apps.assembly.forms import OBJECTIVES, NameForm
from apps.assembly.lookups import id_in
from apps.assembly.models import Form
from apps.projects.access import UserRequest, get_object, get_project
from apps.projects.models import Role
from apps.web.deleting import delete_page
from apps.web.downloads import table_download
from apps.web.forms import posted
from apps.web.paging import page_of
from forcedchoice import form as core
from forcedchoice.charts import assembly as charts
from forcedchoice.errors import InputError
from forcedchoice.tables import form_columns

BLOCKS_PER_PAGE = 100
MOST_COMPARED = 8


def form_list(request: UserRequest, project_id: int) -> HttpResponse:
    forms = Form.objects.filter(project=get_project(request, project_id))
    return render(request, "assembly/list.html", {"page": page_of(request, forms)})


def overview(request: UserRequest, pk: int) -> HttpResponse:
    form = get_object(request, Form, pk)
    summary = form.summary
    context = {
        "form": form,
        "summary": summary,
        "objective": OBJECTIVES[summary.recipe.options.objective] if summary.recipe else None,
        "parallel": list(form.parallel_to.order_by("pk")),
        "reliability_chart": charts.reliability_by_trait(summary),
        "ipsativity_chart": charts.ipsativity(summary) if len(summary.statements_per_trait) > 1 else None,
    }
    return render(request, "assembly/overview.html", context)


def statements(request: UserRequest, pk: int) -> HttpResponse:
    form = get_object(request, Form, pk)
    page = page_of(request, form.load().blocks, BLOCKS_PER_PAGE)
    return render(request, "assembly/statements.html", {"form": form, "page": page})


def preview(request: UserRequest, pk: int) -> HttpResponse:
    form = get_object(request, Form, pk)
    content = form.load()
    page = page_of(request, content.blocks, BLOCKS_PER_PAGE)
    return render(request, "assembly/preview.html", _questionnaire(form, content) | {"page": page})


def questionnaire(request: UserRequest, pk: int) -> HttpResponse:
    form = get_object(request, Form, pk)
    return render(request, "assembly/questionnaire.html", questionnaire_context(form))


def questionnaire_context(form: Form) -> dict[str, Any]:
    content = form.load()
    return _questionnaire(form, content) | {"page": content.blocks}


def _questionnaire(form: Form, content: core.Form) -> dict[str, Any]:
    return {"form": form, "ranked": not content.all_pairs, "scale": range(1, form.categories + 1)}


def download(request: UserRequest, pk: int) -> FileResponse:
    form = get_object(request, Form, pk)
    return table_download(request, form_columns(form.load()), form.name)


def compare(request: UserRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    wanted = list(dict.fromkeys(map(id_in, request.GET.getlist("form"))))
    if not 2 <= len(wanted) <= MOST_COMPARED:
        messages.warning(request, f"Tick 2 to {MOST_COMPARED} forms to compare them.")
        return redirect("assembly:list", project.pk)
    forms = list(Form.objects.filter(project=project, pk__in=wanted).defer(None).order_by("pk"))
    if len(forms) < len(wanted):
        raise InputError("One of these forms is no longer in the project.")
    items = [{statement.item for statement in form.load().statements} for form in forms]
    summaries = [form.summary for form in forms]
    traits = sorted({trait for summary in summaries for trait in summary.statements_per_trait})
    context = {
        "forms": forms,
        "objectives": [
            OBJECTIVES[each.recipe.options.objective] if each.recipe else "" for each in summaries
        ],
        "shared": [
            (form, [len(own & other) for other in items]) for form, own in zip(forms, items, strict=True)
        ],
        "traits": [
            (
                trait,
                [
                    (each.prediction.reliability.get(trait), each.statements_per_trait.get(trait))
                    for each in summaries
                ],
            )
            for trait in traits
        ],
        "chart": charts.compared_reliability([form.name for form in forms], summaries),
    }
    return render(request, "assembly/compare.html", context)


def rename(request: UserRequest, pk: int) -> HttpResponse:
    form = get_object(request, Form, pk, Role.EDITOR)
    naming = NameForm(posted(request), initial={"name": form.name})
    if naming.is_valid():
        actions.rename(form, naming.cleaned_data["name"])
        return redirect(form)
    return render(request, "assembly/rename.html", {"form": form, "naming": naming})


def delete(request: UserRequest, pk: int) -> HttpResponse:
    form = get_object(request, Form, pk, Role.EDITOR)
    consequence = "Its bank stays as it is."
    return delete_page(request, form, consequence, reverse("assembly:list", args=[form.project_id]))
