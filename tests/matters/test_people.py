import re

import pytest
from django.test import Client
from django.utils import timezone
from rest_framework.test import APIClient

from apps.matters.accounts import create_user, issue_token
from apps.matters.errors import Refusal
from apps.matters.invitations import accept, first_admin_link, invite, password_link
from apps.matters.models import ApiToken, Invitation, Role, User

API = "/api/v1/matters/acme/"
PASSWORD = "seven green herons"


def sign_up(link, username="nia", password=PASSWORD):
    return Client().post(link, {"username": username, "name": "Nia", "password1": password, "password2": password})


def roles(matter):
    return dict(matter.memberships.values_list("user__username", "role"))


def test_a_link_from_the_people_page_makes_one_member(matter, admin, pages_as):
    page = pages_as(admin).post("/matters/acme/people/", {"role": "supervisor", "note": "Nia"})
    link = re.search(r"/welcome/[-\w]+/", page.text)[0]
    assert link not in pages_as(admin).get("/matters/acme/people/").text
    assert sign_up(link).url == "/matters/acme/"
    assert sign_up(link, "second").status_code == 404
    assert roles(matter) == {"ada": "admin", "nia": "supervisor"}
    assert Client().post("/sign-in/", {"username": "NIA", "password": PASSWORD}).url == "/"


def test_of_two_people_who_opened_one_link_only_the_first_joins(matter, admin):
    invite(matter, role=Role.REVIEWER, actor=admin)
    first, second = Invitation.objects.get(), Invitation.objects.get()
    accept(first, username="one", password=PASSWORD)
    with pytest.raises(Refusal, match="used already"):
        accept(second, username="two", password=PASSWORD)


@pytest.mark.parametrize(
    ("username", "password", "reason"),
    [("ADA", PASSWORD, "taken|exists"), ("nia", "short", "too short"), ("nia", "password123", "too common")],
)
def test_a_refused_sign_up_leaves_the_link_usable(matter, admin, username, password, reason):
    link = invite(matter, role=Role.REVIEWER, actor=admin)
    assert len(re.findall(reason, sign_up(link, username, password).text)) == 1
    assert sign_up(link).status_code == 302


def test_expired_and_withdrawn_links_do_not_work(matter, admin, api_as):
    api = api_as(admin)
    expired, withdrawn = (api.post(API + "invitations/", {"role": "reviewer"}).json()["link"] for _ in range(2))
    Invitation.objects.filter(pk=Invitation.objects.earliest("pk").pk).update(expires_at=timezone.now())
    [listed] = api.get(API + "invitations/").json()["results"]
    assert api.delete(f"{API}invitations/{listed['id']}/").status_code == 204
    assert [sign_up(link).status_code for link in (expired, withdrawn)] == [404, 404]


def test_a_link_raises_a_members_role_and_never_lowers_it(matter, admin, reviewer, pages_as):
    for user in (admin, reviewer):
        assert pages_as(user).post(invite(matter, role=Role.SUPERVISOR, actor=admin)).status_code == 302
    assert roles(matter) == {"ada": "admin", "rae": "supervisor"}


def test_there_is_only_one_first_admin(matter):
    link, spare = first_admin_link(), first_admin_link()
    assert sign_up(link).url == "/matters/acme/"
    assert sign_up(spare, "late").status_code == 404
    assert [(user.username, user.is_superuser) for user in User.objects.all()] == [("nia", True)]
    assert first_admin_link() is None


def test_a_password_link_replaces_earlier_ones_and_signs_other_browsers_out(reviewer, pages_as):
    other_browser, earlier, link = pages_as(reviewer), password_link(reviewer), password_link(reviewer)
    typed = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    assert Client().post(earlier, typed).status_code == 404
    assert Client().post(link, typed).url == "/matters/acme/"
    assert other_browser.get("/").status_code == 302
    assert Client().login(username="rae", password=PASSWORD)


def test_a_removed_member_is_out_at_once(matter, admin, supervisor, api_as, pages_as):
    api, pages = api_as(supervisor), pages_as(supervisor)
    assert [api.get(API).status_code, pages.get("/matters/acme/audit/").status_code] == [200, 200]
    pages_as(admin).post(f"/matters/acme/people/{supervisor.memberships.get().pk}/", {"remove": ""})
    assert [api.get(API).status_code, pages.get("/matters/acme/audit/").status_code] == [404, 404]
    entry = matter.audit_entries.latest("position")
    assert (entry.actor, entry.event, entry.details) == ("ada", "member.removed", {"user": "sam"})


@pytest.mark.parametrize("method", ["put", "delete"])
def test_an_admins_links_end_with_their_role(matter, admin, member, api_as, method):
    leaving = member("lee", Role.ADMIN)
    link = invite(matter, role=Role.ADMIN, actor=leaving)
    getattr(api_as(admin), method)(f"{API}members/{leaving.memberships.get().pk}/", {"role": "reviewer"})
    assert sign_up(link).status_code == 404


@pytest.mark.parametrize("method", ["put", "delete"])
def test_the_only_admin_cannot_step_down(matter, admin, api_as, method):
    answer = getattr(api_as(admin), method)(f"{API}members/{admin.memberships.get().pk}/", {"role": "reviewer"})
    assert "only admin" in answer.json()["detail"]
    assert roles(matter) == {"ada": "admin"}


def test_a_token_works_until_it_is_revoked_and_is_not_stored(reviewer, pages_as):
    pages = pages_as(reviewer)
    token = re.search(r'readonly value="(\w+)"', pages.post("/account/", {"tokens": "issue"}).text)[1]
    api = APIClient(headers={"Authorization": f"Token {token}"})
    assert api.get(API).status_code == 200
    assert token not in str(list(ApiToken.objects.values()))
    pages.post("/account/", {"revoke": "all"})
    assert api.get(API).status_code == 401


@pytest.mark.parametrize("header", ["Token", "Token wrong", "Token a b", "Token é", "Bearer {token}", "Token {hash}"])
def test_a_bad_token_is_401(reviewer, header):
    header = header.format(token=issue_token(reviewer), hash=ApiToken.objects.get().token_hash)
    assert Client().get(API, headers={"Authorization": header}).status_code == 401


def test_changing_a_password_needs_the_old_one(db, pages_as):
    pages = pages_as(create_user("nia", password=PASSWORD))
    new = {"new_password1": "nine grey herons", "new_password2": "nine grey herons"}
    assert "incorrectly" in pages.post("/account/", {"old_password": "guess", **new}).text
    assert "password is changed" in pages.post("/account/", {"old_password": PASSWORD, **new}, follow=True).text
    assert Client().login(username="nia", password="nine grey herons")
