"""Exact intervals. scipy.stats is imported where it is used, since that takes half a second."""

from bisect import bisect_left
from typing import NamedTuple


class Interval(NamedTuple):
    low: float
    estimate: float
    high: float


def count_interval(*, hits: int, sample: int, frame: int, confidence: float) -> Interval:
    """How many of the frame are hits, from a sample without replacement: hypergeometric, with two equal tails."""
    from scipy.stats import hypergeom

    if not sample:
        return Interval(0, frame / 2, frame)
    tail, possible = (1 - confidence) / 2, range(hits, frame - (sample - hits) + 1)
    low = bisect_left(possible, True, key=lambda count: hypergeom.sf(hits - 1, frame, count, sample) > tail)
    high = bisect_left(possible, True, key=lambda count: hypergeom.cdf(hits, frame, count, sample) <= tail) - 1
    return Interval(possible[low], hits / sample * frame, possible[high])


def share_interval(*, hits: int, trials: int, confidence: float) -> Interval:
    """Clopper and Pearson's interval for a proportion."""
    from scipy.stats import binomtest

    if not trials:
        return Interval(0.0, 0.5, 1.0)
    low, high = binomtest(hits, trials).proportion_ci(confidence)
    return Interval(float(low), hits / trials, float(high))
