from dataclasses import dataclass

from apps.documents.numbers import document_count
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.modeling.scopes import count_in_scope, in_scope


@dataclass(frozen=True)
class Status:
    review: Review
    collected: int
    documents: int  # This and the counts that follow are of the scope; `trained_on` is not.
    coded: int
    relevant: int
    in_doubt: int
    rounds: int
    trained_on: int

    @property
    def culled(self) -> int:
        return self.collected - self.documents


def status_of(review: Review) -> Status:
    rows, documents = judgments_of(review).rows, count_in_scope(review)
    rows = rows.compress(in_scope(review, rows))
    settled = rows.compress(~rows["doubted"])
    newest, trained_on = review.rounds.order_by("-number").values_list("number", "trained_on").first() or (-1, 0)
    return Status(
        review=review,
        collected=document_count(review.matter) if review.scope_set_id else documents,
        documents=documents,
        coded=len(settled),
        relevant=int(settled["relevant"].sum()),
        in_doubt=len(rows) - len(settled),
        rounds=newest + 1,
        trained_on=trained_on,
    )
