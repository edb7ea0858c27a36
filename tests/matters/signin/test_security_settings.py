import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client

from reviewplatform import security
from tests.matters.signin.steps import command, sign_in


def test_an_https_address_brings_redirects_hsts_and_secure_cookies(rae, settings):
    for name, value in security.https_settings("https://review.example").items():
        setattr(settings, name, value)
    assert "no issues" in command("check", "--deploy", "--fail-level", "WARNING")
    assert Client().get("/account/").url == "https://review.example/account/"
    assert Client().get("/health/").status_code == 200
    assert "status" in Client().get("/ready/").json()
    answer = sign_in(headers={"X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1"})
    assert answer["Strict-Transport-Security"].startswith("max-age=31536000")
    assert [cookie["secure"] for cookie in answer.cookies.values()] == [True] * 3


def test_a_bad_setting_is_named(monkeypatch):
    client = {"OIDC_CLIENT_ID": "review", "OIDC_CLIENT_SECRET": "secret"}
    for variables, read, reason in [
        ({"SECOND_FACTOR": "yes"}, security.second_factor_required, "optional or required"),
        ({"IDLE_MINUTES": "0"}, security.idle_minutes, "1 or more"),
        ({"PROXIES": "-1"}, lambda: security.https_settings(""), "0 or more"),
        ({"MAIL_URL": "mail.example"}, lambda: security.mail_settings(""), "must look like smtp"),
        (client, security.provider_details, "also needs REVIEWPLATFORM_OIDC_ISSUER$"),
        ({**client, "OIDC_ISSUER": "http://id.example"}, security.provider_details, "must begin with https"),
    ]:
        for name, value in variables.items():
            monkeypatch.setenv(f"REVIEWPLATFORM_{name}", value)
        with pytest.raises(ImproperlyConfigured, match=reason):
            read()
