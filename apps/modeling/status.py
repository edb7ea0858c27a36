from dataclasses import dataclass

from apps.documents.viewing import document_count
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review


@dataclass(frozen=True)
class Status:
    review: Review
    documents: int
    coded: int
    relevant: int
    in_doubt: int
    rounds: int
    trained_on: int


def status_of(review: Review) -> Status:
    judgments = judgments_of(review)
    newest, trained_on = review.rounds.order_by("-number").values_list("number", "trained_on").first() or (-1, 0)
    return Status(
        review=review,
        documents=document_count(review.matter),
        coded=len(judgments.settled),
        relevant=int(judgments.settled["relevant"].sum()),
        in_doubt=len(judgments.rows) - len(judgments.settled),
        rounds=newest + 1,
        trained_on=trained_on,
    )
