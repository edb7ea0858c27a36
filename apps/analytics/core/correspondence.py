"""Who is on each message, as arrays.

A mention is one party in one header. `numbers`, `parties` and `sent` are by mention; `spellings` and `handles` are
by party.
"""

import zlib
from array import array
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import orjson

from apps.analytics.core.identities import Identities, identify
from apps.analytics.core.parties import Party, parties_of

VERSION = "2"  # Raise it when headers are read or people joined differently, so that every matter is read again.
LONGEST_REMEMBERED = 2000


class Message(NamedTuple):
    number: int
    headers: Sequence[str]  # From, and then those of the recipients.
    originals: Sequence[str]  # The X- header beside each.


def updated(
    before: Mapping[str, np.ndarray] | None, changed: Sequence[int], messages: Iterable[Message]
) -> tuple[dict[str, np.ndarray], int]:
    """The arrays, and how many handles there are. `messages` are those that are new or changed."""
    known = {Party(*each): place for place, each in enumerate(unpacked(before["spellings"]))} if before else {}
    mentions = _mentions(messages, known)
    if before:
        kept = ~np.isin(before["numbers"], changed) if changed else slice(None)
        mentions = {name: np.concatenate((before[name][kept], new)) for name, new in mentions.items()}
    parties, uses = list(known), np.bincount(mentions["parties"], minlength=len(known))
    if not uses.all():  # Nothing stays of those who were only on a withdrawn message.
        mentions["parties"] = (np.cumsum(uses > 0, dtype=np.int32) - 1)[mentions["parties"]]
        parties, uses = [party for party, count in zip(parties, uses, strict=True) if count], uses[uses > 0]
    found, handles = identify(parties, uses.tolist())
    arrays = mentions | {
        "spellings": _packed(list(map(tuple, parties))),
        "handles": np.array(handles, np.int32),
        "identities": _packed([found.handles, found.names, found.people, found.reasons]),
    }
    return arrays, len(found.handles)


def identities_in(arrays: Mapping[str, np.ndarray]) -> Identities:
    return Identities(*unpacked(arrays["identities"]))


def unpacked(packed: np.ndarray) -> Any:
    return orjson.loads(zlib.decompress(packed.tobytes()))


class Side:
    """Each document and person once, by number: of senders, of recipients or of both."""

    def __init__(self, numbers: np.ndarray, people: np.ndarray, *, documents: int, places: int) -> None:
        joined = numbers.astype(np.int64) << 32 | people
        joined.sort()
        joined = joined[np.r_[True, joined[1:] != joined[:-1]][: len(joined)]]
        self.numbers, self.people = (joined >> 32).astype(np.int32), joined.astype(np.int32)
        self.sizes = np.bincount(self.numbers, minlength=documents).astype(np.int32)
        self._starts = self.sizes.cumsum(dtype=np.int32) - self.sizes
        self._totals = np.bincount(self.people, minlength=places)

    def documents_of(self, place: int) -> np.ndarray:
        return self.numbers.compress(self.people == place)

    def entries(self, documents: np.ndarray) -> np.ndarray:
        """Where these documents' people are in `numbers` and `people`."""
        sizes = self.sizes.take(documents)
        entries = (self._starts.take(documents) - sizes.cumsum() + sizes).repeat(sizes)
        return np.add(entries, np.arange(len(entries)), out=entries)

    def tally(self, documents: np.ndarray) -> np.ndarray:
        """By person, how many of these documents they are on. Of most of the matter, it counts the rest."""
        if 2 * len(documents) <= len(self.sizes):
            return np.bincount(self.people.take(self.entries(documents)), minlength=len(self._totals))
        rest = np.ones(len(self.sizes), bool)
        rest[documents] = False
        return self._totals - self.tally(np.flatnonzero(rest))


def _packed(value: Any) -> np.ndarray:
    return np.frombuffer(zlib.compress(orjson.dumps(value), 1), np.uint8)


def _mentions(messages: Iterable[Message], known: dict[Party, int]) -> dict[str, np.ndarray]:
    def read(header: str, original: str) -> "array[int]":
        return array("i", [known.setdefault(party, len(known)) for party in parties_of(header, original)])

    remembered = lru_cache(maxsize=50_000)(read)
    parties, numbers, sent, sizes = array("i"), array("i"), array("b"), array("i")
    for number, headers, originals in messages:
        for place, header in enumerate(headers):
            if header:
                found = (remembered if len(header) < LONGEST_REMEMBERED else read)(header, originals[place])
                parties += found
                numbers.append(number)
                sent.append(not place)
                sizes.append(len(found))
    return {
        "numbers": np.array(numbers, np.int32).repeat(sizes),
        "parties": np.array(parties, np.int32),
        "sent": np.array(sent, bool).repeat(sizes),
    }
