import json

import numpy as np
import pytest

from apps.fitting.models import Fit
from apps.projects.actions import add_member
from fcweb.cli import main
from forcedchoice.diagnostics.tables import TABLES
from forcedchoice.tables import form_columns, response_columns, write_table

FITS = "/api/v1/fits/"


def test_a_fit_is_started_polled_and_read(owner, api_of, make_set, run_jobs):
    api = api_of(owner)
    started = api.post(FITS, {"response_set": make_set().pk, "posterior": "normal"})
    assert (started.status_code, started.json()["state"], started.json()["summary"]) == (202, "queued", None)
    address = f"{FITS}{started.json()['id']}/"
    assert api.get(f"{address}scores/").status_code == 400
    run_jobs()
    done, scores = api.get(address).json(), Fit.objects.get().load().scores
    assert list(done["summary"]["reliability"].values()) == pytest.approx(scores.reliabilities, abs=1e-4)
    page = api.get(f"{address}scores/", {"page_size": 4}).json()
    assert [each["score"] for each in page["results"][0]["traits"]] == pytest.approx(
        scores.values[0], abs=1e-5
    )
    assert (page["count"], page["results"][3]["person_fit"]) == (160, None)
    answers = api.get(f"{address}answers/").json()
    assert np.abs(np.subtract(answers[0]["observed"], answers[0]["expected"])).max() < 0.03
    assert api.get(f"{address}sampling/").status_code == 400
    assert api.patch(address, {"name": "Final"}).json()["name"] == "Final"
    assert api.delete(address).status_code == 204


def test_a_refit_keeps_the_options_that_it_does_not_name(owner, api_of, make_set, fitted, run_jobs):
    api, fit = api_of(owner), fitted(make_set(), prior="keying", exclude_ids=("p1",))
    again = api.post(f"{FITS}{fit.pk}/refit/", {"seed": 5, "exclude_flagged": ["straight_lining"]}).json()
    assert again["options"] == fit.stored_options | {"seed": 5, "exclude_ids": ["p1", "p3"]}
    run_jobs()
    both = api.get(f"{FITS}{again['id']}/compare/", {"with": fit.pk}).json()
    assert both["respondents"] == 157
    assert min(trait["score_correlation"] for trait in both["traits"]) > 0.95


def test_fits_are_compared_only_within_a_project(owner, api_of, client_of, fit, fitted, other_project):
    add_member(other_project, owner.username, "viewer")
    fitted(fit.response_set)
    elsewhere = fitted(fit.response_set)
    Fit.objects.filter(pk=elsewhere.pk).update(project=other_project)
    for wanted in (elsewhere.pk, 10**30):
        assert api_of(owner).get(f"{FITS}{fit.pk}/compare/", {"with": wanted}).status_code == 404
        assert client_of(owner).get(f"/fits/{fit.pk}/compare/", {"with": wanted}).status_code == 404


def test_only_editors_start_fits(api_of, viewer, stranger, editor, make_set):
    body = {"response_set": make_set().pk}
    assert [api_of(user).post(FITS, body).status_code for user in (stranger, viewer, editor)] == [
        400,
        403,
        202,
    ]
    assert api_of(editor).post(FITS, body | {"exclude_blocks": ["none"]}).status_code == 400


def test_the_command_writes_what_the_api_serves(viewer, api_of, fit, tmp_path):
    form, out = fit.response_set.form.load(), tmp_path / "out"
    write_table(form_columns(form), tmp_path / "form.csv")
    write_table(response_columns(form, fit.response_set.load(), "graded"), tmp_path / "answers.csv")
    files = [str(tmp_path / name) for name in ("form.csv", "answers.csv")]
    main(["fit", *files, "--layout", "graded", "--posterior", "normal", "--out", str(out)])
    for table in TABLES:
        served = api_of(viewer).get(f"{FITS}{fit.pk}/download/", {"table": table})
        assert served.getvalue() == (out / f"{table}.csv").read_bytes(), table
    summary = json.loads((out / "summary.json").read_text())
    assert (summary["srmsr"], summary["model_fit"]) == (fit.summary["srmsr"], fit.summary["model_fit"])
