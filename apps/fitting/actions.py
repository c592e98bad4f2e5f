"""Starting, repeating, renaming and deleting fits, and their tables."""

from collections.abc import Collection
from itertools import compress

from django.contrib.auth.models import User
from django.db import transaction

from apps.fitting.models import Fit
from apps.jobs.actions import start_job
from apps.jobs.models import Queue
from apps.jobs.running import Run, Save
from apps.responses.models import ResponseSet
from apps.web.naming import unused_name
from forcedchoice import thurstonian
from forcedchoice.analysis import portion
from forcedchoice.arrays import Columns
from forcedchoice.diagnostics.dashboard import DASHBOARD_FILE, dashboard_of
from forcedchoice.diagnostics.result import Diagnosis, diagnose
from forcedchoice.diagnostics.tables import BY_RESPONDENT, TABLES, with_extras
from forcedchoice.errors import InputError
from forcedchoice.tables.cells import counted
from forcedchoice.thurstonian import FitOptions

# Each is a field of `Respondents`.
FLAGS = {"misfit": "Erratic answers", "straight_lining": "Straight-lining"}


def start_fit(
    response_set: ResponseSet, user: User, options: FitOptions, name: str = "", refit_of: Fit | None = None
) -> Fit:
    """Refuses on the spot what cannot be fitted."""
    thurstonian.check(response_set.form.load(), response_set.load(), options)
    name = name or _name_for(response_set, options)
    queue = Queue.STAN if options.engine == "stan" else Queue.QUICK
    with transaction.atomic():
        return Fit.objects.create(
            project_id=response_set.project_id,
            created_by=user,
            name=name,
            response_set=response_set,
            job=start_job(run_fit, response_set.project, user, f"Fit {name}", queue=queue),
            refit_of=refit_of,
            stored_options=options.model_dump(mode="json"),
        )


def refit(fit: Fit, user: User, options: FitOptions, name: str = "", flags: Collection[str] = ()) -> Fit:
    """A new fit of the same responses, also without those whom `fit` gave any of `flags`."""
    off = list(options.exclude_ids)
    if flags:
        ids, respondents = fit.responses().ids, fit.respondents()
        off += (name for flag in flags for name in compress(ids, getattr(respondents, flag)))
    options = options.model_copy(update={"exclude_ids": tuple(dict.fromkeys(off))})
    return start_fit(fit.response_set, user, options, name, fit)


def run_fit(run: Run) -> Save:
    fit = Fit.objects.get(job=run.job)
    response_set, share = fit.response_set, 0.98 if fit.options.engine == "stan" else 0.8
    responses = response_set.load()
    result = thurstonian.fit(
        response_set.form.load(), responses, fit.options, portion(run.progress, 0, share)
    )
    diagnosis = diagnose(result, responses, portion(run.progress, share, 1))
    if (true_scores := response_set.true_scores()) is not None:
        off = set(fit.options.exclude_ids)
        true_scores = true_scores[[name not in off for name in responses.ids]]
    dashboard = dashboard_of(result, diagnosis.respondents, true_scores)
    result.save(run.folder)
    diagnosis.save(run.folder)
    dashboard.write(run.folder / DASHBOARD_FILE)
    fit.summary = result.summary() | diagnosis.findings.summary() | dashboard.summary()

    def save() -> Fit:
        fit.save(update_fields=["summary"])
        return fit

    return save


def rename_fit(fit: Fit, name: str) -> Fit:
    fit.name = name
    fit.save(update_fields=["name"])  # The job may be saving its summary at this moment.
    return fit


def delete_fit(fit: Fit) -> None:
    """The row goes with its job, which is stopped if it is still running."""
    fit.job.delete()


def table_of(fit: Fit, table: str, extras: bool = False) -> Columns:
    """`extras` adds the responses' other columns to a table of respondents."""
    if table not in TABLES:
        raise InputError(f"The table must be one of {', '.join(TABLES)}.")
    columns = TABLES[table](fit.load(), Diagnosis(fit.findings(), fit.respondents()))
    return with_extras(columns, fit.responses().extras) if extras and table in BY_RESPONDENT else columns


def _name_for(response_set: ResponseSet, options: FitOptions) -> str:
    off = {"block": options.exclude_blocks, "respondent": options.exclude_ids}
    without = " and ".join(counted(len(set(names)), noun) for noun, names in off.items() if names)
    notes = ["Stan" if options.engine == "stan" else "", without and f"without {without}"]
    name = ", ".join([response_set.name[:130], *filter(None, notes)])
    return unused_name(
        name, Fit.objects.filter(project=response_set.project_id).values_list("name", flat=True)
    )
