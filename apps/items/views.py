"""The pages of a bank and its statements."""

from django.contrib import messages
from django.db.models import Avg, Count, Min, Q
from django.db.models.functions import Abs
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.items import actions
from apps.items.forms import NameForm, StatementForm, matching
from apps.items.models import Bank, Statement
from apps.projects.access import UserRequest, get_object, get_project
from apps.projects.models import Role
from apps.web.deleting import delete_page
from apps.web.downloads import table_download
from apps.web.forms import errors_on, posted
from apps.web.paging import page_of, sorted_by
from forcedchoice.charts import banks as charts
from forcedchoice.tables import bank_columns, correlation_columns

SORTABLE = (
    "item",
    "trait",
    "text",
    "keying",
    "loading",
    "intercept",
    "desirability",
    "alpha",
    "delta",
    "tau",
)


def bank_list(request: UserRequest, project_id: int) -> HttpResponse:
    banks = Bank.objects.filter(project=get_project(request, project_id)).annotate(
        size=Count("statements"),
        trait_count=Count("statements__trait", distinct=True),
        with_loading=Count("statements__loading"),
        with_desirability=Count("statements__desirability"),
    )
    return render(request, "items/list.html", {"page": page_of(request, banks.order_by("-pk"))})


def statements(request: UserRequest, pk: int) -> HttpResponse:
    bank = get_object(request, Bank, pk)
    rows = sorted_by(request, matching(bank.statements.all(), request.GET), *SORTABLE)
    context = {
        "bank": bank,
        "page": page_of(request, rows),
        "traits": bank.traits(),
        "counts": bank.statements.aggregate(
            size=Count("pk"), loadings=Count("loading"), deltas=Count("delta")
        ),
    }
    return render(request, "items/statements.html", context)


def traits(request: UserRequest, pk: int) -> HttpResponse:
    bank = get_object(request, Bank, pk)
    contexts = list(bank.contexts.all())
    chosen = next((one for one in contexts if str(one.pk) == request.GET.get("context")), None)
    content = bank.load(chosen)
    rows = bank.statements.values("trait").annotate(
        first=Min("position"),
        size=Count("pk"),
        positive=Count("pk", filter=Q(keying=1) | Q(keying=None, loading__gt=0)),
        negative=Count("pk", filter=Q(keying=-1) | Q(keying=None, loading__lt=0)),
        mean_loading=Avg(Abs("loading")),
    )
    known = content.correlations
    context = {
        "bank": bank,
        "contexts": contexts,
        "chosen": chosen,
        "rows": rows.order_by("first"),
        "cloud": charts.loading_against_desirability(content),
        "correlations": known and charts.correlation_map(content.traits, known.matrix(content.traits)),
        "uncovered": [trait for trait in content.traits if trait not in bank.correlation_traits],
    }
    return render(request, "items/traits.html", context)


def download_bank(request: UserRequest, pk: int) -> FileResponse:
    bank = get_object(request, Bank, pk)
    return table_download(request, bank_columns(bank.load()), bank.name)


def download_correlations(request: UserRequest, pk: int) -> FileResponse:
    bank = get_object(request, Bank, pk)
    return table_download(request, correlation_columns(bank.known_correlations()), f"{bank} correlations")


def rename_bank(request: UserRequest, pk: int) -> HttpResponse:
    bank = get_object(request, Bank, pk, Role.EDITOR)
    form = NameForm(posted(request), initial={"name": bank.name})
    if form.is_valid():
        actions.rename_bank(bank, form.cleaned_data["name"])
        return redirect(bank)
    return render(request, "items/rename.html", {"bank": bank, "form": form})


def delete_bank(request: UserRequest, pk: int) -> HttpResponse:
    bank = get_object(request, Bank, pk, Role.EDITOR)
    consequence = "Its statements, ratings and calibrations go with it. Forms keep their own statements."
    return delete_page(request, bank, consequence, reverse("items:list", args=[bank.project_id]))


def add_statement(request: UserRequest, pk: int) -> HttpResponse:
    return _statement_page(request, Statement(bank=get_object(request, Bank, pk, Role.EDITOR)))


def edit_statement(request: UserRequest, pk: int) -> HttpResponse:
    return _statement_page(request, get_object(request, Statement, pk, Role.EDITOR))


def delete_statement(request: UserRequest, pk: int) -> HttpResponse:
    row = get_object(request, Statement, pk, Role.EDITOR)
    consequence = "Forms that hold this statement keep their own copy."
    return delete_page(request, row, consequence, row.bank, actions.delete_statement)


def _statement_page(request: UserRequest, row: Statement) -> HttpResponse:
    form = StatementForm(posted(request), instance=row)
    if form.is_valid():
        with errors_on(form):
            if row.pk:
                saved = actions.update_statement(row, form.values, form.cleaned_data["seen_revision"])
            else:
                saved = actions.add_statement(row.bank, form.values)
            messages.success(request, f"Saved {saved}.")
            # The query is that of the list which the user came from.
            return redirect(f"{row.bank.get_absolute_url()}?{request.GET.urlencode()}".removesuffix("?"))
    context = {"bank": row.bank, "statement": row, "form": form, "traits": row.bank.traits()}
    return render(request, "items/statement.html", context)
