"""A ranking measured against a control set, at each cut-off."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from apps.modeling.core.scale import shown
from apps.validation.core.intervals import Interval, share_interval

# How far down the ranking of the frame a cut-off lies, in per cent.
DEPTHS = (0.1, 0.2, 0.5, 1, 2, 3, 5, 7.5, 10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90, 100)


class CutOff(NamedTuple):
    depth: float
    score: float
    documents: int  # Of the frame, at or above that score. Ties can make them more than the depth says.

    @property
    def points(self) -> float:
        return shown(self.score)


class Measured(NamedTuple):
    cut_off: CutOff
    sampled: int  # Control documents at or above it.
    relevant: int  # And the relevant among those.
    precision: Interval | None
    recall: Interval | None
    f1: Interval | None


def cut_offs(scores: np.ndarray) -> list[CutOff]:
    """From the frame's scores alone, never the coding. A document that cannot be ranked is below every one."""
    ranked = np.sort(scores[np.isfinite(scores)])
    if not len(ranked):
        return []
    least = [ranked[-min(math.ceil(round(depth * len(scores) / 100, 6)), len(ranked))] for depth in DEPTHS]
    return [
        CutOff(depth, float(score), len(ranked) - int(ranked.searchsorted(score)))
        for depth, score in zip(DEPTHS, least, strict=True)
    ]


def measure(
    cuts: Sequence[CutOff], scores: Sequence[float | None], relevant: Sequence[bool], confidence: float
) -> list[Measured]:
    """`scores` and `relevant` are the control documents'; a score of None cannot be ranked."""
    known, labels = np.array(scores, float), np.array(relevant, bool)

    def share(hits: int, trials: int) -> Interval | None:
        return share_interval(hits=hits, trials=trials, confidence=confidence) if trials else None

    def at(cut: CutOff) -> Measured:
        above = known >= cut.score
        sampled, both, either = int(above.sum()), int((above & labels).sum()), int((above | labels).sum())
        # F1 is 2J / (1 + J), where J is a plain proportion: `both` of `either`. So its interval is exact too.
        overlap = share(both, either) if labels.any() else None
        f1 = overlap and Interval(*(2 * bound / (1 + bound) for bound in overlap))
        return Measured(cut, sampled, both, share(both, sampled), share(both, int(labels.sum())), f1)

    return [at(cut) for cut in cuts]
