from collections import Counter
from typing import cast

import numpy as np
from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.calibration import actions
from apps.calibration.forms import CalibrationForm, ExplorationForm, ScalesForm
from apps.calibration.models import Calibration, Exploration, Pilot
from apps.items.models import Bank
from apps.items.review import review_page
from apps.projects.access import UserRequest, get_object, require_role
from apps.projects.models import Role
from apps.web.deleting import delete_page
from apps.web.downloads import table_download
from apps.web.forms import errors_on, posted
from apps.web.paging import page_of
from forcedchoice.calibration.options import UNASSIGNED
from forcedchoice.charts import calibration as charts
from forcedchoice.charts.banks import correlation_map
from forcedchoice.tables import rating_columns

AnalysisModel = type[Calibration] | type[Exploration]


def pilot_list(request: UserRequest, pk: int) -> HttpResponse:
    bank = get_object(request, Bank, pk)
    analyses = sorted([*bank.calibrations.all(), *bank.explorations.all()], key=lambda row: row.created_at)
    context = {
        "bank": bank,
        "pilots": bank.pilots.all(),
        "page": page_of(request, analyses[::-1]),
        "keyed": bank.statements.exclude(trait=UNASSIGNED).exists(),
    }
    return render(request, "calibration/list.html", context)


def calibrate(request: UserRequest, pk: int) -> HttpResponse:
    pilot, form = get_object(request, Pilot, pk, Role.EDITOR), CalibrationForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            return redirect(actions.start_calibration(pilot, request.user, form.options))
    return render(request, "calibration/start.html", {"bank": pilot.bank, "pilot": pilot, "form": form})


def explore(request: UserRequest, pk: int) -> HttpResponse:
    pilot, form = get_object(request, Pilot, pk, Role.EDITOR), ExplorationForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            return redirect(actions.start_exploration(pilot, request.user, form.options))
    context = {"bank": pilot.bank, "pilot": pilot, "form": form, "exploring": True}
    return render(request, "calibration/start.html", context)


def download_pilot(request: UserRequest, pk: int) -> FileResponse:
    pilot = get_object(request, Pilot, pk)
    return table_download(request, rating_columns(pilot.load()), pilot.name)


def calibration_detail(request: UserRequest, pk: int) -> HttpResponse:
    analysis = get_object(request, Calibration, pk)
    found = analysis.load()
    trait = request.GET.get("trait")
    rows = [row for row in found.statements if row.trait == trait] or found.statements
    flagged = Counter(row.trait for row in found.statements if row.flags)
    context = {
        "bank": analysis.bank,
        "analysis": analysis,
        "found": found,
        "trait": trait if trait in found.traits else None,
        "flag_counts": Counter(flag.replace("-", "_") for row in found.statements for flag in row.flags),
        "scales": [(scale, flagged[scale.trait]) for scale in found.scales],
        "page": page_of(request, sorted(rows, key=lambda row: not row.flags)),
        "loadings": charts.loadings_by_trait(found),
        "correlations": correlation_map(
            found.traits, np.array(found.correlations), np.array(found.correlation_ses)
        ),
    }
    return render(request, "calibration/calibration.html", context)


def review(request: UserRequest, pk: int) -> HttpResponse:
    analysis = get_object(request, Calibration, pk, Role.EDITOR)
    found = analysis.load()
    flags = {row.item: row.flags for row in found.statements}
    source = f"the calibration on “{analysis.pilot}”"
    return review_page(request, analysis.bank, found.applied_to, source, flags, found.warnings)


def exploration_detail(request: UserRequest, pk: int) -> HttpResponse:
    analysis = get_object(request, Exploration, pk)
    found = analysis.load()
    form = ScalesForm(posted(request), exploration=found, initial={"name": f"{analysis.bank} scales"[-200:]})
    if form.is_bound:
        require_role(request.user, analysis.project_id, Role.EDITOR)
    if form.is_valid():
        with errors_on(form):
            bank = actions.create_scales(analysis, request.user, form.cleaned_data["name"], form.options)
            messages.success(
                request, "The new bank has its traits and keys. Calibrate it to get its loadings."
            )
            return redirect("calibration:list", bank.pk)
    context = {
        "bank": analysis.bank,
        "analysis": analysis,
        "found": found,
        "form": form,
        "factors": [
            (factor, [row for row in found.statements if row.factor == at], form.inputs(factor.name))
            for at, factor in enumerate(found.factors)
        ],
        "scree": charts.scree(found),
        "correlations": correlation_map(
            [factor.name for factor in found.factors], np.array(found.correlations)
        ),
    }
    return render(request, "calibration/exploration.html", context)


def download_table(request: UserRequest, pk: int, table: str, model: AnalysisModel) -> FileResponse:
    analysis = cast(Calibration | Exploration, get_object(request, model, pk))
    if (columns := analysis.load().tables().get(table)) is None:
        raise Http404
    return table_download(request, columns, f"{analysis} {table}")


def delete(request: UserRequest, pk: int, model: AnalysisModel | type[Pilot]) -> HttpResponse:
    row = cast(Pilot | Calibration | Exploration, get_object(request, model, pk, Role.EDITOR))
    consequence = "Whatever has already entered the bank stays there."
    return delete_page(request, row, consequence, reverse("calibration:list", args=[row.bank_id]))
