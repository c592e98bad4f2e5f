import hashlib
import secrets
from pathlib import Path
from typing import ClassVar

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse


class Role(models.TextChoices):
    """Each role may do all that the earlier ones may."""

    VIEWER = "viewer"
    EDITOR = "editor"
    OWNER = "owner"


def roles_from(least: Role) -> list[str]:
    return Role.values[Role.values.index(least) :]


class Project(models.Model):
    name = models.CharField(max_length=200)
    description = models.TextField(max_length=2000, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("overview:home", args=[self.pk])


def project_folder(project_id: int) -> Path:
    """Holds all of a project's files, and is removed with it."""
    return Path(settings.MEDIA_ROOT, "projects", str(project_id))


class ProjectObject(models.Model):
    """Base of whatever belongs to a project.

    A part of such an object, like a bank's statement, is a plain model with `project_path = "bank__project"`.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, editable=False, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    project_path: ClassVar[str] = "project"

    class Meta:
        abstract = True
        ordering = ["-pk"]


def project_file(instance: ProjectObject, filename: str) -> str:
    """An `upload_to` inside the project's folder. Users' file names never reach the disk."""
    folder = project_folder(instance.project_id).relative_to(settings.MEDIA_ROOT)
    return f"{folder}/{instance._meta.model_name}/{secrets.token_hex(16)}"


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.EDITOR)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_project")]

    def __str__(self) -> str:
        return self.user.username

    def may(self, role: Role) -> bool:
        return self.role in roles_from(role)


class Token(models.Model):
    """An API token. Its secret is shown once, and only a hash of it is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    hint = models.CharField(max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_on = models.DateField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def digest_of(secret: str) -> str:
        # The secret is 256 random bits, so a slow password hash would add nothing but time to each request.
        return hashlib.sha256(secret.encode()).hexdigest()
