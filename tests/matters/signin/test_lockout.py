import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from apps.matters.models import SiteEvent, Strikes
from apps.matters.signin.lockout import Limit, LockedOut, attempt
from tests.matters.signin.steps import NEW_PASSWORD, events, is_in, sign_in


def through_proxy(address):
    return {"headers": {"X-Forwarded-For": address}}


def test_five_wrong_passwords_lock_a_name_out_alike_whether_it_exists(rae, root, pages_as):
    def said(name):
        answers = [sign_in(spelling, "guess") for spelling in [name, name.upper()] * 3]
        return [(answer.status_code, re.search('role="alert">(.*?)<', answer.text)[1]) for answer in answers]

    assert said("rae") == (unknown := said("nobody"))
    assert [status for status, _ in unknown] == [200] * 5 + [429]
    assert sign_in().status_code == 429
    assert sign_in(**through_proxy("192.0.2.1")).status_code == 429  # No proxy is trusted.
    assert events("locked_out", "username", "address") == [("rae", "127.0.0.1"), ("", "127.0.0.1")]
    assert "nobody" not in str([*SiteEvent.objects.values(), *Strikes.objects.values()])
    assert "Locked out" in pages_as(root).get("/users/").text

    Strikes.objects.update(until=timezone.now())
    browser = sign_in().client
    assert is_in(browser)
    guesses = [browser.post("/account/", {"old_password": "guess", **NEW_PASSWORD}).status_code for _ in range(6)]
    assert guesses == [200] * 5 + [429]


def test_guessing_from_an_office_or_from_everywhere_leaves_known_browsers_free(rae, settings):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    office = through_proxy("198.51.100.7")
    own = sign_in(**office).client
    for n in range(6):
        answer = sign_in("colleague", "guess", **through_proxy(f"192.0.2.{n}, 198.51.100.7"))
    assert (answer.status_code, set(events("failed", "address"))) == (429, {"198.51.100.7"})
    assert sign_in(**office).status_code == 302

    assert Strikes.objects.filter(most=200, count=5).update(count=199) == 1
    sign_in("another", "guess", **office)
    assert [sign_in(browser=each, **office).status_code for each in (Client(), own)] == [429, 302]

    answers = [sign_in("rae", "guess", **through_proxy(f"2001:db8:{n // 6}::{n}")).status_code for n in range(24)]
    assert answers == ([200] * 5 + [429]) * 4
    elsewhere = through_proxy("203.0.113.9")
    assert [sign_in(browser=each, **elsewhere).status_code for each in (Client(), own)] == [429, 302]
    assert sign_in("other", "guess", **through_proxy("unknown")).status_code == 200


@pytest.mark.django_db(transaction=True)
def test_guesses_sent_at_once_get_no_more_turns():
    def guess(_):
        try:
            return attempt([Limit("codes", 5, "rae")], lambda: False, user=None, failure="Wrong code")
        except LockedOut:
            return "locked"
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(guess, range(8))).count("locked") == 3
