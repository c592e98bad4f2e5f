"""What the pages of a finished fit share."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from apps.fitting.models import Fit
from apps.projects.access import UserRequest, get_object

FITS = Fit.objects.select_related("job", "response_set__form", "created_by", "refit_of").defer(
    "response_set__stored_tally", "response_set__set_aside", "response_set__form__content"
)

View = Callable[..., HttpResponse]


def result_page(template: str) -> Callable[[Callable[..., dict[str, Any]]], View]:
    """Turns a function from a finished fit to a context into a view. Until then it shows the job."""

    def decorate(context_of: Callable[..., dict[str, Any]]) -> View:
        @wraps(context_of)
        def view(request: UserRequest, pk: int, **parts: int) -> HttpResponse:
            fit = get_object(request, FITS, pk)
            if not fit.done:
                return render(request, "fitting/waiting.html", {"fit": fit, "job": fit.job})
            return render(
                request, f"fitting/{template}.html", {"fit": fit, **context_of(request, fit, **parts)}
            )

        return view

    return decorate


def chosen_trait(request: UserRequest, traits: Sequence[str]) -> int:
    """The one that ?trait= names, or else the first."""
    wanted = request.GET.get("trait")
    return traits.index(wanted) if wanted in traits else 0
