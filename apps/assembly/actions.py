"""Making, keeping, editing and deleting forms and decision charts."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from apps.assembly.models import Curve, Form, Point, stored
from apps.items.models import Bank, DesirabilityContext
from apps.jobs.actions import start_job
from apps.jobs.models import Job
from apps.jobs.running import Run, Save
from apps.projects.models import Project
from apps.web.naming import unused_name
from forcedchoice import bank as core_bank
from forcedchoice import form as core
from forcedchoice.assembly import Assembly, AssemblyOptions, assemble, summarise
from forcedchoice.assembly.curves import OPTION_VARIED, trace_curve
from forcedchoice.assembly.editing import Draft, Edit
from forcedchoice.assembly.feasibility import find_start
from forcedchoice.assembly.options import BLOCK_NAMES, CurveOptions
from forcedchoice.assembly.pool import Pool
from forcedchoice.assembly.refusal import refusal
from forcedchoice.errors import InputError
from forcedchoice.responses import Ratings

# Up to this many places, an impossible request is refused on the spot rather than by its job.
PLACES_CHECKED_AT_ONCE = 500
NAME_LENGTH = 200


def create_form(
    project: Project, user: User | None, name: str, content: core.Form, categories: int = 5
) -> Form:
    """A form that was made elsewhere. `categories` is what its pairs are planned with; rankings have 2."""
    assembly = Assembly(content, summarise(content, categories if content.all_pairs else 2))
    return save_form(project, user, name, assembly)


def save_form(project: Project, user: User | None, name: str, assembly: Assembly, **origin: Any) -> Form:
    """Stores a result of `assemble`. `origin` may give its bank, context, job and edited_from."""
    fields = stored(assembly) | origin | {"categories": assembly.summary.categories}
    form: Form = Form.objects.create(project=project, created_by=user, name=name[:NAME_LENGTH], **fields)
    return form


def rename(row: Form | Curve, name: str) -> None:
    row.name = name
    row.save(update_fields=["name"])


def start_assembly(
    bank: Bank,
    user: User,
    options: AssemblyOptions,
    name: str = "",
    context: DesirabilityContext | None = None,
) -> Job:
    """The job's result is the form, or the first of the parallel forms."""
    content, ratings = _inputs(bank, context, options)
    pool = Pool(content, options, ratings)
    small = options.forms * options.blocks * options.size <= PLACES_CHECKED_AT_ONCE
    if small and not find_start(pool, options):
        raise refusal(pool, options)
    name = name or _name_for(Form, bank, f"{options.blocks} {BLOCK_NAMES[options.size]}")
    return start_job(
        run_assembly, bank.project, user, f"Assemble {name}", _arguments(bank, context, options, name)
    )


def run_assembly(run: Run) -> Save:
    job = run.job
    options = AssemblyOptions.model_validate(job.arguments["options"])
    content, ratings = _job_inputs(job, options)
    assemblies = assemble(content, options, run.progress, ratings)

    def save() -> Form:
        forms: list[Form] = []
        for letter, assembly in zip(ascii_uppercase, assemblies, strict=False):
            name = job.arguments["name"][: NAME_LENGTH - 2] + (f" {letter}" if options.forms > 1 else "")
            form = save_form(job.project, job.created_by, name, assembly, job=job, **_origin(job))
            form.parallel_to.set(forms)
            forms.append(form)
        return forms[0]

    return save


def start_curve(
    bank: Bank, user: User, options: CurveOptions, name: str = "", context: DesirabilityContext | None = None
) -> Job:
    content, ratings = _inputs(bank, context, options)
    Pool(content, options, ratings)  # Refuses unknown traits and missing ratings on the spot.
    setting = AssemblyOptions.model_fields[OPTION_VARIED[options.vary]].title or ""
    name = name or _name_for(Curve, bank, f"by {'length' if options.vary == 'length' else setting.lower()}")
    return start_job(run_curve, bank.project, user, f"Chart {name}", _arguments(bank, context, options, name))


def run_curve(run: Run) -> Save:
    job = run.job
    options = CurveOptions.model_validate(job.arguments["options"])
    content, ratings = _job_inputs(job, options)
    points = trace_curve(content, options, run.progress, ratings)

    def save() -> Curve:
        curve = Curve.objects.create(
            project=job.project,
            created_by=job.created_by,
            name=job.arguments["name"],
            stored_options=job.arguments["options"],
            **_origin(job),
        )
        Point.objects.bulk_create(
            Point(curve=curve, value=point.value, **(stored(point.assembly) if point.assembly else {}))
            for point in points
        )
        return curve

    return save


@transaction.atomic
def keep_point(point: Point, user: User) -> Form:
    """Keeping it twice gives the same form."""
    point = Point.objects.select_for_update().get(pk=point.pk)
    curve = point.curve
    if point.summary is None:
        raise InputError("No form keeps the rules at this point.")
    if point.kept_as is None:
        point.kept_as = Form.objects.create(
            project=curve.project,
            created_by=user,
            name=f"{curve.name[: NAME_LENGTH - 12]}: {point.value:g}",
            bank=curve.bank,
            context=curve.context,
            categories=point.summary.categories,
            content=point.content,
            stored_summary=point.stored_summary,
        )
        point.save(update_fields=["kept_as"])
    kept: Form = point.kept_as
    return kept


def draft_of(form: Form, edits: Sequence[Edit], bank: Bank | None = None) -> Draft:
    """Swaps come from the form's own bank, or from `bank` if it has none."""
    source, recipe = form.bank or bank, form.summary.recipe
    spares = source.load(form.context).statements if source else ()
    ratings = form.context.load() if form.context and recipe and recipe.options.uses_agreement else None
    elsewhere = {each.item for other in form.parallel_to.defer(None) for each in other.load().statements}
    return Draft(Assembly(form.load(), form.summary), spares, edits, ratings, elsewhere)


@transaction.atomic
def edit_form(
    form: Form, user: User, edits: Sequence[Edit], name: str = "", bank: Bank | None = None
) -> Form:
    draft = draft_of(form, edits, bank)
    if draft.form == form.load():
        raise InputError("The edits leave the form as it is.")
    origin = {"bank": form.bank or bank, "context": form.context, "edited_from": form}
    edited = save_form(form.project, user, name or f"{form.name} (edited)", draft.finish(), **origin)
    edited.parallel_to.set(form.parallel_to.all())
    return edited


def _name_for(model: type[Form | Curve], bank: Bank, detail: str) -> str:
    names = model.objects.filter(project=bank.project_id).values_list("name", flat=True)
    # Parallel forms end in a letter.
    return unused_name(f"{bank.name[:150]}, {detail}", (name.removesuffix(" A") for name in names))


def _inputs(
    bank: Bank, context: DesirabilityContext | None, options: AssemblyOptions
) -> tuple[core_bank.Bank, Ratings | None]:
    if context and context.bank_id != bank.pk:
        raise InputError("These desirability ratings belong to another bank.")
    return bank.load(context), context.load() if context and options.uses_agreement else None


def _arguments(
    bank: Bank, context: DesirabilityContext | None, options: AssemblyOptions, name: str
) -> dict[str, Any]:
    return {"bank": bank.pk, "context": context and context.pk, "options": options.model_dump(), "name": name}


def _origin(job: Job) -> dict[str, Any]:
    """Either may have been deleted since the job was queued."""
    return {
        "bank": Bank.objects.filter(pk=job.arguments["bank"]).first(),
        "context": DesirabilityContext.objects.filter(pk=job.arguments["context"]).first(),
    }


def _job_inputs(job: Job, options: AssemblyOptions) -> tuple[core_bank.Bank, Ratings | None]:
    origin = _origin(job)
    if any(job.arguments[name] and row is None for name, row in origin.items()):
        raise InputError("The bank or its desirability ratings were deleted before the job began.")
    return _inputs(origin["bank"], origin["context"], options)
