"""The sample-size calculator."""

from dataclasses import dataclass

from apps.validation.core.intervals import Interval, share_interval
from apps.validation.core.samples import estimate, sample_size

CONFIDENCES = (0.8, 0.9, 0.95, 0.99)
LEAST_MARGIN, MOST_MARGIN = 0.001, 0.5
LEAST_EXPECTED = 0.0001
FEWEST_EXPECTED = 5
MAX_POPULATION = 1_000_000_000


@dataclass(frozen=True)
class Plan:
    size: int
    relevant: int  # If the sample turns out as expected; and so are the intervals.
    share: Interval
    recall: Interval | None  # Of a search or ranking that finds 80% of those.
    warning: str


def plan_sample(*, margin: float, confidence: float, population: int | None = None, expected: float = 0.5) -> Plan:
    size = sample_size(margin=margin, confidence=confidence, population=population, expected=expected)
    relevant = round(size * expected)
    if population:
        share = estimate(relevant=relevant, sample=size, frame=population, confidence=confidence).share
    else:
        share = share_interval(hits=relevant, trials=size, confidence=confidence)
    recall = share_interval(hits=round(relevant * 0.8), trials=relevant, confidence=confidence) if relevant else None
    warning = ""
    if size * min(expected, 1 - expected) < FEWEST_EXPECTED and size != population:
        warning = (
            f"Such a sample would hold under {FEWEST_EXPECTED} documents of the rarer kind: too few for the normal "
            "approximation, so the margin is not to be relied on. Ask for a narrower one."
        )
    return Plan(size, relevant, share, recall, warning)
