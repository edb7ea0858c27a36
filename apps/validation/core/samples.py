"""What a simple random sample of a fixed size says about its frame, and how large it should be."""

import math
from typing import NamedTuple

from apps.validation.core.intervals import Interval, count_interval


class Estimate(NamedTuple):
    total: Interval  # Relevant documents in the frame.
    share: Interval  # Their share of it: richness or, of the unread documents, elusion.


def sample_size(*, margin: float, confidence: float, population: int | None = None, expected: float = 0.5) -> int:
    """By the normal approximation, as protocols have it, with the finite-population correction."""
    from scipy.stats import norm

    size = float(norm.ppf((1 + confidence) / 2)) ** 2 * expected * (1 - expected) / margin**2
    if population is None:
        return math.ceil(size)
    return min(math.ceil(size * population / (population + size - 1)), population)


def estimate(*, relevant: int, sample: int, frame: int, confidence: float) -> Estimate:
    count = count_interval(hits=relevant, sample=sample, frame=frame, confidence=confidence)
    return Estimate(count, Interval(*(bound / frame for bound in count)))


def recall_given(*, found: int, missed: Interval) -> Interval | None:
    """`found` is counted, not estimated, so recall's interval is as exact as that of `missed`."""
    if not found:
        return None
    return Interval(*(found / (found + count) for count in reversed(missed)))
