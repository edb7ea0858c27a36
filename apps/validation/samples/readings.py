"""What people have read in a document, as against what has been imported or coded in bulk over it."""

from collections.abc import Mapping
from typing import NamedTuple

from pyroaring import BitMap

from apps.coding.models import Coding, Decision
from apps.documents.core.bitmaps import bitmap_of
from apps.documents.sets import stored_set
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.validation.certificates.reading import vouched_for
from apps.validation.core.ledger import Source, histories_of, rank, readings, sample_answers
from apps.validation.decisions import made_on
from apps.validation.models import Sample


class Read(NamedTuple):
    documents: BitMap
    relevant: BitMap


def read_so_far(review: Review) -> Read:
    """Under the request in force. An import that a supervisor vouched for counts, as it does for the certificate."""
    settled = judgments_of(review).settled
    rows = settled.compress(settled["first_read"] > 0)
    documents, relevant = bitmap_of(rows["number"]), bitmap_of(rows["number"][rows["relevant"]])
    # Or bulk-coding what was read as not relevant would make it count as found.
    covered = Coding.objects.filter(field=review.field_id, first_read__isnull=False)
    numbers = BitMap(covered.exclude(decision__how=Decision.How.READ).values_list("number", flat=True)) & documents
    for number, history in histories_of(readings(made_on(review.field_id, list(numbers)))).items():
        (relevant.add if max(history, key=rank).value else relevant.discard)(number)
    vouched, vouched_relevant = vouched_for(review)
    return Read(documents | vouched, (relevant - vouched) | vouched_relevant)


def answers_of(sample: Sample, in_force: Mapping[int, bool]) -> dict[int, tuple[bool, Source]]:
    return sample_answers(
        made_on(sample.review.field_id, list(in_force)),
        in_force,
        queue=sample.queue.ledger_name,
        drawn_at=sample.ledger_position,
        read_before=stored_set(sample.read_id),
        relevant_before=stored_set(sample.read_relevant_id),
    )
