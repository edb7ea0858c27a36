"""From many texts to their terms without a Python object for each word. Importing this module imports numba."""

from array import array
from collections.abc import Callable, Sequence

import numpy as np
from numba import njit
from numpy import uint64

from apps.modeling.core.words import spaced

_SPACE = ord(" ")
_FNV_BASIS, _FNV_PRIME = uint64(0xCBF29CE484222325), uint64(0x100000001B3)


class Scanner:
    """`serials_of` gives the terms of a chunk as four-byte numbers, and is asked once about each distinct chunk."""

    def __init__(self, serials_of: Callable[[bytes], bytes], keep_case: bool = False) -> None:
        self._serials_of, self._keep_case = serials_of, keep_case
        self._table = np.zeros((16, 2), uint64)  # Open addressing: a chunk's hash, and its number from 1.
        self._serials = array("I")
        self._serial_ends = array("q", [0])

    def __len__(self) -> int:
        return len(self._serial_ends) - 1

    def scan(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """How many terms each text has, and all their serials end to end."""
        pieces = [spaced(f"{text} ", self._keep_case) for text in texts]
        content, ends = b"".join(pieces), np.cumsum([0, *map(len, pieces)])
        self._table, numbers, number_ends, new = number_chunks(
            np.frombuffer(content, np.uint8), ends, self._table, len(self)
        )
        for start in new.tolist():
            self._serials.frombytes(self._serials_of(content[start : content.index(b" ", start)]))
            self._serial_ends.append(len(self._serials))
        serials, serial_ends = np.frombuffer(self._serials, np.uint32), np.frombuffer(self._serial_ends, np.int64)
        return _expand(numbers, number_ends, serials, serial_ends)


@njit(cache=True, nogil=True)
def number_chunks(
    content: np.ndarray, ends: np.ndarray, table: np.ndarray, known: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The table, each chunk's number, where each text's numbers end, and where each new chunk starts."""
    chunks = 0
    for place in range(1, len(content)):
        chunks += (content[uint64(place)] == _SPACE) & (content[uint64(place - 1)] != _SPACE)
    numbers, new = np.empty(chunks, np.uint32), np.empty(chunks, np.uint32)
    number_ends = np.zeros(len(ends), np.int64)
    filled = added = 0
    for text in range(1, len(ends)):
        start, digest = ends[text - 1], _FNV_BASIS
        for place in range(ends[text - 1], ends[text]):
            byte = content[uint64(place)]
            if byte != _SPACE:
                digest = (digest ^ byte) * _FNV_PRIME
                continue
            if place > start:
                slot = _slot(table, digest)
                number = table[slot, 1]
                if not number:
                    new[added] = start
                    added += 1
                    number = uint64(known + added)
                    table[slot, 0], table[slot, 1] = digest, number
                    if 2 * (known + added) > len(table):
                        table = _doubled(table)
                numbers[filled] = number
                filled += 1
            start, digest = place + 1, _FNV_BASIS
        number_ends[text] = filled
    return table, numbers[:filled], number_ends, new[:added]


@njit(cache=True, inline="always")
def _slot(table: np.ndarray, digest: uint64) -> uint64:
    mask = uint64(len(table) - 1)
    slot = (digest ^ (digest >> uint64(32))) & mask
    while table[slot, 1] and table[slot, 0] != digest:
        slot = (slot + uint64(1)) & mask
    return slot


@njit(cache=True)
def _doubled(table: np.ndarray) -> np.ndarray:
    larger = np.zeros((2 * len(table), 2), uint64)
    for digest, number in table:
        if number:
            slot = _slot(larger, digest)
            larger[slot, 0], larger[slot, 1] = digest, number
    return larger


@njit(cache=True, nogil=True)
def _expand(
    numbers: np.ndarray, number_ends: np.ndarray, serials: np.ndarray, serial_ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    lengths, total = np.zeros(len(number_ends) - 1, np.int64), 0
    for text in range(len(lengths)):
        for number in numbers[number_ends[text] : number_ends[text + 1]]:
            lengths[text] += serial_ends[number] - serial_ends[number - 1]
        total += lengths[text]
    found, filled = np.empty(total, np.uint32), 0
    for number in numbers:
        for entry in range(serial_ends[number - 1], serial_ends[number]):
            found[filled] = serials[entry]
            filled += 1
    return lengths, found
