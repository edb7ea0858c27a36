"""A search as the parameters of a page's address. A long query is stored, since servers refuse a long address."""

import hashlib
from typing import Any
from urllib.parse import quote_plus, urlencode

from django.http import QueryDict
from django.shortcuts import get_object_or_404

from apps.documents.core.content import storable
from apps.matters.models import Matter
from apps.search.listing.results import Request
from apps.search.models import LongQuery

LONGEST_IN_ADDRESS = 1000


def request_in(matter: Matter, parameters: QueryDict) -> Request:
    text = parameters.get("q", "")
    if digest := storable(parameters.get("long", "")):
        text = get_object_or_404(LongQuery, matter=matter, digest=digest).text
    # A browser sends each line break as two characters, but counts it as one.
    text = storable(text).replace("\r\n", "\n").strip()
    return Request(text, parameters.get("families") == "1", parameters.get("sort", ""))


def parameters_of(matter: Matter, asked: Request) -> dict[str, Any]:
    parameters = {"q": asked.q, "families": int(asked.families), "sort": asked.sort}
    if len(quote_plus(asked.q)) > LONGEST_IN_ADDRESS:
        digest = hashlib.sha256(asked.q.encode()).hexdigest()[:32]
        LongQuery.objects.get_or_create(matter=matter, digest=digest, defaults={"text": asked.q})
        parameters |= {"q": "", "long": digest}
    return {name: value for name, value in parameters.items() if value}


def address_of(matter: Matter, asked: Request) -> str:
    return urlencode(parameters_of(matter, asked))


def whole_number(parameters: QueryDict, name: str, least: int = 0) -> int:
    typed = parameters.get(name, "")
    return max(int(typed), least) if typed.isdecimal() and len(typed) < 16 else least
