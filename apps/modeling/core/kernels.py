"""The loops of a round that numpy cannot do quickly. Importing this module imports numba."""

import numpy as np
from numba import njit

# Indices are unsigned throughout: a signed one costs a test for wrapping round at each use.
from numpy import uint64

from apps.modeling.core.prefetching import prefetch

AHEAD = 4096  # Entries. The processor's own look-ahead stops at the end of each page of a mapped file.


# No fastmath: it would gather the weights in vector instructions, which some processors run far more slowly.
@njit(cache=True, nogil=True)
def score_rows(
    rows: np.ndarray,
    block_ends: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    scales: np.ndarray,
    tf: np.ndarray,
    weights: np.ndarray,
    blocks: int,
    intercept: float,
    scores: np.ndarray,
) -> None:
    def term(entry: int) -> np.float32:
        return weights[columns[uint64(entry)]] * tf[counts[uint64(entry)]]

    for place in range(len(rows)):
        first = rows[place] * blocks
        total = intercept if block_ends[first] < block_ends[first + blocks] else -np.inf
        for block in range(first, first + blocks):
            product, entry, stop = np.float32(0), block_ends[block], block_ends[block + 1]
            while entry + 3 < stop:  # In fours, so that each addition need not wait for the last.
                prefetch(columns, entry + AHEAD)
                prefetch(counts, entry + AHEAD)
                product += (term(entry) + term(entry + 1)) + (term(entry + 2) + term(entry + 3))
                entry += 4
            for rest in range(entry, stop):
                product += term(rest)
            total += product * scales[block]
        scores[place] = total


@njit(cache=True, nogil=True)
def gather_rows(
    rows: np.ndarray,
    block_ends: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    scales: np.ndarray,
    tf: np.ndarray,
    idf: np.ndarray,
    block_weights: np.ndarray,
    places: np.ndarray,
    used: np.ndarray,
    factors: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
) -> int:
    """Write the rows' tf-idf to `indices` and `values`, numbering columns from 1 as they are met.

    `places` starts as zeros and gets each column's new number; `used` gets the reverse, and `factors` the column's
    idf times its block's weight. Returns how many numbers were given.
    """
    blocks, filled, given = len(block_weights), 0, 0
    for row in rows:
        for kind in range(blocks):
            block = row * blocks + kind
            for entry in range(uint64(block_ends[block]), uint64(block_ends[block + 1])):
                column = columns[entry]
                if places[column] == 0:
                    given += 1
                    places[column], used[given], factors[given] = given, column, idf[column] * block_weights[kind]
                indices[uint64(filled)] = places[column]
                values[uint64(filled)] = tf[counts[entry]] * factors[places[column]] * scales[block]
                filled += 1
    return given


@njit(cache=True, nogil=True)
def count_holders(ends: np.ndarray, indices: np.ndarray, labels: np.ndarray, holders: np.ndarray) -> None:
    """Add to `holders[label, column]` the number of rows with that label that have the column."""
    for row in range(len(labels)):
        tally = holders[1 if labels[row] else 0]
        for entry in range(uint64(ends[row]), uint64(ends[row + 1])):
            tally[uint64(indices[entry])] += 1


@njit(cache=True, nogil=True)
def mark_holders(
    rows: np.ndarray, block_ends: np.ndarray, columns: np.ndarray, blocks: int, places: np.ndarray, held: np.ndarray
) -> None:
    """Set `held[row, places[column]]` for each of a row's words."""
    for place in range(len(rows)):
        first = rows[place] * blocks
        for entry in range(uint64(block_ends[first]), uint64(block_ends[first + 1])):
            held[place, places[columns[entry]]] = True


@njit(cache=True, nogil=True)
def scale_columns(indices: np.ndarray, values: np.ndarray, factors: np.ndarray) -> None:
    for entry in range(uint64(len(indices))):
        values[entry] *= factors[uint64(indices[entry])]
