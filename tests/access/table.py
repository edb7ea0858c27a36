"""Reads permissions.txt, and fills a route's address with things that exist."""

from pathlib import Path

from benchmarks.routes import PARAMETER, plain, routes, values_for

TABLE = Path(__file__).with_name("permissions.txt")
PREFIXES = {"[site]": "", "[pages]": "/matters/<matter>", "[api]": "/api/v1/matters/<matter>"}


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
    return values_for(route, world.matter, world.values, document=world.paper.number)


def address(route, values, person):
    def value(found):
        given = values[found[1]]
        return str(given.get(person, next(iter(given.values()))) if isinstance(given, dict) else given)

    return PARAMETER.sub(value, route)
