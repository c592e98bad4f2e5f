"""The page on which proposed changes are reviewed before they enter a bank."""

from collections.abc import Callable, Mapping, Sequence

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from apps.items.actions import revise_bank
from apps.items.changes import compare, except_for
from apps.items.models import Bank
from apps.projects.access import UserRequest
from apps.web.forms import errors_on, posted
from forcedchoice import bank as core

Proposal = Callable[[core.Bank], core.Bank]


class ReviewForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)


def review_page(
    request: UserRequest,
    bank: Bank,
    propose: Proposal,
    source: str,
    flags: Mapping[str, Sequence[str]] = {},
    warnings: Sequence[str] = (),
) -> HttpResponse:
    """`propose` turns the bank's content into the proposal, and `source` says where that comes from.

    The boxes name what to keep as it is, so that a bank of any size sends only a few fields.
    """
    current = bank.load()
    proposed = propose(current)
    form = ReviewForm(posted(request))
    kept, keep_correlations = set(request.POST.getlist("keep")), "keep_correlations" in request.POST
    if form.is_valid():
        with errors_on(form):
            revise_bank(
                bank, except_for(current, proposed, kept, keep_correlations), form.cleaned_data["revision"]
            )
            messages.success(request, f"Updated the bank from {source}.")
            return redirect(bank)
    context = {
        "bank": bank,
        "source": source,
        "warnings": warnings,
        "errors": form.non_field_errors(),
        "changes": compare(current, proposed, flags),
        "choosing": True,
        "kept": kept,
        "keep_correlations": keep_correlations,
    }
    return render(request, "items/review.html", context)
