from collections import Counter
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import PAGE_SIZE, page_of
from apps.matters.readings import record_search
from apps.search.overview.downloads import download_tables
from apps.search.overview.grid import Grid
from apps.search.overview.volumes import Overview

DOMAINS_SHOWN = 15
GRID_BYTES = 1_000_000  # Each cell links to its search, so a long query or a long period means fewer rows a page.


@matter_page(Role.SUPERVISOR)
def overview(request: HttpRequest, access: Access) -> HttpResponse:
    query = request.GET.get("q", "")
    try:
        context = _figures(request, Overview(access.matter, query), reverse("search", args=[access.matter.slug]))
        record_search(access, query, where="overview")
    except Refusal as refusal:
        context = {"refusal": refusal}
    return render(request, "search/overview.html", {"q": query, **context})


@matter_page(Role.SUPERVISOR)
def download(request: HttpRequest, access: Access) -> HttpResponseBase:
    asked = request.GET
    return download_tables(access, asked.get("q", ""), asked.get("table"), asked.get("as", "xlsx"))


def _figures(request: HttpRequest, figures: Overview, search_url: str) -> dict[str, Any]:
    grid, row_bytes = Grid(figures, search_url), (len(figures.calendar) + 2) * (150 + 2 * len(figures.query))
    page = page_of(request, figures.custodians, min(max(GRID_BYTES // row_bytes, 1), PAGE_SIZE))
    largest = max((month.documents for month in figures.months), default=0)
    return {
        "overview": figures,
        "search": search_url,
        "page": page,
        "rows": [(each, grid.cells(each.query, each.counts.tolist(), largest)) for each in page],
        "years": Counter(month.year for month in figures.calendar).items(),
        "months": list(zip(figures.calendar, figures.months, strict=True)),
        "largest": largest,
        "busiest": max(zip(figures.months, figures.calendar, strict=True), key=lambda m: m[0].documents, default=None),
        "domains": figures.domains(DOMAINS_SHOWN),
    }
