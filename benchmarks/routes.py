"""Every URL pattern of the project, and how to fill one with things that exist. For timings and for tests."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from django.apps import apps
from django.urls import get_resolver

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")

# By the word before a parameter, or by "word:name": the model, its way to the matter, and the column in the address.
ROWS = {
    "audits": ("validation.BlindAudit", "review__matter", "number"),
    "bulk-actions": ("search.BulkAction", "matter", "pk"),
    "certificate": ("validation.Certificate", "review__matter", "number"),
    "checks": ("productions.ProductionCheck", "matter", "pk"),
    "clawbacks": ("productions.Clawback", "matter", "number"),
    "clusterings": ("analytics.Clustering", "matter", "pk"),
    "documents:place": ("productions.Released", "release__matter", "place"),
    "export:pk": ("matters.Job", "matter", "pk"),
    "fields": ("coding.Field", "matter", "pk"),
    "highlight-lists": ("search.HighlightList", "matter", "pk"),
    "invitations": ("matters.Invitation", "matter", "pk"),
    "loads": ("ingest.Load", "matter", "pk"),
    "members": ("matters.Membership", "matter", "pk"),
    "overlays": ("productions.Overlay", "matter", "pk"),
    "packs": ("reports.DisclosurePack", "matter", "number"),
    "pages:counter": ("productions.Produced", "volume__matter", "first"),
    "people": ("matters.Membership", "matter", "pk"),
    "previews": ("ingest.Preview", "matter", "pk"),
    "propagations": ("search.BulkAction", "matter", "pk"),
    "questions": ("queues.Question", "review__matter", "pk"),
    "queues:queue": ("queues.SideQueue", "review__matter", "pk"),
    "queues:recheck": ("validation.Recheck", "queue__review__matter", "pk"),
    "releases": ("productions.Release", "matter", "number"),
    "reviews": ("modeling.Review", "matter", "pk"),
    "rule-bases": ("search.RuleBase", "matter", "pk"),
    "samples:sample": ("validation.Sample", "review__matter", "pk"),
    "samples:serial": ("productions.PrivilegeSample", "matter", "serial"),
    "saved-searches": ("search.SavedSearch", "matter", "pk"),
    "seeds:seed": ("modeling.Seed", "review__matter", "pk"),
    "sequestrations": ("productions.Sequestration", "matter", "number"),
    "specifications": ("productions.SavedSpecification", "matter", "pk"),
    "studies": ("reports.Study", "review__matter", "pk"),
    "suggestions:pk": ("coding.Field", "matter", "pk"),
    "teams": ("validation.Team", "matter", "pk"),
    "term-reports": ("search.TermReport", "matter", "pk"),
    "uploads": ("ingest.Upload", "matter", "name"),
    "volumes:pk": ("productions.Volume", "matter", "pk"),
    "volumes:volume": ("productions.Volume", "matter", "name"),
    **dict.fromkeys(["rounds:number", "comparison:other"], ("modeling.Round", "review__matter", "number")),
    **dict.fromkeys(
        ["jobs", "exports", "imports", "retries", "replacements", "brought-back"], ("matters.Job", "matter", "pk")
    ),
}
NUMBERED = {"documents", "results", "exceptions", "redactions", "unopenable", "difference"}
# Parts of addresses that are not ids. By "the word before:name", or by name. Any other is 1.
WORDS: dict[str, object] = {
    **{"ending": "csv", "offset": 0, "index": 0, "expansions:place": 0, "key": "1", "tables:name": "overturns"},
    **{"new:kind": "richness", "seeds/new:kind": "synthetic", "dashboard:table": "gain"},
    **{"samples:table": "documents", "audits:table": "figures", "studies:table": "all", "protocol:table": "rounds"},
}


def routes(patterns: Any = None, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each pattern in full, with its view."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(entry, "url_patterns"):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield f"/{prefix}{entry.pattern}", entry.callback


def plain(route: str) -> str:
    return PARAMETER.sub(r"<\1>", route)


def values_for(
    route: str, matter: object, given: Mapping[str, Any], *, document: int, row: str = "-pk"
) -> tuple[dict[str, Any], list[str]]:
    """{name: value}, in order, and the names of those that are ids of the matter's own.

    `given` has what to put where a kind's first row, in the order `row`, will not do. Its keys are a parameter's name,
    "the word before it:its name" or "its name>the rest of the route".
    """
    values, ids = {}, []
    for found in PARAMETER.finditer(route):
        name = found[1]
        before = [part for part in re.split(r"[/.]", route[: found.start()]) if part and "<" not in part]
        keys = [f"{'/'.join(before[-2:])}:{name}", f"{before[-1]}:{name}", name, f"{name}>{route[found.end() :]}"]
        own, word = ([known[key] for key in keys if key in known] for known in (given, WORDS))
        if not own and not word and (kind := ROWS.get(keys[1]) or ROWS.get(before[-1])):
            model, way, column = kind
            rows = apps.get_model(model).objects.filter(**{way: matter}).order_by(row)
            if not (own := list(rows.values_list(column, flat=True)[:1])):
                raise LookupError(f"{route} needs a {model}, and the matter has none.")
        elif not own and not word and before[-1] in NUMBERED:
            own = [document]
        values[name] = [*own, *word, 1][0]
        ids += [name] if own and name != "matter" else []
    return values, ids
