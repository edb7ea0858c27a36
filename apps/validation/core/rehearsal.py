"""A review under a certificate, with known answers for a reviewer. It draws and plans as a live one does."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from pyroaring import BitMap

from apps.validation.core.certificate import Draws, certified
from apps.validation.core.drawing import draw, happens
from apps.validation.core.schedule import Standing, plan

TARGET, CONFIDENCE = 0.8, 0.95

# Given the numbers read so far and a count, that many unread ones, best first.
Ranking = Callable[[np.ndarray, int], np.ndarray]


class Step(NamedTuple):
    read: np.ndarray  # Every number so far, in reading order.
    standing: Standing


def certified_review(
    ranking: Ranking,
    relevant: np.ndarray,
    *,
    batch: int,
    seed: str,
    target: float = TARGET,
    confidence: float = CONFIDENCE,
) -> Iterator[Step]:
    """A step after each batch. The last is the first at which the review may stop."""
    size = len(relevant)
    frame, order, drawn = BitMap(range(size)), np.empty(size, np.int64), np.zeros(size, bool)
    made = Draws(np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, bool), np.empty(size, bool))
    read = found = turns = 0
    standing = Standing(target, confidence, True, found, size, relevant[:0], made[:0], False)
    while not certified(standing.draws, found=found, unread=size - read, target=target, confidence=confidence):
        wanted, end = plan(standing), min(read + batch, size)
        for _ in range(sum(happens(seed, f"place {place}", wanted.share) for place in range(read, end))):
            number = draw(seed, turns + 1, frame)
            made.frame[turns], made.known[turns] = len(frame), found
            made.hit[turns], made.pilot[turns] = relevant[number], wanted.pilot
            frame.remove(number)
            order[read], drawn[read] = number, True
            read, turns, found = read + 1, turns + 1, found + int(relevant[number])
        if read < end:
            order[read:end] = ranked = ranking(order[:read], end - read)
            frame -= BitMap(ranked.tolist())
            read, found = end, found + int(relevant[ranked].sum())
        finds, draws = relevant[order[:read][~drawn[:read]]], made[:turns]
        standing = Standing(target, confidence, True, found, size - read, finds, draws, not draws.pilot.all())
        yield Step(order[:read], standing)


def in_order(order: np.ndarray) -> Ranking:
    """A ranking that learns nothing."""

    def ranking(read: np.ndarray, count: int) -> np.ndarray:
        best = order[: len(read) + count]
        return best[np.isin(best, read, invert=True, kind="table")][:count]

    return ranking
