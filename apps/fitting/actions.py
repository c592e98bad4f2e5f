"""Starting, renaming and deleting fits."""

from django.contrib.auth.models import User
from django.db import transaction

from apps.fitting.models import Fit
from apps.jobs.actions import start_job
from apps.jobs.models import Queue
from apps.jobs.running import Run, Save
from apps.responses.models import ResponseSet
from forcedchoice import thurstonian
from forcedchoice.thurstonian import FitOptions


def start_fit(
    response_set: ResponseSet, user: User, options: FitOptions, name: str = "", refit_of: Fit | None = None
) -> Fit:
    """Refuses on the spot what cannot be fitted."""
    thurstonian.check(response_set.form.load(), response_set.load(), options)
    name = name or response_set.name[:150]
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


def run_fit(run: Run) -> Save:
    fit = Fit.objects.get(job=run.job)
    result = thurstonian.fit(fit.response_set.form.load(), fit.response_set.load(), fit.options, run.progress)
    result.save(run.folder)
    fit.summary = result.summary()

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
