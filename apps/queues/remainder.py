from dataclasses import dataclass

from pyroaring import BitMap

from apps.documents.numbers import numbers_for_review
from apps.matters.models import User
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.modeling.orders import ordered_documents
from apps.modeling.scopes import count_in_scope, within_scope
from apps.queues.leases import ASKED, assignments, skips
from apps.queues.refill import numbers_without_text
from apps.queues.steering import steering


@dataclass(frozen=True)
class Remainder:
    """What is still uncoded in a review's scope, and why a queue can be empty before it is finished."""

    documents: int
    uncoded: int
    without_text: int
    unranked: int  # With text, but left out by the ranking that stands in for the model's.
    asked: int
    skipped_by_you: int
    awaited: str  # What the protocol waits for, if that is why.


def remainder_of(review: Review, user: User) -> Remainder:
    coded, documents = within_scope(review, judgments_of(review).coded), count_in_scope(review)
    without_text, unranked = numbers_without_text(review) - coded, 0
    if (ordered := ordered_documents(review)) is not None:
        unranked = len(within_scope(review, numbers_for_review(review.matter)) - ordered - coded - without_text)
    asked, skipped = (
        within_scope(review, BitMap(rows.values_list("number", flat=True)))
        for rows in (assignments(review).filter(state=ASKED), skips(review, user))
    )
    return Remainder(
        documents=documents,
        uncoded=documents - len(coded),
        without_text=len(without_text),
        unranked=unranked,
        asked=len(asked),
        skipped_by_you=len(skipped),
        awaited=steering().awaited(review) if review.has_stages else "",
    )
