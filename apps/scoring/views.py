import json

import numpy as np
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.fitting.models import Fit
from apps.projects.access import UserRequest, get_object, get_project
from apps.projects.models import Role
from apps.scoring import actions
from apps.scoring.forms import AnswerSheet, FreezeForm, StoredSetForm, matching_sets
from apps.scoring.models import Key, ScoreSet
from apps.scoring.profiles import profile_of
from apps.web.deleting import delete_page
from apps.web.downloads import download, table_download
from apps.web.forms import errors_on, posted
from apps.web.paging import page_of
from forcedchoice.errors import InputError

KEYS = Key.objects.select_related("job", "form", "fit").defer("form__content")
SCORE_SETS = ScoreSet.objects.select_related("job", "key__job", "response_set")
SCALES = {"sten": "Stens", "t": "T scores", "percentile": "Percentiles", "score": "Model scores"}


def key_list(request: UserRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    fits = Fit.objects.filter(project=project, job__state="done").order_by("-pk")[:20]
    return render(
        request, "scoring/list.html", {"page": page_of(request, KEYS.filter(project=project)), "fits": fits}
    )


def freeze(request: UserRequest, pk: int) -> HttpResponse:
    fit = get_object(request, Fit, pk, Role.EDITOR)
    groups = matching_sets(fit.response_set.form_id, fit.response_set.categories)
    form = FreezeForm(posted(request), groups.exclude(pk=fit.response_set_id), initial={"name": fit.name})
    if form.is_valid():
        with errors_on(form):
            return redirect(actions.freeze_fit(fit, request.user, **form.cleaned_data))
    warnings = fit.load().record.warnings if fit.job.done else ()
    return render(request, "scoring/freeze.html", {"form": form, "fit": fit, "warnings": warnings})


def key_detail(request: UserRequest, pk: int) -> HttpResponse:
    key = get_object(request, KEYS, pk, Role.EDITOR if request.method == "POST" else Role.VIEWER)
    form = StoredSetForm(posted(request), matching_sets(key.form_id, key.categories))
    if form.is_valid():
        with errors_on(form):
            return redirect(actions.score_response_set(key, request.user, form.cleaned_data["response_set"]))
    normed = key.load()
    first_two = AnswerSheet(normed.key.form, key.categories, {}).questions[:2]
    context = {
        "key": key,
        "form": form,
        "page": page_of(request, key.score_sets.select_related("response_set", "created_by"), 20),
        "mean_reliability": np.mean(list(key.reliability.values())),
        "norm_rows": list(zip(*normed.norms.columns().values(), strict=True)),
        "example": json.dumps({"answers": {each.name: code for code, each in enumerate(first_two, 1)}}),
    }
    return render(request, "scoring/key.html", context)


def key_archive(request: UserRequest, pk: int) -> FileResponse:
    key = get_object(request, KEYS, pk)
    return download(actions.key_archive(key), f"{key}.zip")


def norm_table(request: UserRequest, pk: int) -> FileResponse:
    key = get_object(request, KEYS, pk)
    return table_download(request, key.load().norms.columns(), f"{key} norms")


def delete_key(request: UserRequest, pk: int) -> HttpResponse:
    key = get_object(request, KEYS, pk, Role.EDITOR)
    consequence = "Scripts that score people with this key will stop working."
    return delete_page(
        request, key, consequence, reverse("scoring:list", args=[key.project_id]), actions.delete_with_job
    )


def score_person(request: UserRequest, pk: int) -> HttpResponse:
    key = get_object(request, KEYS, pk)
    normed = key.load()
    sheet = AnswerSheet(normed.key.form, key.categories, request.POST)
    context: dict[str, object] = {"key": key, "sheet": sheet, "blocks": len(sheet.form.blocks)}
    if request.method == "POST":
        try:
            scored = actions.score_person(key, sheet.answers, sheet.layout)
            context |= {"profile": profile_of(scored, normed.norms, 0), "answered": scored.scores.answered[0]}
        except InputError as error:
            context["error"] = error
    return render(request, "scoring/one_person.html", context)


def scores(request: UserRequest, pk: int) -> HttpResponse:
    score_set = get_object(request, SCORE_SETS, pk)
    scored, search = score_set.load(), request.GET.get("search", "").strip()
    ids, traits = scored.scores.ids, scored.scores.traits
    scale = wanted if (wanted := request.GET.get("scale", "")) in SCALES else "sten"
    values, digits = {
        "sten": (scored.standing.stens, 0),
        "t": (scored.standing.t_scores, 0),
        "percentile": (scored.standing.percentiles, 1),
        "score": (scored.scores.values, 2),
    }[scale]
    order = np.arange(len(ids))
    if (column := (sort := request.GET.get("sort", "")).removeprefix("-")) in map(str, range(len(traits))):
        # By the unrounded T score, on which those without a standing come last either way.
        order = np.argsort(
            scored.standing.t_scores[:, int(column)] * (1 if sort == column else -1), kind="stable"
        )
    page = page_of(request, [row for row in order.tolist() if search.casefold() in ids[row].casefold()])
    rows = [
        (
            row,
            ids[row],
            scored.scores.answered[row],
            zip(values[row], scored.standing.stens[row], strict=True),
        )
        for row in page
    ]
    context = {"set": score_set, "key": score_set.key, "page": page, "rows": rows, "search": search}
    columns = [(str(index), trait) for index, trait in enumerate(traits)]
    return render(
        request,
        "scoring/scores.html",
        context | {"columns": columns, "scale": scale, "scales": SCALES, "digits": digits},
    )


def person(request: UserRequest, pk: int, row: int) -> HttpResponse:
    score_set = get_object(request, SCORE_SETS, pk)
    scored, normed = score_set.load(), score_set.key.load()
    if row >= len(scored.scores.ids):
        raise Http404
    context = {
        "set": score_set,
        "key": score_set.key,
        "respondent": scored.scores.ids[row],
        "profile": profile_of(scored, normed.norms, row),
        "answered": scored.scores.answered[row],
        "blocks": len(normed.key.form.blocks),
    }
    return render(request, "scoring/person.html", context)


def score_table(request: UserRequest, pk: int) -> FileResponse:
    score_set = get_object(request, SCORE_SETS, pk)
    return table_download(request, score_set.load().columns(), f"{score_set} scores")


def delete_scores(request: UserRequest, pk: int) -> HttpResponse:
    score_set = get_object(request, SCORE_SETS, pk, Role.EDITOR)
    consequence = "Only the scores go. The answers stay under Responses, where you can delete them too."
    return delete_page(request, score_set, consequence, score_set.key, actions.delete_with_job)
