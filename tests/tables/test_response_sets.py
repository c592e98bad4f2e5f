import numpy as np
import pytest
from django.urls import reverse

from apps.assembly.actions import create_form
from apps.responses.actions import create_response_set
from apps.responses.models import ResponseSet

PAGES = ("detail", "blocks", "respondents", "download")


@pytest.fixture
def response_set(project, owner, form_of, read):
    form = create_form(project, owner, "Mixed", form_of(3, 2))
    answers = read("id,a,b,c,d,e,site\np,3,1,2,1,2,N\n=q,1,,,,,S\nr,,,,,,S\n", form.load()).value
    return create_response_set(form, owner, "Pilot", answers)


def test_tally(response_set):
    tally = response_set.tally
    assert (tally.respondents, tally.complete, tally.without_answers, tally.skipped_share) == (3, 1, 1, 0.5)
    assert [(block.answered, block.counts) for block in tally.blocks] == [(2, [1, 1, 0]), (1, [1, 0])]


def test_members_see_the_pages_and_strangers_do_not(client_of, viewer, stranger, response_set):
    addresses = [reverse(f"responses:{page}", args=[response_set.pk]) for page in PAGES]
    addresses += [reverse("responses:respondent", args=[response_set.pk, 3])]
    addresses += [reverse("responses:list", args=[response_set.project_id])]
    for user, status in ((viewer, 200), (stranger, 404)):
        client = client_of(user)
        assert [client.get(address).status_code for address in addresses] == [status] * len(addresses)


def test_viewers_change_nothing(client_of, api_of, viewer, response_set):
    for page, pk in (
        ("delete", response_set.pk),
        ("rename", response_set.pk),
        ("simulate", response_set.form_id),
    ):
        assert client_of(viewer).post(reverse(f"responses:{page}", args=[pk])).status_code == 403
    assert api_of(viewer).delete(f"/api/v1/response-sets/{response_set.pk}/").status_code == 403


def test_finding_a_respondent(client_of, viewer, response_set):
    page = client_of(viewer).get(reverse("responses:respondents", args=[response_set.pk]), {"q": "Q"})
    assert page.context["rows"] == [(2, "=q", 1, ["S"])]


def test_download_in_another_layout(api_of, viewer, response_set):
    address = f"/api/v1/response-sets/{response_set.pk}/download/"
    lines = api_of(viewer).get(address, {"layout": "most-least"}).getvalue().decode().splitlines()
    assert lines == ["id,B1_most,B1_least,B2_most,B2_least,site", "p,2,1,1,2,N", "'=q,1,,,,S", "r,,,,,S"]
    assert api_of(viewer).get(address, {"layout": "graded"}).status_code == 400


def test_only_the_name_can_change(api_of, editor, response_set):
    body = api_of(editor).patch(
        f"/api/v1/response-sets/{response_set.pk}/", {"name": "New", "simulated": True}
    )
    assert (body.json()["name"], body.json()["simulated"]) == ("New", False)


def test_deleting_removes_the_file(
    client_of, editor, response_set, settings, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        client_of(editor).post(reverse("responses:delete", args=[response_set.pk]))
    assert not ResponseSet.objects.exists() and not list(settings.MEDIA_ROOT.glob("projects/*/responseset/*"))


def test_simulated_sets_are_labelled_and_keep_their_true_scores(client_of, api_of, editor, project, form_of):
    form = create_form(project, editor, "Pairs", form_of(2, 2), categories=7)
    page = client_of(editor).post(
        reverse("responses:simulate", args=[form.pk]), {"people": 400, "categories": 7}, follow=True
    )
    made = api_of(editor).post("/api/v1/response-sets/simulate/", {"form": form.pk, "people": 400}).json()
    assert "Simulated" in page.text and made["simulated"] and made["categories"] == 7
    first, second = ResponseSet.objects.all()
    assert np.array_equal(first.load().answers, second.load().answers)
    truth = first.true_scores()
    assert np.corrcoef(first.load().answers[:, 0], truth[:, 1] - truth[:, 0])[0, 1] > 0.4
    lines = api_of(editor).get(f"/api/v1/response-sets/{made['id']}/true-scores/").getvalue().splitlines()
    assert lines[0] == b"id,T0,T1" and len(lines) == 401
