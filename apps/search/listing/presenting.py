"""A listing in the shapes that the Search page draws."""

import re
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import quote

from django.template.defaultfilters import filesizeformat
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString

from apps.coding.fields import value_in_words
from apps.documents.core.names import plain
from apps.documents.models import Document
from apps.search.core.nodes import field_prefix, quoted
from apps.search.indexing import COLUMN
from apps.search.listing.columns import TABLE, Column, Table
from apps.search.listing.excerpts import Excerpt
from apps.search.listing.facets import Share
from apps.search.listing.results import Listing
from apps.search.listing.timeline import Timeline
from apps.search.searching import BadQuery

NAMED_ADDRESS = re.compile(r'"?([^<>"]{1,99})"? <([^<>]{1,254})>')
LONGEST_CELL = 120
AROUND_A_MISTAKE = 70
AXIS_LABELS = 7
FACET_VALUES = 6


class Line(NamedTuple):
    document: Document
    excerpt: Excerpt
    is_hit: bool
    cells: list[tuple[str, str]]  # The style and text of each.
    coding: list[tuple[str, str]]


def lines_of(listing: Listing) -> list[Line]:
    return [
        Line(
            row.document,
            excerpt,
            is_hit,
            [_cell(column, row.values[column.key]) for column in listing.columns],
            [(name, _shortened(value_in_words(value), 40)) for name, value in row.coding.items()],
        )
        for row, excerpt, is_hit in listing.results
    ]


def bars_of(timeline: Timeline) -> list[dict[str, Any]]:
    """Measures are in hundredths of the chart. The shortest bar can still be seen."""
    periods = timeline.periods
    tallest, every = max((each.count for each in periods), default=0) or 1, -(-len(periods) // AXIS_LABELS)
    return [
        {
            "period": period,
            "count": f"{period.count:,}",
            "height": f"{max(100 * period.count / tallest, 3):.1f}",
            "is_labelled": place % every == 0 and place + every / 2 <= len(periods),
        }
        for place, period in enumerate(periods)
    ]


def facets_of(listing: Listing, address: str) -> list[dict[str, Any]]:
    def links(shares: list[Share]) -> str:
        # A template's own loop takes several times as long, and there may be hundreds.
        link = '<a href="{0}&amp;add={1}" title="{2}"><span>{2}</span> <span>{3}</span></a>'
        return format_html_join("", link, ((address, quote(s.filter), s.label, f"{s.count:,}") for s in shares))

    return [
        {
            "name": name,
            "first": links(values[:FACET_VALUES]),
            "rest": links(values[FACET_VALUES:]),
            "more": len(values) - FACET_VALUES + others,
            "others": others,
        }
        for name, values, others in listing.facets
        if values
    ]


def pointed_at(mistake: BadQuery) -> dict[str, Any]:
    query, start, end = mistake.query, mistake.start, mistake.end
    return {
        "error": mistake,
        "before": "…" * (start > AROUND_A_MISTAKE) + query[max(start - AROUND_A_MISTAKE, 0) : start],
        "at": _shortened(query[start:end], 3 * AROUND_A_MISTAKE) or " ",
        "after": _shortened(query[end:], AROUND_A_MISTAKE),
    }


def fields_of(table: Table) -> dict[str, list[str]]:
    """An example of each of this matter's filters, and how to name each of its table columns."""
    searcher = table.searcher

    def name_of(column: str) -> str:
        meaning = searcher.meanings.get(plain(column))
        return column if meaning and meaning.name == COLUMN + column else COLUMN + column

    return {
        "filters": [field_prefix(each.name) + quoted(each.example.strip('"')) for each in searcher.filters.values()],
        "columns": [field_prefix(name_of(each.label)) for each in table.offered.values() if each.group == TABLE],
    }


def _cell(column: Column, value: Any) -> tuple[str, str]:
    if isinstance(value, datetime):
        return "nowrap", f"{value:%-d %b %Y}"
    if isinstance(value, float):
        return "number", f"{value:.2f}"
    if column.key == "size" and value is not None:
        return "number", filesizeformat(value)
    if column.key == "from" and (named := NAMED_ADDRESS.fullmatch(value or "")):
        return "sender", format_html(
            '<span>{0}</span> <span class="muted small" title="{1}">{1}</span>', *named.groups()
        )
    # An address that is too wide breaks at its @.
    return "words", SafeString(escape(_shortened(value_in_words(value), LONGEST_CELL)).replace("@", "<wbr>@"))


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"
