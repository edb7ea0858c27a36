"""What was known of a review's documents at a past position of the ledger."""

from itertools import groupby
from operator import attrgetter

import numpy as np

from apps.coding.ledger import in_force
from apps.coding.models import Decision
from apps.modeling.judgments import ROW, Judgments, doubted, revisions_to
from apps.modeling.models import Review


def judgments_at(review: Review, position: int, request_version: int) -> Judgments:
    """From the decisions alone, not the values now in force. `first_read` is left at 0: no round uses it."""
    revisions = revisions_to(review, request_version)

    def row(decision: Decision, trains: bool) -> tuple[int, bool, bool, bool, int]:
        relevant = decision.value is True
        seen = decision.request_version if decision.queue.partition("/")[0] == review.queue else None
        return decision.number, relevant, trains, doubted(revisions, relevant, decision.position, seen), 0

    rows, covered = [], []
    ledger = Decision.objects.filter(field=review.field_id, position__lte=position).defer("made_at", "key")
    for _, decisions in groupby(ledger.order_by("number").iterator(), attrgetter("number")):
        history = list(decisions)
        coding = in_force(history)
        if coding.decision and coding.value is not None:
            rows.append(row(coding.decision, coding.trains))
        covered += [
            row(each, True) for each in history if each.pk == coding.trains_instead_id and each.value is not None
        ]
    return Judgments(review.field_id, position, np.array(rows, ROW), np.array(covered, ROW))
