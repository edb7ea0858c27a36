"""How much reading is left. A forecast only: the certificate alone says when a review may stop."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from apps.validation.core.certificate import GRID, certified
from apps.validation.core.futures import Futures, futures_of, in_runs
from apps.validation.core.intervals import Interval
from apps.validation.core.schedule import Standing

LEAST_FOUND = 10
LEAST_READ = 20
BELIEF = 0.8  # The share of the futures, by weight, that a range holds.
PACE_SPREAD = 0.2  # Of the logarithm of the ranked reading that a future takes.
DRAW_SPREAD = 0.3  # Of the logarithm of the draws that it takes.
DRAW_COST = 0.75  # Draws stop at the first lucky run, and find documents too: fewer do than their mean gain implies.
RANKED_COST = 1.2  # Draws go on during ranked reading, and the schedule cannot know the best moment to turn to them.

_QUANTILES = np.array([(1 - BELIEF) / 2, 0.5, (1 + BELIEF) / 2])
_LUCK = np.array([NormalDist().inv_cdf((slot + 0.5) / 9) for slot in range(9)])  # Equally likely.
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
        if futures.weights[ahead].any():
            yield Point(recall, _range((cost[ahead, None] * _PACE).clip(max=standing.unread), futures.weights[ahead]))


def _to_certify(standing: Standing, futures: Futures) -> Interval:
    """In each future, read by rank to the depth at which that reading and the draws then needed are least in all."""
    found, unread, target = standing.found, standing.unread, standing.target
    if certified(standing.draws, found=found, unread=unread, target=target, confidence=standing.confidence):
        return Interval(0, 0, 0)
    depths, gains = futures.depths, futures.gains
    frames = DRAW_COST * _frames_to_draw(standing, found + gains, futures.left[:, None] - gains)
    # With this few unread, the target is met even if every one of them is relevant.
    spare = (found + gains) * (1 / target - 1)
    best = np.minimum(depths - (unread - depths) * np.expm1(-frames), np.maximum(unread - spare, depths)).argmin(axis=1)
    rows = np.arange(len(best))
    depth, frames, spare = depths[best, None], frames[rows, best, None], spare[rows, best, None]
    drawn = (unread - depth) * -np.expm1(-frames * np.exp(DRAW_SPREAD * _LUCK))
    reading = np.minimum(RANKED_COST * depth * _PACE + drawn, np.maximum(unread - spare, depth))
    return _range(reading.clip(min=1), futures.weights)


def _frames_to_draw(standing: Standing, found: np.ndarray, left: np.ndarray) -> np.ndarray:
    """The draws that would certify on average, were they put back, as a multiple of the documents then unread."""
    short, draws = found / standing.target + 0.5, standing.draws.counted
    # What the misses so far have won is smooth in the count to be ruled out, so a few counts will do for all.
    counts = np.geomspace(short.min(), short.max() + 1, 32)
    sizes, frame, known = in_runs(draws[~draws.hit])
    chance = ((counts[:, None] - known) / frame).clip(0, 1 - 1e-9)
    hits, frames = int(draws.hit.sum()), np.full(short.shape, np.inf)
    for theta in np.unique(GRID[GRID > 0] if hits else GRID):
        # A hit ends the boldest bet, but it may well not come: it is priced as a heavy loss.
        loss = math.log(max(theta, 0.02))
        won = np.interp(short, counts, np.log((1 - theta * chance) / (1 - chance)) @ sizes) + hits * loss
        # About a quarter of the bets do as well as the best.
        wanted = (math.log(4 / (1 - standing.confidence)) - won).clip(min=0.1)
        rate = (1 - theta) * (short - found) + left * loss
        frames = np.minimum(frames, wanted / rate.clip(min=1e-9))
    return frames


def _range(values: np.ndarray, weights: np.ndarray) -> Interval:
    return Interval(*map(round, _quantiles(values, weights).tolist()))


def _quantiles(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`values` has a row for each future, of outcomes that are equally likely in it."""
    order = values.argsort(axis=None)
    shares = weights[order // values.shape[1]] / weights.sum() / values.shape[1]
    return np.interp(_QUANTILES, shares.cumsum() - shares / 2, values.ravel()[order])
