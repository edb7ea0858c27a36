"""Terms and their columns, looked up in mapped files so that no process holds the vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

import numpy as np

UNKNOWN = -1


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

    def find(self, hashes: np.ndarray) -> np.ndarray:
        """The column of each hash, or UNKNOWN."""
        found = np.full(len(hashes), UNKNOWN)
        for known, columns in ((self.sorted_hashes, self.sorted_columns), self._recent):
            if len(known):
                places = known.searchsorted(hashes).clip(max=len(known) - 1)
                hits = known[places] == hashes
                found[hits] = columns[places[hits]]
        return found

    @cached_property
    def _recent(self) -> tuple[np.ndarray, np.ndarray]:
        """The terms that small loads have added since the sorted files were written."""
        columns = len(self.sorted_hashes) + self.hashes[len(self.sorted_hashes) :].argsort()
        return self.hashes[columns], columns
