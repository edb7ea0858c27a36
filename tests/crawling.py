"""Every page and API route of the project, visited as one person with the ids of things that exist.

    visits = crawl(user, matter, documents=[secret])
    assert holding(visits, "zanzibar") == []

A route that is added later is visited too. If it has a new kind of parameter, add that to routes.ROWS or VALUES.
"""

import io
import re
import zipfile
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

from django.apps import apps
from django.db import transaction
from django.test import Client

from apps.documents.models import Document
from apps.matters.accounts import issue_token
from benchmarks.routes import NUMBERED, PARAMETER, ROWS, routes

UNSAFE = ("post", "put", "patch", "delete")

# By the parameter's name. Any other is given 1, which is the first page or part.
VALUES = {"ending": ["csv"], "offset": [0], "index": [0], "place": [0], "kind": ["richness"], "table": ["gain"]}


@dataclass(frozen=True)
class Visit:
    route: str
    method: str
    path: str
    status: int
    body: bytes  # With its headers, and with what is zipped unpacked.


def crawl(user, matter, *, documents=(), query=None, changing=False, rows=1, only=bool):
    """GETs each route for which `only(route)` holds, once for each of `documents` and of the newest `rows` of a kind.

    `documents` may be as they were before a withdrawal. With `changing`, each route is also sent an empty request by
    every other method that it may take, and whatever that changes is rolled back.
    """
    documents = list(documents) or list(Document.objects.of(matter)[:1])
    pages = Client(SERVER_NAME="localhost")
    api = Client(SERVER_NAME="localhost", headers={"Authorization": f"Token {issue_token(user)}"})
    pages.force_login(user)
    values, visits = cache(partial(_values, matter, documents, rows)), []
    for route, view in routes():
        if route == "/sign-out/" or not only(route):
            continue
        client, template = api if route.startswith("/api/") else pages, PARAMETER.sub("{}", route)
        before = [re.split(r"[/.]", route[: found.start()])[-2] for found in PARAMETER.finditer(route)]
        others = [method for method in UNSAFE if hasattr(view.cls, method)] if hasattr(view, "cls") else ["post"]
        for chosen in product(*map(values, before, PARAMETER.findall(route))):
            path = template.format(*chosen)
            visits.append(_visit(route, "get", path, client.get(path, query)))
            for method in others if changing else ():
                with transaction.atomic():
                    visits.append(_visit(route, method, path, getattr(client, method)(path)))
                    transaction.set_rollback(True)
    return visits


def holding(visits, *words):
    """The addresses whose answers have any of the words, in any case."""
    sought = [word.lower().encode() for word in words]
    return sorted({visit.path for visit in visits if any(word in visit.body.lower() for word in sought)})


def unpacked(data):
    """The bytes, and the names and bytes of all that is zipped in them, as in a volume or a workbook."""
    if not data.startswith(b"PK\x03\x04"):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return b"\n".join(name.encode() + b"\n" + unpacked(archive.read(name)) for name in archive.namelist())


def _values(matter, documents, rows, word, name):
    if name == "matter":
        return [matter.slug]
    if name == "identifier":
        return [document.identifier for document in documents]
    if known := ROWS.get(f"{word}:{name}") or (name not in VALUES and ROWS.get(word)):
        model, way, column = known
        found = apps.get_model(model).objects.filter(**{way: matter}).order_by("-pk").values_list(column, flat=True)
        return list(dict.fromkeys(found[:rows])) or [1]
    return [document.number for document in documents] if word in NUMBERED else VALUES.get(name, [1])


def _visit(route, method, path, response):
    body = unpacked(b"".join(response.streaming_content) if response.streaming else response.content)
    return Visit(route, method, path, response.status_code, response.serialize_headers() + b"\n\n" + body)
