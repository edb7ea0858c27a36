"""How soon a set of documents shows its topics: in a given order, and in random ones (Roitblat, "Probably
Reasonable Search in eDiscovery").

`topics` has a row for each document, with its distinct topics and then NONE. `steps` are numbers of documents.
"""

import numpy as np

from apps.analytics.core.topics import NONE

SHUFFLES, SEED = 200, 0
BAND = 0.95
POINTS = 60


def steps_to(documents: int) -> np.ndarray:
    """Close together at first, where the curve is steep."""
    spread = np.r_[np.linspace(0, documents, POINTS + 1), np.geomspace(1, max(documents, 1), POINTS)]
    return np.unique(spread.round().astype(np.int64).clip(max=documents))


def holders(topics: np.ndarray, count: int = 0) -> np.ndarray:
    """How many documents have each topic."""
    return np.bincount(topics[topics != NONE], minlength=count)


def first_seen(topics: np.ndarray) -> np.ndarray:
    """For each topic that occurs, how many documents it takes to meet it. In ascending order."""
    rows, places = np.nonzero(topics != NONE)
    return np.sort(rows[np.unique(topics[rows, places], return_index=True)[1]]) + 1


def seen_by(topics: np.ndarray, steps: np.ndarray) -> np.ndarray:
    return first_seen(topics).searchsorted(steps, "right")


def shuffled(topics: np.ndarray, steps: np.ndarray, shuffles: int = SHUFFLES, seed: int = SEED) -> np.ndarray:
    """`seen_by` in random orders of the same documents, a row for each."""
    rows, places = np.nonzero(topics != NONE)
    order = np.argsort(topics[rows, places], kind="stable")
    starts, rows = np.unique(topics[rows, places][order], return_index=True)[1], rows[order]
    random, curves = np.random.default_rng(seed), np.zeros((shuffles, len(steps)), np.int64)
    for curve in curves if len(rows) else ():
        # Documents are in the order of random keys. Only those up to the last new topic have to be sorted.
        keys = random.random(len(topics))
        firsts = np.sort(np.minimum.reduceat(keys.take(rows), starts))
        curve[:] = np.sort(keys.compress(keys < firsts[-1])).searchsorted(firsts).searchsorted(steps)
    return curves


def band_of(curves: np.ndarray) -> np.ndarray:
    """Two rows, between which at least BAND of the curves lie at each step."""
    outside = int(len(curves) * (1 - BAND) / 2)
    return np.sort(curves, axis=0)[[outside, -1 - outside]]


def expected(topics: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The mean over all orders. A topic that m of N documents have is not in n of them with C(N - m, n) / C(N, n)."""
    total, others = len(topics), len(topics) - holders(topics)[:, None]
    factorials = np.r_[0, np.log(np.arange(1, total + 1)).cumsum()]
    logs = factorials[others] - factorials[(others - steps).clip(min=0)] - factorials[total] + factorials[total - steps]
    return (1 - np.exp(np.where(steps <= others, logs, -np.inf)))[others[:, 0] < total].sum(axis=0).clip(min=0)


def lone_share(topics: np.ndarray) -> float:
    """The share of the documents with a topic that no other has: how often one more like them brings a new one."""
    lone = np.flatnonzero(holders(topics) == 1)
    return float(np.isin(topics, lone).any(axis=1).mean()) if len(topics) else 0.0
