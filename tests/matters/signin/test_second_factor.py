from allauth.mfa.models import Authenticator
from django.test import Client

from apps.matters.invitations import invite, password_link
from apps.matters.models import Role
from tests.matters.signin.steps import (
    CODE,
    FACTOR,
    NEW_PASSWORD,
    PASSWORD,
    code_of,
    command,
    enrol,
    events,
    is_in,
    recovery_codes,
    sign_in,
)


def test_a_second_factor_guards_every_way_in_and_each_code_works_once(rae):
    browser, earlier = sign_in().client, sign_in().client
    assert enrol(browser, password="a guess")[2] == []
    key, used, spare = enrol(browser, password=PASSWORD)
    assert (len(spare), is_in(browser), is_in(earlier)) == (10, True, False)
    assert key not in str(list(Authenticator.objects.values()))

    second = Client()
    assert second.post("/sign-in/", {"username": "rae", "password": PASSWORD, "next": "/account/"}).url == CODE
    assert second.get(FACTOR).url.startswith("/sign-in/")
    assert "has been used" in second.post(CODE, {"code": used}).text
    assert (second.post(CODE).status_code, is_in(second)) == (200, False)
    assert second.post(CODE, {"code": code_of(key, 1)}).url == "/account/"

    waiting, by_link = sign_in().client, Client()
    assert (by_link.post(password_link(rae), NEW_PASSWORD).url, is_in(by_link)) == (CODE, False)
    assert waiting.post(CODE, {"code": spare[1]}).url == "/sign-in/"  # It knew only the old password.
    assert by_link.post(CODE, {"code": spare[0]}).url == "/matters/acme/"
    assert events("signed_in", "detail")[-2:] == ["Password and code", "One-time link and code"]

    assert "has been used" in by_link.post(FACTOR, {"code": spare[0], "remove": ""}).text
    renewed = recovery_codes(by_link.post(FACTOR, {"code": spare[1]}))
    assert "has been used" in by_link.post(FACTOR, {"code": spare[2], "remove": ""}).text
    assert by_link.post(FACTOR, {"code": renewed[0], "remove": ""}).url == "/account/"
    assert (is_in(by_link), Authenticator.objects.count()) == (True, 0)


def test_where_it_is_required_nobody_is_in_without_one_and_admins_reset_it(matter, rae, root, settings):
    earlier = sign_in().client
    settings.SECOND_FACTOR_REQUIRED = True
    assert "now requires a second factor" in earlier.get("/", follow=True).text

    invited, typed = Client(), {"username": "nia", "password1": PASSWORD, "password2": PASSWORD}
    assert invited.post(invite(matter, role=Role.REVIEWER, actor=root), typed).url == FACTOR
    browser = sign_in().client
    assert "code is wrong" in browser.post(FACTOR, {"code": "none"}).text
    assert (is_in(invited), is_in(browser)) == (False, False)
    assert len(enrol(browser)[2]) == 10 and is_in(browser)

    command("account", "rae", "--reset-second-factor")
    assert (is_in(browser), sign_in(browser=browser).url) == (False, FACTOR)
    enrol(browser)
    admin = Client()
    admin.post(password_link(root), NEW_PASSWORD)
    enrol(admin)
    assert "your own account" in admin.post(f"/users/{root.pk}/", {"do": "reset-second-factor"}, follow=True).text
    admin.post(f"/users/{rae.pk}/", {"do": "reset-second-factor"})
    assert not is_in(browser)
    assert events("second_factor_removed", "username", "actor") == [("rae", ""), ("rae", "root")]


def test_signing_in_again_earns_no_more_guesses_at_the_code(rae, settings):
    _, _, spare = enrol(sign_in().client, password=PASSWORD)
    answers = [sign_in(REMOTE_ADDR=f"192.0.2.{n}").client.post(CODE, {"code": "1"}).status_code for n in range(5)]
    browser = sign_in().client
    assert [*answers, browser.post(CODE, {"code": spare[0]}).status_code] == [200] * 5 + [429]
    command("account", "rae", "--unlock")
    assert browser.post(CODE, {"code": spare[0]}).url == "/"

    settings.SECRET_KEY = "the key file was lost"
    assert "code is wrong" in sign_in().client.post(CODE, {"code": spare[1]}).text
