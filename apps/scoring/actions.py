import io
import zipfile
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model

from apps.fitting.models import Fit
from apps.jobs.actions import start_job
from apps.jobs.models import Job
from apps.jobs.running import Run, Save
from apps.responses.models import ResponseSet
from apps.scoring.models import Key, ScoreSet
from forcedchoice.coding import CODING_FILE, Coding
from forcedchoice.errors import InputError, Problem, listed
from forcedchoice.normed_key import NormedKey, NormedScores
from forcedchoice.tables import Layout, ResponseOptions, Table, responses_from_table
from forcedchoice.tables.table import index_rows

Row = TypeVar("Row", bound=Model)


def freeze_fit(fit: Fit, user: User, name: str, norm_group: ResponseSet | None = None) -> Job:
    """The job's result is the key. Its norms come from the fit's respondents unless a group is given."""
    if not fit.job.done:
        raise InputError("Only a finished fit can be frozen.")
    if norm_group:
        _require_match(norm_group, fit.response_set.form_id, fit.response_set.categories)
    arguments = {"fit": fit.pk, "name": name, "norm_group": norm_group.pk if norm_group else None}
    return start_job(run_freezing, fit.project, user, f"Freeze {name}", arguments)


def run_freezing(run: Run) -> Save:
    job = run.job
    fit = _still_there(Fit, job.arguments["fit"])
    result = fit.load()
    run.progress(0.2, "scoring the norm group")
    if job.arguments["norm_group"]:
        group = _still_there(ResponseSet, job.arguments["norm_group"])
        normed = NormedKey.from_group(result.key, group.load())
    else:
        group = fit.response_set
        normed = NormedKey.from_fit(result, group.load())
    normed.save(run.folder)
    coding = Coding.of(fit.response_set.options)
    coding.write(run.folder / CODING_FILE)
    return lambda: Key.objects.create(
        project=job.project,
        created_by=job.created_by,
        name=job.arguments["name"],
        form_id=group.form_id,
        fit=_still_there(Fit, fit.pk),
        job=job,
        categories=group.categories,
        norm_group=group.name,
        norm_people=normed.norms.people,
        simulated=fit.response_set.simulated or group.simulated,
        reliability=result.summary()["reliability"],
        coding=coding.options,
        warnings=list(result.record.warnings),
    )


def score_response_set(key: Key, user: User, response_set: ResponseSet) -> Job:
    """The job's result is the score set."""
    _require_match(response_set, key.form_id, key.categories)
    arguments = {"key": key.pk, "response_set": response_set.pk}
    return start_job(run_scoring, key.project, user, f"Score {response_set} with {key}", arguments)


def run_scoring(run: Run) -> Save:
    job = run.job

    def inputs() -> tuple[Key, ResponseSet]:
        return _still_there(Key, job.arguments["key"]), _still_there(
            ResponseSet, job.arguments["response_set"]
        )

    def save() -> ScoreSet:
        key, response_set = inputs()
        return ScoreSet.objects.create(
            project=job.project, created_by=job.created_by, key=key, response_set=response_set, job=job
        )

    key, response_set = inputs()
    run.progress(0.1, f"scoring {response_set.respondents:,} respondents")
    key.load().score(response_set.load()).save(run.folder)
    return save


def score_person(key: Key, answers: Mapping[str, str], layout: Layout | None = None) -> NormedScores:
    """`answers` is one row of a responses file, by column name. Nothing is stored."""
    normed = key.load()
    if not any(answers.values()):
        raise InputError("Give at least one answer.")
    table = Table(*index_rows([list(answers), list(answers.values())]), format="text")
    found = _found_before(normed, tuple(answers))
    layout = layout or found.get("layout")
    categories = key.categories if layout in (None, "graded") else None
    options = ResponseOptions(header_row=1, layout=layout, categories=categories, skip_absent=True)
    try:
        imported = responses_from_table(table, normed.key.form, options)
    except InputError as error:
        if not error.problems:
            raise
        problems = [Problem(problem.message, column=problem.column) for problem in error.problems]
        raise InputError("These answers cannot be scored.", problems) from None
    # A file may carry other columns, but here a stray name is a slip that would silently skip an answer.
    if extras := imported.value.extras:
        raise InputError(f"The form has no answer named {listed(list(extras))}.")
    if layout is None:
        found["layout"] = imported.detected["layout"]
    return normed.score(imported.value)


@lru_cache(maxsize=64)
def _found_before(key: NormedKey, names: tuple[str, ...]) -> dict[str, Layout]:
    """A system sends the same names each time, and finding their layout is most of a request's work."""
    return {}


def key_archive(key: Key) -> bytes:
    """Unzipped, it is a folder for `fcweb score`."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(key.job.folder.iterdir()):
            archive.write(path, path.name)
    return stream.getvalue()


@transaction.atomic
def delete_with_job(row: Key | ScoreSet) -> None:
    row.delete()
    row.job.delete()


def _require_match(response_set: ResponseSet, form_id: int, categories: int) -> None:
    if response_set.form_id != form_id:
        raise InputError(f"“{response_set}” holds answers to another form.")
    if response_set.categories != categories:
        raise InputError(
            f"“{response_set}” has {response_set.categories} categories, but the fit had {categories}."
        )


def _still_there(model: type[Row], pk: int) -> Row:
    if row := model._default_manager.filter(pk=pk).first():
        return row
    raise InputError(f"The {model._meta.verbose_name} that this job needs has been deleted.")
