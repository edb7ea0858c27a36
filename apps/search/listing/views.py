"""The Search page, and what it loads or leads to."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.documents.core.content import storable
from apps.documents.viewing import access_document
from apps.matters.access import Access, matter_page, require
from apps.matters.errors import Refusal, Unavailable
from apps.matters.models import Job
from apps.matters.outages import as_unavailable
from apps.search.core.parsing import MOST_CHARACTERS
from apps.search.listing import exports, presenting
from apps.search.listing.addresses import address_of, parameters_of, request_in, whole_number
from apps.search.listing.expansions import expansion_of, expansions_of, patterns_of
from apps.search.listing.fragments import fragment
from apps.search.listing.orders import SORTS, usual_sort
from apps.search.listing.results import PAGE_SIZE, Request, list_results, narrowed, table_for
from apps.search.listing.saved_words import words_of
from apps.search.searching import BadQuery, Searcher

WORDS_A_PAGE = 1000


@matter_page()
def search(request: HttpRequest, access: Access) -> HttpResponse:
    asked, table = request_in(access.matter, request.POST or request.GET), table_for(access)
    context: dict[str, Any] = {"q": asked.q, "families": asked.families, "sort": asked.sort}
    try:
        if request.method == "POST" and len(asked.q) <= MOST_CHARACTERS:
            return _to_search(access, asked)
        if condition := storable(request.GET.get("add", "")):
            return _to_search(access, replace(asked, q=narrowed(table.searcher, asked.q, condition)))
        wanted = whole_number(request.GET, "page", 1)
        listing = list_results(access, table, asked, offset=(wanted - 1) * PAGE_SIZE)
    except BadQuery as mistake:
        return render(request, "search/search.html", context | {"mistake": presenting.pointed_at(mistake)})
    except Refusal as refusal:
        refused = render(request, "search/search.html", context | {"refusal": refusal})
        return as_unavailable(refused) if isinstance(refusal, Unavailable) else refused

    count, parameters = len(listing.found.documents), parameters_of(access.matter, asked)
    page = Paginator(range(count), PAGE_SIZE).get_page(wanted)
    if page.number != wanted:
        return _to_search(access, asked, f"&page={page.number}")
    context |= {
        "listing": listing,
        "count": count,
        "relatives": count - listing.hits,
        "page": page,
        "parameters": parameters,
        "address": (address := urlencode(parameters)),
        "facets": presenting.facets_of(listing, f"{request.path}?{address}"),
        "lines": presenting.lines_of(listing),
        "bars": presenting.bars_of(listing.timeline),
        "patterns": len(patterns_of(listing.found.query)),
        "sorts": SORTS | {name: f"Score: {review.name}" for name, review in table.reviews.items()},
        "usual_sort": usual_sort(table.searcher, listing.found),
        "has_documents": bool(table.searcher.index.documents),
    }
    return render(request, "search/search.html", context)


@matter_page()
def open_by_id(request: HttpRequest, access: Access) -> HttpResponse:
    if wanted := request.GET.get("id", "").replace("\0", "").strip():
        try:
            return redirect(access_document(access, identifier=wanted))
        except Http404:
            messages.error(request, f"No document has the id {wanted!r}.")
    return redirect("search", access.matter.slug)


@matter_page()
@fragment
def help_panel(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "search/help.html", presenting.fields_of(table_for(access)))


@matter_page()
@fragment
def columns(request: HttpRequest, access: Access) -> HttpResponse:
    table = table_for(access)
    if request.method == "POST":
        table.choose(access, request.POST.getlist("columns"))
        return _to_search(access, request_in(access.matter, request.GET))
    context = {"offered": list(table.offered.values()), "chosen": [column.key for column in table.chosen(access)]}
    return render(request, "search/columns.html", context)


@matter_page()
@fragment
def expansions(request: HttpRequest, access: Access) -> HttpResponse:
    searcher, asked = Searcher.of(access), request_in(access.matter, request.GET)
    found = expansions_of(searcher.index, words_of(searcher, asked.q))
    context = {"expansions": found, "address": address_of(access.matter, asked)}
    return render(request, "search/expansions.html", context)


@matter_page()
def expansion(request: HttpRequest, access: Access, place: int) -> HttpResponse:
    """Every word of the query's wildcard at this place."""
    searcher, asked = Searcher.of(access), request_in(access.matter, request.GET)
    patterns, wanted = patterns_of(words_of(searcher, asked.q)), whole_number(request.GET, "page", 1)
    if place >= len(patterns):
        raise Http404
    found = expansion_of(searcher.index, patterns[place], (wanted - 1) * WORDS_A_PAGE, WORDS_A_PAGE)
    page = Paginator(range(found.total), WORDS_A_PAGE).get_page(wanted)
    context = {
        "expansion": found,
        "words": found.words.items(),
        "page": page,
        "address": address_of(access.matter, asked),
    }
    return render(request, "search/expansion.html", context)


@matter_page()
def export(request: HttpRequest, access: Access) -> HttpResponseBase:
    require(access.may_download)
    if request.method != "POST":
        return HttpResponseNotAllowed(["POST"])
    made = exports.export_results(access, request_in(access.matter, request.GET), request.POST.get("format", ""))
    return redirect("search-exported", access.matter.slug, made.pk) if isinstance(made, Job) else made


@matter_page()
def exported(request: HttpRequest, access: Access, pk: int) -> HttpResponseBase:
    job = exports.access_export(access, pk)
    if request.method == "POST":
        return exports.download_export(access, job)
    return render(request, "search/exported.html", {"job": job})


def _to_search(access: Access, asked: Request, more: str = "") -> HttpResponse:
    return redirect(f"{reverse('search', args=[access.matter.slug])}?{address_of(access.matter, asked)}{more}")
