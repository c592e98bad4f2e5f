"""A comparison's dashboard. It has the sections that its report gives rise to."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from apps.comparisons.actions import table_names
from apps.comparisons.models import Comparison
from apps.projects.access import UserRequest, get_object
from apps.web.paging import page_of
from forcedchoice.charts import comparisons as charts
from forcedchoice.charts import rating_scales
from forcedchoice.dfit.conclusion import (
    about_conditions,
    about_contrast,
    about_impact,
    about_raters,
    about_scale,
)
from forcedchoice.dfit.report import Conditions, Contrast, Impact, Raters, Report, Scale

CHARTS_ON_A_PAGE = 12
Context = dict[str, Any]


def detail(request: UserRequest, pk: int) -> HttpResponse:
    comparison = get_object(request, Comparison.objects.select_related("job"), pk)
    source = comparison.source
    again = reverse(
        f"comparisons:{'pilot' if comparison.pilot_id else comparison.kind}", args=[source and source.pk]
    )
    context: Context = {"comparison": comparison, "job": comparison.job, "again": again}
    if comparison.summary is None:
        return render(request, "comparisons/base.html", context)
    report = comparison.load()
    numbered = {str(number): contrast for number, contrast in enumerate(report.contrasts)}
    contrast = numbered.get(request.GET.get("focal", ""), numbered.get("0"))
    sections = _sections(request, report, contrast)
    name = wanted if (wanted := request.GET.get("section", "")) in sections else next(iter(sections))
    context |= {
        "report": report,
        "contrast": contrast,
        "focal_groups": [(number, each, about_contrast(each)) for number, each in numbered.items()],
        "sections": {key: label for key, (label, _) in sections.items()},
        "section": name,
        "tables": [(table, table.replace("_", " ")) for table in table_names(report)],
    }
    return render(request, f"comparisons/{name}.html", context | sections[name][1]())


def _sections(
    request: UserRequest, report: Report, contrast: Contrast | None
) -> dict[str, tuple[str, Callable[[], Context]]]:
    sections: dict[str, tuple[str, Callable[[], Context]]] = {}
    if contrast:
        sections["overview"] = "Overview", lambda: _overview(request, contrast)
        sections["curves"] = "Curves", lambda: _curves(request, contrast)
        sections["linking"] = "Linking", lambda: {"merged": contrast.merged.items()}
        if conditions := contrast.conditions:
            sections["conditions"] = "Honest and faking", lambda: _conditions(contrast, conditions)
    if (scale := report.scale) and (raters := report.raters):
        sections["raters"] = "Raters", lambda: _raters(scale, raters)
    if scale:
        sections["model"] = "Model", lambda: _model(request, scale)
    if impact := report.impact:
        sections["impact"] = "Scores in use", lambda: _impact(impact)
    return sections


def _overview(request: UserRequest, contrast: Contrast) -> Context:
    chosen = next((trait for trait in contrast.traits if trait.name == request.GET.get("trait")), None)
    trait = chosen or max(contrast.traits, key=lambda each: abs(each.effect))
    return {
        "conclusion": about_contrast(contrast),
        "shifts": contrast.conditions and about_conditions(contrast.conditions),
        "ncdif_chart": charts.ncdif_against_cutoffs(contrast),
        "trait": trait,
        "test_chart": charts.expected_scores(
            contrast, trait.curves, trait.name if contrast.noun == "block" else "Trait"
        ),
        "page": page_of(request, sorted(contrast.units, key=lambda unit: (not unit.flagged, -unit.ncdif))),
    }


def _curves(request: UserRequest, contrast: Contrast) -> Context:
    ordered = sorted(contrast.units, key=lambda unit: (not unit.flagged, -unit.ncdif))
    page = page_of(request, ordered, CHARTS_ON_A_PAGE)
    axis = "Trait" if contrast.noun == "item" else "Mix of the two traits"
    return {
        "page": page,
        "charts": [(u, charts.expected_scores(contrast, u.curves, axis, 250)) for u in page],
    }


def _conditions(contrast: Contrast, conditions: Conditions) -> Context:
    return {
        "conclusion": about_conditions(conditions),
        "conditions": conditions,
        "shift_chart": charts.score_shifts(conditions),
        "gap_chart": charts.dif_against_gap(contrast, conditions) if conditions.has_gaps else None,
    }


def _raters(scale: Scale, raters: Raters) -> Context:
    return {
        "conclusion": about_raters(raters),
        "raters": raters,
        "intraclass_chart": rating_scales.item_intraclass(scale, raters),
        "draws_chart": rating_scales.one_against_all(raters) if raters.cells else None,
    }


def _model(request: UserRequest, scale: Scale) -> Context:
    page = page_of(request, range(len(scale.parameters.items)), CHARTS_ON_A_PAGE)
    return {
        "conclusion": about_scale(scale),
        "scale": scale,
        "information_chart": rating_scales.information(scale),
        "scree_chart": rating_scales.scree(scale),
        "parameter_rows": scale.parameters.rows(),
        "page": page,
        "charts": [
            (scale.parameters.items[item], rating_scales.category_curves(scale, item)) for item in page
        ],
    }


def _impact(impact: Impact) -> Context:
    return {
        "conclusion": about_impact(impact),
        "impact": impact,
        "ratio_chart": charts.impact_ratios(impact) if impact.groups else None,
        "validity_chart": charts.validities(impact) if impact.validities else None,
    }
