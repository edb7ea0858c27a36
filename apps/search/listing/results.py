"""One search with a page of its results, facets and timeline. The Search page and the API both call `list_results`."""

from collections.abc import Sequence
from dataclasses import dataclass

from apps.documents.core.bitmaps import numbers_in
from apps.matters.access import Access
from apps.matters.models import Counters
from apps.matters.readings import record_reading, record_search
from apps.search.core.nodes import Or
from apps.search.listing.columns import Column, Row, Table
from apps.search.listing.excerpts import Excerpt, excerpts_of
from apps.search.listing.facets import Facet, coding_facets, label_facets
from apps.search.listing.orders import order_of
from apps.search.listing.saved_words import worded
from apps.search.listing.timeline import Timeline, timeline_of
from apps.search.searching import Found, Searcher

PAGE_SIZE = 25


@dataclass(frozen=True)
class Request:
    q: str = ""
    families: bool = False
    sort: str = ""


@dataclass(frozen=True)
class Listing:
    found: Found
    reading: str
    hits: int  # Those that the query itself finds, without their families. Facets and the timeline count these.
    sort: str
    columns: list[Column]
    results: list[tuple[Row, Excerpt, bool]]  # The last is false of a document that is there only for its family.
    facets: list[Facet]
    timeline: Timeline
    not_indexed: int
    withheld: int
    caveats: list[str]


def table_for(access: Access) -> Table:
    return Table(Searcher.of(access))


def list_results(
    access: Access,
    table: Table,
    asked: Request,
    *,
    offset: int = 0,
    limit: int = PAGE_SIZE,
    columns: Sequence[str] | None = None,
) -> Listing:
    """Raises BadQuery, or another Refusal. The search is recorded in the audit log."""
    searcher, counters = table.searcher, Counters.objects.get(pk=access.matter.pk)
    index, found = searcher.index, searcher.search(asked.q)
    reading, hits, found = found.reading, found.documents, worded(searcher, found)
    if asked.families:
        found = Found(found.query, index.with_families(hits))
    order, shown = order_of(searcher, found, asked.sort, families=asked.families), table.chosen(access, columns)
    rows = table.rows(order.between(offset, offset + limit).tolist(), shown)
    excerpts = excerpts_of(index, found.query, [row.document for row in rows])
    listing = Listing(
        found=found,
        reading=reading,
        hits=len(hits),
        sort=order.name,
        columns=shown,
        results=[(row, excerpt, row.document.number in hits) for row, excerpt in zip(rows, excerpts, strict=True)],
        facets=label_facets(index, hits) + coding_facets(searcher, table.fields, counters.ledger, hits),
        timeline=timeline_of(index, numbers_in(hits) if asked.families else order.numbers, access.matter.time_zone),
        not_indexed=max(counters.documents - index.marks.get("documents", 0), 0),
        withheld=len(searcher.withheld),
        caveats=searcher.caveats() + ([confinement_of(searcher)] if access.is_confined else []),
    )
    if found.query is not None:
        record_search(
            access, asked.q, count=len(found.documents), families=asked.families, sort=order.name, offset=offset
        )
    else:
        record_reading(access.matter, access.user, "search.browsed", sort=order.name, offset=offset)
    return listing


def confinement_of(searcher: Searcher) -> str:
    """Why a confined reviewer finds less than they may expect."""
    count, widen = len(searcher.index.documents), "A supervisor can widen that."
    if not count:
        return f"You can search only the documents that your queues have given you, and there are none yet. {widen}"
    return f"You search only what your queues have given you, with families and threads: {count:,} so far. {widen}"


def narrowed(searcher: Searcher, text: str, condition: str) -> str:
    """The query as it was typed, with one more condition."""
    query = searcher.read(text)
    if query is None:
        return condition
    return f"({text}) AND {condition}" if isinstance(query, Or) else f"{text} AND {condition}"
