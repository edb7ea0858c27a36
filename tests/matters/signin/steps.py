"""What people do to sign in."""

import base64
import re
import time
from io import StringIO

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.core.management import call_command
from django.test import Client

from apps.matters.models import SiteEvent

PASSWORD = "seven green herons"
NEW_PASSWORD = {"new_password1": "nine grey herons", "new_password2": "nine grey herons"}
CODE, FACTOR = "/sign-in/code/", "/account/second-factor/"


def sign_in(name="rae", password=PASSWORD, browser=None, **request):
    """The answer's `client` is the browser."""
    return (browser or Client()).post("/sign-in/", {"username": name, "password": password}, **request)


def is_in(browser):
    return browser.get("/api/v1/matters/").status_code == 200


def code_of(key, steps_ahead=0):
    """By another implementation than the site's."""
    return TOTP(base64.b32decode(key), 6, SHA1(), 30).generate(time.time() + 30 * steps_ahead).decode()


def enrol(browser, **more):
    """Returns the key, the code that was typed, and the recovery codes."""
    key = re.search(r'id="key">(.*?)<', browser.get(FACTOR).text)[1].replace(" ", "")
    page = browser.post(FACTOR, {"code": (code := code_of(key)), **more})
    return key, code, recovery_codes(page)


def recovery_codes(page):
    return re.findall(r"(?<=[>\n])\d{12}(?=[<\n])", page.text)


def command(*arguments):
    call_command(*arguments, stdout=(printed := StringIO()))
    return printed.getvalue().strip()


def events(kind, *fields):
    return list(SiteEvent.objects.filter(kind=kind).order_by("pk").values_list(*fields, flat=len(fields) == 1))
