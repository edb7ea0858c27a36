"""Which of a review's documents have trained or tested its model, and how each is coded."""

from dataclasses import dataclass

from pyroaring import BitMap

from apps.documents.core.bitmaps import bitmap_of
from apps.matters.errors import Refusal
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.search.searching import Searcher
from apps.validation.models import AuditStratum, BlindAudit, Draw

MOST_DOCUMENTS = 20_000


@dataclass(frozen=True)
class Chosen:
    training: BitMap
    sampled: BitMap
    relevant: BitMap
    documents: BitMap


def choose(review: Review, *, training: bool, samples: bool, query: str) -> Chosen:
    if not (training or samples):
        raise Refusal("Choose the training documents, the sample documents, or both.")
    judgments = judgments_of(review)
    taught, settled = judgments.training, judgments.settled
    trains, sampled = bitmap_of(taught["number"]), _sampled(review) & judgments.coded
    # Where a bulk value covers a decision, the model still learns from that decision.
    relevant = bitmap_of(taught["number"][taught["relevant"]])
    relevant |= bitmap_of(settled["number"][settled["relevant"]]) - trains
    documents = (trains if training else BitMap()) | (sampled if samples else BitMap())
    if query.strip():
        documents &= Searcher(review.matter, supervises=True).search(query).documents
    if not documents:
        among = " among what the search finds" if query.strip() else ""
        raise Refusal(f"{review} has no such coded documents{among}. A sample counts once it has ended.")
    if len(documents) > MOST_DOCUMENTS:
        raise Refusal(
            f"A release holds up to {MOST_DOCUMENTS:,} documents, and this would have {len(documents):,}. "
            "Narrow it with a search, and release the rest in another."
        )
    return Chosen(trains, sampled, relevant, documents)


def _sampled(review: Review) -> BitMap:
    """Only of what has ended: until then, which documents were drawn is a secret even from our own side."""
    strata = AuditStratum.objects.filter(audit__review=review).exclude(audit__state=BlindAudit.State.CODING)
    lists = [*review.samples.exclude(ended_at=None).values_list("queue__drawn", flat=True)]
    lists += strata.values_list("drawn", flat=True)
    draws = Draw.objects.filter(certificate__review=review)
    ended = draws if review.closed_at else draws.exclude(certificate__ended_at=None)
    return BitMap(ended.values_list("number", flat=True)).union(*map(BitMap, lists))
