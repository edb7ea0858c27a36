"""Finding the phrases of some texts in many others, in time that grows only with their length.

A phrase is a run of telling words: case, punctuation, wrapping, quotation marks, small words and courtesies do not
count. Each is known by a 64-bit polynomial hash, which running sums give for every run of a text at once.
"""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from apps.modeling.core.stopwords import STOP_WORDS
from apps.search.core.words import spaced

RUN = 8  # Telling words in a row that two texts do not share by chance. About a line and a half.
SENTENCE, SENTENCE_IN_ALL = 4, 7  # Fewer are enough if they are a whole sentence, of so many words of any sort,
WHOLE = 3  # and fewer still if they are all that was written.
UNSPACED_RUN = 14  # Where each character is a word, as in Chinese.
LENGTHS = (*range(WHOLE, RUN + 1), UNSPACED_RUN)
SIEVE_BITS = 26
COURTESIES = (
    "please thanks thank regards sincerely dear hi hello know questions question hesitate contact call feel free "
    "attached attachment enclosed find see comments review fyi forward look looking need give discuss like "
    "convenience earliest help further information soon possible"
)

_BASES, _MIXER = (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F), np.uint64(0xD6E8FEB86659FD93)
_IDLE = frozenset(" ".join((*STOP_WORDS, *ascii_lowercase, COURTESIES)).encode().split())
_END = b"\1"  # No text has this word.


class Words(NamedTuple):
    """The telling words of some texts, end to end."""

    hashes: np.ndarray
    texts: np.ndarray  # Which text each is in.
    unspaced: np.ndarray
    sizes: np.ndarray  # By text: its words of any sort.


def telling_words(texts: Iterable[str]) -> Words:
    hashes, unspaced = _hashed(b" ".join(spaced(text) + b" " + _END for text in texts))
    ends = hashes == _hashed(_END)[0][0]
    kept = ~ends & ~np.isin(hashes, _idle())
    return Words(hashes[kept], np.cumsum(ends)[kept], unspaced[kept], np.diff(np.flatnonzero(ends), prepend=-1) - 1)


class Runs:
    """The hash of any run of these words."""

    def __init__(self, words: Words) -> None:
        self.words = words
        powers, self._inverses = _powers(_BASES[1], len(words.hashes) + 1)
        self._sums = np.concatenate((np.zeros(1, np.uint64), np.cumsum(words.hashes * powers[:-1])))

    def of(self, length: int) -> np.ndarray:
        """By where each starts. Some straddle two texts."""
        return _mixed((self._sums[length:] - self._sums[:-length]) * self._inverses[:-length])

    def within(self, length: int, groups: np.ndarray) -> np.ndarray:
        """Whether each of those lies in one group. `groups` has one for each word."""
        return groups[length - 1 :] == groups[: max(len(groups) - length + 1, 0)]


def phrases_of(passages: Sequence[Sequence[str]], *, least: int = WHOLE) -> tuple[np.ndarray, np.ndarray]:
    """Each passage is a list of sentences. Returns the phrases that give one away, and which passage each is from."""
    words = telling_words(sentence for passage in passages for sentence in passage)
    runs = Runs(words)
    owners = np.repeat(np.arange(len(passages)), [len(passage) for passage in passages])[words.texts]
    in_sentence, in_passage = np.bincount(words.texts)[words.texts], np.bincount(owners)[owners]
    unspaced = np.concatenate(([0], np.cumsum(words.unspaced)))
    phrases, origins = [], []
    for length in LENGTHS:
        hashes, fits = runs.of(length), runs.within(length, owners)
        count = len(hashes)
        characters = (unspaced[length:] - unspaced[:-length]) * 2 > length
        sentence = runs.within(length, words.texts) & (in_sentence[:count] == length)
        sentence &= (length >= SENTENCE) & (words.sizes[words.texts[:count]] >= SENTENCE_IN_ALL)
        whole = (in_passage[:count] == length) & (length >= least)
        if length == UNSPACED_RUN:
            chosen = characters
        elif length == RUN:
            chosen = ~characters | (in_passage[:count] < UNSPACED_RUN)
        else:
            chosen = np.where(characters, whole & (length > SENTENCE + 1), sentence | whole)
        phrases.append(hashes[chosen & fits])
        origins.append(owners[:count][chosen & fits])
    return np.concatenate(phrases), np.concatenate(origins)


class Phrasebook:
    """Phrases to look for. Each keeps the least of the labels that it came with."""

    def __init__(self, parts: list[tuple[np.ndarray, np.ndarray]]) -> None:
        phrases = np.concatenate([np.zeros(0, np.uint64), *(part[0] for part in parts)])
        labels = np.concatenate([np.zeros(0, np.int32), *(part[1] for part in parts)])
        parts.clear()
        order = np.argsort(phrases)
        phrases, labels = phrases[order], labels[order]
        starts = np.flatnonzero(np.concatenate(([True], phrases[1:] != phrases[:-1])))[: len(phrases)]
        self.phrases, self.labels = phrases[starts], np.minimum.reduceat(labels, starts)
        self._shift = np.uint64(64 - min(len(starts).bit_length() + 4, SIEVE_BITS))

    @cached_property
    def _sieve(self) -> np.ndarray:
        sieve = np.zeros(1 << 64 - int(self._shift), bool)
        sieve[self.phrases >> self._shift] = True
        return sieve

    def found_in(self, texts: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each pair of a text and a phrase that it has, once, by their places and in that order."""
        return self.found_among(telling_words(texts))

    def found_among(self, words: Words) -> tuple[np.ndarray, np.ndarray]:
        runs, pairs = Runs(words), [np.zeros(0, np.int64)]
        for length in LENGTHS if len(self.phrases) else ():
            hashes = runs.of(length)
            starts = np.flatnonzero(self._sieve[hashes >> self._shift] & runs.within(length, runs.words.texts))
            places = self.phrases.searchsorted(hashes[starts]).clip(max=len(self.phrases) - 1)
            met = self.phrases[places] == hashes[starts]
            pairs.append(runs.words.texts[starts[met]] << 32 | places[met])
        distinct = np.unique(np.concatenate(pairs))
        return distinct >> 32, distinct & 0xFFFFFFFF


def hashing_edition() -> int:
    """Hashes that were saved under another are of no use. It changes with the words that are left out."""
    return int(np.bitwise_xor.reduce(_idle()))


def in_words(text: str) -> bytes:
    """One such is `in` another if its words are there in a row."""
    return b" %b " % b" ".join(spaced(text).split())


def telling_set(text: str) -> frozenset[bytes]:
    return frozenset(spaced(text).split()) - _IDLE


def _hashed(text: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Of each word, with whether it is one character of a script without spaces."""
    letters = np.frombuffer(b" " + text + b" ", np.uint8)
    edges = np.flatnonzero(np.diff(letters == 32))
    starts, stops = edges[::2], edges[1::2]
    powers, inverses = _powers(_BASES[0], len(letters))
    sums = np.cumsum(letters * powers)
    hashes = _mixed((sums[stops] - sums[starts]) * inverses[starts])
    return hashes, (letters[starts + 1] >= 0xE0) & (stops - starts <= 4)


def _mixed(hashes: np.ndarray) -> np.ndarray:
    hashes ^= hashes >> np.uint64(32)
    hashes *= _MIXER
    hashes ^= hashes >> np.uint64(29)
    return hashes


def _powers(base: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    powers, inverses = _tables(base) if count <= 1 << 19 else _made(base, count)
    return powers[:count], inverses[:count]


@cache
def _tables(base: int) -> tuple[np.ndarray, np.ndarray]:
    return _made(base, 1 << 19)


def _made(base: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    powers, inverses = (np.cumprod(np.full(count, each, np.uint64)) for each in (base, pow(base, -1, 1 << 64)))
    return powers, inverses


@cache
def _idle() -> np.ndarray:
    return _hashed(b" ".join(_IDLE))[0]
