from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.test import Client
from hypothesis import settings
from rest_framework.test import APIClient

from apps.jobs.models import Job, State
from apps.jobs.running import claim, execute
from apps.projects.actions import add_member, create_project, create_token
from forcedchoice.analysis import silent

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and reference values beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the public data sets in ../shared are absent")
    return folder


@pytest.fixture
def owner(db, settings, tmp_path):
    # Ids start again in every test, so each needs a folder of its own for its files.
    settings.MEDIA_ROOT = tmp_path / "files"
    return User.objects.create_user("olivia")


@pytest.fixture
def project(owner):
    return create_project(owner, "Graduate selection")


@pytest.fixture
def editor(project):
    return add_member(project, User.objects.create_user("edgar").username, "editor").user


@pytest.fixture
def viewer(project):
    return add_member(project, User.objects.create_user("vera").username, "viewer").user


@pytest.fixture
def stranger(project):
    """Signed in, but no member of `project`."""
    return User.objects.create_user("stan")


@pytest.fixture
def other_project(stranger):
    return create_project(stranger, "Another test")


@pytest.fixture
def client_of():
    """`client_of(user)` is a signed-in client for pages."""

    def signed_in(user):
        client = Client()
        client.force_login(user)
        return client

    return signed_in


@pytest.fixture
def api_of():
    """`api_of(user)` is an API client that sends that user's token, and JSON unless told otherwise."""
    return lambda user: APIClient(HTTP_AUTHORIZATION=f"Bearer {create_token(user, 'Tests')}")


@pytest.fixture
def run_jobs(db):
    """`run_jobs()` runs every queued job in this process and returns the last. A crash is raised."""

    def run():
        while job := Job.objects.filter(state=State.QUEUED).order_by("pk").first():
            execute(claim(job.pk), silent)
        return Job.objects.order_by("pk").last()

    return run
