"""The same import, inside the Django admin."""

from typing import Any, TypeVar

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path

from apps.projects.access import UserRequest, get_object, project_id_of, visible
from apps.projects.models import Role
from apps.uploads import actions
from apps.uploads.forms import TargetAndFileForm
from apps.uploads.kinds import kind_named
from apps.uploads.models import SavedMapping, Upload
from apps.uploads.pages import mapping_step
from apps.web.forms import errors_on, posted
from forcedchoice.errors import InputError

Row = TypeVar("Row", bound=Model)


class UploadAdmin(admin.ModelAdmin[Row]):
    """Adds the URL `admin:APP_MODEL_upload`, which takes one of `upload_kinds`, and ?target=ID."""

    upload_kinds: tuple[str, ...] = ()

    def get_urls(self) -> list[URLPattern]:
        protect: Any = self.admin_site.admin_view
        name = f"{self.opts.app_label}_{self.opts.model_name}"
        return [
            path("upload/<slug:slug>/", protect(self.upload_view), name=f"{name}_upload"),
            path("uploads/<int:pk>/", protect(self.review_view), name=f"{name}_review"),
            *super().get_urls(),
        ]

    def upload_view(self, request: UserRequest, slug: str) -> HttpResponse:
        self._admit(request, slug)
        kind_class = kind_named(slug)
        form = TargetAndFileForm(
            posted(request),
            request.FILES or None,
            targets=visible(kind_class.target_model._default_manager.all(), request.user, Role.EDITOR),
            mappings=visible(SavedMapping.objects.filter(table=kind_class.table), request.user, Role.EDITOR),
            initial={"target": request.GET.get("target")},
        )
        if form.is_valid():
            kind, mapping = kind_class(form.cleaned_data["target"]), form.cleaned_data.get("mapping")
            with errors_on(form):
                if mapping and mapping.project_id != project_id_of(kind.target):
                    raise InputError("This mapping belongs to another project.")
                options = actions.options_from(kind, mapping, {})
                upload = actions.start_upload(kind, form.cleaned_data["file"], options, request.user)
                return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_review", upload.pk)
        context = {"title": kind_class.title, "about": kind_class.about, "form": form}
        return self._page(request, "admin/uploads/start.html", context)

    def review_view(self, request: UserRequest, pk: int) -> HttpResponse:
        upload = get_object(request, Upload, pk, Role.EDITOR)
        self._admit(request, upload.kind)
        outcome = None if upload.result_url else mapping_step(request, upload)
        if isinstance(outcome, dict):
            title = f"Check {upload.filename}"
            return self._page(request, "admin/uploads/review.html", outcome | {"title": title})
        name = f"admin:{self.opts.app_label}_{self.opts.model_name}"
        if isinstance(outcome, self.model):
            return redirect(f"{name}_change", outcome.pk)
        return redirect(f"{name}_changelist")

    def _admit(self, request: UserRequest, slug: str) -> None:
        if slug not in self.upload_kinds:
            raise Http404
        if not self.has_change_permission(request):
            raise PermissionDenied

    def _page(self, request: UserRequest, template: str, context: dict[str, Any]) -> HttpResponse:
        return render(
            request, template, {**self.admin_site.each_context(request), "opts": self.opts, **context}
        )
