from datetime import timedelta

import pytest
from django.contrib.auth.models import User

from apps.jobs import actions
from apps.jobs.actions import cancel_job, start_job, sweep
from apps.jobs.models import Job
from apps.jobs.running import claim, execute
from apps.projects.models import Project
from forcedchoice.analysis import silent
from forcedchoice.errors import InputError
from tests.platform import work

NOW = timedelta(0)


@pytest.fixture
def start(project, owner):
    return lambda function: start_job(function, project, owner, "A <job>")


@pytest.fixture(autouse=True)
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr(actions, "send", lambda job: messages.append(job.pk))
    return messages


def leftovers(job):
    return [path.name for path in job.folder.parent.iterdir()]


def test_message_is_sent_on_commit(start, sent, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        job = start(work.succeed)
        assert sent == []
    assert sent == [job.pk]


def test_done_job_leads_to_its_result(start, run_jobs, client_of, api_of, viewer):
    start(work.succeed)
    job, made = run_jobs(), Project.objects.get(name__startswith="Made")
    assert leftovers(job) == [str(job.pk)] and (job.folder / "result.txt").exists()
    assert client_of(viewer).get(f"/jobs/{job.pk}/").url == made.get_absolute_url()
    shown = api_of(viewer).get(f"/api/v1/jobs/{job.pk}/").json()
    assert (shown["state"], shown["progress"], shown["result_id"]) == ("done", 1, made.pk)


def test_users_error_is_shown_with_its_problems(start, run_jobs, client_of, api_of, owner):
    start(work.refuse)
    job = run_jobs()
    assert (job.state, leftovers(job)) == ("failed", [])
    page = client_of(owner).get(f"/jobs/{job.pk}/").text
    assert "The &lt;bank&gt; is too small." in page and "Row 3" in page
    problems = api_of(owner).get(f"/api/v1/jobs/{job.pk}/").json()["problems"]
    assert problems == [{"message": "No trait.", "row": 3, "column": "trait"}]


def test_failed_save_leaves_nothing(start, run_jobs):
    start(work.fail_while_saving)
    job = run_jobs()
    assert (job.state, leftovers(job), Project.objects.count()) == ("failed", [], 1)


def test_crash_keeps_its_details_for_the_log(start, run_jobs, client_of, owner):
    job = start(work.crash)
    with pytest.raises(KeyError):
        run_jobs()
    page = client_of(owner).get(f"/jobs/{job.pk}/").text
    assert "not in your data" in page and "private detail" not in page


def test_progress_is_polled_until_the_job_ends(start, client_of, viewer):
    job, page = claim(start(work.succeed).pk), client_of(viewer)
    job.this_attempt().update(progress=0.4, step="scoring")
    meter = page.get(f"/jobs/{job.pk}/progress/").text
    assert "40%" in meter and "Scoring" in meter
    assert "A &lt;job&gt;" in page.get(f"/projects/{job.project_id}/jobs/").text
    cancel_job(job)
    assert page.get(f"/jobs/{job.pk}/progress/")["HX-Refresh"] == "true"


@pytest.mark.parametrize(
    ("who", "state"), [("editor", "cancelled"), ("viewer", "queued"), ("stranger", "queued")]
)
def test_only_editors_cancel(request, start, client_of, api_of, who, state):
    user, by_page, by_api = request.getfixturevalue(who), start(work.succeed), start(work.succeed)
    client_of(user).post(f"/jobs/{by_page.pk}/cancel/")
    api_of(user).post(f"/api/v1/jobs/{by_api.pk}/cancel/")
    assert [job.state for job in Job.objects.all()] == [state, state]


def test_cancelled_job_saves_nothing(start):
    job = claim(start(work.succeed).pk)
    cancel_job(job)
    execute(job, silent)
    assert (Job.objects.get().state, leftovers(job), Project.objects.count()) == ("cancelled", [], 1)


def test_late_attempt_cannot_overwrite_a_newer_one(start, sent):
    late = claim(start(work.succeed).pk)
    sweep()
    assert sent == []
    sweep(NOW)
    newer = claim(*sent)
    execute(late, silent)
    assert Job.objects.get().state == "running"
    execute(newer, silent)
    assert (newer.folder / "result.txt").read_text() == "attempt 2"
    assert Project.objects.filter(name__startswith="Made").count() == 1


def test_job_that_keeps_losing_its_worker_is_given_up(start):
    job = start(work.succeed)
    while claim(job.pk):
        sweep(NOW)
    job.refresh_from_db()
    assert (job.state, job.attempt) == ("crashed", 3)


def test_each_user_has_a_limit_of_waiting_jobs(start, settings, project, run_jobs):
    settings.JOBS_PER_USER = 2
    start(work.succeed), start(work.succeed)
    with pytest.raises(InputError, match="already have 2 jobs"):
        start(work.succeed)
    start_job(work.succeed, project, User.objects.create_user("other"), "Theirs")
    run_jobs()
    assert start(work.succeed).state == "queued"
