import csv
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from apps.fitting.actions import start_fit
from apps.fitting.models import Fit
from forcedchoice.errors import InputError
from forcedchoice.form import Block, Form
from forcedchoice.simulation import random_form
from forcedchoice.stan import toolchain
from forcedchoice.stan.report import Quantity, SamplingReport, Trace
from forcedchoice.thurstonian import FitOptions
from forcedchoice.thurstonian.result import RECORD_FILE

TABS = [
    "",
    "traits/",
    "statements/",
    "scores/",
    "model-fit/",
    "blocks/",
    "person-fit/",
    "sampling/",
    "compare/",
]
PAGES = [*TABS, "scores/1/", "scores/3/", "scores/4/", "blocks/1/"]
START = {"engine": "fast", "prior": "bank", "posterior": "normal"}


@pytest.fixture
def client(owner, client_of):
    return client_of(owner)


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def without_charts(response):
    return re.sub(r"<script.*?</script>", "", response.text, flags=re.S)


def test_a_fit_is_queued_shows_its_progress_and_then_its_dashboard(client, project, make_set, run_jobs):
    response_set = make_set()
    started = client.post(
        reverse("fitting:start", args=[project.pk]), START | {"response_set": response_set.pk}
    )
    assert "Waiting for a worker" in client.get(started.url).text
    assert client.get(f"{started.url}download/").status_code == 400
    job = run_jobs()
    assert (job.queue, job.result_url) == ("quick", started.url)
    page, summary = client.get(started.url).text, Fit.objects.get().summary
    assert "These respondents answered nothing: p4" in page
    assert f"True: {np.mean(list(summary['true_reliability'].values())):.2f}" in page
    assert f"Read this fit’s {len(summary['warnings'])} warnings" in client.get(f"{started.url}scores/").text


@pytest.mark.parametrize(
    ("blocks", "size", "traits", "people"), [(12, 2, 1, 20), (1, 4, 2, 40), (30, 3, 30, 60), (8, 4, 4, 160)]
)
def test_every_page_works_for_any_shape(client, make_set, fitted, blocks, size, traits, people):
    # A lone trait gets its direction only from blocks that mix keys.
    form = random_form(blocks, size, traits, mixed=traits == 1, seed=2)
    response_set = make_set(form, people + 1, traits != 4)
    fitted(response_set, prior="keying")
    fit = fitted(response_set)
    for page in PAGES:
        response = client.get(fit.get_absolute_url() + page)
        assert response.status_code == 200, page
        assert not re.search(r"\b(nan|inf|None)\b(?! contradicts)", without_charts(response)), page


def test_names_stay_text_in_pages_and_charts(client, make_set, fitted):
    form, mark = random_form(12, 2, 2, mixed=True, seed=1), "<i id=x>%{y}"
    blocks = [
        Block(
            mark + block.name,
            tuple(
                replace(one, trait=mark + one.trait, item=mark + one.item, text=mark)
                for one in block.statements
            ),
        )
        for block in form.blocks
    ]
    response_set = make_set(Form(tuple(blocks)))
    fitted(response_set)
    fit = fitted(response_set)
    for page in PAGES:
        text = client.get(fit.get_absolute_url() + page).text
        figures = re.findall(r'<script type="application/json">(.*?)</script>', text, flags=re.S)
        assert "<i id=x>" not in text + "".join(json.dumps(json.loads(figure)) for figure in figures), page


def test_true_scores_follow_the_respondents_who_stay(make_set, fitted):
    response_set = make_set()
    fit = fitted(response_set, exclude_ids=("p1", "p4", "p9"))
    truth, scores = np.delete(response_set.true_scores(), [0, 3, 8], axis=0), fit.load().scores
    for index, trait in enumerate(scores.traits):
        expected = np.corrcoef(truth[:, index], scores.values[:, index])[0, 1] ** 2
        assert fit.summary["true_reliability"][trait] == pytest.approx(expected, abs=1e-4)
        assert expected > 0.5


def test_scores_are_searched_sorted_filtered_and_paged(client, fit):
    scores = fit.load().scores

    def ids(**query):
        return [each["id"] for each in client.get(f"/fits/{fit.pk}/scores/", query).context["records"]]

    assert ids(page=4) == [f"p{number}" for number in range(151, 161)]
    assert ids(search=" P16", sort="-id") == ["p160", "p16"]
    assert ids(sort=f"-score:{scores.traits[1]}")[0] == scores.ids[scores.values[:, 1].argmax()]
    assert "p3" in ids(show="straight_lining")
    assert ids(sort="unknown", show="columns")[:2] == ["p1", "p2"]


def test_a_profile_belongs_to_its_respondent_when_others_are_off(client, make_set, fitted):
    fit = fitted(make_set(), exclude_ids=("p1",))
    context = client.get(f"/fits/{fit.pk}/scores/2/").context
    assert (context["person"]["id"], context["extras"]) == ("p3", [("group", "staff")])
    assert {reading.verdicts[0][0] for reading in context["readings"]} == {"Much more like me"}
    for missing in ("scores/0", "scores/160", "blocks/0", "blocks/21"):
        assert client.get(f"/fits/{fit.pk}/{missing}/").status_code == 404


def test_scores_download_with_the_other_columns_only_if_asked(client, make_set, fitted):
    fit = fitted(make_set(), exclude_ids=("p1",))
    plain = rows_of(client.get(f"/fits/{fit.pk}/download/"))
    full = rows_of(client.get(f"/fits/{fit.pk}/download/?table=scores&extras=1"))
    assert list(full[0]) == [*plain[0], "group"]
    assert [(row["id"], row["group"]) for row in full[:2]] == [("p2", "'=applicant"), ("p3", "staff")]
    assert client.get(f"/fits/{fit.pk}/download/?table=other").status_code == 400


def test_blocks_and_people_are_switched_off_and_the_fits_compared(client, fit, run_jobs):
    block, address = fit.load().form.blocks[1].name, f"/fits/{fit.pk}/refit/"
    form = client.get(address, {"block": block, "id": "p9", "flag": "straight_lining"}).context["form"]
    assert (form["exclude_blocks"].value(), form["exclude_ids"].value()) == ([block], "p9")
    body = START | {"exclude_blocks": [block], "exclude_ids": "p9\r\n\r\n p4 ", "flags": ["straight_lining"]}
    client.post(address, body)
    run_jobs()
    again = Fit.objects.get(refit_of=fit)
    assert again.options.exclude_ids == ("p9", "p4", "p3")
    assert again.name == "Norm study, without 1 block and 3 respondents"
    assert "switched off in this fit" in client.get(f"/fits/{again.pk}/blocks/2/").text
    both = client.get(f"/fits/{again.pk}/compare/").context["both"]
    assert (both.respondents, len(both.items)) == (157, 38)
    assert both.score_correlations.min() > 0.9


def test_what_cannot_be_fitted_is_refused_on_the_form(client, fit):
    response = client.post(f"/fits/{fit.pk}/refit/", START | {"exclude_ids": "nobody"})
    assert "There is no respondent to switch off named nobody" in response.text
    assert Fit.objects.count() == 1


def test_stan_has_its_own_queue_or_says_how_to_add_it(client, project, owner, make_set, monkeypatch):
    response_set, address = make_set(), reverse("fitting:start", args=[project.pk])
    monkeypatch.setattr(toolchain, "find_cmdstan", lambda: None)
    assert "python -m forcedchoice.stan" in client.get(address).text
    refused = client.post(address, START | {"engine": "stan", "response_set": response_set.pk})
    assert "python -m forcedchoice.stan" in str(refused.context["form"].errors)
    monkeypatch.setattr("forcedchoice.thurstonian.fitting.require_cmdstan", lambda: None)
    assert start_fit(response_set, owner, FitOptions(engine="stan")).job.queue == "stan"


def test_chains_that_disagree_stand_out(client, fit):
    worst = Quantity(kind="loading", name="s1", r_hat=1.2, bulk_ess=12, tail_ess=30)
    report = SamplingReport(
        chains=2,
        warmup=50,
        draws=3,
        step_size=0.2,
        leapfrogs=15,
        divergences=2,
        quantities=[worst, Quantity(kind="correlation", name="A, B", r_hat=1, bulk_ess=900, tail_ess=800)],
        trace_draws=[1, 2, 3],
        traces=[Trace(quantity=worst, chains=[[0.1, 0.2, 0.1], [0.5, 0.6, 0.5]])],
    )
    fit.load().record.model_copy(update={"sampling": report}).write(fit.folder / RECORD_FILE)
    page = client.get(f"/fits/{fit.pk}/sampling/").text
    assert all(words in page for words in ("alert-danger", "1.200", "ended in a divergence", "Loading of s1"))


def test_a_failed_or_cancelled_fit_says_so_and_can_be_tried_again(
    client, owner, make_set, run_jobs, monkeypatch
):
    def refuse(*arguments):
        raise InputError("The answers hold too little.")

    response_set = make_set()
    failed, cancelled = (start_fit(response_set, owner, FitOptions()) for _ in range(2))
    assert cancelled.name == "Norm study (2)"
    client.post(reverse("jobs:cancel", args=[cancelled.job_id]))
    monkeypatch.setattr("forcedchoice.thurstonian.fit", refuse)
    run_jobs()
    assert "The answers hold too little." in client.get(failed.get_absolute_url()).text
    assert "was cancelled" in client.get(cancelled.get_absolute_url()).text
    assert client.post(f"/fits/{failed.pk}/refit/", START).status_code == 302


def test_renaming_while_it_runs_is_kept(client, owner, make_set, run_jobs):
    fit = start_fit(make_set(), owner, FitOptions(posterior="normal"))
    client.post(f"/fits/{fit.pk}/rename/", {"name": "Final"})
    run_jobs()
    fit.refresh_from_db()
    assert (fit.name, fit.done) == ("Final", True)


def test_deleting_removes_the_files(client, fit, django_capture_on_commit_callbacks):
    folder = fit.folder
    assert client.post(reverse("responses:delete", args=[fit.response_set_id])).status_code == 400
    with django_capture_on_commit_callbacks(execute=True):
        client.post(f"/fits/{fit.pk}/delete/")
    assert not Fit.objects.exists() and not folder.exists()


def test_the_list_makes_a_constant_number_of_queries(client, project, owner, fit):
    def queries():
        with CaptureQueriesContext(connection) as made:
            client.get(reverse("fitting:list", args=[project.pk]))
        return len(made)

    one = queries()
    for _ in range(3):
        start_fit(fit.response_set, owner, FitOptions())
    assert queries() == one
