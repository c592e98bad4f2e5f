"""Editing a form by hand. The edits travel in the address, so nothing is stored until they are saved."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from apps.assembly import actions
from apps.assembly.forms import EDITS
from apps.assembly.lookups import id_in
from apps.assembly.models import Form
from apps.items.models import Bank
from apps.projects.access import UserRequest, get_object
from apps.projects.models import Role
from apps.web.paging import page_of
from forcedchoice.assembly import Prediction
from forcedchoice.assembly.editing import Edit

BLOCKS_PER_PAGE = 50


def edit(request: UserRequest, pk: int) -> HttpResponse:
    form = get_object(request, Form, pk, Role.EDITOR)
    banks = Bank.objects.filter(project=form.project_id)
    bank = get_object_or_404(banks, pk=id_in(request.GET["bank"])) if request.GET.get("bank") else None
    edits = EDITS.validate_json(request.GET.get("edits", "[]"))
    if block := request.GET.get("remove"):
        edits.append(Edit(block=block))
    if request.method == "POST":
        edited = actions.edit_form(form, request.user, edits, request.POST.get("name", "").strip(), bank)
        messages.success(request, f"The edits are saved as a new form. {form} is unchanged.")
        return redirect(edited)

    draft = actions.draft_of(form, edits, bank)
    prediction = draft.finish().summary.prediction if edits else form.summary.prediction
    context: dict[str, Any] = {
        "form": form,
        "banks": None if form.bank_id else banks,
        "bank": bank,
        "page": page_of(request, draft.form.blocks, BLOCKS_PER_PAGE),
        "edits": _in_address(edits),
        "edit_count": len(edits),
        "undone": _in_address(edits[:-1]),
        "changed": {edit.item for edit in edits},
        "broken_rules": draft.broken_rules,
        "bank_changed": draft.bank_changed,
        "prediction": prediction,
        "change": _change(form.summary.prediction, prediction),
    }
    if block := request.GET.get("block"):
        position = id_in(request.GET.get("position", "1"))
        context["chosen"] = Edit(block=block, position=position)
        context["suggestions"] = [
            (
                each,
                _change(prediction, each.prediction),
                _in_address([*edits, Edit(block=block, position=position, item=each.statement.item)]),
            )
            for each in draft.suggest(block, position, request.GET.get("search", ""))
        ]
    return render(request, "assembly/edit.html", context)


def _in_address(edits: Sequence[Edit]) -> str:
    return EDITS.dump_json(list(edits), exclude_defaults=True).decode()


def _change(before: Prediction, after: Prediction) -> dict[str, float]:
    measures = ("mean_reliability", "lowest_reliability", "person_mean_recovery")
    return {name: round(getattr(after, name) - getattr(before, name), 3) for name in measures}
