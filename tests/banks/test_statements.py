from dataclasses import replace

import pytest

from apps.items import actions
from apps.items.models import Bank
from forcedchoice.errors import InputError


def typed(row, **changes):
    """What the edit page sends for a row."""
    fields = {
        name: getattr(row, name) for name in ("item", "trait", "text", "keying", "loading", "intercept")
    }
    return fields | {"seen_revision": row.revision} | changes


def listed_items(response):
    return [row.item for row in response.context["page"]]


def test_a_bank_loads_as_it_was_stored(bank, true_bank):
    assert bank.load() == true_bank


def test_search_ignores_case_and_accents_stay_searchable(bank, viewer, client_of):
    actions.add_statement(
        bank, {"item": "X", "trait": "B", "text": "Ängstlich, 100%", "tags": {"items": "Sorge"}}
    )
    get = lambda **query: listed_items(client_of(viewer).get(bank.get_absolute_url(), query))  # noqa: E731
    assert get(search="ängstlich SORGE") == get(search="%") == ["X"]
    assert get(search="statement 3", trait="C") == ["C3"]
    assert get(sort="loading")[:3] == ["A6", "B6", "C6"]


def test_an_edit_is_validated_by_field_and_saved(bank, editor, client_of):
    row, client = bank.statements.get(item="A1"), client_of(editor)
    refused = client.post(row.get_absolute_url(), typed(row, loading=1.2))
    assert list(refused.context["form"].errors) == ["loading"]
    client.post(
        row.get_absolute_url(), typed(row, trait="b", intercept="", enemies="C1", tags="facet = x, y")
    )
    saved = bank.load().statements[0]
    assert (saved.trait, saved.intercept, saved.enemies, saved.tags) == ("B", 0, ("C1",), {"facet": "x, y"})


def test_a_second_editor_is_told_and_keeps_what_they_typed(bank, owner, editor, client_of):
    row = bank.statements.get(item="A1")
    client_of(owner).post(row.get_absolute_url(), typed(row, text="First"))
    late = client_of(editor).post(row.get_absolute_url(), typed(row, text="Second"))
    form = late.context["form"]
    assert bank.statements.get(item="A1").text == "First"
    assert (form.errors["text"], form["text"].value()) == (["It is now: First"], "Second")
    again = typed(row, text="Second", seen_revision=form["seen_revision"].value())
    client_of(editor).post(row.get_absolute_url(), again)
    assert bank.statements.get(item="A1").text == "Second"


def test_changes_to_other_statements_do_not_block_an_edit(bank, true_bank):
    row = bank.statements.get(item="A1")
    actions.revise_bank(bank, replace(true_bank, statements=true_bank.statements[-2::-1]), bank.revision)
    actions.update_statement(row, {"text": "Still mine"}, row.revision)
    assert bank.load().statements[-1].text == "Still mine"


def test_a_new_trait_counts_as_independent_and_the_page_says_so(bank, editor, client_of):
    client = client_of(editor)
    address = f"/banks/{bank.pk}/statements/new/"
    assert (
        "item"
        in client.post(address, {"item": "a1", "trait": "D", "seen_revision": 0}).context["form"].errors
    )
    client.post(address, {"item": "D1", "trait": "D", "seen_revision": 0})
    assert bank.load().correlations.matrix("ABD").tolist() == [[1, 0.3, 0], [0.3, 1, 0], [0, 0, 1]]
    assert "None are known for D" in client.get(f"/banks/{bank.pk}/traits/").text


def test_deleting_a_statement_ends_its_enmities(bank, editor, client_of):
    actions.add_statement(bank, {"item": "X", "trait": "A", "enemies": ["B1", "B2"]})
    client_of(editor).post(f"/statements/{bank.statements.get(item='B1').pk}/delete/")
    assert bank.load().statements[-1].enemies == ("B2",)


def test_the_last_statement_stays(bank, true_bank):
    actions.revise_bank(bank, replace(true_bank, statements=true_bank.statements[:1]), bank.revision)
    with pytest.raises(InputError, match="at least one"):
        actions.delete_statement(bank.statements.get())


def test_the_api_adds_changes_and_deletes(bank, editor, api_of):
    api = api_of(editor)
    added = api.post(
        "/api/v1/statements/", {"bank": bank.pk, "item": "X", "trait": "A", "loading": -0.4}
    ).json()
    address = f"/api/v1/statements/{added['id']}/"
    assert api.patch(address, {"text": "No revision"}).status_code == 400
    for wrong in ({"loading": 1}, {"item": "Y"}, {"enemies": ["Z"]}, {"loding": 0.2}):
        assert api.patch(address, {"revision": added["revision"], **wrong}).status_code == 400
    assert api.patch(address, {"revision": added["revision"], "text": "New"}).json()["loading"] == -0.4
    assert api.patch(address, {"revision": added["revision"], "text": "Late"}).status_code == 409
    assert api.get(f"/api/v1/statements/?bank={bank.pk}&search=new").json()["count"] == 1
    assert api.delete(address).status_code == 204
    assert api.patch(f"/api/v1/banks/{bank.pk}/", {"name": "Renamed"}).json()["statements"] == 18
    assert api.delete(f"/api/v1/banks/{bank.pk}/").status_code == 204
    assert not Bank.objects.exists()


def test_the_admin_edits_with_the_same_guards(bank, editor, viewer, stranger, client_of):
    for user in (editor, viewer, stranger):
        user.is_staff = True
        user.save()
    row = bank.statements.get(item="A1")
    address = f"/admin/items/statement/{row.pk}/change/"
    assert client_of(editor).post(address, typed(row, text="Édité")).status_code == 302
    assert "Someone else" in client_of(editor).post(address, typed(row, text="Late")).text
    assert client_of(viewer).post(address, typed(row, text="Viewer")).status_code == 403
    assert "Édité" in client_of(viewer).get(address).text
    assert "Édité" in client_of(viewer).get("/admin/items/statement/?q=ÉDITÉ").text
    for page in ("/admin/items/statement/", "/admin/items/bank/", f"/admin/items/bank/{bank.pk}/change/"):
        assert bank.name in client_of(editor).get(page).text
        assert bank.name not in client_of(stranger).get(page, follow=True).text


def test_only_editors_delete_banks_in_the_admin(bank, pilot, editor, viewer, client_of):
    body = {"action": "delete_selected", "_selected_action": bank.pk, "post": "yes"}
    for user, status, left in ((viewer, 403, 1), (editor, 302, 0)):
        user.is_staff = True
        user.save()
        assert client_of(user).post("/admin/items/bank/", body).status_code == status
        assert Bank.objects.count() == left
