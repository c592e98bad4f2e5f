"""The pages of a bank's desirability contexts."""

from typing import Any

import numpy as np
from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from apps.items.contexts import agreement_columns
from apps.items.models import Bank, DesirabilityContext
from apps.items.review import review_page
from apps.projects.access import UserRequest, get_object
from apps.projects.models import Role
from apps.web.deleting import delete_page
from apps.web.downloads import table_download
from apps.web.paging import page_of
from forcedchoice.charts.banks import spread_against_mean
from forcedchoice.desirability import agreement, summarise
from forcedchoice.responses import Ratings
from forcedchoice.tables import rating_columns

PARTNERS_SHOWN = 10


def context_list(request: UserRequest, pk: int) -> HttpResponse:
    bank = get_object(request, Bank, pk)
    return render(request, "items/contexts.html", {"bank": bank, "contexts": bank.contexts.defer("means")})


def context_detail(request: UserRequest, pk: int) -> HttpResponse:
    context = get_object(request, DesirabilityContext, pk)
    ratings = context.load()
    summary = summarise(ratings)
    statements = {row["item"]: row for row in context.bank.statements.values("item", "trait", "text")}
    rows: list[dict[str, Any]] = [
        statements.get(item, {"item": item, "text": ""}) | {"raters": count, "mean": mean, "spread": spread}
        for item, count, mean, spread in zip(*summary.columns().values(), strict=True)
    ]
    chosen = next((row for row in rows if row["item"] == request.GET.get("item")), None)
    page_context = {
        "bank": context.bank,
        "context": context,
        "summary": summary,
        "unrated": len(statements.keys() - context.means.keys()),
        "contrary_raters": [ratings.ids[rater] for rater in np.flatnonzero(summary.rater_agreement < 0)],
        "cloud": spread_against_mean(summary, [row["text"] for row in rows], ratings.categories),
        "page": page_of(request, [rows[at] for at in np.argsort(-summary.means, kind="stable")]),
        "chosen": chosen,
        "partners": _partners(ratings, rows, chosen) if chosen else [],
    }
    return render(request, "items/context.html", page_context)


def use_context(request: UserRequest, pk: int) -> HttpResponse:
    context = get_object(request, DesirabilityContext, pk, Role.EDITOR)
    return review_page(request, context.bank, context.applied_to, f"the ratings “{context}”")


def download_ratings(request: UserRequest, pk: int) -> FileResponse:
    context = get_object(request, DesirabilityContext, pk)
    return table_download(request, rating_columns(context.load()), f"{context} ratings")


def download_means(request: UserRequest, pk: int) -> FileResponse:
    context = get_object(request, DesirabilityContext, pk)
    return table_download(request, summarise(context.load()).columns(), f"{context} means")


def download_agreement(request: UserRequest, pk: int) -> FileResponse:
    context = get_object(request, DesirabilityContext, pk)
    return table_download(request, agreement_columns(context.load(), request.GET), f"{context} agreement")


def delete_context(request: UserRequest, pk: int) -> HttpResponse:
    context = get_object(request, DesirabilityContext, pk, Role.EDITOR)
    consequence = "The raters' judgements are deleted. The bank's own desirability values and its forms stay."
    return delete_page(request, context, consequence, reverse("items:contexts", args=[context.bank_id]))


def _partners(ratings: Ratings, rows: list[dict[str, Any]], chosen: dict[str, Any]) -> list[dict[str, Any]]:
    """The statements of other traits that raters judged most like the chosen one."""
    others = [row for row in rows if row.get("trait") not in (None, chosen.get("trait"))]
    names = [row["item"] for row in others]
    (bp,), (ac,) = (agreement(ratings, [chosen["item"]], index, others=names) for index in ("bp", "ac"))
    best = np.argsort(-bp, kind="stable")[:PARTNERS_SHOWN]
    return [others[at] | {"bp": bp[at], "ac": ac[at]} for at in best if np.isfinite(bp[at])]
