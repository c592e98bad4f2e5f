import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.items.actions import create_context
from tests.assembly.banks import make_ratings

pytestmark = pytest.mark.usefixtures("short_search")

FORMS, CHARTS = "/api/v1/forms/", "/api/v1/decision-charts/"


def test_assemble_download_and_upload_again(api_of, editor, bank, content, run_jobs):
    api, context = api_of(editor), create_context(bank, editor, "Sales", make_ratings(content))
    request = {
        "bank": bank.pk,
        "context": context.pk,
        "blocks": 8,
        "weights": {"A": 2},
        "locked": ["A1+B1"],
        "bound": True,
    }
    queued = api.post(FORMS + "assemble/", request)
    assert queued.status_code == 202
    form = api.get(f"{FORMS}{run_jobs().result_id}/").json()
    assert (form["job"], form["context"], len(form["blocks"])) == (queued.json()["id"], context.pk, 8)
    assert form["summary"]["bound"] > 0.5 and form["summary"]["options"]["weights"] == {"A": 2}
    file = SimpleUploadedFile("copy.csv", api.get(f"{FORMS}{form['id']}/download/").getvalue())
    copy = api.post(FORMS, {"project": bank.project_id, "file": file}, format="multipart").json()
    assert copy["summary"]["reliability"] == pytest.approx(form["summary"]["reliability"])
    assert api.get(FORMS, {"job": form["job"]}).json()["count"] == 1


def test_an_impossible_request_is_refused_at_once(api_of, editor, bank):
    response = api_of(editor).post(FORMS + "assemble/", {"bank": bank.pk, "blocks": 40})
    assert response.status_code == 400
    assert response.json()["problems"][-1]["message"] == "Blocks: 24 in place of 40."


def test_suggest_edit_rename_print_and_delete(api_of, editor, form):
    api, address, place = api_of(editor), f"{FORMS}{form.pk}/", {"block": "B01", "position": 1}
    best = api.post(address + "suggestions/", place).json()[0]
    edited = api.post(address + "edit/", {"edits": [place | {"item": best["item"]}]}).json()
    assert edited["edited_from"] == form.pk
    assert edited["summary"]["mean_reliability"] == pytest.approx(best["mean_reliability"])
    renamed = api.patch(address, {"name": "New", "categories": 2}).json()
    assert (renamed["name"], renamed["categories"]) == ("New", 5)
    assert form.load().statements[0].text.encode() in api.get(address + "questionnaire/").getvalue()
    assert api.delete(address).status_code == 204


def test_chart_and_keep(api_of, editor, bank, run_jobs):
    api = api_of(editor)
    assert api.post(CHARTS, {"bank": bank.pk, "blocks": 20, "vary": "mixed", "max_gap": 3}).status_code == 202
    address = f"{CHARTS}{run_jobs().result_id}/"
    points = {point["value"]: point["summary"] for point in api.get(address).json()["points"]}
    assert points[1] is None
    assert api.post(address + "keep/", {"value": 0.3}).json()["summary"] == points[0.3]
    assert [api.post(address + "keep/", {"value": value}).status_code for value in (1, 0.33)] == [400, 400]


def test_roles(api_of, viewer, stranger, form):
    reader, outsider, address = api_of(viewer), api_of(stranger), f"{FORMS}{form.pk}/"
    request = {"bank": form.bank_id, "blocks": 5}
    assert (reader.get(address).status_code, outsider.get(address).status_code) == (200, 404)
    assert outsider.get(FORMS).json()["count"] == 0
    assert [api.post(FORMS + "assemble/", request).status_code for api in (reader, outsider)] == [403, 400]
    assert [api.post(address + "edit/", {}).status_code for api in (reader, outsider)] == [403, 404]
    assert reader.delete(address).status_code == 403
