"""Storing the data of comparisons, and starting them. Each start refuses at once what cannot be done."""

import json
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model

from apps.calibration.models import Pilot
from apps.comparisons.models import REPORT_FILE, SCORES_FILE, Comparison, Kind, ParameterTable, RatingSet
from apps.fitting.models import Fit
from apps.jobs.actions import start_job
from apps.jobs.running import Run, Save
from apps.projects.models import Project, ProjectObject
from apps.responses.models import ResponseSet
from forcedchoice.analysis import Options
from forcedchoice.arrays import Columns
from forcedchoice.dfit import blocks, impact, scales
from forcedchoice.dfit.export import summary_of, tables_of
from forcedchoice.dfit.options import BlockOptions, ImpactOptions, ParameterOptions, ScaleOptions
from forcedchoice.dfit.parameter_tables import compare_tables, pair_tables
from forcedchoice.dfit.report import Parameters, Report
from forcedchoice.errors import InputError
from forcedchoice.responses import Ratings, Responses
from forcedchoice.tables import pack_answers

SET_COLUMN = "response set"


def create_rating_set(project: Project, user: User, name: str, ratings: Ratings) -> RatingSet:
    return RatingSet.objects.create(
        project=project,
        created_by=user,
        name=name,
        people=len(ratings.ids),
        statements=len(ratings.items),
        categories=ratings.categories,
        packed=pack_answers(ratings),
    )


def create_parameter_table(project: Project, user: User, name: str, parameters: Parameters) -> ParameterTable:
    return ParameterTable.objects.create(
        project=project,
        created_by=user,
        name=name,
        items=len(parameters.items),
        content=parameters.model_dump_json(),
    )


def start_scale(source: RatingSet | Pilot, user: User, options: ScaleOptions, name: str = "") -> Comparison:
    scales.prepare(source.load(), options)
    field = "pilot" if isinstance(source, Pilot) else "rating_set"
    return _start(Kind.SCALE, source, user, options, name or _by(source, options.group), **{field: source})


def start_blocks(
    response_set: ResponseSet,
    user: User,
    options: BlockOptions,
    name: str = "",
    focal_set: ResponseSet | None = None,
) -> Comparison:
    """The groups are those of a column, or else this set and `focal_set`."""
    if focal_set and (options.group or options.reference or options.focal):
        raise InputError("Compare either the groups of a column or two response sets.")
    blocks.prepare(response_set.form.load(), *_answers(response_set, focal_set, options))
    name = name or (f"{focal_set} against {response_set}" if focal_set else _by(response_set, options.group))
    return _start(
        Kind.BLOCKS, response_set, user, options, name, response_set=response_set, focal_set=focal_set
    )


def start_tables(
    reference: ParameterTable, focal: ParameterTable, user: User, options: ParameterOptions, name: str = ""
) -> Comparison:
    pair_tables(reference.load(), focal.load(), options)
    name = name or f"{focal} against {reference}"
    return _start(Kind.TABLES, reference, user, options, name, reference_table=reference, focal_table=focal)


def start_impact(fit: Fit, user: User, options: ImpactOptions, name: str = "") -> Comparison:
    fit.require_done()
    impact.prepare(fit.response_set.form.load().traits, fit.responses(), options)
    return _start(Kind.IMPACT, fit, user, options, name or f"{fit} in use", fit=fit)


def run_comparison(run: Run) -> Save:
    comparison = Comparison.objects.get(job=run.job)
    report = _analyse(comparison, run)
    report.write(run.folder / REPORT_FILE)
    comparison.summary = summary_of(report)

    def save() -> Comparison:
        comparison.save(update_fields=["summary"])
        return comparison

    return save


def table_names(report: Report) -> list[str]:
    return [*tables_of(report), *(["scores"] if report.scale else [])]


def table_of(comparison: Comparison, name: str | None) -> tuple[Columns, str]:
    """A table, by default the first, and a name for its file."""
    report = comparison.load()
    names = table_names(report)
    if (name := name or names[0]) not in names:
        raise InputError(f"This comparison's tables are {', '.join(names)}.")
    stored = comparison.job.folder / SCORES_FILE
    columns = json.loads(stored.read_bytes()) if name == "scores" else tables_of(report)[name]
    return columns, f"{comparison} {name}"


def delete_comparison(comparison: Comparison) -> None:
    """The row goes with its job, which is stopped if it is still running."""
    comparison.job.delete()


def _by(source: Model, group: str | None) -> str:
    return f"{source} by {group}" if group else str(source)


@transaction.atomic
def _start(
    kind: Kind, source: ProjectObject, user: User, options: Options, name: str, **data: Any
) -> Comparison:
    return Comparison.objects.create(
        project_id=source.project_id,
        created_by=user,
        name=name[:200],
        kind=kind,
        job=start_job(run_comparison, source.project, user, f"Analyse {name}"),
        options=options.model_dump(mode="json"),
        **data,
    )


def _analyse(comparison: Comparison, run: Run) -> Report:
    given = comparison.options
    if source := comparison.rating_set or comparison.pilot:
        report, scores = scales.analyse_scale(source.load(), ScaleOptions(**given), run.progress)
        lists = {name: np.asarray(values).tolist() for name, values in scores.items()}
        (run.folder / SCORES_FILE).write_text(json.dumps(lists), encoding="utf-8")
        return report
    if response_set := comparison.response_set:
        responses, options = _answers(response_set, comparison.focal_set, BlockOptions(**given))
        return blocks.compare_blocks(response_set.form.load(), responses, options, run.progress)
    if (reference := comparison.reference_table) and (focal := comparison.focal_table):
        return compare_tables(
            reference.load(), focal.load(), ParameterOptions(**given), (reference.name, focal.name)
        )
    assert comparison.fit
    return impact.assess_impact(
        comparison.fit.load().scores, comparison.fit.responses(), ImpactOptions(**given)
    )


def _answers(
    first: ResponseSet, second: ResponseSet | None, options: BlockOptions
) -> tuple[Responses, BlockOptions]:
    """Two sets are stacked, with a column that tells them apart."""
    if second is None:
        return first.load(), options
    if first.pk == second.pk or (first.form_id, first.categories) != (second.form_id, second.categories):
        raise InputError("Choose two different sets of answers to one form, with the same categories.")
    one, two = first.load(), second.load()
    names = f"{first} (reference)", f"{second} (focal)"
    extras = {name: cells + two.extras[name] for name, cells in one.extras.items() if name in two.extras}
    stacked = Responses(
        ids=one.ids + two.ids,
        answers=np.vstack([one.answers, two.answers]),
        categories=one.categories,
        extras=extras | {SET_COLUMN: names[:1] * len(one.ids) + names[1:] * len(two.ids)},
    )
    return stacked, options.model_copy(update={"group": SET_COLUMN, "reference": names[0]})
