"""Where a query hits in a document, as places among its words, and the way from those to characters."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from apps.search.core.evaluation import zones_of
from apps.search.core.index import Index
from apps.search.core.nodes import ANY_WORD, Words
from apps.search.core.segments import BLOCK_BITS, Segment
from apps.search.core.spans import find
from apps.search.core.words import located, spaced

# By field, a row for each hit: its first and last word, counted from 0. In order; hits that overlap are joined.
Places = dict[str, np.ndarray]

NOWHERE = np.empty((0, 2), np.int64)
_OVERLAP = 40


def places_in_index(index: Index, searches: Iterable[Words], number: int) -> Places:
    """It reads no text, so a long document takes no longer than a short one."""
    for segment in reversed(index.segments):
        if number in segment.numbers:
            return places_in(segment, searches, [number]).get(number, {})
    return {}


def places_in(segment: Segment, searches: Iterable[Words], numbers: Sequence[int]) -> dict[int, Places]:
    """By number, for those of these documents that have a hit."""
    owners, names = segment.numbers[segment.arrays["zone_documents"]], segment.names["fields"]
    wanted, found = np.isin(owners, numbers), [NOWHERE]
    for search in dict.fromkeys(searches):
        fields = zones_of(search.field)
        zones = wanted & np.array([name in fields for name in names], bool)[segment.arrays["zone_fields"]]
        for length, starts in ({} if search.span == ANY_WORD else find(segment, search.span)).items():
            kept = starts[zones[segment.zones_at(starts)]]
            found.append(np.column_stack([kept, kept + (length - 1)]))
    hits = _joined(np.concatenate(found))
    zones, firsts = np.unique(segment.zones_at(hits[:, 0]), return_index=True)
    origins = segment.arrays["block_zones"].searchsorted(zones) << BLOCK_BITS
    places: dict[int, Places] = defaultdict(dict)
    for zone, origin, some in zip(zones, origins, np.split(hits, firsts)[1:], strict=True):
        places[int(owners[zone])][names[segment.arrays["zone_fields"][zone]]] = some - origin
    return dict(places)


def _joined(hits: np.ndarray) -> np.ndarray:
    if not len(hits):
        return hits
    hits = hits[np.argsort(hits[:, 0], kind="stable")]
    reach = np.maximum.accumulate(hits[:, 1])
    apart = hits[1:, 0] > reach[:-1]
    return np.column_stack([hits[np.r_[True, apart], 0], reach[np.r_[apart, True]]])


def word_count(text: str) -> int:
    letters = np.frombuffer(b" " + spaced(text), np.uint8) != ord(" ")
    return int(np.count_nonzero(letters[1:] > letters[:-1]))


def words_between(text: str, start: int, stop: int) -> int:
    """A word that `stop` cuts in two is left to what follows."""
    return word_count(text[start : stop + _OVERLAP]) - word_count(text[stop : stop + _OVERLAP])


def seek(text: str, word: int) -> tuple[int, int]:
    """An offset at or shortly before this word, and the place of the first word from there on."""
    offset = place = 0
    for step in (1 << 20, 1 << 14, 1 << 9):
        while offset + step < len(text) and place + (more := words_between(text, offset, offset + step)) < word:
            offset, place = offset + step, place + more
    return offset, place


def characters_of(text: str, hits: np.ndarray, first: int = 0) -> list[tuple[int, int, int]]:
    """The row, start and end of each hit that reaches into a `composed` text, whose first word has place `first`."""
    if not len(hits) or hits[-1, 1] < first:
        return []
    words = list(islice(located(text), int(hits[-1, 1]) - first + 1))
    rows = range(hits[:, 1].searchsorted(first), hits[:, 0].searchsorted(first + len(words))) if words else range(0)
    inside = np.clip(hits[rows.start : rows.stop] - first, 0, len(words) - 1).tolist()
    return [(row, words[start][0], words[end][1]) for row, (start, end) in zip(rows, inside, strict=True)]
