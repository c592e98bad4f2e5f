"""Decision charts, and keeping the form at one of their points."""

from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.assembly import actions
from apps.assembly.models import Curve, Point
from apps.projects.access import UserRequest, get_object, get_project
from apps.projects.models import Role
from apps.web.deleting import delete_page
from apps.web.downloads import table_download
from apps.web.paging import page_of
from forcedchoice.assembly.curves import curve_columns, first_to_reach, judged_reliability
from forcedchoice.charts.assembly import SETTINGS, decision_curve


def curve_list(request: UserRequest, project_id: int) -> HttpResponse:
    curves = Curve.objects.filter(project=get_project(request, project_id)).select_related("bank")
    return render(request, "assembly/curves.html", {"page": page_of(request, curves)})


def detail(request: UserRequest, pk: int) -> HttpResponse:
    curve = get_object(request, Curve, pk)
    options, points = curve.options, list(curve.points.all())
    summaries = [point.summary for point in points]
    first = first_to_reach(summaries, options.target) if options.vary == "length" else None
    context = {
        "curve": curve,
        "options": options,
        "setting": SETTINGS[options.vary],
        "points": points,
        "shortest": None if first is None else points[first],
        "best": max(filter(None, summaries), key=judged_reliability),
        "any_eased": any(each and each.recipe and each.recipe.eased for each in summaries),
        "chart": decision_curve(options, [point.value for point in points], summaries),
    }
    return render(request, "assembly/curve.html", context)


def download(request: UserRequest, pk: int) -> FileResponse:
    curve = get_object(request, Curve, pk)
    points = list(curve.points.all())
    columns = curve_columns(
        curve.options.vary, [each.value for each in points], [each.summary for each in points]
    )
    return table_download(request, columns, curve.name)


@require_POST
def keep(request: UserRequest, pk: int) -> HttpResponse:
    return redirect(actions.keep_point(get_object(request, Point, pk, Role.EDITOR), request.user))


def delete(request: UserRequest, pk: int) -> HttpResponse:
    curve = get_object(request, Curve, pk, Role.EDITOR)
    consequence = "The forms that were kept from it stay."
    return delete_page(request, curve, consequence, reverse("assembly:curves", args=[curve.project_id]))
