"""A term's weight in a document: what its count is worth, times its idf, times the scale of its block."""

import numpy as np

from apps.modeling.core.counting import MOST

TF = np.concatenate([[0], 1 + np.log(np.arange(1, MOST + 1))]).astype(np.float32)

# BM25's customary constants (Robertson and Zaragoza, 2009). What it makes of a count depends on the document's
# length, so that is worked out ahead and stored as one of `LEVELS`: scoring is then the same look-up for all.
BM25, K1, B = "bm25", 1.2, 0.75
LEVELS = 2**16 - 1

TABLES = {
    "tf-idf": TF,
    "binary": np.arange(MOST + 1).clip(max=1).astype(np.float32),
    "tf": np.arange(MOST + 1, dtype=np.float32),
    BM25: np.linspace(0, K1 + 1, LEVELS + 1, dtype=np.float32),
}


def idf(frequencies: np.ndarray, documents: int, weighting: str = "tf-idf") -> np.ndarray:
    if weighting == BM25:
        return np.log1p((documents - frequencies + 0.5) / (frequencies + 0.5)).astype(np.float32)
    if weighting == "tf-idf":
        return (1 + np.log((1 + documents) / (1 + frequencies))).astype(np.float32)
    return np.ones(len(frequencies), np.float32)


def levels(counts: np.ndarray, relative_lengths: np.ndarray | float) -> np.ndarray:
    """Places in BM25's table, for counts in blocks that are so many times as long as the average."""
    saturation = counts / (counts + K1 * (1 - B + B * np.asarray(relative_lengths, np.float64)))
    return np.rint(saturation * LEVELS).clip(min=1).astype(np.uint16)


def totals(lengths: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The sum of each block, given the blocks' lengths and their values end to end."""
    filled, sums = lengths > 0, np.zeros(len(lengths))
    sums[filled] = np.add.reduceat(values, (lengths.cumsum() - lengths)[filled].astype(np.intp), dtype=np.float64)
    return sums


def scales(lengths: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """One over the norm of each block, given the blocks' lengths and their tf-idf end to end. Zero if it is empty."""
    filled = lengths > 0
    result = np.zeros(len(lengths), np.float32)
    result[filled] = np.add.reduceat(np.square(weights), (lengths.cumsum() - lengths)[filled]) ** -0.5
    return result
