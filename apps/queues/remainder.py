from dataclasses import dataclass

from apps.documents.viewing import document_count
from apps.matters.models import User
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.queues.leases import ASKED, assignments, skips
from apps.queues.refill import numbers_without_text


@dataclass(frozen=True)
class Remainder:
    """What is still uncoded in a review, and why a queue can be empty before it is finished."""

    documents: int
    uncoded: int
    without_text: int
    asked: int
    skipped_by_you: int


def remainder_of(review: Review, user: User) -> Remainder:
    coded, documents = judgments_of(review).coded, document_count(review.matter)
    return Remainder(
        documents=documents,
        uncoded=documents - len(coded),
        without_text=len(numbers_without_text(review) - coded),
        asked=assignments(review).filter(state=ASKED).count(),
        skipped_by_you=skips(review, user).count(),
    )
