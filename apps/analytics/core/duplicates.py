"""Textual duplicates and near-duplicates. Sketches propose pairs, and the texts themselves decide.

The arrays, by document number, with -1 for none:

- `digests`, `sketches` and `bands` (a row a band): see minhash.py. `sketched` says which have enough words for those.
- `first`: the first document with the same words, which may be itself.
- `partner`: some near-duplicate with other words.
- `principal`: the head of its group. Each member is near the head itself, so a chain of drafts is not one group.

No list of pairs is kept, since a form letter has quadratically many. `near_texts` finds one document's when asked.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import IO

import numpy as np

from apps.analytics.core import minhash
from apps.analytics.core.minhash import BANDS, HASHES, NEAR, PLAUSIBLE, Wording

Arrays = Mapping[str, np.ndarray]
Reader = Callable[[Sequence[int]], Iterable[tuple[int, bytes]]]  # The `Wording.words` of documents, by number.

# What keeps a crowded bucket linear: a text meets only so many of its first members, and of those just before it,
NEIGHBOURS = 4
TRIES = 4  # and is compared in full with so many principals, and so many others.
CHUNK = 2000


class Shelf:
    """Shingles in a scratch file, so that no text is read twice and memory stays flat."""

    def __init__(self, scratch: IO[bytes], count: int, read: Reader) -> None:
        self.scratch, self.read = scratch, read
        self.starts, self.sizes = np.full(count, -1), np.zeros(count, np.int64)

    def put(self, numbers: list[int], shingles: list[np.ndarray]) -> None:
        self.sizes[numbers] = sizes = np.array([each.nbytes for each in shingles])
        self.starts[numbers] = self.scratch.tell() + sizes.cumsum() - sizes
        self.scratch.write(np.concatenate(shingles).tobytes())
        self.scratch.flush()

    def fetch(self, numbers: np.ndarray) -> None:
        missing = np.unique(numbers[self.starts[numbers] < 0])
        self.starts[missing] = 0  # One that has lost its text meanwhile is like nothing.
        for batch in minhash.in_batches(self.read(missing.tolist())):
            self.put(*batch)

    def get(self, number: int) -> np.ndarray:
        if self.starts[number] < 0:
            self.fetch(np.array([number]))
        stored = os.pread(self.scratch.fileno(), self.sizes[number], self.starts[number])
        return minhash.as_set(np.frombuffer(stored, np.uint32))


def updated(
    before: Arrays | None,
    count: int,
    changed: Sequence[int],
    wordings: Iterable[tuple[int, Wording]],
    shelf: Shelf,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, np.ndarray]:
    """`wordings` are those of the new documents, and of the `changed` ones that are still in review."""
    arrays = _grown(before, count)
    digests, first, partner, principal = (arrays[name] for name in ("digests", "first", "partner", "principal"))
    earlier, was_first = digests.copy(), first == np.arange(count)
    digests[list(changed)], arrays["sketched"][list(changed)] = 0, False

    def noted() -> Iterator[tuple[int, bytes]]:
        for number, wording in wordings:
            digests[number] = wording.digest
            yield number, wording.words

    for numbers, shingles in minhash.in_batches(noted()):
        shelf.put(numbers, shingles)
        arrays["sketches"][numbers] = sketches = minhash.sketches_of(shingles)
        arrays["bands"][:, numbers], arrays["sketched"][numbers] = minhash.bands_of(sketches), True

    _, firsts, which = np.unique(digests, return_index=True, return_inverse=True)
    first[:] = np.where(digests != 0, firsts[which], -1)
    # Only the first document with each text is compared. Whatever leant on one that has changed is placed anew.
    distinct = (first == np.arange(count)) & arrays["sketched"]
    moved = np.append((digests != earlier) | (distinct != was_first), False)
    pending = distinct & (moved[:-1] | moved[partner] | moved[principal])
    grouped = pending & ~moved[:-1] & ~moved[principal]  # These have lost only their partner.
    partner[pending | ~distinct] = -1
    principal[pending & ~grouped] = np.flatnonzero(pending & ~grouped)
    principal[~distinct] = -1
    _place(arrays, np.flatnonzero(distinct & ~pending), np.flatnonzero(pending), grouped, shelf, progress)
    members = np.flatnonzero(distinct & (principal != np.arange(count)))
    partner[members], partner[principal[members]] = principal[members], members
    copies = np.flatnonzero(first >= 0)
    partner[copies], principal[copies] = partner[first[copies]], principal[first[copies]]
    return arrays


def near_texts(
    arrays: Arrays, wording: Wording, read: Reader, most: int | None = None
) -> tuple[dict[int, float], bool]:
    """The likeness of each other text that is near, by its first document; and whether `most` left some untried."""
    if not wording.words:
        return {}, False
    shingles = minhash.shingles_of([wording.words])
    sketch, met = minhash.sketches_of(shingles), np.zeros(len(arrays["first"]), bool)
    for band, key in zip(arrays["bands"], minhash.bands_of(sketch)[:, 0], strict=True):
        met |= band == key
    numbers = np.flatnonzero(met & arrays["sketched"])
    numbers = numbers[(arrays["first"][numbers] == numbers) & (arrays["digests"][numbers] != wording.digest)]
    agreed = minhash.agreement(arrays["sketches"][numbers], sketch)
    numbers = numbers[np.argsort(HASHES - agreed, kind="stable")][: np.count_nonzero(agreed >= PLAUSIBLE)]
    own, found = minhash.as_set(shingles[0]), {}
    for batch in minhash.in_batches(read(numbers[:most].tolist())):
        for number, theirs in zip(*batch, strict=True):
            if (alike := minhash.likeness(own, minhash.as_set(theirs))) >= NEAR:
                found[number] = alike
    return found, len(numbers[:most]) < len(numbers)


def shared(groups: np.ndarray) -> np.ndarray:
    """The same labels, with -1 for a document that has its label to itself."""
    return np.where(np.bincount(groups + 1)[groups + 1] > 1, groups, -1)


def _grown(before: Arrays | None, count: int) -> dict[str, np.ndarray]:
    arrays: dict[str, np.ndarray] = {name: np.full(count, -1, np.int32) for name in ("first", "partner", "principal")}
    arrays |= {"digests": np.zeros(count, np.uint64), "sketched": np.zeros(count, bool)}
    arrays |= {"sketches": np.zeros((count, HASHES), np.uint8), "bands": np.zeros((BANDS, count), np.uint32)}
    for name, old in (before or {}).items():
        arrays[name][tuple(map(slice, old.shape))] = old
    return arrays


def _place(
    arrays: Arrays,
    settled: np.ndarray,
    pending: np.ndarray,
    grouped: np.ndarray,
    shelf: Shelf,
    progress: Callable[[int, int], None],
) -> None:
    """Each pending text joins a principal that is near, or stays one. Those `grouped` only seek a partner."""
    partner, principal = arrays["partner"], arrays["principal"]
    pending = pending[np.argsort(~grouped[pending], kind="stable")]
    buckets = [_buckets(band, settled, pending) for band in arrays["bands"]]
    for start in range(0, len(pending), CHUNK):
        progress(start, len(pending))
        numbers, others = _candidates(arrays["sketches"], buckets, pending, slice(start, start + CHUNK))
        bounds = [*np.flatnonzero(np.diff(numbers, prepend=-1)).tolist(), len(numbers)]
        shelf.fetch(np.concatenate((numbers[bounds[:-1]], principal[others[bounds[:-1]]])))
        shingles = lru_cache(maxsize=64)(shelf.get)
        for low, high in pairwise(bounds):
            number, met = int(numbers[low]), others[low:high]
            heads = [] if grouped[number] else list(dict.fromkeys(principal[met].tolist()))[:TRIES]
            lonely = met[partner[met] < 0][:TRIES].tolist()
            for other in dict.fromkeys([*heads, *lonely, *met[:TRIES].tolist()]):
                may_join = other in heads and principal[number] == number
                if not may_join and partner[number] >= 0 and partner[other] >= 0:
                    continue
                if minhash.likeness(shingles(number), shingles(other)) >= NEAR:
                    partner[number], partner[other] = other, number
                    if may_join:
                        principal[number] = other
    progress(len(pending), len(pending))


def _buckets(band: np.ndarray, settled: np.ndarray, pending: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Texts in order of their key, and for each pending one, its place there and where its bucket starts."""
    wanted = np.zeros(1 << min(len(band).bit_length() + 3, 24), bool)  # A sieve, so that a small load sorts little.
    wanted[band[pending] % len(wanted)] = True
    members = np.concatenate((settled[wanted[band[settled] % len(wanted)]], pending)).astype(np.int32)
    turns = np.arange(len(members), dtype=np.int32)
    ordered = np.sort(band[members].astype(np.uint64) << 32 | turns.astype(np.uint64))
    order, places = ordered.astype(np.uint32), np.empty_like(turns)
    places[order] = turns
    starts = np.maximum.accumulate(np.where(np.diff(ordered >> 32, prepend=np.uint64(0)) != 0, turns, 0))
    own = places[len(members) - len(pending) :]
    return members[order], own, starts[own]


def _candidates(
    sketches: np.ndarray, buckets: list[tuple[np.ndarray, np.ndarray, np.ndarray]], pending: np.ndarray, some: slice
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a pending text and one before it: in turn, and for each the likeliest first."""
    pairs, steps = [], np.arange(NEIGHBOURS)
    for members, places, starts in buckets:
        turns = np.flatnonzero(places[some] > starts[some])
        place, start = places[some][turns, None], starts[some][turns, None]
        met = np.hstack((np.minimum(start + steps, place - 1), np.maximum(place - 1 - steps, start)))
        pairs.append((turns[:, None] << 32 | members[met]).ravel())
    distinct = minhash.as_set(np.concatenate(pairs))
    turns, others = distinct >> 32, distinct & 0xFFFFFFFF
    agreed = minhash.agreement(sketches[pending[some][turns]], sketches[others])
    kept = np.flatnonzero(agreed >= PLAUSIBLE)
    kept = kept[np.argsort(turns[kept] * 256 - agreed[kept], kind="stable")]
    return pending[some][turns[kept]], others[kept]
