"""A document opened from a search: with its hits, and the results before and after it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse

from apps.documents.viewing import TextPart, access_document, render_viewer, standing_marks
from apps.documents.views import page_context
from apps.matters.access import Access, matter_page
from apps.matters.readings import record_view
from apps.search.listing.addresses import address_of, request_in, whole_number
from apps.search.listing.excerpts import whole_snippet
from apps.search.listing.fragments import fragment
from apps.search.listing.highlighting import Highlighter, with_marks
from apps.search.listing.orders import order_of
from apps.search.listing.results import PAGE_SIZE, table_for
from apps.search.listing.saved_words import worded, words_of
from apps.search.searching import Searcher


@matter_page()
def result(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    document, asked = access_document(access, number=number), request_in(access.matter, request.GET)
    searcher, address = table_for(access).searcher, address_of(access.matter, asked)
    found = worded(searcher, searcher.search(asked.q, families=asked.families))
    neighbours = order_of(searcher, found, asked.sort, families=asked.families).around(number)
    highlighter, hit = Highlighter(searcher.index, found.query, document), whole_number(request.GET, "hit")
    opened = highlighter.opened_at(-1 if "top" in request.GET else hit)
    viewer = render_viewer(access, opened, more=_more(access, number, opened.part, address))
    context = {
        **page_context(request, access, document),
        "viewer": standing_marks(access.matter)(with_marks(viewer)),
        "metadata": highlighter.metadata(),
        "q": asked.q,
        "address": address,
        "count": len(found.documents),
        "neighbours": neighbours,
        "list_page": neighbours.place // PAGE_SIZE + 1,
        "hits": highlighter.count,
        "hit": min(hit, highlighter.count - 1),
        "skipped": opened.part.offset,
    }
    return render(request, "search/result.html", context)


@matter_page()
@fragment
def text(request: HttpRequest, access: Access, number: int, offset: int) -> HttpResponse:
    document, asked = access_document(access, number=number), request_in(access.matter, request.GET)
    searcher = Searcher.of(access)
    part = Highlighter(searcher.index, words_of(searcher, asked.q), document).part_from(offset)
    record_view(access, document, "text")
    more = _more(access, number, part, address_of(access.matter, asked))
    html = render_to_string("documents/text.html", {"document": document, "part": part, "more": more})
    return HttpResponse(standing_marks(access.matter)(with_marks(html)))


@matter_page()
@fragment
def snippet(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    searcher, document = Searcher.of(access), access_document(access, number=number)
    query = words_of(searcher, request_in(access.matter, request.GET).q)
    return HttpResponse(whole_snippet(searcher.index, query, document).html)


def _more(access: Access, number: int, part: TextPart, address: str) -> str:
    return f"{reverse('search-text', args=[access.matter.slug, number, part.next_offset or 0])}?{address}"
