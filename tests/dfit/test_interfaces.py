import html
import json
import re

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps.assembly.actions import create_form
from apps.comparisons.actions import create_rating_set
from apps.comparisons.models import Comparison
from apps.fitting.actions import start_fit
from apps.responses.actions import create_response_set
from fcweb.cli import main
from forcedchoice.dfit import simulation
from forcedchoice.tables import form_columns, rating_columns, response_columns, table_bytes, write_table
from forcedchoice.thurstonian import FitOptions, true_key


def sections(client, comparison):
    """The text of each tab, after checking each download."""
    url = comparison.get_absolute_url()
    first = client.get(url)
    for link in re.findall(r'href="([^"]*download/\?table=\w+)"', first.text):
        assert b"".join(client.get(link).streaming_content).count(b"\n") > 1
    return {
        name: html.unescape(client.get(url, {"section": name}).text) for name in first.context["sections"]
    }


def file_of(columns):
    return SimpleUploadedFile("data.csv", table_bytes(columns))


@pytest.fixture
def twice(form_of):
    """A form, and the same 150 ids honest and faking."""
    form, random = form_of([2] * 12), np.random.default_rng(0)
    key = true_key(form, 5)
    both = simulation.honest_and_faking(key, simulation.draw_traits(key, 150, random), 1.5, random)
    extras = {"sex": np.arange(150) % 2, "sales": np.arange(150)}
    return form, [simulation.as_responses(half, 5, **extras) for half in np.split(both.answers, 2)]


def test_promis_from_upload_to_dashboard(shared, project, editor, client_of, run_jobs):
    client = client_of(editor)
    with (shared / "data/promis_anxiety/responses.csv").open("rb") as file:
        review = client.post(reverse("uploads:start", args=["rating-set", project.pk]), {"file": file}).url
    assert "R29" in client.get(review).text
    start = client.post(review, {"confirm": 1}).url
    assert "No row has age = “9”" in client.post(start, {"group": "age", "focal": "9"}).text
    waiting = client.post(start, {"group": "age"}, follow=True)
    assert "Cancel the job" in waiting.text and run_jobs().done
    pages = sections(client, Comparison.objects.get())
    assert list(pages) == ["overview", "curves", "linking", "model"]
    assert "4 of 29 items differ detectably" in pages["overview"] and "1 | 2 | 3–5" in pages["linking"]


def test_scale_and_tables_through_the_api(project, editor, api_of, client_of, run_jobs, two_groups):
    api = api_of(editor)

    def upload(resource, file):
        return api.post(
            f"/api/v1/{resource}/", {"project": project.pk, "file": file}, format="multipart"
        ).json()["id"]

    raters = {"rater": np.arange(1200) % 4, "ratee": np.arange(1200) // 4}
    columns = rating_columns(two_groups({0: 0.8})) | raters
    rating_set = upload(
        "rating-sets", file_of({name: cells for name, cells in columns.items() if name != "id"})
    )
    body = {"rating_set": rating_set, "group": "group", "ratee": "ratee"}
    started = api.post("/api/v1/comparisons/scale/", body)
    url = f"/api/v1/comparisons/{started.json()['id']}/"
    assert started.status_code == 202 and api.get(f"{url}report/").status_code == 400
    run_jobs()
    assert api.get(url).json()["summary"]["comparisons"][0]["matter"] == ["Q1"]
    assert "300" in sections(client_of(editor), Comparison.objects.get())["raters"]
    assert api.get(f"{url}download/?table=nothing").status_code == 400

    body = {"reference_size": 600, "focal_size": 600}
    for group in ("reference", "focal"):
        content = b"".join(api.get(f"{url}download/?table={group}_parameters").streaming_content)
        body[f"{group}_table"] = upload("parameter-tables", SimpleUploadedFile(f"{group}.csv", content))
    again = api.post("/api/v1/comparisons/tables/", body).json()["id"]
    run_jobs()
    assert api.get(f"/api/v1/comparisons/{again}/").json()["summary"]["comparisons"][0]["matter"] == ["Q1"]

    assert api.delete(f"/api/v1/rating-sets/{rating_set}/").status_code in (400, 409)
    assert api.patch(url, {"name": "Renamed"}).json()["name"] == "Renamed"
    assert api.delete(url).status_code == api.delete(f"/api/v1/rating-sets/{rating_set}/").status_code == 204


def test_roles_and_users_text(project, owner, viewer, stranger, client_of, run_jobs, two_groups):
    ratings = two_groups()
    ratings.extras["items"] = ("<b>x</b>",) * 600 + ("y",) * 600
    url = create_rating_set(project, owner, "Scale", ratings).get_absolute_url()
    assert [
        client_of(user).post(url, {"group": "items"}).status_code for user in (stranger, viewer, owner)
    ] == [
        404,
        403,
        302,
    ]
    run_jobs()
    page = client_of(viewer).get(Comparison.objects.get().get_absolute_url()).text
    assert "&lt;b&gt;x" in page and "<b>x" not in page
    assert client_of(stranger).get(Comparison.objects.get().get_absolute_url()).status_code == 404


def test_two_response_sets_and_scores_in_use(project, editor, client_of, run_jobs, twice):
    form, client = create_form(project, editor, "Form", twice[0]), client_of(editor)
    honest, faking = (
        create_response_set(form, editor, name, each) for name, each in zip("HF", twice[1], strict=True)
    )
    client.post(
        reverse("comparisons:blocks", args=[honest.pk]),
        {"focal_set": faking.pk, "faking": "on", "person": "id"},
    )
    fit = start_fit(honest, editor, FitOptions())
    run_jobs()
    assert "150 people answered in both" in sections(client, Comparison.objects.get())["conditions"]
    client.post(reverse("comparisons:impact", args=[fit.pk]), {"group": "sex", "criteria": "sales"})
    run_jobs()
    page = sections(client, Comparison.objects.get(fit=fit))["impact"]
    assert "Adverse-impact ratios" in page and "sales" in page


def test_command_on_a_scale(tmp_path, two_groups, rows_of, capsys):
    write_table(rating_columns(two_groups({0: 0.8})), tmp_path / "data.csv")
    words = [
        "dfit",
        str(tmp_path / "data.csv"),
        "--group",
        "group",
        "--reference",
        "a",
        "--out",
        str(tmp_path),
    ]
    assert main([*words, "--focal", "b", "--items", "Q1,Q2,Q3:Q8"]) == 0
    rows, summary = rows_of(tmp_path / "items.csv"), json.loads((tmp_path / "summary.json").read_text())
    assert (rows[0]["item"], rows[0]["flagged"], {row["flagged"] for row in rows}) == ("Q1", "1", {"0", "1"})
    assert sum(float(row["cdif"]) for row in rows) == pytest.approx(summary["dtf"])
    assert main([*words, "--faking"]) == main([*words, "--items", "Q1,Q2,Q99"]) == 1
    assert re.search("--faking does not apply.*no column “Q99”", capsys.readouterr().err, re.DOTALL)


def test_commands_on_a_form(tmp_path, monkeypatch, twice, rows_of):
    form, (honest, faking) = twice
    monkeypatch.chdir(tmp_path)
    both = simulation.as_responses(
        np.vstack([honest.answers, faking.answers]), 5, condition=np.repeat([1, 2], 150)
    )
    write_table(form_columns(form), tmp_path / "form.csv")
    write_table({**response_columns(form, both, "graded"), "id": honest.ids * 2}, tmp_path / "both.csv")
    write_table(response_columns(form, honest, "graded"), tmp_path / "honest.csv")
    for command in (
        "dfit both.csv --form form.csv --layout graded --group condition --person id --out dfit",
        "fit form.csv honest.csv --layout graded --out fit",
        "impact fit honest.csv --group sex --criteria sales --out use",
    ):
        assert main(command.split()) == 0
    first = rows_of(tmp_path / "dfit/items.csv")[0]
    assert (first["block"], first["flagged"]) == ("B0", "1")
    assert len(rows_of(tmp_path / "use/groups.csv")) == len(rows_of(tmp_path / "use/criteria.csv")) == 4
