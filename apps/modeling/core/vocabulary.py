"""Terms and their columns, looked up in mapped files so that no process holds the vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

import numpy as np

UNKNOWN = -1
Run = tuple[np.ndarray, np.ndarray]  # Hashes in ascending order, and their columns.


def spell(terms: Sequence[str]) -> list[bytes]:
    return [term.encode(errors="replace") for term in terms]


def hash_spellings(spellings: Sequence[bytes]) -> np.ndarray:
    """64 bits: among ten million terms, the chance that any two share a column is three in a million."""
    return np.frombuffer(b"".join([blake2b(spelling, digest_size=8).digest() for spelling in spellings]), "<u8")


@dataclass
class Vocabulary:
    spellings: np.ndarray
    spelling_ends: np.ndarray
    hashes: np.ndarray
    sorted_hashes: np.ndarray
    sorted_columns: np.ndarray

    def __len__(self) -> int:
        return len(self.hashes)

    def term(self, column: int) -> str:
        return self.spellings[self.spelling_ends[column] : self.spelling_ends[column + 1]].tobytes().decode()

    def terms_starting(self, prefix: str, columns: np.ndarray) -> list[str]:
        """Of these columns. Only those whose first bytes fit are spelt out."""
        for offset, byte in enumerate(prefix.encode()):
            columns = columns[self.spellings.take(self.spelling_ends[columns] + offset, mode="clip") == byte]
        return [term for term in map(self.term, columns.tolist()) if term.startswith(prefix)]

    def find(self, hashes: np.ndarray) -> np.ndarray:
        """The column of each hash, or UNKNOWN."""
        return _find(hashes, [(self.sorted_hashes, self.sorted_columns), self._recent])

    @cached_property
    def _recent(self) -> tuple[np.ndarray, np.ndarray]:
        """The terms that small loads have added since the sorted files were written."""
        columns = len(self.sorted_hashes) + self.hashes[len(self.sorted_hashes) :].argsort()
        return self.hashes[columns], columns


class GrowingIndex:
    """A writer's look-up. Sorted runs are merged as they come to be of a size, so each term is sorted few times."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._stored = vocabulary.sorted_hashes, vocabulary.sorted_columns
        self._size = len(vocabulary.sorted_hashes)
        self._runs: list[Run] = []

    def catch_up(self, vocabulary: Vocabulary) -> None:
        start, self._size = self._size, len(vocabulary)
        while self._runs and len(self._runs[-1][0]) <= 2 * (self._size - start):
            start -= len(self._runs.pop()[0])
        columns = (start + vocabulary.hashes[start:].argsort()).astype(np.uint32)
        self._runs.append((vocabulary.hashes[columns], columns))

    def find(self, hashes: np.ndarray) -> np.ndarray:
        return _find(hashes, [self._stored, *self._runs])


def _find(hashes: np.ndarray, runs: list[Run]) -> np.ndarray:
    found = np.full(len(hashes), UNKNOWN)
    for known, columns in runs:
        if len(known):
            places = known.searchsorted(hashes).clip(max=len(known) - 1)
            hits = known[places] == hashes
            found[hits] = columns[places[hits]]
    return found
