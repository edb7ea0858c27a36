"""A segment: where each word occurs in some documents, with their labels and figures. It never changes.

Each field of each document is a zone, and zones lie end to end in one run of positions. A zone is padded to whole
blocks, with at least one position to spare, so that a small table tells which zone a position is in.
"""

import mmap
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from apps.documents.core.disk import durable_file
from apps.search.core.patterns import Vocabulary
from apps.search.core.words import spaced

BLOCK_BITS = 3
BYTES_AT_ONCE = 1 << 20
NO_VALUE = -(1 << 63)
# Its head's number; Unix seconds; bytes; then, as `ranges.serial` splits them, its id and its Bates numbers.
FIGURES = ("family", "date", "size", "id prefix", "id", "bates prefix", "bates begin", "bates end")
TYPES = {
    **{"numbers": "<u4", "lengths": "<i4", "figures": "<i8", "label_documents": "<i4", "label_codes": "<i4"},
    **{"zone_documents": "<i4", "zone_fields": "<i4", "block_zones": "<i4"},
    **{"spellings": "u1", "spelling_starts": "<i8", "position_starts": "<i8", "positions": "<i4", "names": "u1"},
}


class Entry(NamedTuple):
    """All that the index knows of a document."""

    number: int
    zones: Iterable[tuple[str, str]] = ()  # A field and its text.
    labels: Iterable[tuple[str, str]] = ()  # A facet and a value, such as ("type", "email").
    figures: Sequence[int] = (NO_VALUE,) * len(FIGURES)


class Segment:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = arrays
        self.numbers, self.positions = arrays["numbers"], arrays["positions"]
        self.vocabulary = Vocabulary(arrays["spellings"].data, arrays["spelling_starts"])
        self._owners: dict[frozenset[str], np.ndarray] = {}

    @classmethod
    def load(cls, path: Path, lengths: Mapping[str, int]) -> "Segment":
        with path.open("rb") as file:
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        arrays, offset = {}, 0
        for name, kind in TYPES.items():
            arrays[name] = np.frombuffer(content, kind, lengths[name], offset)
            offset += -(-arrays[name].nbytes // 8) * 8
        return cls(arrays)

    def save(self, path: Path) -> dict[str, int]:
        """Returns what `load` needs."""
        with durable_file(path) as file:
            for name in TYPES:
                file.write(self.arrays[name].data)
                file.write(bytes(-file.tell() % 8))
        return {name: len(self.arrays[name]) for name in TYPES}

    @cached_property
    def names(self) -> dict[str, list]:
        """Its "fields" and its "labels", by code."""
        return orjson.loads(self.arrays["names"].data)

    def occurrences(self, words: np.ndarray) -> np.ndarray:
        """The positions of these words of its vocabulary, in order."""
        if not len(words):
            return self.positions[:0]
        starts = self.arrays["position_starts"]
        if len(words) == 1:
            return self.positions[starts[words[0]] : starts[words[0] + 1]]
        breaks = np.flatnonzero(np.diff(words) > 1)
        runs = zip(
            starts[words[np.r_[0, breaks + 1]]].tolist(), starts[words[np.r_[breaks, -1]] + 1].tolist(), strict=True
        )
        found = np.concatenate([self.positions[start:stop] for start, stop in runs])
        found.sort()
        return found

    def zones_at(self, positions: np.ndarray) -> np.ndarray:
        return self.arrays["block_zones"].take(positions >> BLOCK_BITS)

    def places_of(self, positions: np.ndarray) -> tuple[list[int], list[int]]:
        """For each, its document's place in `numbers`, and how many words of its zone come before it."""
        zones = self.zones_at(positions)
        origins = self.arrays["block_zones"].searchsorted(zones) << BLOCK_BITS
        return self.arrays["zone_documents"][zones].tolist(), (positions - origins).tolist()

    def owners(self, fields: frozenset[str]) -> np.ndarray:
        """For each zone, its document's place in `numbers`; or one past the last, if it is of another field."""
        if (owners := self._owners.get(fields)) is None:
            wanted = np.array([name in fields for name in self.names["fields"]], bool)
            owners = np.where(wanted[self.arrays["zone_fields"]], self.arrays["zone_documents"], len(self.numbers))
            if len(self._owners) < 8:
                self._owners[fields] = owners
        return owners


class SegmentBuilder:
    def __init__(self) -> None:
        self._fields: dict[str, int] = defaultdict(count().__next__)
        self._labels: dict[tuple[str, str], int] = defaultdict(count().__next__)
        self._zones, self._labelled = array("i"), array("i")
        self._numbers, self._figures = array("I"), array("q")
        self._waiting: list[bytes] = []  # The text of the latest zones, until there is enough to number at once.
        self._waiting_bytes = 0
        self._table = np.zeros((16, 2), np.uint64)
        self._words = [b""]  # By the number that `number_chunks` gave each, from 1.
        self._stream, self._lengths = array("I"), array("q")

    @property
    def size(self) -> int:
        """Roughly in words, for deciding when it is full."""
        return len(self._stream) + len(self._zones) + len(self._labelled) + 20 * len(self._words)

    def __len__(self) -> int:
        return len(self._numbers)

    def add(self, entry: Entry) -> None:
        place = len(self._numbers)
        self._numbers.append(entry.number)
        self._figures.extend(entry.figures)
        for field, text in entry.zones:
            if text:
                self._waiting.append(spaced(f"{text} "))
                self._waiting_bytes += len(text)
                self._zones.extend((place, self._fields[field]))
        for label in entry.labels:
            self._labelled.extend((place, self._labels[label]))
        if self._waiting_bytes > BYTES_AT_ONCE:
            self._number_words()

    def _number_few_words(self) -> None:
        """For a page's snippets or highlights, which must not wait a second for numba to load."""
        zones, numbers = [text.split() for text in self._waiting], defaultdict[bytes, int](count(1).__next__)
        self._stream.extend(map(numbers.__getitem__, chain.from_iterable(zones)))
        self._lengths.extend(map(len, zones))
        self._words += numbers

    def _number_words(self) -> None:
        from apps.modeling.core.scanning import number_chunks

        content, ends = b"".join(self._waiting), np.cumsum([0, *map(len, self._waiting)])
        self._table, stream, ends, new = number_chunks(
            np.frombuffer(content, np.uint8), ends, self._table, len(self._words) - 1
        )
        self._words += [content[start : content.index(b" ", start)] for start in new.tolist()]
        self._stream.frombytes(stream.tobytes())
        self._lengths.frombytes(np.diff(ends).tobytes())
        self._waiting, self._waiting_bytes = [], 0

    def finish(self) -> Segment:
        (self._number_words if self._lengths else self._number_few_words)()
        lengths = np.array(self._lengths)
        (documents, fields), lengths = np.array(self._zones).reshape(-1, 2)[lengths > 0].T, lengths[lengths > 0]
        blocks = (lengths >> BLOCK_BITS) + 1
        padding = (blocks << BLOCK_BITS) - lengths
        order = sorted(range(1, len(self._words)), key=self._words.__getitem__)
        spellings = [self._words[word] for word in order]
        ranks = np.zeros(len(self._words), np.int64)
        ranks[order] = np.arange(len(order))
        # One sort of (word, position) pairs turns the text inside out.
        pairs = (ranks << 32).take(np.asarray(self._stream))
        pairs += np.arange(len(pairs), dtype=np.int32) + (padding.cumsum() - padding).astype(np.int32).repeat(lengths)
        pairs.sort()
        labelled = np.array(self._labelled).reshape(-1, 2)
        arrays = {
            "numbers": self._numbers,
            "lengths": np.bincount(documents, lengths, len(self)),
            "figures": self._figures,
            "label_documents": labelled[:, 0],
            "label_codes": labelled[:, 1],
            "zone_documents": documents,
            "zone_fields": fields,
            "block_zones": np.arange(len(blocks), dtype=np.int32).repeat(blocks),
            "spellings": np.frombuffer(b"\n".join([*spellings, b""]), np.uint8),
            "spelling_starts": np.cumsum([0, *(len(spelling) + 1 for spelling in spellings)]),
            "position_starts": pairs.searchsorted(np.arange(len(spellings) + 1) << 32),
            "positions": pairs.astype(np.int32),
            "names": np.frombuffer(
                orjson.dumps({"fields": list(self._fields), "labels": list(self._labels)}), np.uint8
            ),
        }
        return Segment({name: np.ascontiguousarray(arrays[name], kind) for name, kind in TYPES.items()})
