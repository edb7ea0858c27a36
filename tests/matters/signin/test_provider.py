"""Against a real OpenID Connect provider on loopback."""

import html
import re

import httpx
import pytest
from django.test import Client

from apps.matters.invitations import invite, password_link
from apps.matters.models import Role, User
from apps.matters.signin.identities import connections
from benchmarks.site import free_port
from tests.matters.signin.steps import CODE, FACTOR, PASSWORD, command, enrol, events, is_in, sign_in

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(scope="module")
def provider():
    from oidc_provider_mock import run_server_in_thread

    with pytest.MonkeyPatch.context() as patch, run_server_in_thread() as server:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        patch.setenv("no_proxy", "localhost")
        with httpx.Client(base_url=f"http://localhost:{server.server_port}", trust_env=False, timeout=60) as client:
            yield client


@pytest.fixture
def visit(provider, settings):
    """visit("subject", email=...) goes to the provider, signs in there, and returns the site's answer to that."""
    settings.OIDC_ISSUER = str(provider.base_url).rstrip("/")
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "review", "secret"

    def go(subject, start="/sign-in/", browser=None, typed=None, back_in=None, **claims):
        provider.put(f"/users/{subject}", json=claims).raise_for_status()
        browser = browser or Client()
        page = browser.post(start, {"provider": "", **(typed or {})})
        address = html.unescape(re.search(r'id="onward" href="(.*?)"', page.text)[1])
        assert "code_challenge=" in address
        return (back_in or browser).get(provider.post(address, data={"sub": subject}).headers["Location"])

    return go


def refusal(answer):
    assert not is_in(answer.client)
    return answer.client.get(answer.url).text


def test_only_a_verified_address_opens_an_account_and_the_code_is_still_asked(rae, visit, settings):
    address = {"email": "Rae@firm.example", "email_verified": True}
    for claims in ({"email": rae.email}, {**address, "email_verified": "false"}, {"preferred_username": "rae"}):
        assert "no account here" in refusal(visit("stranger", **claims))
    assert "no account here" in refusal(visit("stranger", email="new@firm.example", email_verified=True))
    assert "took too long" in refusal(visit("r1", back_in=Client(), **address))
    assert (User.objects.count(), connections().count()) == (1, 0)

    answer = visit("r1", **address)
    assert (answer.url, events("signed_in", "username", "detail")) == ("/matters/acme/", [("rae", "single sign-on")])
    assert "connected to another sign-in" in refusal(visit("successor", **address))
    enrol(answer.client, password=PASSWORD)
    answer = visit("r1", email="married@firm.example")
    assert (answer.url, is_in(answer.client)) == (CODE, False)
    command("account", "rae", "--deactivate")
    assert "is deactivated" in refusal(visit("r1", **address))

    settings.OIDC_ISSUER = f"http://127.0.0.1:{free_port()}"
    assert not connections().exists()
    assert "log has the reason" in refusal(Client().post("/sign-in/", {"provider": ""}))


def test_a_link_or_an_open_account_connects_a_sign_in(matter, rae, admin, visit, settings):
    link = invite(matter, role=Role.SUPERVISOR, actor=admin)
    assert is_in(visit("n1", link, email=rae.email, name="Nia").client)
    nia = User.objects.get(name="Nia")
    assert (nia.username, nia.email, nia.has_usable_password()) == ("rae2", "", False)
    assert (nia.memberships.get().role, Client().get(link).status_code) == ("supervisor", 404)

    browser = sign_in().client
    assert "incorrectly" in browser.post("/account/", {"provider": "", "password": "guess"}).text
    visit("r1", "/account/", browser, {"password": PASSWORD})
    link = password_link(admin)
    assert "connected to another account" in refusal(visit("r1", link))
    settings.SECOND_FACTOR_REQUIRED = True
    assert visit("a1", link).url == FACTOR
    assert events("connected", "username") == ["rae2", "rae", "ada"]

    settings.SECOND_FACTOR_REQUIRED = False
    assert is_in(browser)
    command("account", "rae", "--disconnect")
    assert not is_in(browser) and "no account here" in refusal(visit("r1"))


def test_there_is_no_sign_up_and_no_provider_unless_configured(db, client):
    for path in ("/accounts/signup/", "/accounts/login/", "/sign-in/callback/"):
        assert client.get(path).status_code == 404
    assert client.post("/sign-in/", {"provider": ""}).status_code == 404
