"""When a session ends: left idle, a day old, or for want of a second factor that the site requires."""

import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.base import UpdateError
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import resolve_url
from django.utils import timezone

from apps.matters.core.rounding import counted
from apps.matters.middleware import Handler
from apps.matters.models import User
from apps.matters.signin.events import Kind, record

LONGEST = timedelta(hours=24)
ACTIVE_AT, HAS_SECOND_FACTOR, ENDED = "active_at", "has_second_factor", "ended"


def begin_session(request: HttpRequest, **_: Any) -> None:
    request.session[ACTIVE_AT] = time.time()
    request.session.set_expiry(timezone.now() + LONGEST)
    request.session.pop(ENDED, None)


def session_limits(get_response: Handler) -> Handler:
    """It adds no query: a request with a token has no session, and one with a session loads it anyway."""

    def handle(request: HttpRequest) -> HttpResponse:
        if not request.session.session_key:
            return _for_htmx(request, get_response(request))
        if SESSION_KEY in request.session:
            _check(request)
        response = _for_htmx(request, get_response(request))
        if response.status_code == 401 and ENDED in request.session:
            response["X-Signed-Out"] = request.session[ENDED]
        return response

    return handle


def _check(request: HttpRequest) -> None:
    session, minutes = request.session, settings.IDLE_MINUTES
    idle = time.time() - session.get(ACTIVE_AT, 0)
    if idle > minutes * 60:
        _end(request, f"You were signed out after {counted(minutes, 'minute')} without activity.")
    elif settings.SECOND_FACTOR_REQUIRED and not session.get(HAS_SECOND_FACTOR):
        _end(request, "You were signed out, as this site now requires a second factor.")
    elif idle > min(60, minutes * 6) and _is_activity(request):
        session[ACTIVE_AT] = time.time()
        with suppress(UpdateError, DatabaseError):  # A full disk must not stop people from reading.
            session.save()
        session.modified = False


def _is_activity(request: HttpRequest) -> bool:
    """Opening a page, or changing something. What scripts fetch is not; app.js reports keys and clicks by a POST."""
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return "text/html" in request.headers.get("Accept", "")
    return not request.path.endswith("/next/")  # An empty queue keeps asking.


def _end(request: HttpRequest, reason: str) -> None:
    user = User.objects.filter(pk=request.session[SESSION_KEY]).first()
    request.session.clear()
    request.session[ENDED] = reason
    record(Kind.SIGNED_OUT, user, reason.replace("You were signed out", "By the site"))


def _for_htmx(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """htmx would follow the redirect, and put the sign-in page in place of a progress bar."""
    if "HX-Request" in request.headers and response.get("Location", "").startswith(resolve_url(settings.LOGIN_URL)):
        return HttpResponse(status=401)
    return response
