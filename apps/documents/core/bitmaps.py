"""Between bitmaps of document numbers and numpy arrays."""

from array import array

import numpy as np
from pyroaring import AbstractBitMap, BitMap


def bitmap_of(numbers: np.ndarray) -> BitMap:
    return BitMap(array("I", numbers.astype(np.uint32).tobytes()), optimize=False)


def numbers_in(documents: AbstractBitMap) -> np.ndarray:
    return np.asarray(documents.to_array(), np.uint32)
