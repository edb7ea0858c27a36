"""Reads permissions.txt, and fills a route's address with things that exist."""

import re
from pathlib import Path

from django.apps import apps

from tests.crawling import NUMBERED, PARAMETER, ROWS, routes

TABLE = Path(__file__).with_name("permissions.txt")
PREFIXES = {"[site]": "", "[pages]": "/matters/<matter>", "[api]": "/api/v1/matters/<matter>"}
# Parts of addresses that are not ids. By "the word before:name", or by name. Any other is 1.
WORDS = {
    **{"ending": "csv", "offset": 0, "index": 0, "expansions:place": 0, "key": "1", "tables:name": "overturns"},
    **{"new:kind": "richness", "seeds/new:kind": "synthetic", "dashboard:table": "gain"},
    **{"samples:table": "documents", "audits:table": "figures", "studies:table": "all", "protocol:table": "rounds"},
}


def plain(route):
    return PARAMETER.sub(r"<\1>", route)


def rows():
    """{route: {method: who}}. A page's GET and POST go together unless its row names them."""
    table, prefix = {}, None
    for line in TABLE.read_text().splitlines():
        if not (words := line.partition("#")[0].split()):
            continue
        if words[0] in PREFIXES:
            prefix = PREFIXES[words[0]]
            continue
        route, *cells = words
        assert prefix + route not in table, f"{route} is in the table twice."
        cells = cells if ":" in cells[0] else [f"GET:{cells[0]}", f"POST:{cells[0]}"]
        table[prefix + route] = dict(cell.split(":") for cell in cells)
    return table


def methods_served():
    """{route: its methods}. A page takes GET and POST, if only to answer 405."""
    every = ("GET", "POST", "PUT", "PATCH", "DELETE")
    return {
        plain(route): {m for m in every if hasattr(view.cls, m.lower())} if hasattr(view, "cls") else {"GET", "POST"}
        for route, view in routes()
    }


def parameters(world, route):
    """{name: value}, in order, and the names of those that are ids of the matter's own."""
    values, ids = {}, []
    for found in PARAMETER.finditer(route):
        name, before = (
            found[1],
            [part for part in re.split(r"[/.]", route[: found.start()]) if part and "<" not in part],
        )
        keys = [f"{'/'.join(before[-2:])}:{name}", f"{before[-1]}:{name}", name]
        keys.append(f"{name}>{route[found.end() :]}")
        own, word = ([known[key] for key in keys if key in known] for known in (world.values, WORDS))
        if not own and not word and (row := ROWS.get(keys[1]) or ROWS.get(before[-1])):
            model, way, column = row
            own = apps.get_model(model).objects.filter(**{way: world.matter}).order_by("-pk").values_list(column)[:1]
            assert own, f"{route} needs a {model}: make one in world.py."
            own = own[0]
        elif not own and not word and before[-1] in NUMBERED:
            own = [world.paper.number]
        values[name] = [*own, *word, 1][0]
        ids += [name] if own and name != "matter" else []
    return values, ids


def address(route, values, person):
    def value(found):
        given = values[found[1]]
        return str(given.get(person, next(iter(given.values()))) if isinstance(given, dict) else given)

    return PARAMETER.sub(value, route)
