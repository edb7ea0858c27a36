"""How much reading is left. A forecast only: the certificate alone says when a review may stop."""

import math
from dataclasses import dataclass

import numpy as np

from apps.validation.core.certificate import log_likelihood
from apps.validation.core.intervals import Interval
from apps.validation.core.schedule import Standing

LEAST_FOUND = 10
LEAST_READ = 20
SLOPE = 8.0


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
    """The scores are the newest round's, in any order; -inf cannot be ranked. None if it is too soon to say."""
    found, unread = standing.found, standing.unread
    ranked, read = np.sort(unread_scores[np.isfinite(unread_scores)]), read_scores[np.isfinite(read_scores)]
    if found < LEAST_FOUND or len(standing.finds) < LEAST_READ or not (unread and len(ranked) and len(read)):
        return None
    depths = np.unique(np.r_[0, np.geomspace(1, unread, 120).round()])
    scores = ranked[::-1][depths[:-1].astype(int).clip(max=len(ranked) - 1)]
    bulk = ranked[len(ranked) // 2]
    heights = (scores - bulk) / max(np.quantile(read, 0.9) - bulk, 1e-6)
    shifts = np.linspace(-3, 3, 41)
    odds = np.exp((SLOPE * (heights - 0.8) + shifts[:, None]).clip(-30, 30))
    gains = np.c_[np.zeros(len(shifts)), (odds / (1 + odds) * np.diff(depths)).cumsum(axis=1)]
    left = gains[:, -1]
    belief = -(shifts**2) / 2 + np.nan_to_num(log_likelihood(standing.draws, found + left), neginf=-1e9)
    weights = np.exp(belief - belief.max())

    def spread(values: np.ndarray) -> Interval:
        order = values.argsort()
        return Interval(*np.interp([0.1, 0.5, 0.9], weights[order].cumsum() / weights.sum(), values[order]).round())

    def depth_for(recall: float) -> np.ndarray:
        return np.array([np.interp(recall * (found + gain[-1]) - found, gain, depths) for gain in gains])

    supposed, missed = (found + gains) * (1 / standing.target - 1) + 0.5, (left[:, None] - gains).clip(min=1e-9)
    rate = np.where(supposed > missed, supposed - missed - missed * np.log(supposed / missed), 0).clip(min=1e-9)
    costs = depths - (unread - depths) * np.expm1(math.log((1 - standing.confidence) / 4) / rate)
    first = math.floor(100 * found / (found + spread(left).estimate)) + 1
    points = (Point(n / 100, spread(depth_for(n / 100) - depth_for((n - 1) / 100))) for n in range(first, 100))
    return Forecast(spread(left), spread(costs.min(axis=1)), spread(depth_for(standing.target)), tuple(points))
