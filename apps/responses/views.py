import numpy as np
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.assembly.models import Form
from apps.projects.access import UserRequest, get_object, get_project
from apps.projects.models import Role
from apps.responses import actions
from apps.responses.forms import RenameForm, SimulationForm
from apps.responses.models import ResponseSet
from apps.web.deleting import delete_page
from apps.web.downloads import table_download
from apps.web.forms import MappingField, errors_on, posted
from apps.web.paging import page_of
from forcedchoice.charts import responses as charts
from forcedchoice.tables import ResponseOptions, answers_in_words
from forcedchoice.tables.tallies import blocks_answered

EXTRAS_SHOWN = 6


def response_set_list(request: UserRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    sets = ResponseSet.objects.filter(project=project).select_related("form", "created_by")
    page = page_of(request, sets.defer("stored_tally", "set_aside", "form__content", "form__stored_summary"))
    has_forms = Form.objects.filter(project=project).exists()
    return render(request, "responses/list.html", {"page": page, "has_forms": has_forms})


def choose_form(request: UserRequest, project_id: int) -> HttpResponse:
    forms = Form.objects.filter(project=get_project(request, project_id, Role.EDITOR))
    return render(request, "responses/choose_form.html", {"page": page_of(request, forms)})


def simulate(request: UserRequest, form_id: int) -> HttpResponse:
    source = get_object(request, Form, form_id, Role.EDITOR)
    content = source.load()
    form = SimulationForm(posted(request), initial={"categories": source.categories})
    if not content.all_pairs:
        del form.fields["categories"]
    if form.is_valid():
        with errors_on(form):
            name = form.cleaned_data["name"]
            return redirect(actions.simulate_response_set(source, request.user, form.options, name))
    unknown = sum(statement.loading is None for statement in content.statements)
    context = {
        "form": form,
        "source": source,
        "unknown_loadings": unknown,
        "correlated": content.correlations,
    }
    return render(request, "responses/simulate.html", context)


def detail(request: UserRequest, pk: int) -> HttpResponse:
    response_set = get_object(request, ResponseSet, pk)
    tally = response_set.tally
    context = {
        "set": response_set,
        "settings": _settings_in_words(response_set),
        "distribution": charts.answer_distribution(tally, graded=response_set.categories > 2),
        "skipped": charts.skipped_by_block(tally) if tally.skipped_share else None,
    }
    return render(request, "responses/detail.html", context)


def _settings_in_words(response_set: ResponseSet) -> list[tuple[str | None, str]]:
    settings = []
    for name, field in ResponseOptions.model_fields.items():
        if name in response_set.options and name not in ("layout", "categories"):
            value = response_set.options[name]
            settings.append(
                (field.title, "Yes" if value is True else str(MappingField().prepare_value(value)))
            )
    return settings


def blocks(request: UserRequest, pk: int) -> HttpResponse:
    response_set = get_object(request, ResponseSet, pk)
    rows = [
        (block, counted, [count / max(sum(counted.counts), 1) for count in counted.counts])
        for block, counted in zip(response_set.form.load().blocks, response_set.tally.blocks, strict=True)
    ]
    return render(request, "responses/blocks.html", {"set": response_set, "page": page_of(request, rows)})


def respondents(request: UserRequest, pk: int) -> HttpResponse:
    response_set = get_object(request, ResponseSet, pk)
    responses, query = response_set.load(), request.GET.get("q", "").strip().casefold()
    page = page_of(request, [place for place, name in enumerate(responses.ids) if query in name.casefold()])
    shown = responses.keep(np.isin(np.arange(len(responses.ids)), list(page)))
    extras = dict(list(shown.extras.items())[:EXTRAS_SHOWN])
    answered = blocks_answered(response_set.form.load(), shown).tolist()
    rows = [
        (place + 1, shown.ids[at], answered[at], [cells[at] for cells in extras.values()])
        for at, place in enumerate(page)
    ]
    context = {"set": response_set, "page": page, "rows": rows, "extras": list(extras)}
    return render(request, "responses/respondents.html", context)


def respondent(request: UserRequest, pk: int, number: int) -> HttpResponse:
    response_set = get_object(request, ResponseSet, pk)
    if not 1 <= number <= response_set.respondents:
        raise Http404
    responses = response_set.load()
    context = {
        "set": response_set,
        "respondent": responses.ids[number - 1],
        "readings": answers_in_words(response_set.form.load(), responses, number - 1),
        "extras": [(name, cells[number - 1]) for name, cells in responses.extras.items()],
    }
    return render(request, "responses/respondent.html", context)


def download(request: UserRequest, pk: int) -> FileResponse:
    response_set = get_object(request, ResponseSet, pk)
    return table_download(
        request, actions.answer_columns(response_set, request.GET.get("layout")), response_set.name
    )


def true_scores(request: UserRequest, pk: int) -> FileResponse:
    response_set = get_object(request, ResponseSet, pk)
    return table_download(request, actions.true_score_columns(response_set), f"{response_set} true scores")


def rename(request: UserRequest, pk: int) -> HttpResponse:
    response_set = get_object(request, ResponseSet, pk, Role.EDITOR)
    form = RenameForm(posted(request), instance=response_set)
    if form.is_valid():
        return redirect(form.save())
    return render(request, "responses/rename.html", {"set": response_set, "form": form})


def delete(request: UserRequest, pk: int) -> HttpResponse:
    response_set = get_object(request, ResponseSet, pk, Role.EDITOR)
    consequence = "All of its respondents' answers go with it."
    return delete_page(
        request,
        response_set,
        consequence,
        reverse("responses:list", args=[response_set.project_id]),
        actions.delete_response_set,
    )
