"""The blind audit's draw and its figures, after the validation protocol of In re Broiler Chicken (N.D. Ill. 2018)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from pyroaring import AbstractBitMap

from apps.validation.core.drawing import chance, draw_sample
from apps.validation.core.intervals import Interval, count_interval

# Every sequence of three in this file is in this order.
STRATA = ("relevant", "not_relevant", "unread")


class Count(NamedTuple):
    frame: int
    sample: int
    hits: int  # Those of the sample that were judged relevant.


@dataclass(frozen=True)
class Figures:
    """All of the intervals hold at once, at the stated confidence."""

    relevant: list[Interval]  # How many relevant documents each stratum holds.
    missed: Interval
    recall: Interval | None  # None if the sample has no relevant document.
    precision: Interval | None  # None if nothing was coded relevant.


def draw_strata(seed: str, frames: Sequence[AbstractBitMap], sizes: Sequence[int]) -> list[list[int]]:
    strata = zip(STRATA, sizes, frames, strict=True)
    return [draw_sample(f"{seed}:{name}", size, frame) for name, size, frame in strata]


def shuffled(seed: str, samples: Sequence[Sequence[int]]) -> list[int]:
    return sorted(chain(*samples), key=lambda number: chance(f"{seed}:order", number))


def figures_of(counts: Sequence[Count], confidence: float) -> Figures:
    # Bonferroni: the chance of error is shared among the strata that were sampled. One read whole needs none of it.
    each = 1 - (1 - confidence) / max(sum(count.sample < count.frame for count in counts), 1)
    relevant = [count_interval(hits=c.hits, sample=c.sample, frame=c.frame, confidence=each) for c in counts]
    found, missed = relevant[0], Interval(*map(sum, zip(*relevant[1:], strict=True)))
    recall = precision = None
    if any(count.hits for count in counts):
        # Recall rises with what was found and falls with what was missed, so its bounds lie at opposite corners.
        recall = Interval(*(a / (a + b) if a else 0.0 for a, b in zip(found, reversed(missed), strict=True)))
    if counts[0].frame:
        precision = Interval(*(number / counts[0].frame for number in found))
    return Figures(relevant, missed, recall, precision)
