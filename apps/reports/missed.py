"""What might the missed documents add? The calculator, filled in from a review's own figures."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from apps.matters.core.rounding import about, at_most, chosen, counted, percent
from apps.matters.errors import Refusal
from apps.modeling.models import Review
from apps.reports.verdict import has_estimate
from apps.validation.certificates.standing import certificate_status
from apps.validation.core.missed import Missed, draws_to_see_all, what_was_missed

TOPICS, MOST_TOPICS = 100, 2000
MOST_FOUND = 10**9
LEAST_RECALL = 0.001
LEAST_CONFIDENCE, MOST_CONFIDENCE = 0.5, 0.9999
RECALLS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
CAVEAT = (
    "This treats the documents found as a random sample of the relevant ones, which a ranked review's are not. "
    "A ranking finds what resembles its earlier finds, so a topic unlike them is likelier to be missed than this says."
)


class Basis(StrEnum):
    """Where the recall comes from."""

    BOUND = "bound"
    ESTIMATE = "estimate"
    TARGET = "target"
    GIVEN = "given"


@dataclass(frozen=True)
class Inputs:
    found: int
    recall: float
    confidence: float
    topics: int
    basis: Basis


@dataclass(frozen=True)
class Calculation(Inputs):
    sentence: str
    result: Missed
    by_recall: list[Missed]
    to_see_even_topics: float  # The relevant documents that it takes, on average, to see every topic.
    to_see_uneven_topics: float  # Where the k-th commonest is 1/k as common as the first.
    caveat: str = CAVEAT


def own_inputs(review: Review) -> Inputs:
    """The most cautious recall that there is evidence for, rounded down. Without any, the target is supposed."""
    status = certificate_status(review)
    known = {Basis.BOUND: status.bound, Basis.ESTIMATE: status.estimate if has_estimate(status) else None}
    for basis, recall in known.items():
        if recall and recall >= LEAST_RECALL:
            return Inputs(status.found, math.floor(round(recall * 1000, 9)) / 1000, status.confidence, TOPICS, basis)
    return Inputs(status.found, status.target, status.confidence, TOPICS, Basis.TARGET)


def calculate(
    own: Inputs,
    *,
    found: int | None = None,
    recall: float | None = None,
    confidence: float | None = None,
    topics: int | None = None,
) -> Calculation:
    """Whatever is not given is the review's own."""
    basis = own.basis if recall is None or math.isclose(recall, own.recall) else Basis.GIVEN
    found, recall, topics = found or own.found, recall or own.recall, topics or own.topics
    confidence = confidence or own.confidence
    if not found:
        raise Refusal("This review has found nothing yet. Give a number of documents found.")
    rows = {r: what_was_missed(found=found, recall=r, confidence=confidence) for r in sorted({*RECALLS, recall})}
    return Calculation(
        **vars(Inputs(found, recall, confidence, topics, basis)),
        sentence=_sentence(found, rows[recall]),
        result=rows[recall],
        by_recall=list(rows.values()),
        to_see_even_topics=draws_to_see_all(np.ones(topics)),
        to_see_uneven_topics=draws_to_see_all(1 / np.arange(1, topics + 1)),
    )


def _sentence(found: int, result: Missed) -> str:
    supposing = f"With {counted(found, 'relevant document')} found and recall of {chosen(result.recall)}"
    if not result.missed:
        return f"{supposing}, none was missed, so there is nothing to add."
    return (
        f"{supposing}, about {about(result.missed)} {'was' if about(result.missed) == '1' else 'were'} missed. "
        f"Take a topic that {at_most(result.prevalence)} of the relevant documents have: the chance that it is "
        f"in none of those found, yet in one of those missed, is about {percent(result.unseen_and_among_missed)}."
    )
