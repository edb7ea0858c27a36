"""Drawing the custodian-by-month grid. A template's own loop would take half a second over its cells."""

import math
from collections.abc import Sequence
from html import escape
from urllib.parse import quote

from django.utils.safestring import SafeString

from apps.search.overview.volumes import Overview

SHADES = 5


class Grid:
    def __init__(self, overview: Overview, search_url: str) -> None:
        self._url = f"{search_url}?q="
        self._filters = [quote(text) for text in overview.month_filters]
        self._months = [f"{month:%b %Y}" for month in overview.calendar]
        self._starts = [" year" * (month.month == 1) for month in overview.calendar]

    def link(self, query: str) -> str:
        return self._url + quote(query)

    def cells(self, query: str, counts: Sequence[int], largest: int) -> SafeString:
        """`counts` end with those of the implausibly dated and the undated."""
        start, scale = escape(self.link(f"{query} AND ")), SHADES / math.log(largest + 2)
        filled = [place for place, count in enumerate(counts[:-2]) if count] or [0]
        cells = []
        for place, (month, count, year) in enumerate(zip(self._months, counts, self._starts, strict=False)):
            if count:
                words, shade = f"{month}: {count:,}", int(math.log(count + 1) * scale) + 1
                link = f'<a href="{start}{self._filters[place]}" title="{words}">{_short(count)}</a>'
                cells.append(f'<td class="shade-{shade}{year}">{link}</td>')
            elif filled[0] < place < filled[-1]:
                cells.append(f'<td class="gap{year}" title="{month}: nothing">0</td>')
            else:
                cells.append(f'<td class="{year}"></td>')
        for count, wanted in zip(counts[-2:], self._filters[-2:], strict=True):
            link = f'<a href="{start}{wanted}">{count:,}</a>' if count else ""
            cells.append(f'<td class="apart">{link}</td>')
        return SafeString("".join(cells))


def _short(count: int) -> str:
    return str(count) if count < 1000 else f"{round(count / 1000)}k"
