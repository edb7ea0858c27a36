"""Calls to a served site, as any of its people, from a process that has joined it."""

import math
import secrets
import time
from dataclasses import dataclass
from typing import Any

import httpx
from django.conf import settings
from django.test import Client

from apps.matters.accounts import issue_token
from apps.matters.jobs import ACTIVE
from apps.matters.models import Job, Matter, User
from benchmarks.firm_preparing import MATTER

PARTNER, REVIEWER, GUEST = "partner", "attorney-1", "opponent"
PAGES, API = f"/matters/{MATTER}/", f"/api/v1/matters/{MATTER}/"
LONGEST_SECONDS = 3600
GIVE_UP = 2  # Seconds into a download.


class Failed(Exception):
    """The site did not do what was asked, so there is nothing to time."""


@dataclass(frozen=True)
class Answer:
    response: httpx.Response
    began: float  # Milliseconds until its first bytes,
    ended: float  # and until its last.

    @property
    def is_download(self) -> bool:
        return self.response.headers.get("Content-Disposition", "").startswith("attachment")

    def checked(self) -> "Answer":
        answer, asked = self.response, self.response.request
        # A form that comes back has been refused.
        is_refused = asked.method == "POST" and answer.status_code == 200 and "<form" in answer.text
        is_refused &= answer.headers.get("Content-Type", "").startswith("text/html")
        if answer.is_error or is_refused or answer.headers.get("Location", "").startswith("/sign-in/?next"):
            said = answer.text[:300] if "json" in answer.headers.get("Content-Type", "") else ""
            raise Failed(f"{asked.method} {asked.url.raw_path.decode()[:300]} answered {answer.status_code}. {said}")
        return self

    def json(self) -> Any:
        return self.response.json() if self.response.content else None


class Visitor:
    """All its calls share a connection, and so reach one of the web processes."""

    def __init__(self, url: str) -> None:
        self.matter = Matter.objects.get(slug=MATTER)
        limits = httpx.Limits(keepalive_expiry=None)
        self.http = httpx.Client(base_url=url, timeout=LONGEST_SECONDS, trust_env=False, limits=limits)
        self._credentials: dict[str, tuple[dict[str, str], dict[str, str]]] = {}

    def send(self, method: str, path: str, *, by: str = PARTNER, **parts: Any) -> Answer:
        request = self.http.build_request(method, path, headers=self._headers(by, path), **parts)
        start = time.perf_counter()
        response = self.http.send(request, stream=True)
        began = time.perf_counter()
        response.read()
        return Answer(response, (began - start) * 1000, (time.perf_counter() - start) * 1000)

    def try_download(self, path: str, *, by: str) -> Answer:
        """One that goes on for seconds is given up, and so never ends. That costs a connection of its own."""
        with httpx.Client(base_url=self.http.base_url, timeout=LONGEST_SECONDS, trust_env=False) as http:
            start = time.perf_counter()
            with http.stream("GET", path, headers=self._headers(by, path)) as response:
                began = time.perf_counter()
                is_endless = any(time.perf_counter() > began + GIVE_UP for _ in response.iter_raw())
                ended = math.inf if is_endless else time.perf_counter()
        return Answer(response, (began - start) * 1000, (ended - start) * 1000)

    def call(self, path: str, method: str = "POST", *, by: str = PARTNER, files: Any = None, **body: Any) -> Any:
        """Of the matter's API. Returns its answer, once the jobs that it started have ended."""
        parts = {"data": body, "files": files} if files else {"params" if method == "GET" else "json": body}
        last = self.last_job()
        answer = self.send(method, path if path.startswith("/") else API + path, by=by, **parts).checked()
        self.wait_for_jobs(after=last)
        return answer.json()

    def last_job(self) -> int:
        return Job.objects.order_by("-pk").values_list("pk", flat=True).first() or 0

    def wait_for_jobs(self, *, after: int) -> None:
        deadline = time.monotonic() + LONGEST_SECONDS
        while Job.objects.filter(state__in=ACTIVE).exists():
            if time.monotonic() > deadline:
                raise Failed("A job did not end.")
            time.sleep(0.03)
        if job := Job.objects.filter(pk__gt=after, state=Job.State.FAILED).first():
            raise Failed(f"{job.title}: {job.error}")

    def _headers(self, by: str, path: str) -> dict[str, str]:
        if by not in self._credentials:
            self._credentials[by] = _sign_in(User.objects.get(username=by))
        return self._credentials[by][path.startswith("/api/")]


def _sign_in(user: User) -> tuple[dict[str, str], dict[str, str]]:
    """The headers for pages, and those for the API."""
    (browser := Client()).force_login(user)
    name, token = settings.SESSION_COOKIE_NAME, secrets.token_hex(16)
    cookie = f"{name}={browser.cookies[name].value}; csrftoken={token}"
    page = {"Cookie": cookie, "X-CSRFToken": token, "Accept": "text/html, */*"}
    return page, {"Authorization": f"Token {issue_token(user)}"}
