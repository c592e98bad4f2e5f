import io
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, cast

import numpy as np
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction

from apps.assembly.models import Form
from apps.responses.models import ResponseSet
from forcedchoice import tables
from forcedchoice.arrays import Columns, Floats
from forcedchoice.errors import InputError, Problem
from forcedchoice.responses import Responses
from forcedchoice.simulation import SimulationOptions, simulate
from forcedchoice.tables.limits import MAX_CELLS
from forcedchoice.tables.tallies import tally


def create_response_set(
    form: Form,
    user: User | None,
    name: str,
    responses: Responses,
    *,
    options: dict[str, Any] | None = None,
    notes: Sequence[str] = (),
    set_aside: Sequence[Problem] = (),
    true_scores: Floats | None = None,
) -> ResponseSet:
    """With `true_scores`, the set is labelled as simulated."""
    content, options = form.load(), options or {}
    layouts = tables.fitting_layouts(content, responses)
    response_set = ResponseSet(
        project_id=form.project_id,
        created_by=user,
        name=name[:200],
        form=form,
        respondents=len(responses.ids),
        categories=responses.categories,
        layout=options["layout"] if options.get("layout") in layouts else layouts[0],
        layouts=layouts,
        simulated=true_scores is not None,
        options=options,
        notes=list(notes),
        set_aside=[asdict(problem) for problem in set_aside],
        stored_tally=tally(content, responses).model_dump(),
    )
    response_set.file.save("", ContentFile(tables.pack_answers(responses)), save=False)
    if true_scores is not None:
        np.save(stream := io.BytesIO(), true_scores)
        response_set.true_scores_file.save("", ContentFile(stream.getvalue()), save=False)
    response_set.save()
    return response_set


def simulate_response_set(
    form: Form, user: User | None, options: SimulationOptions, name: str = ""
) -> ResponseSet:
    content = form.load()
    most = MAX_CELLS // sum(len(block.statements) for block in content.blocks)
    if options.people > most:
        raise InputError(f"A form of this length can be simulated for up to {most:,} respondents.")
    simulation = simulate(content, options)
    return create_response_set(
        form,
        user,
        name or f"{form.name[:150]}, {options.people:,} simulated",
        simulation.responses,
        options=options.model_dump(mode="json"),
        true_scores=simulation.true_scores,
    )


@transaction.atomic
def delete_response_set(response_set: ResponseSet) -> None:
    response_set.delete()
    for file in (response_set.file, response_set.true_scores_file):
        transaction.on_commit(partial(file.delete, save=False))


def answer_columns(response_set: ResponseSet, layout: str | None) -> Columns:
    if layout and layout not in response_set.layouts:
        raise InputError(f"These answers fit only these layouts: {', '.join(response_set.layouts)}.")
    chosen = cast(tables.Layout, layout or response_set.layout)
    return tables.response_columns(response_set.form.load(), response_set.load(), chosen)


def true_score_columns(response_set: ResponseSet) -> Columns:
    scores = response_set.true_scores()
    if scores is None:
        raise InputError("Only simulated respondents have true scores.")
    return {
        "id": response_set.load().ids,
        **dict(zip(response_set.form.load().traits, scores.T, strict=True)),
    }
