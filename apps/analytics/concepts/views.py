from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from apps.analytics.concepts.asking import LONGEST_TEXT, NotAnalysed
from apps.analytics.concepts.results import Asked, find_alike, find_terms
from apps.documents.core.content import storable
from apps.documents.models import Document
from apps.documents.numbers import numbers_issued
from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.search.listing.addresses import address_of, parameters_of, request_in, whole_number
from apps.search.listing.fragments import fragment
from apps.search.listing.results import PAGE_SIZE, Request
from apps.search.searching import BadQuery

LONGEST_WITHIN = 500  # It goes in the page's address. A longer query can be saved, and named with `saved:`.


@matter_page()
def concepts(request: HttpRequest, access: Access) -> HttpResponse:
    asked = _asked(access.matter, request.POST or request.GET)
    context: dict[str, Any] = {"asked": asked, "longest": LONGEST_TEXT, "longest_within": LONGEST_WITHIN}
    context["has_documents"] = numbers_issued(access.matter) > 0
    if len(asked.within) > LONGEST_WITHIN:
        context["refusal"] = f"The query may have up to {LONGEST_WITHIN} characters. Save it, and name it with saved:."
    elif request.method == "POST" and len(asked.text) <= LONGEST_TEXT:
        return redirect(f"{request.path}?{_address(access.matter, asked)}")
    elif asked.text or asked.like:
        try:
            with suppress(NotAnalysed):  # The page says so, with how far the analysis has got.
                context |= _results(access, asked, whole_number(request.GET, "page", 1))
            context["is_waiting"] = "answer" not in context
        except BadQuery as mistake:
            context["refusal"] = f"The query has a mistake. {mistake}"
        except Refusal as refusal:
            context["refusal"] = refusal
    return render(request, "analytics/concepts.html", context)


@matter_page()
@fragment
def terms(request: HttpRequest, access: Access) -> HttpResponse:
    found = find_terms(access, _asked(access.matter, request.GET))
    context = {"terms": found, "listed": "\n".join(each.term for each in found)}
    return render(request, "analytics/concept_terms.html", context)


def _results(access: Access, asked: Asked, wanted: int) -> dict[str, Any]:
    answer = find_alike(access, asked, offset=(wanted - 1) * PAGE_SIZE)
    page = Paginator(range(answer.count), PAGE_SIZE).get_page(wanted)
    if page.number != wanted:
        return _results(access, asked, page.number)
    return {
        "answer": answer,
        "page": page,
        "source": Document.objects.filter(matter=access.matter, identifier=asked.like).first() if asked.like else None,
        "address": _address(access.matter, asked),
        "search": address_of(access.matter, Request(answer.query)),
    }


def _asked(matter: Matter, given: QueryDict) -> Asked:
    text, least = request_in(matter, given).q, whole_number(given, "least") if given.get("least") else None
    like, within = (storable(given.get(name, "")).strip() for name in ("like", "within"))
    return Asked(text, "" if text else like, within, least, given.get("lacking") == "1")


def _address(matter: Matter, asked: Asked) -> str:
    rest = {"like": asked.like, "within": asked.within, "least": asked.least, "lacking": int(asked.lacking)}
    return urlencode(
        parameters_of(matter, Request(asked.text)) | {name: value for name, value in rest.items() if value}
    )
