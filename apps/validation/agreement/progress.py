"""How far each queue of documents to read again has got."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet
from pyroaring import BitMap

from apps.documents.core.bitmaps import bitmap_of
from apps.documents.numbers import numbers_for_review
from apps.modeling.models import Review
from apps.modeling.scopes import within_scope
from apps.queues.models import SideQueue
from apps.validation.agreement.coders import rechecks_of
from apps.validation.agreement.readings import readings_of
from apps.validation.models import Recheck


@dataclass(frozen=True)
class RecheckProgress:
    recheck: Recheck
    size: int
    read: int

    @property
    def left(self) -> int:
        return self.size - self.read


def listed_rechecks(review: Review) -> QuerySet[Recheck]:
    return rechecks_of(review).select_related("queue__created_by", "team").prefetch_related("queue__members")


def progress_of(review: Review, rechecks: Iterable[Recheck]) -> list[RecheckProgress]:
    in_review, found = within_scope(review, numbers_for_review(review.matter)), []
    for recheck in rechecks:
        recheck.queue.review = review
        listed = BitMap(recheck.queue.drawn) & in_review
        found.append(RecheckProgress(recheck, len(listed), len(listed & answered(review, recheck.queue))))
    return found


def answered(review: Review, queue: SideQueue) -> BitMap:
    """From the readings in memory, since a page lists many queues."""
    rows = readings_of(review)
    if queue.changes_nothing:
        through = rows["side_queue"] == queue.pk
    else:
        through = (rows["position"] > queue.ledger_position) & (rows["level"] >= queue.level) & ~rows["blind"]
    return bitmap_of(rows["number"][through & (rows["value"] >= 0)])
