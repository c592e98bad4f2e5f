import csv
import io
import zipfile

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.assembly.actions import create_form
from apps.fitting.actions import delete_fit, start_fit
from apps.responses.actions import simulate_response_set
from apps.scoring.actions import freeze_fit
from apps.scoring.models import Key, ScoreSet
from fcweb.cli import main
from forcedchoice.bank import Statement
from forcedchoice.form import Block, Form
from forcedchoice.simulation import SimulationOptions, simulate
from forcedchoice.tables import form_columns, response_columns, table_bytes
from forcedchoice.thurstonian import FitOptions

TRAITS = ("<Calm>", "Drive", "Order")


def form_of(size):
    """The first block holds the first traits, positively keyed."""

    def statement(block, place):
        sign = -1 if place and block % 2 else 1
        return Statement(f"s{block}{place}", TRAITS[(block + place) % 3], loading=0.7 * sign)

    return Form(tuple(Block(f"b{b}", tuple(statement(b, at) for at in range(size))) for b in range(12)))


@pytest.fixture
def fitted(project, owner, run_jobs):
    def made(size=2, people=150, **options):
        form = create_form(project, owner, "Form", form_of(size))
        sample = simulate_response_set(form, owner, SimulationOptions(people=people))
        fit = start_fit(sample, owner, FitOptions(**options))
        run_jobs()
        return type(fit).objects.get(pk=fit.pk)

    return made


@pytest.fixture
def frozen(fitted, owner, run_jobs):
    def made(**options):
        freeze_fit(fitted(**options), owner, "Key")
        return Key.objects.get(pk=run_jobs().result_id)

    return made


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


@pytest.mark.parametrize(("size", "layout"), [(2, "graded"), (3, "ranks"), (3, "most-least")])
def test_file_person_and_command_give_the_same_scores(
    frozen, api_of, editor, run_jobs, tmp_path, size, layout
):
    key, api, form = frozen(size=size), api_of(editor), form_of(size)
    candidates = simulate(form, SimulationOptions(people=60, seed=5))
    (file := tmp_path / "new.csv").write_bytes(
        table_bytes(response_columns(form, candidates.responses, layout))
    )

    sent = api.post(
        "/api/v1/score-sets/upload/", {"key": key.pk, "file": file.open("rb")}, format="multipart"
    )
    assert sent.status_code == 201, sent.json()
    table = rows_of(api.get(f"/api/v1/score-sets/{run_jobs().result_id}/download/"))
    for trait, truth in zip(TRAITS, candidates.true_scores.T, strict=True):
        assert np.corrcoef([float(row[f"{trait}_t"]) for row in table], truth)[0, 1] > 0.6

    zipfile.ZipFile(io.BytesIO(api.get(f"/api/v1/keys/{key.pk}/download/").getvalue())).extractall(
        tmp_path / "key"
    )
    assert main(["score", str(tmp_path / "key"), str(file), "--out", str(tmp_path / "out")]) == 0
    assert list(csv.DictReader((tmp_path / "out" / "scores.csv").open())) == table

    answers = next(csv.DictReader(file.open()))
    alone = api.post(f"/api/v1/keys/{key.pk}/score/", {"answers": answers}).json()["traits"]
    for trait in TRAITS:
        assert alone[trait]["score"] == pytest.approx(float(table[0][trait]), abs=2e-5)
        for scale in ("percentile", "t", "sten"):
            assert alone[trait][scale] == float(table[0][f"{trait}_{scale}"])


def test_pages_freeze_score_and_show_profiles(fitted, client_of, editor, run_jobs):
    fit, page = fitted(), client_of(editor)
    job_page = page.post(f"/fits/{fit.pk}/freeze/", {"name": "Graduates"}).url
    run_jobs()
    key_page = page.get(job_page).url
    assert "simulated answers" in page.get(key_page).text
    page.post(key_page, {"response_set": fit.response_set_id})
    scores_page = run_jobs().result_url

    scored = ScoreSet.objects.get().load()
    assert scored.standing.t_scores.mean(axis=0) == pytest.approx(50)
    assert scored.standing.t_scores.std(axis=0, ddof=1) == pytest.approx(10)
    top = page.get(f"{scores_page}?sort=-1&scale=t").context["rows"][0]
    assert top[0] == scored.scores.values[:, 1].argmax()
    assert [row[1] for row in page.get(f"{scores_page}?search=149").context["rows"]] == ["149"]
    assert "&lt;Calm&gt;" in page.get(f"{scores_page}people/149/").text
    assert page.get(f"{scores_page}people/150/").status_code == 404


def test_small_file_is_read_on_the_keys_scale(frozen, client_of, editor, run_jobs):
    key, page = frozen(), client_of(editor)
    content = "id," + ",".join(f"b{b}" for b in range(12)) + "\n007" + ",2" * 12 + "\nsilent" + "," * 12
    review = page.post(
        f"/upload/scores/{key.pk}/", {"file": SimpleUploadedFile("two.csv", content.encode())}
    ).url
    assert "the key needs 5" in page.post(review, {"confirm": 1, "categories": 2}).text
    page.post(review, {"confirm": 1})
    answered, silent = rows_of(page.get(f"{run_jobs().result_url}download/"))
    assert (answered["id"], answered["blocks_answered"]) == ("007", "12")
    assert (silent["Drive_sten"], silent["Drive_percentile"], silent["blocks_answered"]) == ("", "", "0")


@pytest.mark.parametrize(("size", "given"), [(2, {"answer-0": "1"}), (3, {"answer-0": "1", "answer-1": "3"})])
def test_viewer_types_in_one_person(frozen, client_of, viewer, size, given):
    response = client_of(viewer).post(f"/keys/{frozen(size=size).pk}/score/", given)
    calm, drive, order = response.context["profile"]
    assert calm.score > 0 > drive.score and calm.t_low < calm.t < calm.t_high
    assert (order.sten is None) == (size == 2)
    assert "Scored on 1 of the 12 blocks" in response.text


def test_bad_answers_name_their_cause(frozen, api_of, viewer):
    key, api = frozen(), api_of(viewer)
    for answers, cause in [
        ({"b0": 6}, "not an answer from 1 to 5"),
        ({"b0": 1, "b99": 2}, "no answer named b99"),
        ({"b0": 1, "B0": 2}, "B0"),
        ({"b0": True}, "not an answer"),
        ({"b0": None}, "at least one answer"),
        ({"x": 1}, "No column holds answers"),
    ]:
        response = api.post(f"/api/v1/keys/{key.pk}/score/", {"answers": answers})
        assert response.status_code == 400 and cause in response.text, (answers, response.text)


def test_switched_off_blocks_and_people_stay_out(frozen, api_of, viewer):
    key = frozen(exclude_blocks=("b0",), exclude_ids=("1", "2"))
    assert key.norm_people == 148
    result = api_of(viewer).post(f"/api/v1/keys/{key.pk}/score/", {"answers": {"b0": 1, "b1": 1}}).json()
    assert (result["blocks_answered"], result["traits"]["<Calm>"]["t"]) == (1, None)


def test_another_group_can_give_the_norms(fitted, api_of, owner, project, run_jobs):
    fit, api = fitted(), api_of(owner)
    form = fit.response_set.form
    other_form = create_form(project, owner, "Other", form_of(2))
    groups = [
        simulate_response_set(*where, SimulationOptions(**options))
        for where, options in [
            ((other_form, owner), {}),
            ((form, owner), {"categories": 3}),
            ((form, owner), {"people": 10}),
            ((form, owner), {"people": 80}),
        ]
    ]
    sent = [api.post("/api/v1/keys/", {"fit": fit.pk, "name": "K", "norm_group": each.pk}) for each in groups]
    assert "another form" in sent[0].text and "3 categories" in sent[1].text
    run_jobs()
    assert "at least 30" in api.get(f"/api/v1/jobs/{sent[2].json()['id']}/").json()["error"]
    assert api.get("/api/v1/keys/").json()["results"][0]["norm_people"] == 80


def test_ids_of_two_projects_cannot_be_mixed(frozen, api_of, stranger, other_project, project):
    key = frozen()
    theirs = create_form(other_project, stranger, "Theirs", form_of(2))
    body = {"key": key.pk, "response_set": simulate_response_set(theirs, stranger, SimulationOptions()).pk}
    assert "does not exist" in api_of(stranger).post("/api/v1/score-sets/", body).json()["key"][0]
    project.members.create(user=stranger)
    assert "another project" in api_of(stranger).post("/api/v1/score-sets/", body).json()["response_set"][0]


def test_key_outlives_its_fit_but_not_its_scores(
    frozen, api_of, owner, run_jobs, django_capture_on_commit_callbacks
):
    key, api = frozen(), api_of(owner)
    api.post("/api/v1/score-sets/", {"key": key.pk, "response_set": key.fit.response_set_id})
    with django_capture_on_commit_callbacks(execute=True):
        delete_fit(key.fit)
    scores, folder = run_jobs().result_id, key.job.folder.parent
    assert "depends on it" in api.delete(f"/api/v1/keys/{key.pk}/").json()["detail"]
    with django_capture_on_commit_callbacks(execute=True):
        assert api.delete(f"/api/v1/score-sets/{scores}/").status_code == 204
        assert api.delete(f"/api/v1/keys/{key.pk}/").status_code == 204
    assert list(folder.iterdir()) == []


def test_reversed_coding_of_the_fits_file_is_not_forgotten(fitted, api_of, owner, run_jobs):
    fit, api = fitted(), api_of(owner)
    fit.response_set.options = {"reverse": True, "layout": "graded"}
    fit.response_set.save()
    freeze_fit(fit, owner, "Key")
    key = run_jobs().result_id

    def send(**options):
        file = SimpleUploadedFile("one.csv", b"id,b0\n1,5\n")
        body = {"key": key, "file": file, "skip_absent": True} | options
        return api.post("/api/v1/score-sets/upload/", body, format="multipart").json()

    assert "read with reverse=true" in send()["detail"]
    assert "read with reverse=true" in send(reverse=False)["report"]["notes"][0]
    assert "reverse=true" not in str(send(reverse=True)["report"])
    assert "plain coding" in api.post(f"/api/v1/keys/{key}/score/", {"answers": {"b0": 1}}).text


def test_commands_remember_a_reversed_coding(tmp_path, capsys):
    form, answers, fit, out = (str(tmp_path / name) for name in ("form.csv", "answers.csv", "fit", "out"))
    responses = simulate(form_of(2), SimulationOptions(people=150)).responses
    (tmp_path / "form.csv").write_bytes(table_bytes(form_columns(form_of(2))))
    (tmp_path / "answers.csv").write_bytes(table_bytes(response_columns(form_of(2), responses, "graded")))
    assert main(["fit", form, answers, "--reverse", "--out", fit]) == 0
    for command in ("score", "impact"):
        assert main([command, fit, answers, "--out", out]) == 1
        assert "read with reverse=true" in capsys.readouterr().err
    assert main(["score", fit, answers, "--no-reverse", "--out", out]) == 0
    assert main(["score", fit, answers, "--reverse", "--out", out]) == 0
    fitted, scored = (
        next(csv.DictReader((tmp_path / name / "scores.csv").open())) for name in ("fit", "out")
    )
    assert float(scored["Drive"]) == pytest.approx(float(fitted["Drive"]), abs=1e-3)
