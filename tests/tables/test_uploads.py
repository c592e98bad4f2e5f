"""The two-step import, through pages and API, with responses as its table."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps.assembly.actions import create_form
from apps.items.actions import create_bank, revise_bank
from apps.items.models import Bank
from apps.responses.models import ResponseSet
from apps.uploads.models import SavedMapping, Upload
from forcedchoice import bank as core

RANKS = "id,a,b,c,wave\np,3,1,2,1\nq,1,2,3,2\n"
TIED = RANKS + "r,1,1,2,2\n"


def file(text, name="wave 1.csv"):
    return SimpleUploadedFile(name, text.encode())


@pytest.fixture
def form(project, owner, form_of):
    return create_form(project, owner, "Triplets", form_of(3))


@pytest.fixture
def client(client_of, editor):
    return client_of(editor)


@pytest.fixture
def start(client, form):
    address = reverse("uploads:start", args=["responses", form.pk])
    return lambda text, **more: client.post(address, {"file": file(text), **more}).url


def test_preview_then_import(client, start, settings):
    address = start(RANKS)
    page = client.get(address)
    assert page.context["readings"][0].verdicts[0][1].item == "b"
    assert "Layout: ranks" in page.text and not ResponseSet.objects.exists()
    assert client.post(address, {"reverse": "on"}).context["readings"][0].verdicts[0][1].item == "a"

    done = client.post(address, {"confirm": 1, "where": "wave=1"})
    response_set = ResponseSet.objects.get()
    assert done.url == response_set.get_absolute_url()
    assert (response_set.name, response_set.load().answers.tolist()) == ("wave 1", [[2, 2, 1]])
    assert not list(settings.MEDIA_ROOT.glob("projects/*/upload/*"))


def test_a_second_click_imports_nothing_more(client, start):
    address = start(RANKS)
    assert client.post(address, {"confirm": 1}).url == client.post(address, {"confirm": 1}).url
    assert ResponseSet.objects.count() == 1


def test_problems_stop_all_of_it_until_they_are_set_aside(client, start):
    address = start(TIED)
    page = client.post(address, {"confirm": 1, "mapping_name": "Waves"})
    assert [problem.row for problem in page.context["error"].problems] == [4]
    assert not ResponseSet.objects.exists() and not SavedMapping.objects.exists()
    client.post(address, {"confirm": 1, "set_aside": "rows"})
    response_set = ResponseSet.objects.get()
    assert response_set.respondents == 2
    assert "have the same rank" in client.get(response_set.get_absolute_url()).text


@pytest.mark.parametrize(
    "setting", [{"where": "nothing=1"}, {"where": "wave"}, {"column:a": "nothing"}, {"header_row": 99}]
)
def test_a_wrong_setting_can_be_seen_and_corrected(client, start, setting):
    address = start(RANKS)
    page = client.post(address, {"confirm": 1, **setting})
    assert "alert-danger" in page.text and f'name="{next(iter(setting))}"' in page.text
    assert client.post(address, {"confirm": 1}).status_code == 302


def test_a_saved_mapping_reads_the_next_wave(client, start):
    settings = {"layout": "ranks", "column:a": "x", "labels": "Most, by far=1", "set_aside": "cells"}
    client.post(
        start('id,x,b,c\np,"Most, by far",2,3\n'), {"confirm": 1, "mapping_name": "Waves", **settings}
    )
    mapping = SavedMapping.objects.get()
    assert mapping.options == {"layout": "ranks", "columns": {"a": "x"}, "labels": {"Most, by far": "1"}}
    page = client.get(start('id,x,b,c\nq,3,2,"Most, by far"\n', mapping=mapping.pk))
    assert page.context["imported"].value.answers.tolist() == [[2, 2, 2]]
    assert 'name="column:a" value="x"' in page.text


def test_a_files_text_stays_text(client, start):
    page = client.get(start("id,a,b,c,<i>x</i>\n<script>,1,2,3,<img src=x>\n"))
    assert "&lt;script&gt;" in page.text
    assert not any(markup in page.text for markup in ("<script>", "<img src=x>", "<i>x"))


def test_only_editors_reach_an_upload(client_of, api_of, viewer, stranger, start, form):
    review = start(RANKS)
    pk = Upload.objects.get().pk
    for user, status in ((viewer, 403), (stranger, 404)):
        for address in (review, reverse("uploads:start", args=["responses", form.pk]), f"{review}discard/"):
            assert client_of(user).post(address, {"confirm": 1}).status_code == status
        assert api_of(user).get(f"/api/v1/uploads/{pk}/").status_code == 404
        assert api_of(user).post(f"/api/v1/uploads/{pk}/confirm/").status_code == status
    body = {"kind": "responses", "target": form.pk, "file": file(RANKS)}
    assert api_of(stranger).post("/api/v1/uploads/", body, format="multipart").status_code == 400
    assert Upload.objects.count() == 1 and not ResponseSet.objects.exists()


def test_another_projects_mapping_is_refused(api_of, editor, form, other_project):
    mapping = SavedMapping.objects.create(project=other_project, name="Theirs", table="responses", options={})
    body = {"form": form.pk, "file": file(RANKS), "mapping": mapping.pk}
    assert api_of(editor).post("/api/v1/response-sets/", body, format="multipart").status_code == 400


def test_abandoned_files_are_removed(start, settings):
    start(RANKS)
    Upload.objects.update(created_at=Upload.objects.get().created_at - timedelta(days=2))
    start(RANKS)
    assert Upload.objects.count() == len(list(settings.MEDIA_ROOT.glob("projects/*/upload/*"))) == 1


def test_an_edit_after_the_preview_is_not_overwritten_unseen(client, project, owner, form_of):
    bank = create_bank(project, owner, "Bank", core.Bank(form_of(2).statements))
    start = reverse("uploads:start", args=["bank-revision", bank.pk])
    address = client.post(start, {"file": file("item,trait\nz,T\n")}).url
    revise_bank(bank, core.Bank(form_of(3).statements), bank.revision)
    assert "has changed since the preview" in client.post(address, {"confirm": 1}).text
    assert client.post(address, {"confirm": 1}).status_code == 302


def test_templates(client, api_of, viewer, form):
    page = client.get(reverse("uploads:template", args=["responses", form.pk, "most-least"]))
    api = api_of(viewer).get(f"/api/v1/uploads/template/?kind=responses&target={form.pk}&layout=most-least")
    assert page.getvalue() == api.getvalue() == b"id,B1_most,B1_least\nexample1,1,3\nexample2,3,1\n"


def test_two_steps_through_the_api(api_of, editor, form):
    api = api_of(editor)
    body = {"kind": "responses", "target": form.pk, "file": file(TIED), "options": '{"reverse": true}'}
    review = api.post("/api/v1/uploads/", body, format="multipart").json()
    address = f"/api/v1/uploads/{review['id']}/"
    assert review["problems"][0]["row"] == 4 and review["columns"] == {"a": "a", "b": "b", "c": "c"}
    assert api.post(f"{address}confirm/").status_code == 400
    assert api.patch(address, {"options": {"typo": 1}}).status_code == 400
    review = api.patch(address, {"options": {"set_aside": "rows"}}).json()
    assert review["report"]["summary"]["respondents"] == 2
    result = api.post(f"{address}confirm/", {"name": "Pilot"}).json()
    assert ResponseSet.objects.get(pk=result["result_id"]).load().answers[0].tolist() == [1, 1, 2]
    assert api.post(f"{address}confirm/").status_code == 400


@pytest.mark.parametrize("where", ["wave=2", '{"wave": "2"}'])
def test_one_call_with_a_dry_run(api_of, editor, form, where):
    def post(**more):
        body = {"form": form.pk, "file": file(RANKS + "r,-9,9,1,2\n"), **more}
        return api_of(editor).post("/api/v1/response-sets/", body, format="multipart")

    assert [problem["column"] for problem in post().json()["problems"]] == ["a", "b"]
    dry = post(where=where, missing=["-9", "9"], dry_run=True)
    assert dry.json()["report"]["summary"]["respondents"] == 2 and not ResponseSet.objects.exists()
    assert post(where=where, missing=["-9", "9"], mapping_name="Waves").json()["respondents"] == 2
    assert post(mapping=SavedMapping.objects.get().pk, where="wave=1").json()["respondents"] == 1


def test_inside_the_admin(client, editor, project):
    editor.is_staff = True
    editor.save()
    start = reverse("admin:items_bank_upload", args=["bank"])
    address = client.post(start, {"target": project.pk, "file": file("item,trait\na,T\n")}).url
    assert address.startswith("/admin/") and client.get(address).context["figures"]["statements"] == 1
    done = client.post(address, {"confirm": 1})
    assert done.url == reverse("admin:items_bank_change", args=[Bank.objects.get().pk])
