"""How django-allauth signs people in here. Every way in goes through `sign_in`, and so past the second factor."""

import base64
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.stages import LoginStage
from allauth.account.utils import perform_login
from allauth.mfa.adapter import DefaultMFAAdapter
from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.contrib.auth import logout
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import get_random_string, salted_hmac

from apps.matters.models import User
from apps.matters.signin import lockout
from apps.matters.signin.events import Kind, record
from apps.matters.signin.second_factor import has_second_factor
from apps.matters.signin.sessions import HAS_SECOND_FACTOR


def sign_in(request: HttpRequest, user: User, *, how: str, then: str) -> HttpResponse:
    """Leads to `then`, or first to the page that asks for a code. Until that is answered, nobody is signed in."""
    if request.user.is_authenticated:
        logout(request)
    request.session.cycle_key()
    return perform_login(request, user, redirect_url=then, signal_kwargs={"how": how})


class Enrolment(LoginStage):
    key = "enrolment"
    urlname = "second-factor"

    def handle(self) -> tuple[HttpResponse | None, bool]:
        is_owed = settings.SECOND_FACTOR_REQUIRED and not has_second_factor(self.login.user)
        return redirect(self.urlname) if is_owed else None, True


class Accounts(DefaultAccountAdapter):
    def get_login_stages(self) -> list[str]:
        return ["allauth.mfa.stages.AuthenticateStage", f"{__name__}.Enrolment"]

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def add_message(self, *args: Any, **kwargs: Any) -> None:
        """The pages say what happened in their own words."""

    def post_login(self, request: HttpRequest, user: User, **details: Any) -> HttpResponse:
        response = super().post_login(request, user, **details)
        request.session[HAS_SECOND_FACTOR] = with_code = has_second_factor(user)
        record(Kind.SIGNED_IN, user, details["signal_kwargs"]["how"] + " and code" * with_code)
        lockout.remember_browser(response, user)
        lockout.forget_old_strikes()
        SessionStore.clear_expired()
        return response


class SecondFactors(DefaultMFAAdapter):
    """Secrets are encrypted with a key from the data folder, so that a copy of the database makes no codes."""

    error_messages = {**DefaultMFAAdapter.error_messages, "incorrect_code": "That code is wrong, or has been used."}

    def get_totp_label(self, user: User) -> str:
        return user.username

    def encrypt(self, text: str) -> str:
        return self._cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return self._cipher().decrypt(encrypted_text).decode()
        except InvalidToken:
            # The site's key was lost. No code matches until an admin resets the second factor.
            return get_random_string(32, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567")

    def _cipher(self) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(salted_hmac("second factor", "", algorithm="sha256").digest()))
