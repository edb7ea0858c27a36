"""Attorneys and supervisors, who make the calls that their pages' scripts make. Each is a thread that mostly sleeps."""

import html
import re
import secrets
import time
from collections import defaultdict, deque
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, RemoteDisconnected
from random import Random
from typing import Any, NamedTuple
from urllib.parse import urlencode, urljoin

import orjson

from benchmarks.firm_preparing import MATTER, verdict

HELD, TIMEOUT, ACTIVITY_EVERY = 5, 20, 30  # As in queue.js, api.js and app.js.
SEARCH_EVERY = 30


class Acknowledged(NamedTuple):
    author: str
    key: str
    document: str
    relevant: bool
    position: int
    at: float


@dataclass
class Record:
    """What people saw in one stage of the run. Times are in milliseconds."""

    times: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: list[str] = field(default_factory=list)
    acknowledged: list[Acknowledged] = field(default_factory=list)
    served: set[tuple[str, str]] = field(default_factory=set)  # A document, and who was told that they hold it.


class Tab:
    """A signed-in browser's connection. httpx would take a fifth of a core for these calls."""

    def __init__(self, port: int, name: str, user: int, cookie: str) -> None:
        self.name, self.connection, token = name, HTTPConnection("127.0.0.1", port, TIMEOUT), secrets.token_hex(16)
        self.headers = {"Cookie": f"{cookie}; csrftoken={token}", "X-CSRFToken": token, "X-Page-User": str(user)}
        self.chance = Random(name)

    def call(
        self, record: Record, kind: str, path: str, body: Any = None, *, due: float = 0, accept: str = "*/*"
    ) -> bytes | None:
        """None if it failed. It is timed from when it was due, so a wait behind the person's last call counts."""
        began, headers = due or time.monotonic(), self.headers | {"Accept": accept, "Content-Type": "application/json"}
        request = ("GET", path, None, headers) if body is None else ("POST", path, orjson.dumps(body), headers)
        try:
            status, content = self._send(request)
        except (OSError, HTTPException) as error:
            self.connection.close()
            status, content = 0, repr(error).encode()
        record.times[kind].append((time.monotonic() - began) * 1000)
        if 200 <= status < 300:
            return content
        record.errors.append(f"{kind} of {self.name}: {status or 'no answer'} {content[:200]!r}")
        return None

    def _send(self, request: tuple[Any, ...]) -> tuple[int, bytes]:
        reused = self.connection.sock is not None
        try:
            self.connection.request(*request)
            answer = self.connection.getresponse()
        except (RemoteDisconnected, BrokenPipeError, ConnectionResetError):
            if not reused:
                raise
            self.connection.close()  # The server has closed an idle connection. A browser opens another, unseen.
            return self._send(request)
        return answer.status, answer.read()


class Attorney:
    def __init__(self, tab: Tab, review: int, relevant: Container[str]) -> None:
        self.tab, self.relevant = tab, relevant
        self.page, self.api = f"/matters/{MATTER}/reviews/{review}/code/", f"/api/v1/matters/{MATTER}/reviews/{review}/"
        self.held: list[str] = []
        self.version, self.reported = 1, time.monotonic()

    def arrive(self, record: Record, start: float, end: float) -> None:
        _sleep_until(self.tab.chance.uniform(start, end))
        self.tab.call(record, "review screen", self.page, accept="text/html")
        self._refill(record)

    def code(self, record: Record, start: float, end: float, every: float) -> None:
        """Key presses come at times that are fixed beforehand, however slowly the server answers."""
        presses = deque(_moments(self.tab.chance, start, end, every))
        while presses and time.monotonic() < end + TIMEOUT:
            _sleep_until(presses[0])
            while presses and presses[0] <= time.monotonic():  # The outbox is emptied before the queue is refilled.
                self._decide(record, presses.popleft())
            self._refill(record)
            if time.monotonic() - self.reported >= ACTIVITY_EVERY:
                self.reported = time.monotonic()
                self.tab.call(record, "activity", "/account/activity/", {})
        if presses:
            record.errors.append(f"{self.tab.name} was left with {len(presses)} decisions unsent")

    def _decide(self, record: Record, due: float) -> None:
        if not self.held:
            record.errors.append(f"{self.tab.name} had no document to read")
            return
        document = self.held.pop(0)
        key, relevant = secrets.token_hex(16), verdict(document in self.relevant, self.tab.chance)
        body = {"document": document, "queue": "ranked", "key": key, "relevant": relevant, "values": {}}
        body |= {"seen": {}, "request_version": self.version}
        if answer := self.tab.call(record, "decisions", f"{self.api}decisions/", body, due=due):
            position = orjson.loads(answer)["position"]
            record.acknowledged.append(Acknowledged(self.tab.name, key, document, relevant, position, time.monotonic()))

    def _refill(self, record: Record) -> None:
        body = {"count": HELD, "queue": "ranked", "have": self.held, "html": True}
        if content := self.tab.call(record, "next", f"{self.api}next/", body):
            answer = orjson.loads(content)
            if set(answer["order"]) - set(self.held) != {each["id"] for each in answer["documents"] if each["html"]}:
                record.errors.append(f"next of {self.tab.name}: the documents sent are not those newly held")
            self.held, self.version = answer["order"], answer["request"]["version"]
            record.served.update((document, self.tab.name) for document in self.held)


def watch_dashboard(tab: Tab, review: int, record: Record, start: float, end: float) -> None:
    """The page says how long its script waits between an answer and the next call."""
    due = start + tab.chance.uniform(0, 10)
    while due < end:
        _sleep_until(due)
        page = tab.call(record, "dashboard", f"/matters/{MATTER}/reviews/{review}/")
        due = time.monotonic() + (int(re.findall(rb'data-every="(\d+)"', page)[0]) if page else 2)


def search(tab: Tab, queries: Sequence[str], record: Record, start: float, end: float) -> None:
    for due in _moments(tab.chance, start, end, SEARCH_EVERY):
        _sleep_until(due)
        if time.monotonic() < end + TIMEOUT:
            path = f"/matters/{MATTER}/search/?{urlencode({'q': tab.chance.choice(queries)})}"
            page = tab.call(record, "search", path, due=due, accept="text/html") or b""
            for part in re.findall(r'hx-get="([^"]+)" hx-trigger="(?:load|intersect once)"', page.decode()):
                tab.call(record, "search, later", urljoin(path, html.unescape(part)))


def _moments(chance: Random, start: float, end: float, every: float) -> Iterator[float]:
    """From half to one and a half times `every` apart. They begin well before `start`, so the rate is even from it."""
    moment = start - chance.uniform(3, 4) * every
    while (moment := moment + chance.uniform(0.5, 1.5) * every) < end:
        if moment >= start:
            yield moment


def _sleep_until(moment: float) -> None:
    time.sleep(max(moment - time.monotonic(), 0))
