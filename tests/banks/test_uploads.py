from dataclasses import replace

import pytest

from apps.items import actions
from apps.items.models import Bank
from forcedchoice.tables import bank_columns, bank_from_table, read_table

SHEET = "item,trait,text,loading,facet\n007,NA,=Calm,0.5,x\nB,NA,Tense,-0.4,y\n"


def upload(client, kind, target, file):
    """The address of the preview."""
    return client.post(f"/upload/{kind}/{target.pk}/", {"file": file}).url


def confirm(client, address, **options):
    return client.post(address, {"confirm": 1, **options})


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_an_uploaded_bank_downloads_unchanged(project, editor, client_of, file_of, file_format):
    client = client_of(editor)
    confirm(client, upload(client, "bank", project, file_of(SHEET)), name="Mine")
    bank = Bank.objects.get(name="Mine")
    download = client.get(f"/banks/{bank.pk}/download/?format={file_format}").getvalue()
    assert bank_from_table(read_table(download)).value == bank_from_table(read_table(SHEET.encode())).value


def test_one_bad_row_imports_nothing(project, editor, api_of, file_of):
    body = {"project": project.pk, "file": file_of(SHEET + "C,NA,Loud,1.4,z\n")}
    refused = api_of(editor).post("/api/v1/banks/", body, format="multipart").json()
    assert [(problem["row"], problem["column"]) for problem in refused["problems"]] == [(4, "loading")]
    assert not Bank.objects.exists()


def test_the_admin_uploads_through_the_same_preview(project, editor, client_of, file_of):
    editor.is_staff = True
    editor.save()
    client = client_of(editor)
    start = client.get("/admin/items/bank/add/").url
    address = client.post(start, {"target": project.pk, "file": file_of(SHEET)}).url
    assert "Tense" in client.get(address).text
    assert confirm(client, address).url == f"/admin/items/bank/{Bank.objects.get().pk}/change/"


@pytest.fixture
def new_version(true_bank):
    first, second, *rest = true_bank.statements
    return replace(true_bank, statements=(replace(first, item="A9"), replace(second, loading=0.25), *rest))


def test_uploading_again_shows_what_would_change(bank, true_bank, new_version, editor, client_of, file_of):
    client = client_of(editor)
    address = upload(client, "bank-revision", bank, file_of(bank_columns(new_version)))
    preview = client.get(address)
    changes = [(change.kind, change.item) for change in preview.context["changes"].statements]
    assert changes == [("removed", "A1"), ("added", "A9"), ("changed", "A2")]
    assert "0.7 → <b>0.25</b>" in preview.text
    assert bank.load() == true_bank
    confirm(client, address)
    assert Bank.objects.get().load() == new_version


def test_an_edit_made_after_the_preview_is_not_wiped(bank, new_version, editor, client_of, file_of):
    client = client_of(editor)
    address = upload(client, "bank-revision", bank, file_of(bank_columns(new_version)))
    client.get(address)
    actions.add_statement(bank, {"item": "Late", "trait": "A"})
    assert "has changed" in confirm(client, address).text
    assert bank.statements.filter(item="Late").exists()


def test_a_partial_file_can_leave_the_rest_alone(bank, true_bank, editor, api_of, file_of):
    def revise(**options):
        body = {"file": file_of("item,trait,text\nA2,A,Reworded\n"), "keep_absent": True, **options}
        return api_of(editor).post(f"/api/v1/banks/{bank.pk}/revise/", body, format="multipart")

    assert revise(revision=1, dry_run=True).json()["report"]["summary"]["changes"][0]["item"] == "A2"
    assert revise(revision=7).status_code == 409
    assert revise(revision=1).json()["revision"] == 2
    first, second, *rest = true_bank.statements
    assert bank.load().statements == (first, replace(second, text="Reworded"), *rest)


def test_correlations_must_cover_the_traits(bank, editor, api_of, file_of):
    api, address = api_of(editor), f"/api/v1/banks/{bank.pk}/correlations/"
    short = api.post(address, {"file": file_of("trait,A,B\nA,1,.5\nB,.5,1\n")}, format="multipart")
    assert "lack C" in short.json()["detail"]
    api.post(address, {"file": file_of("trait,c,b,a\nc,1,,\nb,.1,1,\na,.2,.5,1\n")}, format="multipart")
    assert api.get(address).getvalue().decode().splitlines()[1] == "A,1.0,0.5,0.2"


def test_a_context_gives_its_means_and_agreement(bank, editor, api_of, file_of):
    def send(name):
        body = {
            "bank": bank.pk,
            "name": name,
            "categories": 5,
            "file": file_of("A1,B1\n1,2\n2,2\n4,5\n3,5\n5,4\n"),
        }
        return api.post("/api/v1/desirability-contexts/", body, format="multipart")

    api = api_of(editor)
    made = send("Sales").json()
    assert made["means"] == {"A1": 3, "B1": 3.6}
    assert send("sales").status_code == 400
    table = api.get(f"/api/v1/desirability-contexts/{made['id']}/agreement/?index=ac&weights=quadratic")
    assert table.getvalue().decode().splitlines()[1] == "A1,1.0,0.6957"
    assert [one.desirability for one in bank.load(bank.contexts.get()).statements[:2]] == [3, None]
    assert bank.load().statements[0].desirability is None


def test_a_context_enters_the_bank_through_a_review(bank, context, editor, client_of):
    client = client_of(editor)
    partners = client.get(context.get_absolute_url(), {"item": "A1"}).context["partners"]
    assert [row["item"] for row in partners] == ["B1", "C3"]
    client.post(f"/desirability/{context.pk}/use/", {"revision": bank.revision, "keep": "B1"})
    rated = bank.statements.exclude(desirability=None).values_list("item", "desirability")
    assert dict(rated) == {"A1": 4.6667, "C3": 1.6667}
