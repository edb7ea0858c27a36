"""The precision and recall of any set of documents, such as a search term's hits, from random samples."""

from collections.abc import Sequence
from typing import NamedTuple

from pyroaring import AbstractBitMap

from apps.validation.core.intervals import Interval, count_interval, share_interval


class Stratum(NamedTuple):
    """Documents, a simple random sample of them, and the relevant in that. All may have been read."""

    documents: AbstractBitMap
    sampled: AbstractBitMap
    relevant: AbstractBitMap


class Count(NamedTuple):
    relevant: int
    sampled: int
    documents: int


def precision_and_recall(
    hits: AbstractBitMap, strata: Sequence[Stratum], confidence: float
) -> tuple[Interval | None, Interval | None]:
    """Over the strata, which must not overlap. None where the samples hold nothing to go by."""
    strata = [stratum for stratum in strata if stratum.documents]
    # The sampled documents that fall among the hits are a simple random sample of the hits, and so of the rest.
    hit = [Count(*(len(part & hits) for part in reversed(stratum))) for stratum in strata]
    rest = [Count(*(len(part - hits) for part in reversed(stratum))) for stratum in strata]
    return _precision(hit, confidence), _recall(hit, rest, confidence)


def _precision(hit: Sequence[Count], confidence: float) -> Interval | None:
    if not any(count.sampled for count in hit):
        return None
    documents = sum(count.documents for count in hit)
    return Interval(*(bound / documents for bound in _total(hit, _shared(confidence, hit))))


def _recall(hit: Sequence[Count], rest: Sequence[Count], confidence: float) -> Interval | None:
    counts = [*hit, *rest]
    if not (relevant := sum(count.relevant for count in counts)):
        return None
    if len(hit) == 1 and len(_uncertain(counts)) == 2:
        # The relevant documents of one sample are a random sample of all the relevant, which gives a closer interval.
        return share_interval(hits=hit[0].relevant, trials=relevant, confidence=confidence)
    caught, missed = (_total(side, _shared(confidence, counts)) for side in (hit, rest))
    low = caught.low / (caught.low + missed.high) if missed.high else 1.0
    high = caught.high / (caught.high + missed.low) if caught.high else 0.0
    return Interval(low, caught.estimate / (caught.estimate + missed.estimate), high)


def _total(counts: Sequence[Count], confidence: float) -> Interval:
    low = estimate = high = 0.0
    for count in counts:
        part = count_interval(hits=count.relevant, sample=count.sampled, frame=count.documents, confidence=confidence)
        # A part that no sampled document fell in adds nothing to the estimate, and all of itself to the upper bound.
        low, estimate, high = low + part.low, estimate + part.estimate * bool(count.sampled), high + part.high
    return Interval(low, estimate, high)


def _shared(confidence: float, counts: Sequence[Count]) -> float:
    """Bonferroni: the confidence of each part at which all hold together."""
    return 1 - (1 - confidence) / max(len(_uncertain(counts)), 1)


def _uncertain(counts: Sequence[Count]) -> list[Count]:
    return [count for count in counts if count.sampled < count.documents]
