"""What people have read in a document, as against what has been imported or coded in bulk over it."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from pyroaring import BitMap

from apps.coding.models import Coding, Decision
from apps.documents.core.bitmaps import bitmap_of
from apps.documents.sets import stored_set
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.validation.certificates.reading import vouched_for
from apps.validation.models import Sample

AT_ONCE = 500


class Source(StrEnum):
    """Where a sampled document's answer came from."""

    BLIND = "blind"
    EARLIER = "earlier"  # It had been read before the draw.
    ELSEWHERE = "elsewhere"  # It was read after the draw, but not in the sample's queue.
    UNOPENED = "unopened"
    SET_ASIDE = "set_aside"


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
    for history in _histories(review, list(numbers), after=0):
        latest = max(history, key=lambda decision: (decision.level, decision.position))
        (relevant.add if latest.value else relevant.discard)(latest.number)
    vouched, vouched_relevant = vouched_for(review)
    return Read(documents | vouched, (relevant - vouched) | vouched_relevant)


def answers_of(sample: Sample, in_force: Mapping[int, bool]) -> dict[int, tuple[bool, Source]]:
    """For drawn documents that have been read. Only its own reader can change an answer.

    A second look is likelier for a document coded relevant, so to follow overturns would bias the result.
    """
    before, relevant = stored_set(sample.read_id), stored_set(sample.read_relevant_id)
    answers = {
        number: (number in relevant, Source.EARLIER) if number in before else (value, Source.ELSEWHERE)
        for number, value in in_force.items()
    }
    for history in _histories(sample.review, list(in_force), after=sample.ledger_position):
        blind = [decision for decision in history if decision.queue == sample.queue.ledger_name]
        if blind or history[0].number not in before:
            first = (blind or history)[0]
            own = [each for each in history if (each.author_id, each.queue) == (first.author_id, first.queue)]
            answers[first.number] = own[-1].value, Source.BLIND if blind else Source.ELSEWHERE
    return answers


def _histories(review: Review, numbers: Sequence[int], *, after: int) -> Iterator[list[Decision]]:
    """For each document that has any, the decisions that a reader made and did not take back, oldest first."""
    read = Decision.objects.filter(field=review.field_id, how=Decision.How.READ).exclude(purpose=Decision.Purpose.BLIND)
    for start in range(0, len(numbers), AT_ONCE):
        made = sorted(read.filter(number__in=numbers[start : start + AT_ONCE]), key=lambda each: each.position)
        undone = {decision.undoes for decision in made}
        histories: dict[int, list[Decision]] = {}
        for decision in made:
            if decision.position > after and decision.value is not None and decision.position not in undone:
                histories.setdefault(decision.number, []).append(decision)
        yield from histories.values()
