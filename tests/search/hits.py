"""Where a query hits in one whole text, worked out plainly, to check highlights and snippets against."""

from collections.abc import Iterable

from apps.search.core.nodes import ANY_WORD, Span
from apps.search.core.segments import Entry, SegmentBuilder
from apps.search.core.spans import find
from apps.search.core.words import located


def hits_in(text: str, spans: Iterable[Span]) -> list[tuple[int, int]]:
    """The start and end of each hit in a `composed` text, in order. Hits that overlap are joined."""
    builder = SegmentBuilder()
    builder.add(Entry(0, [("text", text)]))
    segment = builder.finish()
    found = sorted(
        (start, start + length - 1)
        for span in spans
        if span != ANY_WORD
        for length, starts in find(segment, span).items()
        for start in starts.tolist()
    )
    words = list(located(text)) if found else []
    joined: list[tuple[int, int]] = []
    for first, last in found:
        start, end = words[first][0], words[last][1]
        if joined and start < joined[-1][1]:
            start, end = joined[-1][0], max(joined.pop()[1], end)
        joined.append((start, end))
    return joined
