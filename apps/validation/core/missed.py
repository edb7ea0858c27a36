"""What might the missed documents add? After Roitblat, "Probably Reasonable Search in eDiscovery".

It treats the documents found as a random sample of the relevant ones, which a ranked review's are not.
"""

import math
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Missed:
    """Of a topic that none of the documents found has."""

    recall: float
    prevalence: float  # At most this share of the relevant documents have it.
    missed: float  # Relevant documents, of any topic.
    among_missed: float  # The chance that one of them has it, if it is that common.
    unseen_and_among_missed: float


def what_was_missed(*, found: int, recall: float, confidence: float) -> Missed:
    if not (found >= 1 and 0 < recall <= 1 and 0 < confidence < 1):
        raise ValueError("It takes a document found, a recall above 0, and a confidence between 0 and 1.")
    log_absent = math.log1p(-confidence) / found  # Of the chance that one relevant document lacks the topic.
    missed = found * (1 - recall) / recall
    among = abs(math.expm1(log_absent * missed))
    return Missed(recall, -math.expm1(log_absent), missed, among, (1 - confidence) * among)


def draws_to_see_all(weights: np.ndarray) -> float:
    """The coupon collector's mean count of draws, where each kind turns up in proportion to its weight.

    It is the integral over t of 1 − ∏(1 − exp(−p·t)), which is smooth in log t and so needs few points.
    """
    shares, start = weights / weights.sum(), 1e-6
    logs = np.linspace(math.log(start), math.log(50 / shares.min()), 600)
    times = np.exp(logs)
    unfinished = 1 - (-np.expm1(-times[:, None] * shares)).prod(axis=1)
    return start + float(np.trapezoid(unfinished * times, logs))
