"""A text's shingles, and the MinHash sketch by which texts like it are found (Broder, 1997)."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from apps.search.core.words import spaced

SHINGLE = 3  # Words.
NEAR = 0.8  # The Jaccard index of two sets of shingles from which their texts are near-duplicates.
FEWEST_WORDS = 10  # "See attached" says too little to be like anything, unless the subject is the same too.
LONGEST = 2_000_000  # Likeness is of this many characters. Textual duplicates agree beyond them too.
# Two texts at NEAR share a band with probability 1 - (1 - 0.8 ** 6) ** 20 = 0.998.
BANDS, ROWS = 20, 6
HASHES = BANDS * ROWS
PLAUSIBLE = int(0.67 * HASHES)  # Sketches that agree less are 3.5 standard deviations short of NEAR.
BATCH = 200_000  # Bytes hashed at a time, so that the arrays stay in the processor's cache.

_BASE, _MIXER = 0x9E3779B97F4A7C15, np.uint64(0xD6E8FEB86659FD93)
_PERMUTATIONS = np.frombuffer(b"".join(blake2b(bytes([n]), digest_size=4).digest() for n in range(HASHES)), "<u4") | 1


class Wording(NamedTuple):
    digest: int  # Equal for textual duplicates; 0 for a text without words.
    words: bytes  # With single spaces; empty if there are too few to compare.


def wording_of(subject: str, text: str, key: bytes = b"") -> Wording:
    """With a `key` that outsiders lack, nobody can craft a text to pass for another."""
    listed = spaced(text[:LONGEST]).split()
    if not listed:
        return Wording(0, b"")
    words, short = b" ".join(listed), len(listed) < FEWEST_WORDS
    digest = blake2b(words, digest_size=8, key=key)
    digest.update(b"\n" + text[LONGEST:].encode())
    if short:
        digest.update(b"\n" + b" ".join(spaced(subject).split()))
    return Wording(int.from_bytes(digest.digest()) or 1, b"" if short else words)


def in_batches(texts: Iterable[tuple[int, bytes]]) -> Iterator[tuple[list[int], list[np.ndarray]]]:
    """Numbers with their `Wording.words` become numbers with their shingles. Those without words are left out."""
    batch, size = {}, 0
    for number, words in texts:
        if words:
            batch[number], size = words, size + len(words)
        if size >= BATCH:
            yield list(batch), shingles_of(list(batch.values()))
            batch, size = {}, 0
    if batch:
        yield list(batch), shingles_of(list(batch.values()))


def shingles_of(texts: Sequence[bytes]) -> list[np.ndarray]:
    """For each text, a hash of every run of SHINGLE words. Repeats stay in."""
    letters = np.frombuffer(b" " + b" ".join(texts) + b" ", np.uint8)
    spaces = np.flatnonzero(letters == 32)
    powers, inverses = _powers(max(len(letters), 2 * BATCH).bit_length())
    # A polynomial hash of any stretch is a difference of two running sums, scaled back to its start.
    sums = np.cumsum(letters * powers[: len(letters)])[spaces]
    hashes = (sums[SHINGLE:] - sums[:-SHINGLE]) * inverses[spaces[:-SHINGLE]]
    for _ in range(2):
        hashes ^= hashes >> 32
        hashes *= _MIXER
    shingles = (hashes >> 32).astype(np.uint32)
    bounds = spaces.searchsorted(np.cumsum([0, *(len(text) + 1 for text in texts)])).tolist()
    return [shingles[bounds[n] : bounds[n + 1] - SHINGLE + 1] for n in range(len(texts))]


def sketches_of(shingles: Sequence[np.ndarray]) -> np.ndarray:
    """A row a text. A byte of each least hash is enough (Li and König, 2010)."""
    joined, starts = np.concatenate(shingles), np.cumsum([0, *map(len, shingles[:-1])])
    least, permuted = np.empty((HASHES, len(shingles)), np.uint32), np.empty_like(joined)
    for row, multiplier in zip(least, _PERMUTATIONS, strict=True):
        np.minimum.reduceat(np.multiply(joined, multiplier, out=permuted), starts, out=row)
    return least.T.astype(np.uint8, order="C")


def bands_of(sketches: np.ndarray) -> np.ndarray:
    """A row a band, and a column a text."""
    padded = np.zeros((len(sketches), BANDS, 8), np.uint8)
    padded[:, :, :ROWS] = sketches.reshape(-1, BANDS, ROWS)
    return (padded.view("<u8")[:, :, 0] * _MIXER >> 32).astype(np.uint32).T


def agreement(sketches: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (sketches == others).view(np.uint8).sum(axis=-1, dtype=np.uint8)


def as_set(shingles: np.ndarray) -> np.ndarray:
    ordered = np.sort(shingles)
    new = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=new[1:])
    return ordered[new]


def likeness(one: np.ndarray, other: np.ndarray) -> float:
    """The Jaccard index of two results of `as_set`."""
    both = np.concatenate((one, other))
    both.sort()
    shared = int(np.count_nonzero(both[1:] == both[:-1]))
    return shared / (len(both) - shared) if shared else 0.0


@lru_cache(maxsize=2)
def _powers(bits: int) -> tuple[np.ndarray, np.ndarray]:
    powers, inverses = (np.cumprod(np.full(1 << bits, base, np.uint64)) for base in (_BASE, pow(_BASE, -1, 1 << 64)))
    return powers, inverses
