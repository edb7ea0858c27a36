"""How well scores tell relevant documents from the rest, and how far two rankings agree."""

from typing import NamedTuple

import numpy as np


class Performance(NamedTuple):
    """All but the first take a score above the boundary as a call of relevant."""

    auc: float  # The chance that a relevant document outscores one that is not. A tie is half.
    recall: float
    precision: float | None
    f1: float


def performance(scores: np.ndarray, relevant: np.ndarray) -> Performance:
    """There must be documents of both kinds."""
    from sklearn.metrics import roc_auc_score

    called, yeses = scores > 0, int(relevant.sum())
    calls, hits = int(called.sum()), int((called & relevant).sum())
    auc = float(roc_auc_score(relevant, scores))
    return Performance(auc, hits / yeses, hits / calls if calls else None, 2 * hits / (calls + yeses))


class Mover(NamedTuple):
    number: int
    first: int  # Its rank in each.
    second: int


class Movement(NamedTuple):
    documents: int
    correlation: float | None  # Spearman's. None if either ranking is one long tie.
    rose: int  # Across the boundary.
    fell: int
    shared: list[tuple[int, int]]  # (n, how many of the first's top n are among the second's)
    risers: list[Mover]
    fallers: list[Mover]


def movement(numbers: np.ndarray, first: np.ndarray, second: np.ndarray, most: int) -> Movement:
    """Of the documents `numbers`, in ascending order, given their scores in each ranking.

    Movers go by the ratio of their ranks: from 900th to 9th matters more than from 90,000th to 80,000th.
    """
    from scipy.stats import spearmanr

    before, after = _ranks(first), _ranks(second)
    varied = len(numbers) > 1 and np.ptp(first) > 0 and np.ptp(second) > 0
    gains = np.log(before / after)
    order = np.argsort(-gains, kind="stable")

    def movers(places: np.ndarray) -> list[Mover]:
        return [Mover(int(numbers[place]), int(before[place]), int(after[place])) for place in places[:most]]

    return Movement(
        documents=len(numbers),
        correlation=float(spearmanr(first, second).statistic) if varied else None,
        rose=int(((first <= 0) & (second > 0)).sum()),
        fell=int(((first > 0) & (second <= 0)).sum()),
        shared=[(n, int((np.maximum(before, after) <= n).sum())) for n in (10, 100, 1000, 10_000) if n < len(numbers)],
        risers=movers(order[gains[order] > 0]),
        fallers=movers(order[gains[order] < 0][::-1]),
    )


def _ranks(scores: np.ndarray) -> np.ndarray:
    """From 1. Ties go by number, as in a queue."""
    ranks = np.empty(len(scores), np.int64)
    ranks[np.argsort(-scores, kind="stable")] = np.arange(1, len(scores) + 1)
    return ranks
