"""What a reading order achieved. Everything follows from the places at which the relevant documents were read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

RECALLS = (0.75, 0.8, 0.9, 0.95)
EFFORTS = (1, 2.3, 4)  # Documents read for each relevant one that there is.
HEADLINE_RECALL, HEADLINE_EFFORT = 0.8, 2.3


@dataclass(frozen=True)
class Spread:
    """Over the repeats of a run."""

    mean: float
    low: float
    high: float


def finds_in(order: np.ndarray, relevant: np.ndarray) -> np.ndarray:
    """How many documents had been read as each relevant one was."""
    return np.flatnonzero(relevant[order]) + 1


def needed_for(recall: float, relevant: int) -> int:
    # Less a trifle, since 0.55 * 100 is a little over 55 in floating point.
    return max(math.ceil(recall * relevant - 1e-9), 1)


def reading_for(effort: float, relevant: int, documents: int) -> int:
    return min(round(effort * relevant), documents)


def reading_to(recall: float, repeats: Sequence[np.ndarray], relevant: int) -> Spread | None:
    """None unless every repeat gets there: a mean of only the lucky ones would flatter."""
    needed = needed_for(recall, relevant)
    if any(len(finds) < needed for finds in repeats):
        return None
    return spread_of([finds[needed - 1] for finds in repeats])


def recall_after(read: int, repeats: Sequence[np.ndarray], relevant: int) -> Spread:
    return spread_of([finds.searchsorted(read, "right") / relevant for finds in repeats])


def spread_of(values: Sequence[float]) -> Spread:
    low, high = float(min(values)), float(max(values))
    return Spread(min(max(float(np.mean(values)), low), high), low, high)
