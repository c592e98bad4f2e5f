from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.projects.access import UserRequest, get_object
from apps.projects.models import Role
from apps.uploads import actions
from apps.uploads.forms import FileForm
from apps.uploads.kinds import AnyKind, kind_named
from apps.uploads.models import SavedMapping, Upload
from apps.uploads.pages import mapping_step
from apps.web.downloads import table_download
from apps.web.forms import errors_on, posted


def _kind(request: UserRequest, slug: str, target_id: int, role: Role) -> AnyKind:
    kind = kind_named(slug)
    return kind(get_object(request, kind.target_model, target_id, role))


def start(request: UserRequest, slug: str, target_id: int) -> HttpResponse:
    kind = _kind(request, slug, target_id, Role.EDITOR)
    mappings = actions.mappings_for(kind)
    form = FileForm(posted(request), request.FILES or None, mappings=mappings)
    if form.is_valid():
        with errors_on(form):
            options = actions.options_from(kind, form.cleaned_data.get("mapping"), {})
            return redirect(actions.start_upload(kind, form.cleaned_data["file"], options, request.user))
    context = {"kind": kind, "form": form, "mappings": mappings, "templates": list(kind.templates())}
    return render(request, "uploads/start.html", context)


def template(request: UserRequest, slug: str, target_id: int, name: str) -> FileResponse:
    templates = _kind(request, slug, target_id, Role.VIEWER).templates()
    if name not in templates:
        raise Http404
    return table_download(request, templates[name], f"{name}-template")


def review(request: UserRequest, pk: int) -> HttpResponse:
    upload = get_object(request, Upload, pk, Role.EDITOR)
    if not upload.result_url and isinstance(context := mapping_step(request, upload), dict):
        return render(request, "uploads/review.html", context)
    return redirect(upload.result_url)


@require_POST
def discard(request: UserRequest, pk: int) -> HttpResponse:
    upload = get_object(request, Upload, pk, Role.EDITOR)
    actions.discard_upload(upload)
    return redirect("uploads:start", upload.kind, upload.target)


@require_POST
def delete_mapping(request: UserRequest, slug: str, target_id: int, pk: int) -> HttpResponse:
    mapping = get_object(request, SavedMapping, pk, Role.EDITOR)
    mapping.delete()
    messages.success(request, f"The mapping “{mapping}” has been deleted.")
    return redirect("uploads:start", slug, target_id)
