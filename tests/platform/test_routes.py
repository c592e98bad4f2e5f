"""Every URL and API route, on the demo project, as each kind of visitor.

The demo is built on empty tables, so every id in a route can be 1. A route that then gives its owner 404 is
not being tested, and fails until `world` holds its object.
"""

import html
import re
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import override_settings
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, resolve, reverse
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema
from rest_framework import serializers
from rest_framework.test import APIClient

from apps.demo.actions import NAME, start_demo
from apps.jobs.running import claim, execute
from apps.projects.actions import add_member, create_token, delete_project
from apps.projects.models import Project
from apps.projects.scoping import ScopedField
from apps.uploads.actions import start_upload
from apps.uploads.kinds import all_kinds
from apps.uploads.models import SavedMapping
from forcedchoice.analysis import silent
from forcedchoice.tables import TableOptions

pytestmark = pytest.mark.django_db

METHODS = ("get", "post", "put", "patch", "delete")
# The parts of routes that are not ids, by the end of the route's name.
WORDS = {
    "uploads:start": {"slug": "bank"},
    "uploads:template": {"slug": "bank", "name": "bank"},
    "uploads:delete-mapping": {"slug": "bank"},
    "calibration-table": {"table": "scales"},
    "exploration-table": {"table": "loadings"},
}
# Open to all, or no part of any project. test_projects.py covers the accounts.
PUBLIC = {"api:docs", "api:schema"}
PERSONAL = {"projects:create", "demo:create", "api:project-list"}
# Posted to, but they change nothing.
READING_POSTS = {"scoring:score-person", "api:key-score", "api:form-suggestions"}


def patterns(resolver, prefix=""):
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            if entry.namespace not in ("admin", "accounts"):
                yield from patterns(entry, f"{prefix}{entry.namespace}:" if entry.namespace else prefix)
        else:
            yield prefix + entry.name, list(entry.pattern.regex.groupindex)


def filled(name, parts):
    words = next((words for ending, words in WORDS.items() if name.endswith(ending)), {})
    return reverse(name, kwargs=dict.fromkeys(parts, 1) | words)


ROUTES = {name: filled(name, parts) for name, parts in patterns(get_resolver()) if name not in PUBLIC}


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker, tmp_path_factory):
    with (
        django_db_blocker.unblock(),
        override_settings(MEDIA_ROOT=tmp_path_factory.mktemp("files")),
        undone(),
    ):
        connection.cursor().execute("DELETE FROM sqlite_sequence")
        users = {name: User.objects.create_user(name) for name in ("owner", "editor", "viewer", "stranger")}
        execute(claim(start_demo(users["owner"]).pk), silent)
        project = Project.objects.get()
        for role in ("editor", "viewer"):
            add_member(project, role, role)
        file = SimpleUploadedFile("bank.csv", b"item,trait,keying\na,Drive,1\n")
        start_upload(all_kinds()["bank"](project), file, TableOptions(), users["owner"])
        SavedMapping.objects.create(project=project, name="Mapping", table="bank", options={})
        clients = {"anonymous": APIClient()}
        for name, user in users.items():
            clients[name] = APIClient(HTTP_AUTHORIZATION=f"Bearer {create_token(user, 'Tests')}")
            clients[name].force_login(user)
        yield SimpleNamespace(project=project, **clients)


@pytest.fixture(scope="module")
def schema():
    GENERATOR_STATS.reset()
    return SchemaGenerator().get_schema(public=True)


def answer(client, method, url, body=None, **more):
    """The response, and whether it changed anything."""
    with undone(), CaptureQueriesContext(connection) as queries:
        response = getattr(client, method)(url, body, **more)
        written = [
            query["sql"] for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))
        ]
    return response, any("projects_token" not in sql for sql in written)


def names_an_object(url):
    return bool(resolve(url).kwargs)


@pytest.mark.parametrize("name", ROUTES)
def test_anonymous_is_sent_to_sign_in(world, name):
    for method in METHODS:
        response = getattr(world.anonymous, method)(ROUTES[name])
        if name.startswith("api:"):
            assert response.status_code == 401
        else:
            assert response.status_code == 302 and response.url.startswith("/sign-in/")


@pytest.mark.parametrize("name", ROUTES)
def test_stranger_finds_nothing(world, name):
    url = ROUTES[name]
    for method in METHODS:
        response, wrote = answer(world.stranger, method, url)
        assert NAME not in response.text
        assert not wrote or name in PERSONAL
        if names_an_object(url):
            assert response.status_code in (404, 405), method
        elif name.startswith("api:") and name.endswith("-list") and method == "get":
            assert response.json()["count"] == 0


@pytest.mark.parametrize("name", [name for name in ROUTES if name not in PERSONAL])
def test_viewer_changes_nothing(world, name):
    url = ROUTES[name]
    shown, wrote = answer(world.viewer, "get", url)
    assert not wrote
    if shown.status_code == 404:
        assert answer(world.owner, "get", url)[0].status_code != 404, "the walk does not reach this route"
    for method in METHODS[1:] if name.startswith("api:") else ["post"]:
        response, wrote = answer(world.viewer, method, url)
        assert not wrote
        if response.status_code not in (403, 405) and names_an_object(url) and name not in READING_POSTS:
            # Only a page that ignores what is posted may let a viewer in.
            assert not name.startswith("api:") and response.status_code == shown.status_code
            assert response.streaming or "is-invalid" not in response.text


def test_ids_in_a_body_need_the_editor_role(world, schema):
    checked = 0
    for url, operations in schema["paths"].items():
        if "{" in url or "post" not in operations or resolve(url).view_name in PERSONAL:
            continue
        reference = next(iter(operations["post"]["requestBody"]["content"].values()))["schema"]["$ref"]
        fields = schema["components"]["schemas"][reference.rpartition("/")[2]]
        ids = {name: 1 for name in fields["required"] if fields["properties"][name].get("type") == "integer"}
        for client, status in ((world.viewer, 403), (world.stranger, 400)):
            extras = {"kind": "bank", "file": SimpleUploadedFile("a.csv", b"a")} if "target" in ids else {}
            response, wrote = answer(client, "post", url, ids | extras, format="multipart")
            assert (response.status_code, wrote) == (status, False), url
        assert re.search("does not exist|no such", response.text), url
        checked += 1
    assert checked > 10


def test_every_writable_relation_is_scoped():
    def descendants(base):
        return [each for child in base.__subclasses__() for each in (child, *descendants(child))]

    ours = [each for each in descendants(serializers.Serializer) if each.__module__.startswith("apps.")]
    concrete = [each for each in ours if not each.__subclasses__() or hasattr(each, "Meta")]
    fields = [
        getattr(field, "child_relation", field) for each in concrete for field in each().fields.values()
    ]
    relations = [
        field for field in fields if isinstance(field, serializers.RelatedField) and not field.read_only
    ]
    assert relations and all(isinstance(field, ScopedField) for field in relations)


def test_only_staff_reach_the_admin(world):
    for url in ("/admin/", "/admin/items/bank/", "/admin/items/bank/1/change/", "/admin/auth/user/"):
        assert world.owner.get(url).url.startswith("/admin/login/")


@pytest.mark.parametrize("who", ["editor", "viewer"])
def test_every_link_in_the_demo_works(world, who):
    waiting, seen = ["/projects/1/"], set()
    while waiting:
        url = waiting.pop()
        if (view := resolve(url.partition("?")[0]).view_name) in seen | PUBLIC:
            continue
        seen.add(view)
        response = getattr(world, who).get(url, follow=True)
        assert response.status_code == 200, url
        if not response.streaming and "text/html" in response["Content-Type"]:
            assert not re.search(r'(src|<link[^>]* href)="(https?:)?//', response.text), url
            waiting += map(html.unescape, re.findall(r'<a [^>]*href="(/[^"#]*)', response.text))
    assert {"assembly:form", "fitting:overview", "scoring:person"} <= seen


def test_demo_can_be_deleted_whole(world):
    delete_project(Project.objects.get())
    assert world.owner.get("/api/v1/jobs/").json()["count"] == 0


def test_schema_is_valid_and_complete(schema):
    validate_schema(schema)
    assert not GENERATOR_STATS, "see the warnings of manage.py spectacular"
