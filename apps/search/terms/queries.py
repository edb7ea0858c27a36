"""Writing a query to keep or the search behind a count, and pointing at a mistake in one."""

import re
from typing import Any

from django.urls import reverse

from apps.matters.models import Matter
from apps.search.listing.addresses import address_of
from apps.search.listing.results import Request
from apps.search.saved.filters import filters_in
from apps.search.saved.saving import with_pins
from apps.search.searching import BadQuery, Searcher


def all_of(*queries: str) -> str:
    """Empty ones are left out."""
    given = [query for query in queries if query.strip()]
    simple = re.compile(r'(NOT )?([\w.*-]+(:[\w.*-]+)?|"[^"“”„\\]*")')
    return " AND ".join(query if len(given) == 1 or simple.fullmatch(query) else f"({query})" for query in given)


def pinned(searcher: Searcher, query: str) -> str:
    """With the numbering of its clusters and topics. One with a mistake stays as typed, for the count to point at."""
    try:
        return with_pins(searcher, query, list(filters_in(searcher.read(query)))) if ":" in query else query
    except (BadQuery, ValueError):
        return query


def search_url(matter: Matter, query: str, *, families: bool = False) -> str:
    return f"{reverse('search', args=[matter.slug])}?{address_of(matter, Request(query, families))}"


def mistake_of(error: BadQuery) -> dict[str, Any]:
    return {"start": error.start, "end": error.end, "reason": error.reason}
