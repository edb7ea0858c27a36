"""Every route, by every method, as every kind of person, against permissions.txt."""

import logging
import os
import subprocess
from collections import Counter
from functools import cache
from types import SimpleNamespace

import pytest
from django.db import transaction
from django.test import Client, RequestFactory
from django.test.client import ClientHandler
from django.urls import get_resolver
from drf_spectacular.generators import SchemaGenerator

from apps.documents import pages
from tests.access import fuzzing, table
from tests.access.world import World

WIDE = int(os.environ.get("FUZZ_EXAMPLES", "0"))
SUPERVISORS = {"supervisor", "admin", "site-admin"}
STAFF = {"stranded", "reviewer", "trusted", *SUPERVISORS}
RISING = ("stranded", "reviewer", "trusted", "supervisor", "admin", "site-admin")
# Those whom each word of the table lets in. `reviewer` is confined, but was given the document and the review in the
# address, and `stranded` neither. `trusted` is a reviewer with all that can be allowed to one.
ADMITTED = {
    "nobody": set(),
    "anyone": {"signed-out", "outsider", "guest", *STAFF},
    "signed-in": {"outsider", "guest", *STAFF},
    "reviewer": STAFF,
    **dict.fromkeys(["given", "assigned"], STAFF - {"stranded"}),
    **dict.fromkeys(["unconfined", "downloader", "privilege", "starter"], frozenset({"trusted", *SUPERVISORS})),
    "guests": {"guest", *SUPERVISORS},
    "supervisor": SUPERVISORS,
    "admin": {"admin", "site-admin"},
    "site-admin": {"site-admin"},
}


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker, tmp_path_factory):
    with django_db_blocker.unblock(), transaction.atomic():
        world = World(tmp_path_factory.mktemp("world"))
        world.fill_every_address()
        yield world
        world.archive.unlink(missing_ok=True)
        transaction.set_rollback(True)


@pytest.fixture(autouse=True)
def _quick(monkeypatch, settings):
    """Thousands of refusals are not logged, and each picture, address and the schema are worked out only once."""
    drawn, resolver = {}, get_resolver()
    settings.SESSION_ENGINE = "django.contrib.sessions.backends.signed_cookies"  # A query less for each page.
    monkeypatch.setattr(resolver, "resolve", cache(resolver.resolve))
    monkeypatch.setattr(resolver, "_reverse_with_prefix", cache(resolver._reverse_with_prefix))
    fuzzing.openapi()

    def draw(command, **options):
        return drawn.get(command[-1]) or drawn.setdefault(command[-1], subprocess.run(command, **options))

    monkeypatch.setattr(pages, "subprocess", SimpleNamespace(run=draw, SubprocessError=subprocess.SubprocessError))
    monkeypatch.setattr(SchemaGenerator, "get_schema", lambda *_, **__: fuzzing.openapi())
    monkeypatch.setattr(logging.getLogger("django.request"), "isEnabledFor", lambda level: level >= logging.ERROR)


class Caller:
    """Sends requests through all the middleware, and undoes whatever they change."""

    def __init__(self, world):
        self.world, self.handler, self.factory = world, ClientHandler(enforce_csrf_checks=False), RequestFactory()
        self.cookie = cache(self._cookie)

    def _cookie(self, person):
        client = Client()
        client.force_login(self.world.people[person])
        return "; ".join(f"{name}={each.value}" for name, each in client.cookies.items())

    def __call__(self, person, method, path, *body):
        is_api, headers = path.startswith("/api/"), {"Accept": "application/json, */*"}
        if person != "signed-out" and is_api:
            headers["Authorization"] = f"Token {self.world.tokens[person]}"
        elif person != "signed-out":
            headers["Cookie"] = self.cookie(person)
        if not body:
            path, body = (
                f"{path}?q=pipe*&text=pipeline&address=ann@acme.example",
                ("{}", "application/json") if is_api else ("step=settings", "application/x-www-form-urlencoded"),
            )
        if self.world.archive.name in path:  # No rollback brings a file back.
            self.world.archive.parent.mkdir(exist_ok=True)
            self.world.archive.write_bytes(b"An archive")
        request = self.factory.generic(method, path, *body, headers=headers)
        with transaction.atomic():
            response = self.handler(request.environ)
            if response.streaming:
                b"".join(response.streaming_content)
            transaction.set_rollback(True)
        return response


def is_refusal(response, person, path):
    if person != "signed-out":
        return response.status_code == 404
    if path.startswith("/api/") or response.status_code == 401:
        return response.status_code == 401
    return response.status_code == 302 and response["Location"].startswith("/sign-in/?next=")


def people_to_try(route, method, cells):
    """Every role on every route, and every role's refusal by every method. A wide run leaves out nobody."""
    admitted, everyone = ADMITTED[cells[method]], ADMITTED["anyone"]
    if WIDE:
        return everyone
    # Where the reviewer with the most rights is refused, so are those with fewer.
    people = everyone if "trusted" in admitted else everyone - {"stranded", "reviewer"}
    if route.startswith("/api/") or method == "GET" or cells[method] != cells["GET"] or not admitted <= STAFF:
        return people
    # The page has let them in by GET. One of them shows that a POST is not refused to all.
    return people - admitted | set([each for each in RISING if each in admitted][:1])


def test_the_table_has_every_route_and_method_and_no_other():
    listed, served = table.rows(), table.methods_served()
    wrong = [
        f"{route}: served by {sorted(served.get(route, []))}, listed with {sorted(listed.get(route, []))}"
        for route in sorted({*listed, *served})
        if set(listed.get(route, [])) != served.get(route, set())
    ]
    assert not wrong, f"Say in {table.TABLE.name} who may use these:\n" + "\n".join(wrong)


def test_each_route_admits_those_whom_the_table_names_and_nobody_else(world, db):
    call, wrong, served = Caller(world), [], table.methods_served()
    for route, cells in table.rows().items():
        values, ids = table.parameters(world, route) if route in served else ({}, [])
        for method, who in cells.items() if route in served else ():
            refusals, statuses = set(), set()
            for person in sorted(people_to_try(route, method, cells)):
                answer = call(person, method, path := table.address(route, values, person))
                refused = answer.status_code == 404 if who == "nobody" else is_refusal(answer, person, path)
                if refused == (person in ADMITTED[who]) or answer.status_code >= 500 or answer.status_code == 403:
                    wrong.append(f"{method} {path} as {person}: {answer.status_code}, and it is for {who}")
                elif refused and person in ("outsider", "signed-out") and b"Acme" in answer.content:
                    wrong.append(f"{method} {path} as {person}: the refusal names the matter")
                elif answer.status_code == 404 and route.startswith("/api/"):
                    refusals.add(answer.content)
                statuses.add(answer.status_code)
            if len(refusals) > 1:
                wrong.append(f"{method} {route}: its refusals differ, as {refusals}")
            # An admin of another matter tries our ids under their own matter, and under their own review.
            theirs = [{"matter": "other"}] if ids and "matter" in values and 405 not in statuses else []
            if theirs and "/reviews/<pk>/" in route and len(ids) > 1:
                theirs.append({"matter": "other", "pk": world.other_review.pk})
            for changed in theirs:
                answer = call("outsider", method, path := table.address(route, values | changed, "outsider"))
                if answer.status_code != 404:
                    wrong.append(f"{method} {path} with another matter's ids: {answer.status_code}")
    assert not wrong, "\n".join(wrong)


def test_schemathesis_finds_no_server_error(world, db, caplog):
    """FUZZ_EXAMPLES=20 runs it widely: so many valid and invalid requests, and each awkward value in each place."""
    call, wide, statuses, errors = Caller(world), WIDE, Counter(), {}
    for place, (operation, path) in enumerate(fuzzing.operations(world)):
        if not (operation.query or operation.body):
            continue  # The table's test has sent it the only request that there is.
        made = fuzzing.examples(operation, "positive", wide or 2, place)
        requests = [tuple(fuzzing.with_real_names(world, part) for part in each) for each in made]
        spoilt = list(fuzzing.spoilt(operation, *requests[0]))
        requests += (
            made + spoilt + fuzzing.examples(operation, "negative", wide, place) if wide else spoilt[place % 7 :: 29]
        )
        for query, body in requests:
            status = call("site-admin", *(request := fuzzing.as_request(operation, path, query, body))).status_code
            statuses[status] += 1
            if status >= 500:
                errors.setdefault((operation.label, repr(caplog.records[-1].exc_info[1])[:60]), repr(request)[:300])
    print(f"{statuses.total()} requests: {dict(statuses)}")
    assert not errors, "\n".join(f"{error}: {request}" for (_, error), request in errors.items())
    assert statuses[404] < statuses.total() / 20 and statuses[200] + statuses[201] > statuses.total() / 10


def test_no_address_is_a_server_error(world, db):
    """Unless FUZZ_EXAMPLES is set, a tenth of them are tried."""
    call, step = Caller(world), 1 if WIDE else 10
    tried = [
        (method, path)
        for route, methods in table.methods_served().items()
        for path in sorted(fuzzing.astray(route, table.parameters(world, route)[0]))
        for method in sorted(methods)
    ]
    assert [each for each in tried[::step] if call("site-admin", *each).status_code >= 500] == []
