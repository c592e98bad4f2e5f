from collections.abc import Collection
from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction

from apps.calibration.models import Calibration, Exploration, Pilot
from apps.items.actions import create_bank, create_context
from apps.items.models import Bank
from apps.jobs.actions import start_job
from apps.jobs.models import Job
from apps.jobs.running import Run, Save, Work
from forcedchoice.analysis import Options
from forcedchoice.calibration.confirmation import calibrate
from forcedchoice.calibration.exploration import build_scales, explore
from forcedchoice.calibration.options import CalibrationOptions, ExplorationOptions, ScaleOptions
from forcedchoice.errors import InputError
from forcedchoice.responses import Ratings
from forcedchoice.storage import Stored


def create_pilot(bank: Bank, user: User, name: str, ratings: Ratings) -> Pilot:
    return Pilot.objects.create(**Pilot.fields_for(bank, user, name, ratings))


def start_calibration(pilot: Pilot, user: User, options: CalibrationOptions) -> Job:
    return _start(run_calibration, f"Calibrate {pilot.bank} on {pilot}", pilot, user, options)


def start_exploration(pilot: Pilot, user: User, options: ExplorationOptions) -> Job:
    return _start(run_exploration, f"Explore {pilot}", pilot, user, options)


def run_calibration(run: Run) -> Save:
    pilot, options = _pilot_of(run.job), CalibrationOptions.model_validate(run.job.arguments["options"])
    found = calibrate(pilot.bank.load(), pilot.load(), options, run.progress)
    flagged = sum(bool(row.flags) for row in found.statements)
    return lambda: _save(
        Calibration, run.job, found, f"{len(found.statements):,} statements, {flagged:,} flagged"
    )


def run_exploration(run: Run) -> Save:
    pilot, options = _pilot_of(run.job), ExplorationOptions.model_validate(run.job.arguments["options"])
    found = explore(pilot.bank.load(), pilot.load(), options, run.progress)
    count = len(found.factors)
    return lambda: _save(Exploration, run.job, found, f"{count} factor{'s' * (count > 1)}")


@transaction.atomic
def create_scales(exploration: Exploration, user: User, name: str, options: ScaleOptions) -> Bank:
    """A new bank of the explored scales. It takes their pilot answers and desirability ratings with it."""
    pool = exploration.bank
    content = build_scales(pool.load(), exploration.load(), options)
    bank = create_bank(pool.project, user, name, content)
    items = {statement.item for statement in content.statements}
    create_pilot(bank, user, exploration.pilot.name, _only(items, exploration.pilot.load()))
    for context in pool.contexts.order_by("pk"):
        if items & context.means.keys():
            create_context(bank, user, context.name, _only(items, context.load()))
    return bank


def _start(work: Work, title: str, pilot: Pilot, user: User, options: Options) -> Job:
    arguments = {"pilot": pilot.pk, "options": options.model_dump(mode="json")}
    return start_job(work, pilot.project, user, title, arguments)


def _pilot_of(job: Job) -> Pilot:
    if pilot := Pilot.objects.filter(pk=job.arguments["pilot"]).first():
        return pilot
    raise InputError("The pilot has been deleted since the job was started.")


def _save(
    model: type[Calibration | Exploration], job: Job, found: Stored, outcome: str
) -> Calibration | Exploration:
    pilot = _pilot_of(job)
    return model.objects.create(
        project=job.project,
        created_by=job.created_by,
        bank=pilot.bank,
        pilot=pilot,
        outcome=outcome,
        result=found.model_dump_json(),
    )


def _only(items: Collection[str], ratings: Ratings) -> Ratings:
    columns = [column for column, item in enumerate(ratings.items) if item in items]
    return replace(
        ratings, items=tuple(ratings.items[at] for at in columns), answers=ratings.answers[:, columns]
    )
