"""The pages that list, start, download and delete comparisons."""

from collections import Counter
from collections.abc import Callable
from typing import Any, cast

from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.calibration.models import Pilot
from apps.comparisons import actions
from apps.comparisons.forms import BlocksForm, ImpactForm, ScaleForm, StartForm, TablesForm
from apps.comparisons.models import Comparison, ParameterTable, RatingSet
from apps.fitting.models import Fit
from apps.projects.access import UserRequest, get_object, get_project
from apps.projects.models import Role
from apps.responses.models import ResponseSet
from apps.web.deleting import delete_page
from apps.web.downloads import table_download
from apps.web.forms import errors_on, posted
from apps.web.paging import page_of
from forcedchoice.errors import listed
from forcedchoice.responses import Answers

SOURCES_SHOWN = 100
VALUES_SHOWN = 6


def comparison_list(request: UserRequest, project_id: int) -> HttpResponse:
    rows = Comparison.objects.filter(project=get_project(request, project_id)).select_related(
        "job", "created_by"
    )
    return render(request, "comparisons/list.html", {"page": page_of(request, rows)})


def new(request: UserRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.EDITOR)
    sources = {
        "rating_sets": RatingSet.objects.all(),
        "pilots": Pilot.objects.all(),
        "response_sets": ResponseSet.objects.only("name", "respondents"),
        "tables": ParameterTable.objects.defer("content"),
        "fits": Fit.objects.filter(summary__isnull=False).only("name"),
    }
    context = {name: rows.filter(project=project)[:SOURCES_SHOWN] for name, rows in sources.items()}
    return render(request, "comparisons/new.html", context)


def scale(request: UserRequest, pk: int, model: type[RatingSet] | type[Pilot]) -> HttpResponse:
    source = cast("RatingSet | Pilot", get_object(request, model, pk, _role(request)))
    ratings = source.load()
    form = ScaleForm(posted(request), columns=list(ratings.extras), initial=_earlier(request))
    return _start_page(
        request,
        "comparisons/start_scale.html",
        form,
        lambda given: actions.start_scale(source, request.user, form.options, given["name"]),
        source=source,
        uploaded=model is RatingSet,
        items=listed(ratings.items, 200),
        columns=_columns(ratings),
    )


def blocks(request: UserRequest, pk: int) -> HttpResponse:
    source = get_object(request, ResponseSet, pk, Role.EDITOR)
    responses, others = source.load(), ResponseSet.objects.filter(form=source.form_id).exclude(pk=pk)
    form = BlocksForm(
        posted(request), columns=list(responses.extras), others=others, initial=_earlier(request)
    )
    return _start_page(
        request,
        "comparisons/start_blocks.html",
        form,
        lambda given: actions.start_blocks(
            source, request.user, form.options, given["name"], given["focal_set"]
        ),
        source=source,
        columns=_columns(responses),
    )


def tables(request: UserRequest, pk: int) -> HttpResponse:
    source = get_object(request, ParameterTable, pk, _role(request))
    others = ParameterTable.objects.filter(project=source.project_id).exclude(pk=pk)
    form = TablesForm(posted(request), others=others, initial=_earlier(request))
    return _start_page(
        request,
        "comparisons/start_tables.html",
        form,
        lambda given: actions.start_tables(
            source, given["focal_table"], request.user, form.options, given["name"]
        ),
        source=source,
        alone=not others.exists(),
        parameter_rows=source.load().rows(),
    )


def impact(request: UserRequest, pk: int) -> HttpResponse:
    source = get_object(request, Fit, pk, Role.EDITOR)
    responses = source.responses()
    form = ImpactForm(posted(request), columns=list(responses.extras), initial=_earlier(request))
    return _start_page(
        request,
        "comparisons/start_impact.html",
        form,
        lambda given: actions.start_impact(source, request.user, form.options, given["name"]),
        source=source,
        traits=source.response_set.form.load().traits,
        columns=_columns(responses),
    )


def download(request: UserRequest, pk: int) -> FileResponse:
    comparison = get_object(request, Comparison, pk)
    return table_download(request, *actions.table_of(comparison, request.GET.get("table")))


def delete(request: UserRequest, pk: int) -> HttpResponse:
    comparison = get_object(request, Comparison, pk, Role.EDITOR)
    consequence = "The data stays."
    return delete_page(
        request,
        comparison,
        consequence,
        reverse("comparisons:list", args=[comparison.project_id]),
        actions.delete_comparison,
    )


def delete_data(request: UserRequest, pk: int, model: type[RatingSet] | type[ParameterTable]) -> HttpResponse:
    row = get_object(request, model, pk, Role.EDITOR)
    consequence = "You would have to upload it again."
    return delete_page(request, row, consequence, reverse("comparisons:new", args=[row.project_id]))


def _role(request: UserRequest) -> Role:
    """A viewer sees the data without the form."""
    return Role.EDITOR if request.method == "POST" else Role.VIEWER


def _earlier(request: UserRequest) -> dict[str, Any]:
    """?like=ID starts from that comparison's settings."""
    like = request.GET.get("like", "")
    rows = Comparison.objects.filter(project=request.member.project)
    row = rows.filter(pk=like).first() if like.isascii() and like.isdigit() and len(like) < 19 else None
    return row.options | {"focal_set": row.focal_set_id, "focal_table": row.focal_table_id} if row else {}


def _start_page(
    request: UserRequest,
    template: str,
    form: StartForm[Any],
    start: Callable[[dict[str, Any]], Comparison],
    **context: Any,
) -> HttpResponse:
    if form.is_valid():
        with errors_on(form):
            return redirect(start(form.cleaned_data))
    return render(request, template, {"form": form, **context})


def _columns(answers: Answers) -> list[tuple[str, str]]:
    """What each further column holds, in a few words."""
    about = {}
    for name, cells in answers.extras.items():
        counts = Counter(filter(None, cells)).most_common()
        shown = ", ".join(f"{value[:40]} ({count:,})" for value, count in counts[:VALUES_SHOWN])
        about[name] = shown if len(counts) <= VALUES_SHOWN else f"{len(counts):,} different values"
    return list(about.items())
