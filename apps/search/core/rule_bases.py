"""Ranking and classifying by Boolean rules. A rule's weight is positive if it speaks for relevance."""

import numpy as np
from pyroaring import AbstractBitMap, BitMap

from apps.documents.core.bitmaps import bitmap_of, numbers_in

UNIT = 1000  # Weights are added in thousandths, so that 0.1 and 0.7 reach a threshold of 0.8.


class Tally:
    """Takes the rules one at a time, in order, so that no rule's hits need be kept."""

    def __init__(self, size: int, scope: AbstractBitMap, *, rules: int, threshold: float | None) -> None:
        """With a `threshold`, the weights of the rules that hit are summed. With none, the first to hit decides."""
        self._scope, self._left, self._threshold = numbers_in(scope), rules, threshold
        self._sums = np.zeros(size, np.int64)
        self.untouched = BitMap(scope)

    def add(self, hits: BitMap, weight: float) -> BitMap:
        """Given its hits in the scope, returns those in which it has a say."""
        if self._threshold is None:
            # An earlier rule is the surer one, whichever way it decides.
            hits, weight = hits & self.untouched, self._left if weight > 0 else -self._left
        self._sums[numbers_in(hits)] += round(weight * UNIT)
        self.untouched -= hits
        self._left -= 1
        return hits

    def relevant(self) -> BitMap:
        least = 1 if self._threshold is None else round(self._threshold * UNIT)
        return bitmap_of(self._scope[self._sums[self._scope] >= least])

    def scores(self) -> np.ndarray:
        """By number; -inf outside the scope."""
        scores = np.full(len(self._sums), -np.inf, np.float32)
        scores[self._scope] = self._sums[self._scope] / UNIT
        return scores
