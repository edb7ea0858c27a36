"""The titles and snippets of a page of results, with their hits."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models.functions import Left

from apps.documents.models import Document, Text
from apps.search.core.evaluation import sought, zones_of
from apps.search.core.index import Index
from apps.search.core.nodes import Query
from apps.search.core.places import NOWHERE, places_in, places_in_index
from apps.search.core.segments import Entry, SegmentBuilder
from apps.search.core.snippets import Marked, marked, snippet

OPENING = 6_000
LONGEST_TITLE = 200
# SQLite reads a whole text to give its opening. Past this many words, that would hold up the page.
HUGE = 300_000


class Excerpt(NamedTuple):
    title: Marked
    snippet: Marked
    is_final: bool  # Otherwise the text may have a hit further on, which `whole_snippet` finds.


def excerpts_of(index: Index, query: Query | None, documents: Sequence[Document]) -> list[Excerpt]:
    """From the opening of each text alone, so that long ones cost no more."""
    searches = [] if query is None else list(sought(query))
    texts = Text.objects.filter(pk__in=[each.pk for each in documents if index.lengths[each.number] <= HUGE])
    openings = dict(texts.values_list("pk", Left("content", OPENING)))
    places = {}
    if searches and documents:
        builder = SegmentBuilder()
        for each in documents:
            zones = [("text", _whole_words(openings.get(each.pk, ""))), ("subject", each.subject), ("name", each.name)]
            builder.add(Entry(each.number, zones))
        places = places_in(builder.finish(), searches, [each.number for each in documents])
    searches_text = any("text" in zones_of(search.field) for search in searches)

    def excerpt(document: Document) -> Excerpt:
        hits, opening = places.get(document.number, {}), openings.get(document.pk, "")
        title = document.title[:LONGEST_TITLE] + "…" * (len(document.title) > LONGEST_TITLE)
        is_cut = len(opening) == OPENING and searches_text
        return Excerpt(
            marked(title, hits.get("name" if document.is_file and document.name else "subject", NOWHERE)),
            snippet(opening, hits.get("text", NOWHERE)),
            "text" in hits or not (is_cut or index.lengths[document.number] > HUGE),
        )

    return [excerpt(document) for document in documents]


def whole_snippet(index: Index, query: Query | None, document: Document) -> Marked:
    hits = places_in_index(index, [] if query is None else sought(query), document.number).get("text", NOWHERE)
    return snippet(text_of(document, None if len(hits) else OPENING), hits)


def text_of(document: Document, length: int | None = None) -> str:
    content = "content" if length is None else Left("content", length)
    return next(iter(Text.objects.filter(pk=document.pk).values_list(content, flat=True)), "")


def _whole_words(opening: str) -> str:
    """The stump of a longer word must not pass for a hit."""
    return opening.rpartition(" ")[0] or opening if len(opening) == OPENING else opening
