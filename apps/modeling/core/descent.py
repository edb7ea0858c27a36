"""The linear SVM for very many examples, by dual coordinate descent (Hsieh et al., 2008). It imports numba.

It solves liblinear's problem: squared hinge loss, with a penalised intercept. liblinear copies the examples into 16
bytes an entry and goes on long after the ranking has settled, which takes seconds at 100,000 decisions. Every fit
starts from nothing, so a round can still be replayed alone.
"""

import numpy as np
from numba import njit
from numpy import uint64
from scipy.sparse import csr_array

GAP = 0.002  # It stops once no more than about this share of the objective is left to gain.
MOST_PASSES = 200
RECALL_EVERY = 4  # Passes. In between, examples that lie well beyond the margin are passed over.


def descend(matrix: csr_array, labels: np.ndarray, costs: np.ndarray, seed: int) -> tuple[np.ndarray, float]:
    """The weights and the intercept. `costs` has each example's C."""
    rows = matrix.indptr, matrix.indices.view(f"u{matrix.indices.itemsize}"), matrix.data.astype(np.float32)
    signs, softness = np.where(labels, 1.0, -1.0), 0.5 / costs
    curvatures = _squared_lengths(rows[0], rows[2]) + 1 + softness
    weights, intercept = np.zeros(matrix.shape[1], np.float32), np.zeros(1)
    duals, slopes = np.zeros(len(labels)), np.zeros(len(labels))
    random, whole = np.random.default_rng(seed), True
    for turn in range(1, MOST_PASSES + 1):
        order = random.permutation(np.flatnonzero(whole | (duals > 0) | (slopes < 0.1)))
        _sweep(*rows, order, signs, softness, curvatures, duals, slopes, weights, intercept)
        # Each example's part of the duality gap, as it was when the pass reached it.
        gap = (costs * np.square(np.where(duals > 0, slopes, slopes.clip(max=0)))).sum()
        objective = duals.sum() / 2
        if whole and gap < GAP * objective:
            break
        whole = gap < GAP * objective or turn % RECALL_EVERY == 0
    return weights.astype(np.float64), float(intercept[0])


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _squared_lengths(ends: np.ndarray, values: np.ndarray) -> np.ndarray:
    lengths = np.zeros(len(ends) - 1)
    for row in range(len(lengths)):
        total = np.float32(0)
        for entry in range(uint64(ends[row]), uint64(ends[row + 1])):
            total += values[entry] * values[entry]
        lengths[row] = total
    return lengths


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _sweep(
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    signs: np.ndarray,
    softness: np.ndarray,
    curvatures: np.ndarray,
    duals: np.ndarray,
    slopes: np.ndarray,
    weights: np.ndarray,
    intercept: np.ndarray,
) -> None:
    for row in order:
        first, last, product = uint64(ends[row]), uint64(ends[row + 1]), np.float32(0)
        for entry in range(first, last):
            product += weights[columns[entry]] * values[entry]
        slopes[row] = signs[row] * (product + intercept[0]) - 1 + softness[row] * duals[row]
        dual = max(duals[row] - slopes[row] / curvatures[row], 0)
        if dual != duals[row]:
            step = np.float32((dual - duals[row]) * signs[row])
            duals[row] = dual
            intercept[0] += step
            for entry in range(first, last):
                weights[columns[entry]] += step * values[entry]
