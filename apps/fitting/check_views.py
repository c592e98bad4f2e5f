"""The pages on how far a fit can be trusted."""

from itertools import groupby
from typing import Any

import numpy as np
from django.http import Http404

from apps.fitting.models import Fit
from apps.fitting.pages import result_page
from apps.fitting.score_table import ScoreTable
from apps.projects.access import UserRequest
from apps.web.paging import page_of
from forcedchoice.charts import checks as charts
from forcedchoice.diagnostics import verdicts
from forcedchoice.diagnostics.answers import POSITIONS
from forcedchoice.diagnostics.associations import BlockPair
from forcedchoice.diagnostics.person_fit import MISFIT_BELOW
from forcedchoice.form import Form

FEWEST_PAIRS_SHOWN = 5
BLOCK_ORDERS = ("contribution", "srmsr", "answer_gap", "answered")


@result_page("model_fit")
def model_fit(request: UserRequest, fit: Fit) -> dict[str, Any]:
    findings, form = fit.findings(), fit.response_set.form.load()
    context: dict[str, Any] = {"verdict": verdicts.model_fit(findings)}
    if found := findings.associations:
        page = page_of(request, found.pairs[: max(found.dependent_pairs, FEWEST_PAIRS_SHOWN)], 20)
        context |= {
            "found": found,
            "residuals": charts.residuals(found),
            "by_block": charts.block_residuals(found, form),
            "worst": form.blocks[np.nanargmax(found.by_block)].name,
            "dependence": verdicts.dependence(findings, form),
            "page": page,
            "pairs": [_described(pair, form) for pair in page],
        }
    return context


def _described(pair: BlockPair, form: Form) -> dict[str, Any]:
    first, second = form.blocks[pair.first], form.blocks[pair.second]
    shared = {one.item for one in first.statements} & {one.item for one in second.statements}
    sides = zip((pair.first + 1, pair.second + 1), (first, second), pair.compared(form), strict=True)
    return {"pair": pair, "sides": list(sides), "shared": sorted(shared)}


@result_page("blocks")
def blocks(request: UserRequest, fit: Fit) -> dict[str, Any]:
    findings, form = fit.findings(), fit.response_set.form.load()
    columns = findings.block_columns(form, fit.options.exclude_blocks)
    order, sort = np.arange(len(form.blocks)), request.GET.get("sort", "")
    if (name := sort.removeprefix("-")) in BLOCK_ORDERS:
        order = np.argsort(np.array(columns[name], dtype=float) * (1 if name == sort else -1), kind="stable")
    page = page_of(request, order.tolist(), 100)
    rows = [
        {name: cells[at] for name, cells in columns.items()} | {"number": at + 1, "content": form.blocks[at]}
        for at in page
    ]
    return {
        "page": page,
        "rows": rows,
        "verdict": verdicts.blocks(findings, form),
        "contributions": (charts.contributions(findings, form), verdicts.contributions(findings, form)),
    }


@result_page("block")
def block(request: UserRequest, fit: Fit, number: int) -> dict[str, Any]:
    result, findings, index = fit.load(), fit.findings(), number - 1
    form = result.form
    if not 0 <= index < len(form.blocks):
        raise Http404
    shown, columns, start = form.blocks[index], result.item_columns(), result.key.design.slot_starts[index]
    partners = findings.associations.partners[index] if findings.associations else ()
    context: dict[str, Any] = {
        "shown": shown,
        "number": number,
        "last": number == len(form.blocks),
        "off": shown.name in fit.options.exclude_blocks,
        "partners": [(other + 1, form.blocks[other].name) for other in partners],
        "statements": [
            {name: cells[start + at] for name, cells in columns.items()} | {"letter": POSITIONS[at]}
            for at in range(len(shown.statements))
        ],
    }
    if answers := findings.blocks[index]:
        size = len(shown.statements)
        context |= {
            "verdict": verdicts.block(answers),
            "shares": (charts.answer_shares(answers, ranked=size > 2), verdicts.answer_shares(answers)),
            "curves": (charts.answer_curves(answers, size), verdicts.answer_curves(answers)),
            "contribution": (
                charts.contribution(findings, form, index),
                verdicts.contribution(findings, form, index),
            ),
        }
    return context


@result_page("person_fit")
def person_fit(request: UserRequest, fit: Fit) -> dict[str, Any]:
    findings, table = fit.findings(), ScoreTable(fit.load().scores, fit.respondents())
    page = page_of(
        request, table.rows({"sort": request.GET.get("sort", "person_fit"), "show": "flagged"}).tolist()
    )
    return {
        "findings": findings,
        "cut": MISFIT_BELOW,
        "verdict": verdicts.person_fit(findings),
        "lining": verdicts.straight_lining(findings),
        "distribution": charts.person_fit(fit.dashboard()) if findings.checked else None,
        "page": page,
        "records": table.records(page),
    }


@result_page("sampling")
def sampling(request: UserRequest, fit: Fit) -> dict[str, Any]:
    if not (report := fit.load().record.sampling):
        return {}
    by_kind = groupby(sorted(report.quantities, key=lambda each: each.kind), lambda each: each.kind)
    kinds = [(kind, report.model_copy(update={"quantities": list(own)})) for kind, own in by_kind]
    return {
        "report": report,
        "verdict": verdicts.sampling(report),
        "kinds": kinds,
        "traces": [(trace.quantity, charts.trace(report, trace)) for trace in report.traces],
    }
