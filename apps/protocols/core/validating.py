"""What one sample of the unread says of a review that accepted some of them as predicted."""

from collections.abc import Sequence
from typing import NamedTuple

from pyroaring import AbstractBitMap

from apps.validation.core.intervals import Interval, count_interval


class Part(NamedTuple):
    documents: int
    sampled: int
    relevant: int  # Of those sampled.
    total: Interval  # Relevant among all its documents.


class Validation(NamedTuple):
    accepted: Part
    left: Part  # The null set.
    recall: Interval | None  # Of what was read as relevant and what was accepted, together.
    precision: Interval | None  # Of what was accepted.


def validate(
    answers: Sequence[tuple[int, bool]],
    accepted: AbstractBitMap,
    *,
    frame: int,
    accepted_in_frame: int,
    found: int,
    confidence: float,
) -> Validation:
    """However the sample falls between the two parts, it is a simple random one of each.

    Recall needs both counts, so where both parts have documents each interval takes half of the risk (Bonferroni).
    """
    level = (1 + confidence) / 2 if 0 < accepted_in_frame < frame else confidence

    def part(documents: int, is_accepted: bool) -> Part:
        own = [relevant for number, relevant in answers if (number in accepted) == is_accepted]
        if not own:  # Of the accepted, the estimate then counts none; of the rest, all.
            return Part(documents, 0, 0, Interval(0, 0 if is_accepted else documents, documents))
        total = count_interval(hits=sum(own), sample=len(own), frame=documents, confidence=level)
        return Part(documents, len(own), sum(own), total)

    taken, left = part(accepted_in_frame, True), part(frame - accepted_in_frame, False)
    pairs = [(found + have, missed) for have, missed in zip(taken.total, reversed(left.total), strict=True)]
    recall = Interval(*(have / (have + missed) if have else 0 for have, missed in pairs)) if pairs[1][0] else None
    precision = Interval(*(count / taken.documents for count in taken.total)) if taken.sampled else None
    return Validation(taken, left, recall, precision)
