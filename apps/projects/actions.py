import secrets
import shutil

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from apps.projects.models import Member, Project, Role, Token, project_folder
from forcedchoice.errors import InputError


@transaction.atomic
def create_project(owner: User, name: str, description: str = "") -> Project:
    project = Project.objects.create(name=name, description=description)
    Member.objects.create(project=project, user=owner, role=Role.OWNER)
    return project


@transaction.atomic
def delete_project(project: Project) -> None:
    folder = project_folder(project.pk)
    project.delete()
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))


@transaction.atomic
def add_member(project: Project, username: str, role: str) -> Member:
    user = User.objects.filter(username__iexact=username, is_active=True).first()
    if user is None:
        raise InputError(f"There is no account named {username}. An administrator can add one.")
    member, created = Member.objects.get_or_create(project=project, user=user, defaults={"role": role})
    if not created:
        raise InputError(f"{user.username} is already a member.")
    return member


@transaction.atomic
def change_role(member: Member, role: str) -> Member:
    if role != Role.OWNER:
        _require_another_owner(member)
    member.role = role
    member.save(update_fields=["role"])
    return member


@transaction.atomic
def remove_member(member: Member) -> None:
    _require_another_owner(member)
    member.delete()


def _require_another_owner(member: Member) -> None:
    # Locked, or two owners could step down at the same moment.
    owners = Member.objects.select_for_update().filter(project=member.project_id, role=Role.OWNER)
    if list(owners) == [member]:
        raise InputError("A project needs an owner. Make someone else an owner first.")


def create_token(user: User, name: str) -> str:
    """Returns the secret, which cannot be recovered later."""
    secret = f"fcw_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, hint=secret[:8], digest=Token.digest_of(secret))
    return secret


def setup_path() -> str | None:
    """Where the first visitor creates the administrator's account. It lapses once any account exists."""
    if User.objects.exists():
        return None
    return reverse("accounts:setup", args=[salted_hmac("setup", "", algorithm="sha256").hexdigest()[:32]])


def password_path(user: User) -> str:
    """Where a user chooses a password. It works once, for three days."""
    identifier = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("accounts:choose-password", args=[identifier, default_token_generator.make_token(user)])
