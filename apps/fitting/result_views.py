"""The pages on a fit's scores and parameters."""

from typing import Any

import numpy as np
from django.http import Http404

from apps.fitting.models import Fit
from apps.fitting.pages import chosen_trait, result_page
from apps.fitting.score_table import SHOWN, ScoreTable
from apps.projects.access import UserRequest, get_object
from apps.web.paging import page_of
from forcedchoice.charts import fits as charts
from forcedchoice.charts.banks import correlation_map
from forcedchoice.diagnostics import sentences, verdicts
from forcedchoice.diagnostics.comparison import FEWEST_IN_COMMON, compare
from forcedchoice.diagnostics.dashboard import Z_95, Dashboard
from forcedchoice.diagnostics.result import Findings
from forcedchoice.errors import InputError
from forcedchoice.tables import answers_in_words
from forcedchoice.tables.cells import counted

OTHER_FITS_OFFERED = 200


@result_page("overview")
def overview(request: UserRequest, fit: Fit) -> dict[str, Any]:
    board, findings, form = fit.dashboard(), fit.findings(), fit.response_set.form.load()
    context = {
        "board": board,
        "reliability": (charts.reliability(board), sentences.reliability(board)),
        "errors": (charts.standard_errors(board), sentences.standard_errors(board)),
        "notes": _notes(board, findings),
        "checks": [
            ("Model fit", "fitting:model-fit", verdicts.model_fit(findings)),
            ("Pairs of blocks", "fitting:model-fit", verdicts.dependence(findings, form)),
            ("Blocks", "fitting:blocks", verdicts.blocks(findings, form)),
            ("Person fit", "fitting:person-fit", verdicts.person_fit(findings)),
            ("Straight-lining", "fitting:person-fit", verdicts.straight_lining(findings)),
        ],
    }
    if len(board.traits) > 1:
        context["intercorrelations"] = charts.intercorrelations(board), sentences.intercorrelations(board)
        context["recovery"] = charts.recovery(board), sentences.recovery(board)
    return context


def _notes(board: Dashboard, findings: Findings) -> dict[str, str]:
    """What stands under each headline figure."""
    blocks, truth, found = sum(map(bool, findings.blocks)), board.truth, findings.associations
    level = "in part" if board.recovery < sentences.GOOD_RECOVERY else "well"
    lowest = f"Lowest: {board.reliabilities.min():.2f}"
    return {
        "respondents": f"{counted(blocks, 'block')}, {counted(len(board.traits), 'trait')}",
        "reliability": f"True: {truth.reliabilities.mean():.2f}" if truth else lowest,
        "recovery": "Ipsative" if board.ipsative else f"Overall level shows {level}",
        "srmsr": f"Noise alone: {found.noise:.3f}" if found else "",
    }


@result_page("traits")
def traits(request: UserRequest, fit: Fit) -> dict[str, Any]:
    board = fit.dashboard()
    trait = chosen_trait(request, board.traits)
    columns = [board.reliabilities, board.typical_errors, board.classical_agreement]
    columns += [board.truth.reliabilities, board.truth.classical_reliabilities] if board.truth else []
    context = {
        "board": board,
        "trait": board.traits[trait],
        "rows": list(zip(board.traits, np.transpose(columns), strict=True)),
        "classical": (charts.classical(board, trait), sentences.classical(board, trait)),
    }
    if len(board.traits) > 1:
        context["map"] = correlation_map(board.traits, board.correlations), sentences.correlations(board)
    return context


@result_page("statements")
def statements(request: UserRequest, fit: Fit) -> dict[str, Any]:
    result, search = fit.load(), request.GET.get("search", "").strip().casefold()
    columns = result.item_columns()
    cuts = [f"threshold_{k}" for k in range(1, result.key.categories) if result.form.all_pairs]
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    searched = ("block", "item", "trait", "text", "flag")
    rows = [row for row in rows if any(search in row[name].casefold() for name in searched)]
    sort = request.GET.get("sort", "")
    if (name := sort.removeprefix("-")) in ("trait", "loading", "intercept"):
        rows.sort(
            key=lambda row: row[name] if name == "trait" else np.nan_to_num(row[name]), reverse=name != sort
        )
    page = page_of(request, rows, 60)
    numbers = {block.name: number for number, block in enumerate(result.form.blocks, 1)}
    for row in page:
        row |= {"number": numbers[row["block"]], "thresholds": [row[cut] for cut in cuts]}
    return {
        "page": page,
        "pairs": result.form.all_pairs,
        "loadings": (charts.loadings(result), sentences.loadings(result)),
        "locations": (charts.locations(result), sentences.locations(result)),
    }


@result_page("scores")
def scores(request: UserRequest, fit: Fit) -> dict[str, Any]:
    table = ScoreTable(fit.load().scores, fit.respondents())
    page = page_of(request, table.rows(request.GET).tolist())
    columns = [(f"score:{trait}", trait) for trait in table.scores.traits]
    return {"page": page, "records": table.records(page), "columns": columns, "shown": SHOWN}


@result_page("respondent")
def respondent(request: UserRequest, fit: Fit, number: int) -> dict[str, Any]:
    result, row = fit.load(), number - 1
    if not 0 <= row < len(result.scores.ids):
        raise Http404
    [record] = ScoreTable(result.scores, fit.respondents()).records([row])
    for each in record["traits"]:
        each |= {"low": each["score"] - Z_95 * each["se"], "high": each["score"] + Z_95 * each["se"]}
    responses, true_scores = fit.response_set.load(), fit.response_set.true_scores()
    place = responses.ids.index(record["id"])
    figure = charts.profile(result.scores, row, None if true_scores is None else true_scores[place])
    return {
        "person": record,
        "profile": (figure, sentences.profile(result.scores, row)),
        "blocks": len(result.form.blocks),
        "readings": answers_in_words(result.form, responses, place),
        "extras": [(name, cells[place]) for name, cells in responses.extras.items()],
        "last": number == len(result.scores.ids),
    }


@result_page("compare")
def comparison(request: UserRequest, fit: Fit) -> dict[str, Any]:
    others = Fit.objects.filter(project=fit.project_id, summary__isnull=False).exclude(pk=fit.pk)
    offered = list(others.only("name")[:OTHER_FITS_OFFERED])
    context: dict[str, Any] = {"others": offered}
    if not offered:
        return context
    wanted = request.GET.get("with", "")
    other_id = (
        int(wanted)
        if wanted.isdecimal()
        else fit.refit_of_id
        if fit.refit_of and fit.refit_of.done
        else offered[0].pk
    )
    context["other"] = other = get_object(
        request, others.select_related("job", "response_set"), other_id or 0
    )
    try:
        both = compare(fit.load(), other.load())
    except InputError as error:
        return context | {"refusal": error.message}
    trait = chosen_trait(request, both.traits)
    context |= {
        "both": both,
        "fits": (fit, other),
        "trait": both.traits[trait],
        "reliability": (charts.compared_reliability(both), sentences.compared_reliability(both)),
    }
    if both.respondents >= FEWEST_IN_COMMON:
        context["scores"] = (
            charts.compared(both.scores[..., trait], "Score"),
            sentences.compared_scores(both, trait),
        )
    if both.items:
        context["loadings"] = (
            charts.compared(both.loadings, "Loading", both.items),
            sentences.compared_loadings(both),
        )
    return context
