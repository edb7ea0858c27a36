"""Requests that Schemathesis makes up from the OpenAPI schema, aimed at things that exist."""

import json
import re
from contextlib import suppress
from copy import deepcopy
from functools import cache
from urllib.parse import urlencode

import schemathesis
from drf_spectacular.generators import SchemaGenerator
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.core import NotSet

from tests.access import table

# What generation seldom hits on, and a database or a library cannot take.
AWKWARD = [
    "a\0b",
    "\ud800",
    10**30,
    -(10**30),
    2**31,
    -1,
    1e308,
    "",
    None,
    [[]],
    {"a\0": "\ud800"},
    ["\ud800"],
    [10**30],
]


@cache
def openapi():
    return json.loads(json.dumps(SchemaGenerator().get_schema(public=True), default=str))


def operations(world):
    """Each one with its address."""
    routes = {_shape(route): route for route in table.methods_served()}
    for result in schemathesis.openapi.from_dict(deepcopy(openapi())).get_all_operations():
        operation = result.ok()
        route = routes[_shape(operation.path)]
        yield operation, table.address(route, table.parameters(world, route)[0], "site-admin")


def examples(operation, mode, count, seeded):
    """The query and body of each."""
    found = []
    fixed = {parameter.name: "1" for parameter in operation.path_parameters}

    @seed(seeded)
    @settings(max_examples=count, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(operation.as_strategy(GenerationMode(mode), path_parameters=fixed, headers={}, cookies={}))
    def draw(case):
        found.append((dict(case.query or {}), None if isinstance(case.body, NotSet) else case.body))

    with suppress(Unsatisfiable):
        draw()
    return found


def with_real_names(world, given):
    """Made-up ids would stop most requests at their first look-up."""
    if not isinstance(given, dict):
        return given
    document, review = world.paper.identifier, world.review
    real = dict.fromkeys(["document", "id", "left", "right"], document) | {"documents": [document]}
    real |= {"review": review.pk, "field": review.field_id, "members": ["spare"], "auditors": ["spare"]}
    real |= {"guests": ["guest"], "values": {"Responsive": True}, "q": "pipe*", "query": "pipeline"}
    return {name: real[name] if type(real.get(name, ...)) is type(value) else value for name, value in given.items()}


def spoilt(operation, query, body):
    """The request with each awkward value in each place that the schema has, in turn."""
    names = [parameter.name for parameter in operation.query]
    yield from ((query | {name: value}, body) for name in names for value in AWKWARD)
    if isinstance(body, dict):
        described = openapi()["paths"][operation.path][operation.method.lower()]["requestBody"]["content"]
        schema = next(iter(described.values())).get("schema", {})
        while "$ref" in schema:
            schema = openapi()["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        yield from ((query, body | {name: value}) for name in schema.get("properties", body) for value in AWKWARD)


def astray(route, values):
    """Its address with each part in turn replaced by one that names nothing."""
    for name in values.keys() - {"matter"}:
        for value in (0, 2**32, 10**30, "a%00b"):
            yield table.address(route, values | {name: value}, "site-admin")


def as_request(operation, path, query, body):
    """The arguments of `Caller`."""
    address = f"{path}?{urlencode(query, doseq=True, errors='surrogatepass')}"
    if not operation.body:
        return operation.method.upper(), address, b"", "application/json"
    if "application/json" in [each.media_type for each in operation.body] or not isinstance(body, dict):
        return operation.method.upper(), address, json.dumps(body, default=repr).encode(), "application/json"
    parts = []
    for name, value in body.items():
        file = '; filename="a.csv"' if "file" in name else ""
        content = value if isinstance(value, bytes) else str(value).encode(errors="surrogatepass")
        parts.append(
            f'--cut\r\nContent-Disposition: form-data; name="{name}"{file}\r\n\r\n'.encode(errors="replace") + content
        )
    return operation.method.upper(), address, b"\r\n".join([*parts, b"--cut--"]), "multipart/form-data; boundary=cut"


def _shape(route):
    return re.sub(r"<\w+>|\{\w+\}", "*", route)
