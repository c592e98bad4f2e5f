import pytest

from apps.calibration import actions
from apps.calibration.models import Calibration, Exploration, Pilot
from apps.items.actions import add_statement
from apps.items.models import Bank
from apps.jobs.running import Run, claim
from forcedchoice.analysis import silent
from forcedchoice.calibration.options import CalibrationOptions, ExplorationOptions
from forcedchoice.errors import InputError
from forcedchoice.tables import rating_columns


@pytest.fixture
def calibration(pilot, owner, run_jobs):
    actions.start_calibration(pilot, owner, CalibrationOptions())
    return Calibration.objects.get(pk=run_jobs().result_id)


@pytest.fixture
def exploration(pilot, owner, run_jobs):
    actions.start_exploration(pilot, owner, ExplorationOptions())
    return Exploration.objects.get(pk=run_jobs().result_id)


def test_a_calibration_enters_the_bank_only_as_reviewed(bank, true_bank, pilot, editor, client_of, run_jobs):
    client = client_of(editor)
    client.post(f"/pilots/{pilot.pk}/calibrate/", {"min_loading": 0.58})
    page = client.get(run_jobs().result_url)
    weak = [row.item for row in page.context["page"] if abs(row.loading) < 0.58]
    assert page.text.count(">Weak</span>") == len(weak) > 0
    assert Bank.objects.get().load() == true_bank
    address = f"/calibrations/{Calibration.objects.get().pk}/review/"
    assert client.get(address).context["changes"].changed == 18
    client.post(address, {"revision": bank.revision, "keep": ["A1"], "keep_correlations": "on"})
    revised = Bank.objects.get().load()
    assert (revised.statements[0], revised.correlations) == (true_bank.statements[0], true_bank.correlations)
    assert all(one.loading_se > 0 for one in revised.statements[1:])


def test_a_review_of_an_older_bank_is_shown_again(bank, calibration, editor, client_of):
    seen = bank.revision
    add_statement(bank, {"item": "Late", "trait": "A"})
    page = client_of(editor).post(f"/calibrations/{calibration.pk}/review/", {"revision": seen, "keep": "A1"})
    assert "has changed since" in page.text
    assert f'name="revision" value="{seen + 1}"' in page.text
    assert page.context["kept"] == {"A1"}
    assert not bank.statements.exclude(loading_se=None).exists()


def test_the_api_goes_from_a_pool_to_a_calibrated_bank(
    project, true_bank, pilot_of, editor, api_of, file_of, run_jobs
):
    api = api_of(editor)
    texts = {
        "item": [one.item for one in true_bank.statements],
        "text": [one.text for one in true_bank.statements],
    }
    pool = api.post(
        "/api/v1/banks/", {"project": project.pk, "pool": True, "file": file_of(texts)}, "multipart"
    )
    answers = file_of(rating_columns(pilot_of(true_bank, 400)))
    pilot = api.post("/api/v1/pilots/", {"bank": pool.json()["id"], "file": answers}, "multipart").json()
    api.post("/api/v1/calibrations/", {"pilot": pilot["id"]})
    assert "no traits yet" in run_jobs().error
    assert api.post("/api/v1/explorations/", {"pilot": pilot["id"], "factors": 3}).status_code == 202
    body = {"name": "Scales", "names": {"F1": "Calm"}}
    bank = api.post(f"/api/v1/explorations/{run_jobs().result_id}/scales/", body).json()
    [copied] = api.get(f"/api/v1/pilots/?bank={bank['id']}").json()["results"]
    api.post("/api/v1/calibrations/", {"pilot": copied["id"]})
    address = f"/api/v1/calibrations/{run_jobs().result_id}"
    assert api.get(f"{address}/result/").json()["scales"][0]["trait"] == "Calm"
    assert api.get(f"{address}/tables/scales/").getvalue().startswith(b"trait,statements,alpha,omega\nCalm,6")
    revision = api.get(f"{address}/changes/").json()["revision"]
    assert api.post(f"{address}/changes/", {"revision": revision}).json()["changed"] == 18
    assert api.post(f"{address}/changes/", {"revision": revision}).status_code == 409
    assert not api.get(f"{address}/changes/").json()["statements"]


def test_scales_are_named_on_the_page_and_keep_their_ratings(exploration, context, editor, viewer, client_of):
    body = {"name": "Scales", "F1": "Calm", "F2": "calm", "F3": "Drive"}
    assert client_of(viewer).post(exploration.get_absolute_url(), body).status_code == 403
    assert "Two factors are named" in client_of(editor).post(exploration.get_absolute_url(), body).text
    client_of(editor).post(exploration.get_absolute_url(), body | {"F2": "Warmth"})
    built = Bank.objects.get(name="Scales")
    assert built.traits() == ["Calm", "Warmth", "Drive"]
    assert built.contexts.get().means == context.means


def test_a_pilot_stays_while_it_has_results_but_goes_with_its_bank(
    bank, pilot, calibration, editor, client_of
):
    client = client_of(editor)
    assert "Calibration of Spring" in client.post(f"/pilots/{pilot.pk}/delete/").text
    client.post(f"/banks/{bank.pk}/delete/")
    assert not Pilot.objects.exists()


def test_a_pilot_deleted_during_its_job_gives_a_reason(pilot, owner, tmp_path):
    job = claim(actions.start_exploration(pilot, owner, ExplorationOptions()).pk)
    save = actions.run_exploration(Run(job, tmp_path, silent))
    pilot.delete()
    with pytest.raises(InputError, match="has been deleted"):
        save()


def test_viewers_read_editors_write_and_strangers_see_nothing(
    project, bank, context, pilot, calibration, exploration, editor, viewer, stranger, client_of, api_of
):
    statement = bank.statements.first()
    reading = {
        f"/projects/{project.pk}/": ["banks/"],
        f"/banks/{bank.pk}/": ["", "traits/", "download/", "correlations/", "desirability/", "calibration/"],
        f"/desirability/{context.pk}/": ["", "ratings/", "means/", "agreement/"],
        f"/pilots/{pilot.pk}/": ["download/"],
        f"/calibrations/{calibration.pk}/": ["", "tables/statements/", "tables/trait_pairs/?format=xlsx"],
        f"/explorations/{exploration.pk}/": ["", "tables/loadings/", "tables/scree/"],
    }
    writing = {
        f"/banks/{bank.pk}/": ["rename/", "delete/", "statements/new/"],
        f"/statements/{statement.pk}/": ["", "delete/"],
        f"/desirability/{context.pk}/": ["use/", "delete/"],
        f"/pilots/{pilot.pk}/": ["calibrate/", "explore/", "delete/"],
        f"/calibrations/{calibration.pk}/": ["review/", "delete/"],
        f"/explorations/{exploration.pk}/": ["delete/"],
    }
    clients = [client_of(user) for user in (editor, viewer, stranger)]
    for pages, expected in ((reading, [200, 200, 404]), (writing, [200, 403, 404])):
        for address in (start + end for start, ends in pages.items() for end in ends):
            assert [client.get(address).status_code for client in clients] == expected, address
    for resource in (
        "banks",
        "statements",
        "desirability-contexts",
        "pilots",
        "calibrations",
        "explorations",
    ):
        first = api_of(viewer).get(f"/api/v1/{resource}/").json()["results"][0]["id"]
        assert api_of(viewer).delete(f"/api/v1/{resource}/{first}/").status_code == 403
        assert api_of(stranger).get(f"/api/v1/{resource}/").json()["count"] == 0
    assert (
        api_of(viewer).post(f"/api/v1/calibrations/{calibration.pk}/changes/", {"revision": 1}).status_code
        == 403
    )
