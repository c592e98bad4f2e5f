from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from apps.assembly.models import Form
from apps.fitting.models import Fit
from apps.items.models import Bank
from apps.jobs.models import ACTIVE, Job, State
from apps.projects.access import UserRequest, get_project
from apps.responses.models import ResponseSet
from apps.scoring.models import Key

SHOWN = 3


@dataclass(frozen=True)
class Stage:
    app: str
    title: str
    purpose: str
    url: str
    count: int
    latest: list[Any]


def home(request: UserRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)

    def stage(app: str, title: str, purpose: str, rows: QuerySet[Any]) -> Stage:
        rows = rows.filter(project=project).order_by("-pk")
        url = reverse(f"{app}:list", args=[project.pk])
        return Stage(app, title, purpose, url, rows.count(), list(rows.only("name")[:SHOWN]))

    stages = [
        stage(
            "items",
            "Item banks",
            "Statements with their traits, loadings and desirability.",
            Bank.objects.all(),
        ),
        stage("assembly", "Forms", "Blocks of statements, chosen for reliable scores.", Form.objects.all()),
        stage(
            "responses",
            "Responses",
            "People’s answers to a form, or simulated ones.",
            ResponseSet.objects.all(),
        ),
        stage(
            "fitting",
            "Fits",
            "The Thurstonian model, with reliability and ipsativity.",
            Fit.objects.filter(job__state=State.DONE),
        ),
        stage("scoring", "Scoring keys", "A fit frozen with norms, to score new people.", Key.objects.all()),
    ]
    # The furthest stage counts, because a project may begin with an uploaded form and have no bank.
    reached = next((stage for stage in reversed(stages) if stage.count), None)
    jobs = Job.objects.filter(project=project, state__in=ACTIVE).order_by("pk")[:SHOWN]
    return render(request, "overview/home.html", {"stages": stages, "reached": reached, "jobs": jobs})
