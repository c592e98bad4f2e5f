import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from apps.assembly import actions
from apps.assembly.models import Curve, Form
from apps.items.actions import create_bank, create_context
from apps.jobs.models import Job
from apps.responses.actions import simulate_response_set
from forcedchoice import tables
from forcedchoice.assembly import AssemblyOptions
from forcedchoice.assembly.options import CurveOptions
from forcedchoice.simulation import SimulationOptions, random_form
from tests.assembly.banks import make_ratings

pytestmark = pytest.mark.usefixtures("short_search")


def url(name, row):
    return reverse(f"assembly:{name}", args=[row.pk])


def test_assembling_parallel_forms(client_of, editor, project, bank, run_jobs):
    client = client_of(editor)
    response = client.post(url("assemble", project), {"bank": bank.pk, "blocks": 6, "size": 3, "forms": 2})
    job = run_jobs()
    one, other = Form.objects.order_by("pk")
    assert (response.url, job.result_url) == (job.get_absolute_url(), one.get_absolute_url())
    assert (one.name, one.categories, list(one.parallel_to.all())) == (
        "Work styles, 6 triplets A",
        2,
        [other],
    )
    page = client.get(url("compare", project), {"form": [one.pk, other.pk]})
    assert page.context["shared"] == [(one, [18, 0]), (other, [0, 18])]
    offered = {each.item for each in actions.draft_of(one, []).pool.statements}
    assert not offered & {each.item for each in other.load().statements}


def test_a_refusal_offers_its_remedies_at_once(client_of, editor, project, bank, run_jobs):
    client, request = client_of(editor), {"bank": bank.pk, "blocks": 40}
    page = client.post(url("assemble", project), request)
    assert "80 places to fill" in page.text and not Job.objects.exists()
    client.post(url("assemble", project), request | {"remedy": page.context["remedies"][-1][1]})
    assert Form.objects.get(pk=run_jobs().result_id).summary.blocks == 24


def test_a_context_gives_desirability_and_agreement(client_of, owner, project, bank, content, run_jobs):
    context = create_context(bank, owner, "Sales", make_ratings(content))
    request = {"bank": bank.pk, "context": context.pk, "blocks": 6, "min_agreement": 0.3}
    client = client_of(owner)
    client.post(url("assemble", project), request)
    form = Form.objects.get(pk=run_jobs().result_id)
    assert all(each.desirability == context.means[each.item] for each in form.load().statements)
    assert client.get(url("edit", form), {"block": "B01"}).context["suggestions"]
    other = create_bank(project, owner, "Other", content)
    assert (
        "belong to another bank" in client.post(url("assemble", project), request | {"bank": other.pk}).text
    )


def test_a_bank_deleted_before_its_job_fails_it_readably(bank, owner, run_jobs):
    actions.start_assembly(bank, owner, AssemblyOptions(blocks=5))
    bank.delete()
    assert "deleted before the job began" in run_jobs().error


def test_a_form_outlives_its_bank(client_of, owner, form, assembly):
    form.bank.delete()
    assert Form.objects.get().load() == assembly.form
    assert client_of(owner).get(url("edit", form), {"block": "B01"}).status_code == 200


@pytest.mark.parametrize("name", ["form", "statements", "preview", "questionnaire"])
def test_members_read_and_names_stay_text(client_of, viewer, stranger, form, name):
    page = client_of(viewer).get(url(name, form)).text
    assert "Short &lt;b&gt;form" in page and "<b>form" not in page
    assert client_of(stranger).get(url(name, form)).status_code == 404


@pytest.mark.parametrize("name", ["edit", "rename", "delete", "assemble", "new-curve"])
def test_only_editors_change_things(client_of, editor, viewer, stranger, form, name):
    address = url(name, form.project if name in ("assemble", "new-curve") else form)
    assert client_of(editor).get(address).status_code == 200
    assert [client_of(user).post(address).status_code for user in (viewer, stranger)] == [403, 404]


def test_other_projects_objects_cannot_be_named(client_of, stranger, other_project, form):
    client = client_of(stranger)
    assert (
        "bank"
        in client.post(url("assemble", other_project), {"bank": form.bank_id, "blocks": 5})
        .context["form"]
        .errors
    )
    assert client.get(url("assemble", other_project), {"like": form.pk}).status_code == 404
    assert client.get(url("compare", other_project), {"form": [form.pk, form.pk + 1]}).status_code == 400


def test_the_questionnaire_shows_texts_in_order_and_no_names(client_of, viewer, form):
    page = client_of(viewer).get(url("questionnaire", form)).text
    places = [page.index(each.text) for each in form.load().statements]
    assert places == sorted(places) and page.count('type="radio"') == 12 * 5
    assert not any(f">{each.item}</span>" in page for each in form.load().statements)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_download_is_the_whole_form(client_of, viewer, form, kind):
    content = client_of(viewer).get(url("download", form), {"format": kind}).getvalue()
    assert tables.form_from_table(tables.read_table(content)).value.blocks == form.load().blocks


@pytest.mark.parametrize(("size", "categories"), [(2, 7), (3, 2), (4, 2)])
def test_uploading_a_form(client_of, editor, project, size, categories):
    client = client_of(editor)
    file = SimpleUploadedFile(
        "old.csv", tables.table_bytes(tables.form_columns(random_form(6, size, 5)), "csv")
    )
    review = client.post(reverse("uploads:start", args=["form", project.pk]), {"file": file})
    page = client.post(review.url, {"confirm": 1, "name": "Old", "categories": 7}, follow=True)
    form = Form.objects.get()
    assert (form.summary.sizes, form.categories) == ((size,), categories)
    assert "Predicted reliability" in page.text


def test_editing_makes_a_new_form_and_leaves_the_answered_one(client_of, editor, form, assembly):
    simulate_response_set(form, editor, SimulationOptions(people=5))
    client = client_of(editor)
    suggestion, _, edits = client.get(url("edit", form), {"block": "B03", "position": 2}).context[
        "suggestions"
    ][0]
    client.post(url("edit", form), {"name": "Second"}, query_params={"edits": edits})
    edited = Form.objects.get(name="Second", edited_from=form)
    assert edited.load().blocks[2].statements[1] == suggestion.statement
    assert edited.summary.prediction.reliability == pytest.approx(suggestion.prediction.reliability)
    assert Form.objects.get(pk=form.pk).load() == assembly.form
    assert "still in use" in client.post(url("delete", form)).text
    for bad in ("[", json.dumps([{"block": "none"}]), "[]"):
        assert client.post(url("edit", form), query_params={"edits": bad}).status_code == 400


def test_ticked_blocks_are_locked_in_a_new_request(client_of, editor, form):
    initial = (
        client_of(editor)
        .get(url("assemble", form.project), {"like": form.pk, "lock": "B02"})
        .context["form"]
        .initial
    )
    assert initial["locked"] == [" + ".join(each.item for each in form.load().blocks[1].statements)]
    assert (initial["bank"], initial["max_gap"]) == (form.bank_id, 0.5)


def test_a_chart_point_is_kept_with_one_click(client_of, editor, viewer, stranger, project, bank, run_jobs):
    client = client_of(editor)
    client.post(url("new-curve", project), {"bank": bank.pk, "blocks": 8, "vary": "length", "target": 0.55})
    run_jobs()
    curve = Curve.objects.get()
    point = client_of(viewer).get(url("curve", curve)).context["shortest"]
    assert [client_of(user).post(url("keep", point)).status_code for user in (viewer, stranger)] == [403, 404]
    assert client.post(url("keep", point)).url == client.post(url("keep", point)).url
    assert curve.name in client.get(url("curves", project)).text
    assert client.get(url("download-curve", curve)).getvalue().count(b"\n") == curve.points.count() + 1
    client.post(url("delete-curve", curve))
    assert not Curve.objects.exists() and Form.objects.get().summary == point.summary


def test_lists_make_a_constant_number_of_queries(client_of, api_of, owner, form, assembly):
    client, api = client_of(owner), api_of(owner)

    def queries():
        with CaptureQueriesContext(connection) as made:
            assert (
                client.get(url("list", form.project)).status_code
                == api.get("/api/v1/forms/").status_code
                == 200
            )
        return len(made)

    few = queries()
    for _ in range(5):
        actions.save_form(form.project, owner, "More", assembly, bank=form.bank)
    assert queries() <= few


@pytest.mark.parametrize(("forms", "letter"), [(1, ""), (2, " A")])
def test_automatic_names_differ(bank, owner, run_jobs, forms, letter):
    for _ in range(2):
        actions.start_assembly(bank, owner, AssemblyOptions(blocks=4, forms=forms))
        job = run_jobs()
    assert Form.objects.get(pk=job.result_id).name == f"Work styles, 4 pairs (2){letter}"


def test_editing_says_when_the_desirability_context_is_gone(client_of, owner, bank, content, run_jobs):
    context = create_context(bank, owner, "Sales", make_ratings(content))
    actions.start_assembly(bank, owner, AssemblyOptions(blocks=4), context=context)
    address = url("edit", Form.objects.get(pk=run_jobs().result_id))
    assert "no longer has the desirability" not in client_of(owner).get(address).text
    context.delete()
    assert "no longer has the desirability" in client_of(owner).get(address).text


def test_a_missed_target_names_the_most_reliable_form(client_of, owner, bank, run_jobs):
    actions.start_curve(bank, owner, CurveOptions(blocks=12, vary="length", target=0.99))
    run_jobs()
    curve = Curve.objects.get()
    *_, shorter, longest = curve.points.exclude(stored_summary=None)
    longest.stored_summary["prediction"]["reliability"] = dict.fromkeys("ABCD", 0.1)
    longest.save()
    assert f"most reliable has {shorter.summary.design}" in client_of(owner).get(url("curve", curve)).text
