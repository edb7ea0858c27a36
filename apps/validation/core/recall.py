"""The figures that follow from a tally: the bound, the estimates with their ranges, and what certifying will cost."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from apps.validation.core.certificate import GRID, Draws, certified, fewest_short_of, likeliest_relevant, most_relevant
from apps.validation.core.evidence import Tally
from apps.validation.core.intervals import Interval
from apps.validation.core.schedule import Plan, Standing, plan

ODDS = np.array([1.25, 1.6, 2.5, 5, 20])[:, None]  # The bets behind a range. Like GRID, they never change.
FEWEST_MISSES = 20  # With fewer draws than this and no hit, an estimate of 100% would mean nothing.
FEWEST_READ = 50  # Before a warning.
POINTS = 100


class Point(NamedTuple):
    """Recall when `read` documents had been read, by all that is known now."""

    read: int
    low: float
    estimate: float
    high: float


class Costly(NamedTuple):
    """There are so few relevant documents that draws save little or nothing over reading the rest."""

    relevant: int  # About how many there are in all.
    richness: float
    by_richness: int  # The draws that this richness calls for. It is at least `unread`.
    draws: int  # Fewer, since each draw also shrinks the frame; and only if none is a hit.
    unread: int


@dataclass(frozen=True, kw_only=True)
class Recall:
    """A figure is None until there is evidence for it."""

    documents: int
    read: int
    unread: int
    found: int
    vouched: int = 0  # Of those read, the ones that were imported and vouched for.
    most_relevant: int | None = None  # R⁺
    bound: float | None = None
    may_stop: bool = False
    estimate: float | None = None
    relevant: Interval | None = None  # In the whole scope. Each end holds with the certificate's confidence.
    series: tuple[Point, ...] = ()
    draws_needed: int | None = None
    costly: Costly | None = None

    @property
    def richness(self) -> Interval | None:
        return self.relevant and Interval(*(count / self.documents for count in self.relevant))

    @property
    def left(self) -> Interval | None:
        """Relevant documents not yet found."""
        return self.relevant and Interval(*(count - self.found for count in self.relevant))


def counts_of(tally: Tally) -> dict[str, Any]:
    counts = {name: getattr(tally, name) for name in ("documents", "unread", "found", "vouched")}
    return counts | {"read": len(tally.relevant)}


def plan_for(tally: Tally, *, target: float, confidence: float, complete: bool) -> Plan:
    finds = tally.relevant[~tally.was_drawn]
    return plan(Standing(target, confidence, complete, tally.found, tally.unread, finds, tally.draws, tally.certifying))


def is_certified(tally: Tally, *, target: float, confidence: float) -> bool:
    terms = {"found": tally.found, "unread": tally.unread}
    return bool(len(tally.relevant)) and certified(tally.draws, **terms, target=target, confidence=confidence)


def recall_of(tally: Tally, *, target: float, confidence: float, complete: bool) -> Recall:
    draws, found, unread = tally.draws, tally.found, tally.unread
    may_stop = is_certified(tally, target=target, confidence=confidence)
    figures: dict[str, Any] = {"may_stop": may_stop}
    most = likeliest = None
    if may_stop or len(draws.counted):
        most = most_relevant(draws, found=found, unread=unread, confidence=confidence)
        figures |= {"most_relevant": most, "bound": found / most if most else 1.0}
    if may_stop or draws.hit.any() or len(draws) >= FEWEST_MISSES:
        low, high = relevant_range(draws, found=found, unread=unread, confidence=confidence)
        high = high if most is None else most
        likeliest = min(likeliest_relevant(draws, found=found, unread=unread), high)
        relevant = Interval(min(low, likeliest), likeliest, high)
        estimate = found / likeliest if likeliest else 1.0 if may_stop else None
        figures |= {"relevant": relevant, "estimate": estimate, "series": _series(tally.relevant, relevant)}
    if may_stop:
        figures["draws_needed"] = 0
    else:
        figures["draws_needed"] = plan_for(tally, target=target, confidence=confidence, complete=complete).draws_needed
        figures["costly"] = costly(tally, likeliest or 0, target=target, confidence=confidence)
    return Recall(**counts_of(tally), **figures)


def relevant_range(draws: Draws, *, found: int, unread: int, confidence: float) -> tuple[int, int]:
    """From all the draws, the pilot's too. Like the bound, each end holds however often anyone looks."""
    hits, possible = int(draws.hit.sum()), range(found, found + unread + 1)

    def ruled_out(relevant: int, odds: np.ndarray) -> bool:
        # A hit multiplies the stake by the odds, and every draw divides it by what that is worth on average.
        stakes = hits * np.log(odds[:, 0]) - np.log1p((odds - 1) * draws.chances(relevant)).sum(axis=1)
        return bool(np.logaddexp.reduce(stakes) >= math.log(len(odds) / (1 - confidence)))

    low = bisect_left(possible, True, key=lambda relevant: not ruled_out(relevant, ODDS))
    high = bisect_left(possible, True, key=lambda relevant: ruled_out(relevant, 1 / ODDS)) - 1
    return found + min(low, unread), found + max(high, 0)


def costly(tally: Tally, estimate: int, *, target: float, confidence: float) -> Costly | None:
    read, unread = len(tally.relevant), tally.unread
    if read < FEWEST_READ or not unread:
        return None
    # The ranked queue is credited with as many again as the latter half of the reading found.
    relevant = max(estimate, tally.found + int(tally.relevant[read // 2 :].sum()))
    # With no hit, draws must be this many times as many as would hold one missed document on average.
    steps = np.arange(0, 20, 0.01)
    times = steps[(np.exp((1 - GRID[:, None]) * steps).mean(axis=0) >= 1 / (1 - confidence)).argmax()]
    frames = times / (fewest_short_of(target, relevant) - relevant)
    if frames < 1:
        return None
    draws = math.ceil(unread * -math.expm1(-frames))
    return Costly(relevant, relevant / tally.documents, math.ceil(unread * frames), draws, unread)


def _series(relevant: np.ndarray, total: Interval) -> tuple[Point, ...]:
    if not total.estimate:
        return ()
    found, reads = np.append(0, relevant.cumsum()), np.unique(np.linspace(0, len(relevant), POINTS + 1).round())
    counts = (total.high, total.estimate, max(total.low, 1))
    return tuple(Point(read, *(int(found[read]) / count for count in counts)) for read in reads.astype(int).tolist())
