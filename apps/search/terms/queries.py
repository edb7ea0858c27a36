"""Writing the search behind a count, and pointing at a mistake in one."""

import re
from typing import Any

from django.urls import reverse

from apps.matters.models import Matter
from apps.search.listing.addresses import address_of
from apps.search.listing.results import Request
from apps.search.searching import BadQuery


def all_of(*queries: str) -> str:
    """Empty ones are left out."""
    given = [query for query in queries if query.strip()]
    simple = re.compile(r'(NOT )?([\w.*-]+(:[\w.*-]+)?|"[^"“”„\\]*")')
    return " AND ".join(query if len(given) == 1 or simple.fullmatch(query) else f"({query})" for query in given)


def search_url(matter: Matter, query: str, *, families: bool = False) -> str:
    return f"{reverse('search', args=[matter.slug])}?{address_of(matter, Request(query, families))}"


def mistake_of(error: BadQuery) -> dict[str, Any]:
    return {"start": error.start, "end": error.end, "reason": error.reason}
