"""Finding words, phrases and proximities in one segment, exactly, from the positions of their words."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from apps.documents.core.runs import places_in_runs
from apps.search.core.nodes import ANY_WORD, Choice, Near, Phrase, Span, Word
from apps.search.core.segments import Segment

# By their length in words, the positions at which hits start, in order. No array is empty.
Hits = dict[int, np.ndarray]


def find(segment: Segment, span: Span) -> Hits:
    match span:
        case Word():
            return _merged([(1, segment.occurrences(segment.vocabulary.find(span)))])
        case Choice():
            return _merged(item for option in span.options for item in find(segment, option).items())
        case Phrase():
            return _phrase(segment, span)
        case Near():
            return _near(segment, span)


def _phrase(segment: Segment, phrase: Phrase) -> Hits:
    parts: dict[int, Hits] = {}
    for place, part in enumerate(phrase.parts):
        if part != ANY_WORD and not parts.setdefault(place, find(segment, part)):
            return {}
    hits = (_aligned if all(len(each) == 1 for each in parts.values()) else _grown)(parts, len(phrase.parts))
    if len(parts) == len(phrase.parts):
        return hits
    # A star could stand for the padding between two zones.
    return _merged((n, at[segment.zones_at(at) == segment.zones_at(at + (n - 1))]) for n, at in hits.items())


def _aligned(parts: dict[int, Hits], size: int) -> Hits:
    """Each part has one length, and so a fixed offset. The rarest are compared first, and common words cost little."""
    offsets = [0, *accumulate(min(parts.get(place, [1])) for place in range(size))]
    columns = [(starts, offsets[place]) for place, hits in parts.items() for starts in hits.values()]
    (starts, offset), *others = sorted(columns, key=lambda column: len(column[0]))
    starts = starts - offset
    for positions, offset in others:
        starts = starts[_among(starts + offset, positions)]
    return _merged([(offsets[-1], starts)])


def _grown(parts: dict[int, Hits], size: int) -> Hits:
    """Outwards from its rarest part."""
    rarest = min(parts, key=lambda place: sum(map(len, parts[place].values())))
    hits = parts[rarest]
    for place in range(rarest + 1, size):
        hits = _joined(hits, parts[place]) if place in parts else {n + 1: starts for n, starts in hits.items()}
    for place in reversed(range(rarest)):
        hits = _joined(parts[place], hits) if place in parts else {n + 1: starts - 1 for n, starts in hits.items()}
    return hits


def _joined(left: Hits, right: Hits) -> Hits:
    return _merged(
        (length + more, first[_among(first + length, then)] if len(first) < len(then) else _behind(then, length, first))
        for length, first in left.items()
        for more, then in right.items()
    )


def _behind(then: np.ndarray, length: int, first: np.ndarray) -> np.ndarray:
    starts = then - length
    return starts[_among(starts, first)]


def _among(positions: np.ndarray, others: np.ndarray) -> np.ndarray:
    return others.take(others.searchsorted(positions), mode="clip") == positions


def _near(segment: Segment, near: Near) -> Hits:
    left = find(segment, near.left)
    right = find(segment, near.right) if left else {}
    if not right:
        return left if near.negated else {}

    def partnered(hits: Hits, others: Hits, is_left: bool) -> Hits:
        kept = []
        for length, starts in hits.items():
            if not near.negated and len(starts) > 2 * sum(map(len, others.values())) > 0:
                starts = _around(starts, others, near.distance + length)
            found = np.zeros(len(starts), bool)
            for other_length, other in others.items():
                # The nearest partner decides: any other is further off, in the same zone or beyond it.
                if is_left or not near.ordered:
                    partner = other.take(other.searchsorted(starts + length), mode="clip")
                    _mark(segment, found, starts, partner, partner - starts - (length - 1), near.distance)
                if not is_left or not near.ordered:
                    partner = other.take(other.searchsorted(starts - other_length, "right") - 1, mode="clip")
                    _mark(segment, found, starts, partner, starts - partner - (other_length - 1), near.distance)
            kept.append((length, starts[found != near.negated]))
        return _merged(kept)

    if near.negated:
        return partnered(left, right, True)
    # The rarer side first: the other is then compared with only those of its hits that are left.
    if sum(map(len, left.values())) < sum(map(len, right.values())):
        left = partnered(left, right, True)
        right = partnered(right, left, False)
    else:
        right = partnered(right, left, False)
        left = partnered(left, right, True)
    return _merged([*left.items(), *right.items()])


def _around(starts: np.ndarray, others: Hits, reach: int) -> np.ndarray:
    """Those no further from one of a few others. It costs far less than to seek a partner for each."""
    centres = _union(list(others.values()))
    stops = starts.searchsorted(centres + (reach + max(others)))
    lengths = stops - np.maximum(starts.searchsorted(centres - reach), np.r_[0, stops[:-1]])
    return starts.take(places_in_runs(stops - lengths, lengths))


def _mark(
    segment: Segment, found: np.ndarray, starts: np.ndarray, partners: np.ndarray, gaps: np.ndarray, distance: int
) -> None:
    close = np.flatnonzero((gaps > 0) & (gaps <= distance))
    found[close[segment.zones_at(starts[close]) == segment.zones_at(partners[close])]] = True


def _merged(pieces: Iterable[tuple[int, np.ndarray]]) -> Hits:
    by_length = defaultdict(list)
    for length, starts in pieces:
        if len(starts):
            by_length[length].append(starts)
    return {length: arrays[0] if len(arrays) == 1 else _union(arrays) for length, arrays in by_length.items()}


def _union(arrays: list[np.ndarray]) -> np.ndarray:
    starts = np.concatenate(arrays)
    starts.sort()
    return starts[np.r_[True, starts[1:] != starts[:-1]]]
