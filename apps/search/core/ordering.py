"""Part of an ordering, without sorting the whole. Lower keys come first, and equal ones in the order given."""

import numpy as np


def stretch(keys: np.ndarray, start: int, stop: int) -> np.ndarray:
    """`np.argsort(keys, kind="stable")[start:stop]`, in time that does not depend on how deep it lies."""
    stop = min(stop, len(keys))
    if start >= stop:
        return np.empty(0, np.int64)
    lowest = np.partition(keys, stop - 1)[:stop]
    low, high = np.partition(lowest, start)[start], lowest[-1]
    between = np.flatnonzero((keys >= low) & (keys <= high))
    before = np.count_nonzero(lowest < low)
    return between[np.argsort(keys[between], kind="stable")[start - before : stop - before]]


def place_of(keys: np.ndarray, key: float, given: int) -> int:
    """How many come before one with this key, if `given` of them were given before it."""
    return int(np.count_nonzero(keys[:given] <= key) + np.count_nonzero(keys[given:] < key))
