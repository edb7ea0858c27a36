"""One version of a matter's index: its segments, seen as one."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import accumulate, chain, count
from threading import Lock
from time import thread_time
from typing import NamedTuple

import numpy as np
from pyroaring import AbstractBitMap, BitMap, FrozenBitMap

from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.documents.core.runs import places_in_runs
from apps.search.core.nodes import ANY_WORD, Span, Word
from apps.search.core.segments import FIGURES, NO_VALUE, Segment
from apps.search.core.spans import find

# numpy lets go of the interpreter's lock, so segments are searched side by side.
THREADS = min(os.cpu_count() or 1, 8)
WORTH_THREADS = 0.001  # Seconds for one segment. On lighter work they mostly wait for that lock.
_pool = ThreadPoolExecutor(THREADS, "search")
MOST_SPANS, MOST_HITS = 64, 3_000_000  # That a process remembers. A document that is hit takes eight bytes.


class Counts(NamedTuple):
    """The documents that have a span, and how often each does."""

    numbers: np.ndarray
    hits: np.ndarray


class Facet(NamedTuple):
    """Each pair of a document and one of its values."""

    values: list[str]
    numbers: np.ndarray
    codes: np.ndarray


class Index:
    is_partial = False

    def __init__(
        self, segments: Sequence[Segment], additions: Sequence[Segment] = (), marks: Mapping[str, int] | None = None
    ) -> None:
        self.segments, self.additions, self.marks = segments, additions, marks or {}
        self.size = max((int(segment.numbers.max()) + 1 for segment in segments), default=0)
        self._figures: dict[str, np.ndarray] = {}
        self._remembered: dict[tuple[Span, frozenset[str]], Counts] = {}  # The least recently used comes first.
        self._lock = Lock()
        holder = np.zeros(self.size, np.int32)
        for place, segment in enumerate(segments):
            holder[segment.numbers] = place
        self._holds = [holder[segment.numbers] == place for place, segment in enumerate(segments)]

    @property
    def whole(self) -> "Index":
        """What to key by, for anything that is worked out once for a version of the index."""
        return self

    def figure(self, name: str) -> np.ndarray:
        """One of FIGURES, by number; NO_VALUE where a document has none."""
        if name not in self._figures:
            column = np.full(self.size, NO_VALUE)
            for segment in self.segments:
                column[segment.numbers] = segment.arrays["figures"][FIGURES.index(name) :: len(FIGURES)]
            self._figures[name] = column
        return self._figures[name]

    @cached_property
    def lengths(self) -> np.ndarray:
        lengths = np.zeros(self.size, np.float32)
        for segment in self.segments:
            lengths[segment.numbers] = segment.arrays["lengths"]
        return lengths

    @cached_property
    def documents(self) -> FrozenBitMap:
        """Those for review. One that is set aside or withdrawn has an empty entry, without even a family."""
        return FrozenBitMap(bitmap_of(np.flatnonzero(self.figure("family") != NO_VALUE)))

    @cached_property
    def fields(self) -> set[str]:
        return {name for segment in self.segments for name in segment.names["fields"]}

    def count(self, span: Span, fields: frozenset[str]) -> Counts:
        """The latest are remembered, as a search is run again for its next page and for each result that is opened."""
        with self._lock:
            counts = self._remembered.pop((span, fields), None)
        if counts is None:
            counts = self._count(span, fields)
            counts.numbers.flags.writeable = counts.hits.flags.writeable = False
        with self._lock:
            self._remembered[span, fields] = counts
            while len(self._remembered) > MOST_SPANS or sum(len(n) for n, _ in self._remembered.values()) > MOST_HITS:
                del self._remembered[next(iter(self._remembered))]
        return counts

    def _count(self, span: Span, fields: frozenset[str]) -> Counts:
        def in_segments(places: np.ndarray) -> list[Counts]:
            return [_count_in(self.segments[place], self._holds[place], span, fields) for place in places.tolist()]

        places, began = np.arange(len(self.segments)), thread_time()
        parts = in_segments(places[:1])
        if len(places) > 2 and thread_time() - began > WORTH_THREADS:
            parts += chain.from_iterable(_pool.map(in_segments, np.array_split(places[1:], THREADS)))
        else:
            parts += in_segments(places[1:])
        return Counts(*map(np.concatenate, zip(_NONE, *parts, strict=True)))

    def is_in_more_than(self, most: float, span: Span, fields: frozenset[str]) -> bool:
        """`most` documents. For a common word it reads only the first segments."""
        parts = (_count_in(*each, span, fields) for each in zip(self.segments, self._holds, strict=True))
        return any(total > most for total in accumulate(len(part.numbers) for part in parts))

    def expansion(self, word: Word) -> Counter[str]:
        """Every word that it stands for, with how often each occurs in any field."""
        found: Counter[str] = Counter()
        for segment in self.segments:
            numbers, starts = segment.vocabulary.find(word), segment.arrays["position_starts"]
            for number, times in zip(numbers.tolist(), (starts[numbers + 1] - starts[numbers]).tolist(), strict=True):
                found[segment.vocabulary[number].decode()] += times
        return found

    def with_families(self, documents: AbstractBitMap) -> BitMap:
        families = self.figure("family")
        touched = np.zeros(self.size + 1, bool)
        touched[families[numbers_in(documents & self.documents)]] = True
        return bitmap_of(np.flatnonzero(touched[np.where(families == NO_VALUE, self.size, families)]))

    def labelled(self, facet: str, wanted: Callable[[str], object]) -> BitMap:
        values, numbers, codes = self.facet(facet)
        return bitmap_of(numbers[np.array([bool(wanted(value)) for value in values], bool)[codes]]) & self.documents

    def tally(self, facet: str, documents: AbstractBitMap) -> Counter[str]:
        """How many of the documents have each value."""
        values, numbers, codes = self.facet(facet)
        among = np.zeros(self.size, bool)
        among[numbers_in(documents & self.documents)] = True
        counts = np.bincount(codes.compress(among.take(numbers)), minlength=len(values))
        return Counter({values[code]: int(counts[code]) for code in np.flatnonzero(counts).tolist()})

    def facet(self, name: str) -> Facet:
        return self._facets.get(name, Facet([], np.empty(0, np.int32), np.empty(0, np.int32)))

    @cached_property
    def _facets(self) -> dict[str, Facet]:
        codes: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(count().__next__))
        pairs = defaultdict(list)
        for segment, holds in self._labelling():
            labels, places = segment.names["labels"], segment.arrays["label_documents"]
            numbers, local = segment.numbers[places].astype(np.int64), segment.arrays["label_codes"]
            keys = numbers << 32 | np.array([codes[facet][value] for facet, value in labels], np.int64)[local]
            for name in {facet for facet, _ in labels}:
                of_facet = np.array([facet == name for facet, _ in labels])[local]
                pairs[name].append(keys[of_facet & holds[places] & (numbers < self.size)])
        facets = {}
        for name, pieces in pairs.items():
            keys = np.sort(np.concatenate(pieces))
            keys = keys[np.diff(keys, prepend=-1) != 0]
            facets[name] = Facet(list(codes[name]), (keys >> 32).astype(np.int32), keys.astype(np.int32))
        return facets

    def _labelling(self) -> Iterator[tuple[Segment, np.ndarray]]:
        yield from zip(self.segments, self._holds, strict=True)
        yield from ((segment, np.ones(len(segment.numbers), bool)) for segment in self.additions)


class PartialIndex(Index):
    """Some documents of an index. No count, word or label comes from the others."""

    is_partial = True

    def __init__(self, whole: Index, documents: AbstractBitMap) -> None:
        self.segments, self.additions, self.marks, self.size = whole.segments, whole.additions, whole.marks, whole.size
        self._whole, self._figures, self._remembered, self._lock = whole, whole._figures, {}, Lock()
        self.documents = FrozenBitMap(whole.documents & documents)
        self._among = np.zeros(self.size, bool)
        self._among[numbers_in(self.documents)] = True
        self._holds = [
            holds & self._among.take(each.numbers) for each, holds in zip(self.segments, whole._holds, strict=True)
        ]

    @property
    def whole(self) -> Index:
        return self._whole

    @cached_property
    def lengths(self) -> np.ndarray:
        return self._whole.lengths * self._among

    def expansion(self, word: Word) -> Counter[str]:
        found: Counter[str] = Counter()
        for segment, holds in zip(self.segments, self._holds, strict=True):
            if not holds.any() or not len(numbers := segment.vocabulary.find(word)):
                continue
            starts, ours = segment.arrays["position_starts"], holds.take(segment.arrays["zone_documents"])
            sizes = starts[numbers + 1] - starts[numbers]
            offsets = sizes.cumsum() - sizes
            positions = segment.positions.take(places_in_runs(starts[numbers], sizes))
            times = np.add.reduceat(ours.take(segment.zones_at(positions)), offsets, dtype=np.int64)
            for number, count_ in zip(numbers[times > 0].tolist(), times[times > 0].tolist(), strict=True):
                found[segment.vocabulary[number].decode()] += count_
        return found

    def with_families(self, documents: AbstractBitMap) -> BitMap:
        return super().with_families(documents) & self.documents

    def facet(self, name: str) -> Facet:
        values, numbers, codes = self._whole.facet(name)
        ours = np.flatnonzero(self._among.take(numbers))
        present = np.bincount(codes := codes.take(ours), minlength=len(values)) > 0
        named = [values[code] for code in np.flatnonzero(present).tolist()]
        return Facet(named, numbers.take(ours), (present.cumsum(dtype=np.int32) - 1).take(codes))


def _count_in(segment: Segment, holds: np.ndarray, span: Span, fields: frozenset[str]) -> Counts:
    owners = segment.owners(fields)
    if span != ANY_WORD:
        if not (found := find(segment, span)):
            return _NONE
        owners = owners.take(segment.zones_at(np.concatenate(list(found.values()))))
    if len(owners) < len(holds) // 4:
        places, hits = np.unique(owners[owners < len(holds)], return_counts=True)
        places, hits = places[kept := holds.take(places)], hits[kept]
    else:
        hits = np.bincount(owners, minlength=len(holds) + 1)
        hits = hits.take(places := np.flatnonzero((hits[:-1] > 0) & holds))
    return Counts(segment.numbers.take(places), hits.astype(np.float32))


_NONE = Counts(np.empty(0, np.uint32), np.empty(0, np.float32))
