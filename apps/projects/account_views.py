"""A user's own account, and the administrator's list of accounts."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from apps.projects import actions
from apps.projects.access import UserRequest
from apps.projects.forms import AccountForm, AdministratorForm, TokenForm
from apps.web.forms import posted
from apps.web.paging import page_of


class SignIn(auth_views.LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(awaiting_setup=not User.objects.exists(), **kwargs)


class ChangePassword(SuccessMessageMixin[Any], auth_views.PasswordChangeView):
    template_name = "accounts/change_password.html"
    success_url = reverse_lazy("projects:list")
    success_message = "Your password has been changed."


class ChoosePassword(auth_views.PasswordResetConfirmView):
    template_name = "accounts/choose_password.html"
    success_url = reverse_lazy("projects:list")
    post_reset_login = True


@login_not_required
@transaction.atomic  # so that two visitors cannot both be the first
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    expected = actions.setup_path()
    if expected is None:
        return redirect("projects:list")
    if not constant_time_compare(request.path, expected):
        raise Http404
    form = AdministratorForm(posted(request))
    if form.is_valid():
        login(request, form.save())
        return redirect("projects:list")
    return render(request, "accounts/setup.html", {"form": form})


@never_cache
def tokens(request: UserRequest) -> HttpResponse:
    form, secret = TokenForm(posted(request)), None
    if form.is_valid():
        form, secret = TokenForm(), actions.create_token(request.user, form.cleaned_data["name"])
    context = {"form": form, "secret": secret, "tokens": request.user.tokens.all()}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke_token(request: UserRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(request.user.tokens, pk=pk)
    token.delete()
    messages.success(request, f"“{token}” has been revoked.")
    return redirect("accounts:tokens")


def accounts(request: UserRequest) -> HttpResponse:
    _require_administrator(request)
    form = AccountForm(posted(request))
    if form.is_valid():
        return _show_password_link(request, User.objects.create_user(form.cleaned_data["username"]))
    page = page_of(request, User.objects.order_by("username"))
    return render(request, "accounts/list.html", {"form": form, "page": page})


@require_POST
def password_link(request: UserRequest, pk: int) -> HttpResponse:
    _require_administrator(request)
    return _show_password_link(request, get_object_or_404(User, pk=pk))


def _show_password_link(request: UserRequest, account: User) -> HttpResponse:
    link = request.build_absolute_uri(actions.password_path(account))
    return render(request, "accounts/password_link.html", {"account": account, "link": link})


def _require_administrator(request: UserRequest) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied("Only an administrator can manage accounts.")
