"""How much reading is left. A forecast only: the certificate alone says when a review may stop."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from apps.validation.core.certificate import GRID, certified, miss_factor
from apps.validation.core.futures import Futures, futures_of, in_runs
from apps.validation.core.intervals import Interval
from apps.validation.core.schedule import Standing

LEAST_FOUND = 10
LEAST_READ = 20
BELIEF = 0.8  # The share of the futures, by weight, that a range holds.
WIDEST = 4  # The ratio of the ends of the range for certifying. Nobody could budget by a wider one.
PACE_SPREAD = 0.2  # The error in the logarithm of the reading that one future takes.
RANKED_COST = 1.2  # Draws go on during ranked reading, and the schedule cannot know the best moment to turn to them.

_QUANTILES = np.array([(1 - BELIEF) / 2, 0.5, (1 + BELIEF) / 2])
_LUCK = np.array([NormalDist().inv_cdf((slot + 0.5) / 9) for slot in range(9)])  # Equally likely.
_HITS = np.array([0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 30, 50, 100])  # Relevant draws still to come.
_PACE = np.exp(PACE_SPREAD * _LUCK)


@dataclass(frozen=True)
class Point:
    recall: float  # A whole number of hundredths.
    documents: Interval  # To read in ranked order, from one point less to this one.


@dataclass(frozen=True)
class Forecast:
    """Every interval is a count of documents, in whole numbers: a judgement, and no confidence bound."""

    left: Interval  # Relevant and unread.
    to_certify: Interval  # To read, draws included, until the certificate says that the review may stop.
    to_target: Interval  # To read in ranked order until recall is truly at the target.
    points: tuple[Point, ...]  # From the next point above the estimated recall up to 99%.


def forecast(standing: Standing, *, unread_scores: np.ndarray, read_scores: np.ndarray) -> Forecast | None:
    """The scores are the newest round's, in any order; -inf cannot be ranked. None if it is too soon to say.

    It supposes that the collection is complete, whatever the standing says.
    """
    found, unread = standing.found, standing.unread
    if not unread:
        nothing = Interval(0, 0, 0)
        return Forecast(nothing, nothing, nothing, ()) if found else None
    scored = np.isfinite(unread_scores).any() and np.isfinite(read_scores).any()
    if found < LEAST_FOUND or len(standing.finds) < LEAST_READ or not scored:
        return None
    futures = futures_of(standing, unread_scores, read_scores)
    to_target = futures.reading_for(standing.target * (found + futures.left[:, None]) - found)
    return Forecast(
        left=_range(futures.left[:, None], futures.weights),
        to_certify=_to_certify(standing, futures),
        to_target=_range((to_target * _PACE).clip(max=unread), futures.weights),
        points=tuple(_points(standing, futures)),
    )


def _points(standing: Standing, futures: Futures) -> Iterator[Point]:
    """Each is priced in those futures in which it is still to come."""
    found, relevant = standing.found, standing.found + futures.left[:, None]
    middle = _quantiles(futures.left[:, None], futures.weights)[1]
    recalls = np.arange(math.floor(100 * found / (found + middle)), 100) / 100
    wanted = (recalls * relevant - found).clip(min=0)
    gained, read = np.diff(wanted), np.diff(futures.reading_for(wanted))
    costs = read / gained.clip(min=1e-12) * relevant / 100  # Of a whole point, though part may be found already.
    for recall, cost, ahead in zip(recalls[1:].tolist(), costs.T, gained.T > 0, strict=True):
        if ahead.any():
            yield Point(recall, _range((cost[ahead, None] * _PACE).clip(max=standing.unread), futures.weights[ahead]))


def _to_certify(standing: Standing, futures: Futures) -> Interval:
    """In each future, read by rank to the depth at which that reading and the draws then needed are least in all."""
    found, unread, target = standing.found, standing.unread, standing.target
    if certified(standing.draws, found=found, unread=unread, target=target, confidence=standing.confidence):
        return Interval(0, 0, 0)
    depths, gains = futures.depths[::2, None], futures.gains[:, ::2]
    drawn = (unread - depths) * _share_to_draw(standing, found + gains, futures.left[:, None] - gains)
    # Once the unread are few enough, the target is met even if every one of them is relevant.
    most = np.maximum(unread - (found + gains[..., None]) * (1 / target - 1), depths).min(axis=1)
    reading = np.minimum(RANKED_COST * depths + drawn, most[:, None])
    # The schedule cannot foresee its luck in choosing the depth, but it does read on by rank after bad luck.
    foreseen, blind = reading.min(axis=1), reading[np.arange(len(gains)), reading.mean(axis=2).argmin(axis=1)]
    outcomes = ((foreseen + blind)[..., None] / 2 * _PACE[1::3]).reshape(len(gains), -1)
    return _narrowed(_range(np.minimum(outcomes, most).clip(min=1), futures.weights))


def _narrowed(wide: Interval) -> Interval:
    """Both ends are drawn in by the same share of their logarithms."""
    low, estimate, high = wide
    if high <= WIDEST * low:
        return wide
    low = math.ceil(estimate * (low / estimate) ** math.log(WIDEST, high / low))
    return Interval(low, estimate, min(high, WIDEST * low))


def _share_to_draw(standing: Standing, found: np.ndarray, left: np.ndarray) -> np.ndarray:
    """Of the unread, for the draws to certify. The last axis is luck, from best to worst.

    Each count of further hits sets how many draws it takes. They certify if no more hits than that come in them.
    """
    short = found / standing.target + 0.5
    needed = _winnings_needed(standing, short) / (short - found)[..., None]
    shares = -np.expm1(-needed)
    # The chance of so few hits, as a normal deviate: Wilson and Hilferty's approximation to Poisson's law.
    variance = 1 / (9 * (_HITS + 1))
    deviates = (1 - variance - np.cbrt(left[..., None] * shares / (_HITS + 1))) / np.sqrt(variance)
    deviates = np.maximum.accumulate(deviates, axis=-1)
    hits = np.stack([(deviates < luck).argmin(axis=-1) for luck in _LUCK], axis=-1)
    return np.where(deviates[..., -1:] < _LUCK, 1, np.take_along_axis(shares, hits, axis=-1))


def _winnings_needed(standing: Standing, short: np.ndarray) -> np.ndarray:
    """To rule out each count, what the chances of a hit under it must add up to. The last axis is further hits."""
    draws, theta = standing.draws.counted, GRID[:, None, None]
    # What the draws so far have won is smooth in the count, so a few counts will do for all.
    counts = short.min() - 1 + np.geomspace(1, short.max() - short.min() + 2, 48)
    sizes, frame, known = in_runs(draws[~draws.hit])
    chance = ((counts[:, None] - known) / frame).clip(0, 1 - 1e-9)
    won = (np.log(miss_factor(theta, chance)) @ sizes)[..., None]
    won = won + (draws.hit.sum() + _HITS) * np.log(theta.clip(min=1e-300))
    # Newton's method on the logarithm of the mean stake, from where the best bet would do it alone.
    goal = math.log(len(GRID) / (1 - standing.confidence))
    needed = ((goal - won) / (1 - theta)).min(axis=0)
    for _ in range(2):
        stakes = np.exp(won + (1 - theta) * needed - goal)
        needed -= np.log(stakes.sum(axis=0)) * stakes.sum(axis=0) / ((1 - theta) * stakes).sum(axis=0)
    return needed.clip(min=0)[np.searchsorted(counts, short, side="right").clip(min=1) - 1]


def _range(values: np.ndarray, weights: np.ndarray) -> Interval:
    return Interval(*map(round, _quantiles(values, weights).tolist()))


def _quantiles(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`values` has a row for each future, of outcomes that are equally likely in it."""
    order = values.argsort(axis=None)
    shares = weights[order // values.shape[1]] / weights.sum() / values.shape[1]
    return np.interp(_QUANTILES, shares.cumsum() - shares / 2, values.ravel()[order])
