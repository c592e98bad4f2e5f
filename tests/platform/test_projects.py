import re

import pytest
from django.contrib.auth.models import User

from apps.projects.actions import create_token, setup_path
from apps.projects.models import Member, Project, Token, project_folder

PASSWORD = "a long enough password"


def test_visitor_is_led_to_sign_in(client, db):
    response = client.get("/", follow=True)
    assert response.redirect_chain == [("/sign-in/?next=/", 302)]
    assert "one-time link" in response.text
    assert setup_path() not in response.text
    assert (
        "script-src" not in (policy := response["Content-Security-Policy"]) and "default-src 'self'" in policy
    )


def test_setup_link_makes_one_administrator(client, db):
    link, account = setup_path(), {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}
    assert client.post("/setup/0123456789abcdef/", account).status_code == 404
    assert "Welcome" in client.post(link, account, follow=True).text
    client.post(link, account | {"username": "late"})
    assert [(user.username, user.is_superuser) for user in User.objects.all()] == [("ada", True)]
    assert setup_path() is None


def test_colleague_chooses_a_password_with_a_link_that_works_once(admin_client, client):
    link = re.search(
        r'value="http://testserver(\S+)"', admin_client.post("/accounts/", {"username": "bo"}).text
    )[1]
    form_page = client.get(link).url
    client.post(form_page, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert User.objects.get(username="bo").check_password(PASSWORD)
    assert "lapsed" in client.get(link, follow=True).text
    assert "already exists" in admin_client.post("/accounts/", {"username": "BO"}).text


def test_only_an_administrator_manages_accounts(client_of, owner, viewer):
    assert client_of(owner).post("/accounts/", {"username": "bo"}).status_code == 403
    assert client_of(owner).post(f"/accounts/{viewer.pk}/password-link/").status_code == 403


def test_password_change(client, owner):
    owner.set_password("the old password")
    owner.save()
    client.post("/sign-in/", {"username": "olivia", "password": "the old password"})
    new = {"old_password": "the old password", "new_password1": PASSWORD, "new_password2": PASSWORD}
    assert "has been changed" in client.post("/password/", new, follow=True).text
    client.post("/sign-out/")
    assert client.get("/").status_code == 302
    assert client.login(username="olivia", password=PASSWORD)


def test_token_is_shown_once_kept_hashed_and_revocable(client, client_of, owner):
    page = client_of(owner)
    secret = re.search(r'value="(fcw_\S+)"', page.post("/tokens/", {"name": "Script"}).text)[1]
    assert secret not in page.get("/tokens/").text and secret not in str(Token.objects.values().get())
    bearer = {"Authorization": f"Bearer {secret}"}
    assert client.get("/api/v1/projects/", headers=bearer).status_code == 200
    page.post(f"/tokens/{Token.objects.get().pk}/revoke/")
    assert client.get("/api/v1/projects/", headers=bearer).status_code == 401


def test_token_of_a_deactivated_account_is_refused(client, owner):
    bearer = {"Authorization": f"Token {create_token(owner, 'Script')}"}
    User.objects.update(is_active=False)
    assert client.get("/api/v1/projects/", headers=bearer).status_code == 401


def test_creator_owns_the_project(client_of, api_of, stranger):
    assert (
        "&lt;b&gt;Mine" in client_of(stranger).post("/projects/new/", {"name": "<b>Mine"}, follow=True).text
    )
    assert api_of(stranger).post("/api/v1/projects/", {"name": "Also"}).json()["role"] == "owner"
    listed = api_of(stranger).get("/api/v1/projects/").json()["results"]
    assert [project["name"] for project in listed] == ["Also", "<b>Mine"]


@pytest.mark.parametrize(("who", "status"), [("owner", 302), ("editor", 403), ("stranger", 404)])
def test_only_an_owner_deletes_a_project_and_its_files(
    request, client_of, project, who, status, django_capture_on_commit_callbacks
):
    (folder := project_folder(project.pk)).mkdir(parents=True)
    with django_capture_on_commit_callbacks(execute=True):
        response = client_of(request.getfixturevalue(who)).post(f"/projects/{project.pk}/delete/")
    assert response.status_code == status
    assert Project.objects.exists() == folder.exists() == (who != "owner")


def test_owner_manages_members_on_the_page(client_of, owner, project, stranger):
    page, url = client_of(owner), f"/projects/{project.pk}/members/"
    assert "no account named nobody" in page.post(url, {"username": "nobody", "role": "viewer"}).text
    page.post(url, {"username": "STAN", "role": "viewer"})
    member = Member.objects.get(user=stranger, role="viewer")
    assert "editor role" in page.post(f"/members/{member.pk}/role/", {"role": "editor"}, follow=True).text
    page.post(f"/members/{member.pk}/remove/")
    assert client_of(stranger).get(url).status_code == 404


@pytest.mark.parametrize(("who", "status"), [("owner", 201), ("editor", 403), ("stranger", 400)])
def test_only_an_owner_adds_members_through_the_api(request, api_of, project, stranger, who, status):
    body = {"project": project.pk, "username": "stan", "role": "owner"}
    assert api_of(request.getfixturevalue(who)).post("/api/v1/members/", body).status_code == status
    assert project.members.filter(user=stranger).exists() == (who == "owner")


def test_project_keeps_an_owner(api_of, client_of, owner, project):
    member = project.members.get()
    refusal = api_of(owner).patch(f"/api/v1/members/{member.pk}/", {"role": "viewer"})
    assert (refusal.status_code, refusal.json()["problems"]) == (400, [])
    assert "needs an owner" in client_of(owner).post(f"/members/{member.pk}/remove/").text
    assert project.members.get().role == "owner"


def test_lists_are_scoped_and_filtered(api_of, owner, project, other_project):
    api = api_of(owner)
    assert api.get("/api/v1/members/").json()["count"] == 1
    assert api.get(f"/api/v1/members/?project={project.pk}").json()["count"] == 1
    assert api.get(f"/api/v1/members/?project={other_project.pk}").json()["count"] == 0
    assert api.get("/api/v1/members/?project=mine").status_code == 400


@pytest.mark.parametrize(
    "url",
    [
        "/",
        "/tokens/",
        "/password/",
        "/accounts/",
        "/projects/new/",
        "/api/v1/docs/",
        "/api/v1/schema/",
        "/admin/",
    ],
)
def test_account_pages_open(admin_client, url):
    assert admin_client.get(url).status_code == 200
