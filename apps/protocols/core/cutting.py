"""What a control set says of a ranking: its measure, and where to cut it off."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from apps.validation.core.control import CutOff

BOUNDARY = 0.0


class Point(NamedTuple):
    cut_off: CutOff
    recall: float
    f1: float


def curve(cuts: Sequence[CutOff], scores: Sequence[float | None], relevant: Sequence[bool]) -> list[Point]:
    """From the control documents' scores and answers. It is empty if none of them is relevant."""
    known, labels = np.array(scores, float), np.array(relevant, bool)

    def at(cut: CutOff) -> Point:
        above = known >= cut.score
        both = int((above & labels).sum())
        return Point(cut, both / int(labels.sum()), 2 * both / int(above.sum() + labels.sum()))

    return [at(cut) for cut in cuts] if labels.any() else []


def best_f1(points: Sequence[Point]) -> float | None:
    return max((point.f1 for point in points), default=None)


def suggested(points: Sequence[Point], target: float) -> CutOff | None:
    """The shallowest that reaches the target, or as much of it as can be: a relevant document may have no text."""
    reach = min(target, max((point.recall for point in points), default=0))
    return next((point.cut_off for point in points if point.recall >= reach - 1e-9), None)


def ranked_above(scores: np.ndarray, among: np.ndarray, least: float) -> np.ndarray:
    """Those of `among` that score `least` or more, best first, ties by number."""
    among = among[among < len(scores)]
    among = among[np.isfinite(scores[among]) & (scores[among] >= least)]
    return among[np.argsort(-scores[among], kind="stable")]
