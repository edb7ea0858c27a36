"""Attorneys who code and a supervisor who searches, all the while, and what must hold for them after any fault."""

import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from threading import Event
from uuid import uuid4

import httpx
import psycopg2

from benchmarks.site import CHECKOUT, wait_until
from tests.running.reviewer import truth

PACE_SECONDS = 0.7
HANG_SECONDS = 60
SEARCHES = [{"q": "the"}, {"q": '"please let" OR meeting*'}, {"q": "score:>-1000"}]


class Person:
    def __init__(self, firm, name, role):
        firm.command("adduser", name, "--matter", "demo", "--role", role)
        headers = {"Authorization": f"Token {firm.command('token', name)}"}
        home = f"{firm.site.url}/api/v1/matters/demo/"
        # A connection a call: one that is reused just as the server closes it would look like a fault.
        limits = httpx.Limits(max_keepalive_connections=0)
        self.api = httpx.Client(base_url=home, headers=headers, timeout=HANG_SECONDS, limits=limits, trust_env=False)
        self.firm, self.successes = firm, 0

    def call(self, method, path, **options):
        """None if it has to be tried again. An answer that is neither right nor clear fails the test."""
        try:
            answer = self.api.request(method, path, **options)
        except (httpx.NetworkError, httpx.RemoteProtocolError):
            self.firm.told.append("no answer")
            return None
        if answer.status_code == 503:
            assert int(answer.headers["Retry-After"]) > 0
            self.firm.told.append(answer.json()["detail"])
            return None
        assert answer.is_success, f"{method} {path}: {answer.status_code} {answer.text[:300]}"
        return answer.json()

    def get(self, path, **parameters):
        return wait_until(lambda: self.call("GET", path, params=parameters), f"an answer for {path}", every=0.2)


class Attorney(Person):
    """As the review screen does, they keep a decision and its key until the server acknowledges it."""

    def __init__(self, firm, name):
        super().__init__(firm, name, "reviewer")
        self.acknowledged, self.outbox = [], None

    def step(self):
        if not self.outbox and (given := self.call("POST", f"{self.firm.review}next/", json={"count": 2})):
            document = given["order"][0]
            self.outbox = {"document": document, "relevant": truth()[document], "key": uuid4().hex}
        if self.outbox and self.send(self.outbox):
            self.acknowledged.append(self.outbox)
            self.outbox = None
            self.successes += 1

    def send(self, decision):
        return self.call("POST", f"{self.firm.review}decisions/", json=decision)

    def stored(self):
        return [save["document"] for save in reversed(self.get("decisions/", limit=1000)["results"])]


class Supervisor(Person):
    def __init__(self, firm, name):
        super().__init__(firm, name, "supervisor")
        self.counts = [self.get("search/", **search, limit=1)["count"] for search in SEARCHES]
        assert all(self.counts)

    def step(self):
        turn = self.successes % len(SEARCHES)
        if found := self.call("GET", "search/", params=SEARCHES[turn] | {"limit": 1}):
            assert found["count"] == self.counts[turn], "A search was silently wrong."
            self.successes += 1


class Firm:
    def __init__(self, site, cleanup):
        self.site, self.told, self._work = site, [], []
        command, pipe = [sys.executable, "-m", "tests.faults.console"], subprocess.PIPE
        self._console = cleanup.enter_context(
            subprocess.Popen(command, env=site.environment, cwd=CHECKOUT, stdin=pipe, stdout=pipe, text=True)
        )
        self.sam = Supervisor(self, "sam")
        self.review = f"reviews/{self.sam.get('reviews/')['results'][0]['id']}/"
        self.attorneys = [Attorney(self, name) for name in ("ann", "bob", "cy")]
        self.people = [*self.attorneys, self.sam]
        for person in self.people:
            cleanup.callback(person.api.close)
        [self.folder] = site.data.glob("matters/*")

    def command(self, *arguments):
        print(json.dumps(arguments), file=self._console.stdin, flush=True)
        return json.loads(self._console.stdout.readline())

    @contextmanager
    def working(self, *, may_be_told=()):
        """The fault goes inside. Afterwards everyone must get on again, with nothing lost and no one's help."""
        stop = Event()

        def work(person):
            person.step()
            while not stop.wait(PACE_SECONDS):
                person.step()

        self.told.clear()
        with ThreadPoolExecutor(len(self.people)) as pool:
            self._work = [pool.submit(work, person) for person in self.people]
            try:
                self.gets_on(self.attorneys)
                yield
                self.gets_on(self.people)
            finally:
                stop.set()
        for future in self._work:
            future.result()
        self.is_sound()
        unexpected = {said for said in self.told if not any(words in said for words in may_be_told)}
        assert not unexpected, unexpected

    def wait(self, condition, what):
        """Ends at once if somebody has had a bad answer."""
        return wait_until(
            lambda: any(each.done() and each.result() for each in self._work) or condition(), what, every=0.2
        )

    def gets_on(self, people):
        before = {person: person.successes for person in people}
        self.wait(lambda: all(person.successes > count for person, count in before.items()), "people to get on")

    def is_told(self, words):
        self.wait(lambda: any(words in said for said in self.told), f"somebody to be told {words!r}")

    def learns(self):
        """The ranking comes to reflect a decision that has not been made yet."""
        coded = self.sam.get(self.review)["coded"]
        self.wait(lambda: self.sam.get(self.review)["trained_on"] > coded, "a round")

    def jobs(self):
        """Newest first."""
        url, columns = self.site.environment.get("DATABASE_URL"), ("id", "title", "state", "error")
        with closing(
            psycopg2.connect(url) if url else sqlite3.connect(self.site.data / "database.sqlite3")
        ) as database:
            (cursor := database.cursor()).execute(f"SELECT {', '.join(columns)} FROM matters_job ORDER BY id DESC")
            return [dict(zip(columns, row, strict=True)) for row in cursor.fetchall()]

    def is_sound(self):
        for attorney in self.attorneys:
            while attorney.outbox:
                attorney.step()
            assert attorney.send(attorney.acknowledged[-1])  # As if its acknowledgement had been lost.
            assert attorney.stored() == [decision["document"] for decision in attorney.acknowledged]
        total = sum(len(attorney.acknowledged) for attorney in self.attorneys)
        assert self.sam.get(self.review)["coded"] == total  # So no two of them coded one document.
        self.wait(lambda: self.sam.get(self.review)["trained_on"] == total, "the ranking to catch up")
        self.wait(lambda: all(job["state"] in ("done", "failed") for job in self.jobs()), "the jobs to end")
        assert [job for job in self.jobs() if job["state"] != "done"] == []
        assert [self.sam.get("search/", **search, limit=1)["count"] for search in SEARCHES] == self.sam.counts
        assert self.command("verify", "demo") == "demo is sound."
