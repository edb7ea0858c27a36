"""Tf-idf: what a term's count is worth, and the scale that gives each block of a document the same length."""

import numpy as np

from apps.modeling.core.counting import MOST

TF = np.concatenate([[0], 1 + np.log(np.arange(1, MOST + 1))]).astype(np.float32)


def idf(frequencies: np.ndarray, documents: int) -> np.ndarray:
    return (1 + np.log((1 + documents) / (1 + frequencies))).astype(np.float32)


def scales(lengths: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """One over the norm of each block, given the blocks' lengths and their tf-idf end to end. Zero if it is empty."""
    filled = lengths > 0
    result = np.zeros(len(lengths), np.float32)
    result[filled] = np.add.reduceat(np.square(weights), (lengths.cumsum() - lengths)[filled]) ** -0.5
    return result
