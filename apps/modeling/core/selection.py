"""Feature selection by information gain (Yang and Pedersen, 1997), afresh in every round."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from apps.modeling.core.kernels import count_holders


def information_gain(holders: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """What having each term tells of the class, in nats. `holders` has a row for each class, of `sizes` examples."""
    joint = np.array([holders, sizes[:, None] - holders], float) / sizes.sum()
    having, classes = joint.sum(axis=1), sizes / sizes.sum()
    return xlogy(joint, joint).sum(axis=(0, 1)) - xlogy(having, having).sum(axis=0) - xlogy(classes, classes).sum()


def informative_columns(matrix: csr_array, labels: np.ndarray, count: int) -> np.ndarray:
    """The `count` best columns, in ascending order. Column 0, which is empty, is not among them."""
    holders = np.zeros((2, matrix.shape[1]), np.float32)
    count_holders(matrix.indptr, matrix.indices, labels, holders)
    gain = information_gain(holders[:, 1:], np.bincount(labels, minlength=2))
    return np.sort(np.argsort(-gain, kind="stable")[:count]) + 1
