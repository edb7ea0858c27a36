from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from rest_framework.test import APIClient

from apps.matters.invitations import password_link
from apps.matters.models import ApiToken
from tests.matters.signin.steps import NEW_PASSWORD, PASSWORD, command, events, is_in, sign_in

API = "/api/v1/"


def leave_idle(browser, minutes):
    session = browser.session
    session["active_at"] -= minutes * 60
    session.save()


def writes(call):
    with CaptureQueriesContext(connection) as queries:
        assert call().status_code < 300
    return sum(query["sql"].startswith(("UPDATE", "INSERT")) for query in queries)


def with_token(token):
    return APIClient(headers={"Authorization": f"Token {token}"})


def test_a_session_ends_when_idle_however_much_its_pages_poll(rae, review):
    browser, more = sign_in().client, f"{API}matters/acme/reviews/{review.pk}/next/"
    for act in (lambda: browser.get("/", headers={"Accept": "text/html"}), lambda: browser.post("/account/activity/")):
        leave_idle(browser, 20)
        assert [writes(act), writes(act)] == [1, 0]
    assert browser.session.get_expiry_age() <= 24 * 3600

    leave_idle(browser, 20)
    polls = [browser.get("/", headers={"HX-Request": "true"}), browser.post(more, {}, content_type="application/json")]
    assert [poll.status_code for poll in polls] == [200, 200]
    leave_idle(browser, 11)
    reason = "You were signed out after 30 minutes without activity."
    for answer in (browser.post("/account/activity/"), browser.post(more), browser.get("/", HTTP_HX_REQUEST="true")):
        assert (answer.status_code, answer["X-Signed-Out"]) == (401, reason)
    assert reason in browser.get("/", follow=True).text
    assert is_in(sign_in(browser=browser).client)


def test_a_changed_password_ends_other_sessions_links_and_tokens(rae, api_as):
    browser, other, link, api = sign_in().client, sign_in().client, password_link(rae), api_as(rae)
    browser.post("/account/", {"old_password": PASSWORD, **NEW_PASSWORD})
    assert (is_in(browser), is_in(other), is_in(api), Client().get(link).status_code) == (True, False, False, 404)


def test_a_reset_ends_tokens_but_a_new_account_keeps_those_that_it_was_given(rae, supervisor, api_as):
    for user, is_kept in [(rae, False), (supervisor, True)]:
        api = api_as(user)
        assert Client().post(password_link(user), NEW_PASSWORD).status_code == 302
        assert is_in(api) is is_kept
    assert events("token_revoked", "username", "actor") == [("rae", "rae")]


def test_an_open_session_alone_makes_no_token(rae):
    browser = sign_in().client
    assert "entered incorrectly" in browser.post("/account/", {"tokens": "issue", "password": "a guess"}).text
    assert "account page" in browser.post(API + "tokens/", {}, content_type="application/json").json()["detail"]
    assert not rae.tokens.exists()
    assert "your new token" in browser.post("/account/", {"tokens": "issue", "password": PASSWORD}).text


@pytest.mark.parametrize("then", ["//elsewhere.example/", "https://elsewhere.example/", "/\\elsewhere.example", "x"])
def test_signing_in_leads_to_no_other_site(rae, then):
    assert Client().post("/sign-in/", {"username": "rae", "password": PASSWORD, "next": then}).url == "/"


def test_tokens_expire_note_their_use_and_are_revoked(rae, supervisor, root, api_as):
    api = with_token(command("token", "rae", "--label", "Nightly", "--days", "2"))
    assert command("token", "rae", "--list").endswith("\tnever\tNightly")
    assert [writes(lambda: api.get(API + "tokens/")) for _ in range(2)] == [1, 0]
    made = api.post(API + "tokens/", {"name": "Child", "days": 300}).json()
    first, second = api.get(API + "tokens/").json()["results"]
    assert (first["expires_at"], bool(first["last_used_at"]), second["name"]) == (made["expires_at"], True, "Child")

    one = f"{API}tokens/{made['id']}/"
    assert (api_as(supervisor).delete(one).status_code, is_in(with_token(made["token"]))) == (404, True)
    assert (api_as(root).delete(one).status_code, is_in(with_token(made["token"]))) == (204, False)
    assert events("token_revoked", "username", "actor") == [("rae", "root")]

    plain = with_token(command("token", "rae"))
    assert ApiToken.objects.latest("pk").expires_at < timezone.now() + timedelta(days=91)
    ApiToken.objects.filter(pk=first["id"]).update(expires_at=timezone.now())
    assert "expired on" in api.get(API + "tokens/").json()["detail"]
    assert (command("token", "rae", "--revoke", str(first["id"])), is_in(plain)) == ("Revoked 1.", True)
    for bad, reason in [(("--days", "0"), "1 to 366"), (("--revoke", ""), "no token"), (("--label", "\0"), "one line")]:
        with pytest.raises(CommandError, match=reason):
            command("token", "rae", *bad)


def test_deactivation_ends_sessions_tokens_links_and_leases_for_good(rae, root, supervisor, review, api_as):
    browser, api, link, admin = sign_in().client, api_as(rae), password_link(rae), api_as(root)

    def served(api):
        answer = api.post(f"{API}matters/acme/reviews/{review.pk}/next/", {"count": 3})
        return [document["id"] for document in answer.json()["documents"]]

    held = served(api)
    assert admin.post(f"{API}users/{rae.pk}/actions/", {"do": "deactivate"}).json()["is_active"] is False
    assert "password is wrong" in sign_in().text
    assert served(api_as(supervisor)) == held
    for name in ("token", "adduser"):
        with pytest.raises(CommandError, match="is deactivated"):
            command(name, "rae")
    command("account", "rae", "--activate")
    assert (is_in(browser), is_in(api), Client().get(link).status_code) == (False, False, 404)
    assert is_in(sign_in().client)
    assert review.matter.audit_entries.filter(event="member.deactivated", actor="root").count() == 1


def test_only_site_admins_manage_accounts_and_see_events(rae, root, admin, api_as, pages_as):
    pages, api = pages_as(root), api_as(root)
    assert "has that e-mail address" in pages.post("/users/", {"username": "nia", "email": "RAE@firm.example"}).text
    nia = api.post(API + "users/", {"username": "nia", "name": "<b>Nia", "email": "nia@firm.example"}).json()["id"]
    link = api.post(f"{API}users/{nia}/link/").json()["link"]
    assert Client().get(link).status_code == 200
    assert api.patch(f"{API}users/{nia}/", {"email": "n@firm.example"}).json()["name"] == "<b>Nia"
    assert Client().get(link).status_code == 404
    assert "&lt;b&gt;Nia" in pages.get(f"/users/{nia}/").text

    found = api.get(API + "events/", {"who": "NIA"}).json()["results"]
    assert [event["kind"] for event in found] == ["email_changed", "link_made", "created"]
    assert "to n@firm.example" in pages.get("/events/", {"kind": "email_changed"}).text
    assert "No such events" in pages.get("/events/", {"who": "\0"}).text
    outsider = pages_as(admin)
    for path in ("users/", f"users/{nia}/", "events/"):
        assert [outsider.get(root + path).status_code for root in ("/", API)] == [404, 404]
