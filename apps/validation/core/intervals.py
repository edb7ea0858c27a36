"""Exact intervals. scipy is imported where it is used, since that takes half a second."""

from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple


class Interval(NamedTuple):
    low: float
    estimate: float
    high: float


@lru_cache(maxsize=4096)
def count_interval(*, hits: int, sample: int, frame: int, confidence: float) -> Interval:
    """How many of the frame are hits, from a sample without replacement: hypergeometric, with two equal tails."""
    from scipy.stats import hypergeom

    if not 0 <= hits <= sample <= frame:
        raise ValueError(f"A sample of {sample} from {frame} cannot have {hits} hits.")
    if not sample:
        return Interval(0, frame / 2, frame)
    tail, possible = _tail(confidence), range(hits, frame - (sample - hits) + 1)
    low = 0
    if hits:
        low = bisect_left(possible, True, key=lambda count: hypergeom.sf(hits - 1, frame, count, sample) > tail)
    high = bisect_left(possible, True, low, key=lambda count: hypergeom.cdf(hits, frame, count, sample) <= tail) - 1
    # Where nearly the whole frame is sampled, scaling up can overshoot the last whole number that is plausible.
    return Interval(possible[low], min(max(hits * frame / sample, possible[low]), possible[high]), possible[high])


def share_interval(*, hits: int, trials: int, confidence: float) -> Interval:
    """Clopper and Pearson's interval for a proportion."""
    from scipy.special import betaincinv

    if not 0 <= hits <= trials:
        raise ValueError(f"{trials} trials cannot have {hits} hits.")
    if not trials:
        return Interval(0.0, 0.5, 1.0)
    tail, misses = _tail(confidence), trials - hits
    low = float(betaincinv(hits, misses + 1, tail)) if hits else 0.0
    high = float(betaincinv(hits + 1, misses, 1 - tail)) if misses else 1.0
    return Interval(low, hits / trials, high)


def _tail(confidence: float) -> float:
    if not 0 < confidence < 1:
        raise ValueError(f"A confidence of {confidence} is not between 0 and 1.")
    return (1 - confidence) / 2
