"""What a control set says of a ranking: its measure, and where to cut it off."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from apps.protocols.core.nearness import Classes, classed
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
    """The first that reaches the target, or as much of it as can be: a relevant document may have no text.

    Of cut-offs that no control document lies between, it is the deepest, since nothing shows the others to be safe.
    """
    reach = min(target, max((point.recall for point in points), default=0))
    enough = [point for point in points if point.recall >= reach - 1e-9]
    return next((point.cut_off for point in reversed(enough) if point[1:] == enough[0][1:]), None)


def ranked_above(scores: np.ndarray, among: np.ndarray, least: float) -> np.ndarray:
    """Those of `among` that score `least` or more, best first, ties by number."""
    among = among[among < len(scores)]
    among = among[np.isfinite(scores[among]) & (scores[among] >= least)]
    return among[np.argsort(-scores[among], kind="stable")]


def classes_at(frozen: np.ndarray, among: np.ndarray, levels: Sequence[float]) -> Classes:
    """`frozen` has a row of scores, or the two of `nearness`; and `levels` has the cut-off of each."""
    if len(frozen) == 2:
        return classed(frozen, among, *levels)
    ranked = ranked_above(frozen[0], among, -np.inf)
    above = len(ranked_above(frozen[0], among, levels[0]))
    return Classes(ranked[:above], ranked[:0], ranked[above:])


def extended(frozen: np.ndarray, again: np.ndarray) -> np.ndarray:
    """`frozen`, with the documents that only `again` scores. No frozen score changes.

    A model that is fitted again has other idf, and perhaps other terms. So a new document takes the frozen score of
    the old ones that it ranks beside, and a cut-off keeps its depth.
    """
    whole = np.full((len(frozen), max(frozen.shape[1], again.shape[1])), -np.inf, np.float32)
    fresh = whole.copy()
    whole[:, : frozen.shape[1]], fresh[:, : again.shape[1]] = frozen, again
    old, new = np.isfinite(whole[0]) & np.isfinite(fresh[0]), ~np.isfinite(whole[0]) & np.isfinite(fresh[0])
    for kept, made in zip(whole, fresh, strict=True):
        kept[new] = np.interp(made[new], np.sort(made[old]), np.sort(kept[old])) if old.any() else made[new]
    return whole


def agreement(frozen: np.ndarray, again: np.ndarray, levels: Sequence[float]) -> float | None:
    """Of the documents that the frozen scores class as relevant, the share that `again` ranks as high."""
    size = min(frozen.shape[1], again.shape[1])
    both = np.flatnonzero(np.isfinite(frozen[0, :size]) & np.isfinite(again[0, :size]))
    if not len(taken := ranked_above(frozen[0], both, levels[0])):
        return None
    least = np.sort(again[0, both])[-len(taken)]
    return float((again[0, taken] >= least).mean())
