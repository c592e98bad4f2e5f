"""Banks in the Django admin. Staff reach the same projects, with the same roles, as in the app."""

from typing import Any

from django.contrib import admin
from django.db import transaction
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from apps.items import actions
from apps.items.forms import StatementForm
from apps.items.models import STATEMENT_FIELDS, Bank, Statement
from apps.items.uploads import BankCorrelations, DesirabilityRatings, NewBank, RevisedBank
from apps.projects.access import Row, visible
from apps.projects.models import Role
from apps.uploads.admin import UploadAdmin
from forcedchoice.tables.cells import plain


class MembersAdmin(admin.ModelAdmin[Row]):
    def get_queryset(self, request: HttpRequest) -> QuerySet[Row]:
        return visible(super().get_queryset(request), request.user)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return request.user.is_staff

    def has_change_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        editable = visible(self.model._default_manager.all(), request.user, Role.EDITOR)
        return obj is None or editable.filter(pk=obj.pk).exists()

    def has_delete_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return self.has_change_permission(request, obj)


@admin.register(Bank)
class BankAdmin(MembersAdmin[Bank], UploadAdmin[Bank]):
    revising_kinds = (RevisedBank, BankCorrelations, DesirabilityRatings)
    upload_kinds = tuple(kind.slug for kind in (NewBank, *revising_kinds))
    list_display = ("name", "project", "statement_list", "changed_at")
    list_select_related = ("project",)
    search_fields = ("name",)
    readonly_fields = ("project", "statement_list", "uploads", "revision", "changed_at", "created_by")
    fields = ("name", *readonly_fields)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Bank]:
        return super().get_queryset(request).annotate(size=Count("statements"))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:items_bank_upload", NewBank.slug)

    def save_model(self, request: HttpRequest, obj: Bank, form: Any, change: bool) -> None:
        actions.rename_bank(obj, obj.name)

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        """The default lists every statement, with a query for each."""
        refused = {"bank" for bank in objs if not self.has_delete_permission(request, bank)}
        listing = [f"{bank}, with its statements, ratings and calibrations" for bank in objs]
        return listing, {"banks": len(listing)}, refused, []

    @admin.display(description="Statements", ordering="size")
    def statement_list(self, bank: Any) -> SafeString:
        address = reverse("admin:items_statement_changelist", query={"bank__id__exact": bank.pk})
        return format_html('<a href="{}">{} statements</a>', address, bank.size)

    @admin.display
    def uploads(self, bank: Bank) -> SafeString:
        links = (
            (reverse("admin:items_bank_upload", args=[kind.slug], query={"target": bank.pk}), kind.title)
            for kind in self.revising_kinds
        )
        return format_html_join(" · ", '<a href="{}">{}</a>', links)


@admin.register(Statement)
class StatementAdmin(MembersAdmin[Statement]):
    form = StatementForm
    list_display = ("item", "text", "trait", "keying", "loading", "desirability", "bank")
    list_select_related = ("bank",)
    list_filter = (("bank", admin.RelatedOnlyFieldListFilter), "trait", "keying")
    search_fields = ("search_text__contains",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_fields(self, request: HttpRequest, obj: Statement | None = None) -> list[Any]:
        return [*STATEMENT_FIELDS, *["seen_revision"] * self.has_change_permission(request, obj)]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Statement], search_term: str
    ) -> tuple[QuerySet[Statement], bool]:
        return super().get_search_results(request, queryset, plain(search_term))

    def save_model(self, request: HttpRequest, obj: Statement, form: Any, change: bool) -> None:
        actions.update_statement(obj, form.values, form.cleaned_data["seen_revision"])

    def delete_model(self, request: HttpRequest, obj: Statement) -> None:
        actions.delete_statement(obj)

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Statement]) -> None:
        for row in queryset:
            actions.delete_statement(row)
