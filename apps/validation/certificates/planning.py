"""What a process needs in order to mix draws into a review's queue. It is worked out now and then, outside the lock."""

import time
from dataclasses import dataclass, replace
from functools import lru_cache
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from pyroaring import AbstractBitMap, BitMap

from apps.modeling.models import Review
from apps.modeling.orders import ordered_documents
from apps.queues.leases import ASKED, assignments
from apps.queues.models import Assignment, Queue
from apps.queues.refill import numbers_without_text
from apps.validation.certificates.beginning import begin_if_due
from apps.validation.certificates.reading import Reader, counters_of, reader_of
from apps.validation.certificates.terms import is_loading, unopenable_in
from apps.validation.core.recall import is_certified, plan_for

SECONDS = 10
FEWEST_DECISIONS, MOST_DECISIONS = 10, 200  # A plan lasts for a hundredth of the reading so far, within these.


@dataclass(frozen=True)
class Prepared:
    certificate: int
    changes: int  # The review's `certificate_changes`.
    seed: str
    reader: Reader
    scope: AbstractBitMap
    unopenable: BitMap
    unranked: AbstractBitMap  # What the queue's own order leaves out.
    conspicuous: AbstractBitMap  # What would stand out as a draw. In an order that anyone can foresee, that is all.
    decoys: BitMap
    questions_overdue: bool
    share: float
    pilot: bool
    unfinished: bool  # The collection is complete, and the target is not certified.
    documents: int  # The numbers issued.
    until_position: int
    until_time: float

    def lapsed(self, position: int, documents: int) -> bool:
        return position >= self.until_position or documents != self.documents or time.monotonic() >= self.until_time


def prepared_for(review: Review) -> Prepared | None:
    """None while nothing is to be drawn: the scope is empty, or a load is changing it."""
    memory = _memory(review.matter.uuid, review.pk)
    position, documents = counters_of(review)
    prepared = memory.get(_state(review))
    if prepared and not prepared.lapsed(position, documents):
        return prepared
    if prepared and prepared.documents == documents:
        # One thread plans anew. The others go by the old plan meanwhile, which only sets the share of draws.
        memory[_state(review)] = replace(
            prepared, until_position=position + FEWEST_DECISIONS, until_time=time.monotonic() + 1
        )
    prepared = None if is_loading(review) else _prepare(review, documents)
    memory.clear()
    if prepared:
        memory[_state(review)] = prepared
    return prepared


def overdue_questions(review: Review) -> QuerySet[Assignment]:
    waiting = assignments(review).filter(state=ASKED, review=review, queue__in=Queue.values)
    return waiting.filter(expires_at__lte=timezone.now())


def _prepare(review: Review, documents: int) -> Prepared | None:
    terms = begin_if_due(review)
    if not (certificate := terms.certificate) or review.closed_at or not review.certify:
        return None
    reader, unopenable = reader_of(review, certificate, terms.request_version), unopenable_in(review)
    evidence, position = reader.copy_at(counters_of(review)[0])
    tally = evidence.tally(terms.scope, unopenable)
    goal = {"target": certificate.target, "confidence": certificate.confidence}
    plan, certified = plan_for(tally, **goal, complete=terms.complete), is_certified(tally, **goal)
    ordered = ordered_documents(review)
    unranked = numbers_without_text(review) if ordered is None else terms.scope - ordered
    return Prepared(
        certificate=certificate.pk,
        changes=review.certificate_changes,
        seed=certificate.seeds.latest("pk").secret,
        reader=reader,
        scope=terms.scope,
        unopenable=unopenable,
        unranked=unranked,
        conspicuous=unranked if ordered is None else terms.scope,
        decoys=BitMap(certificate.decoys.values_list("number", flat=True)),
        questions_overdue=tally.certifying and not certified and overdue_questions(review).exists(),
        share=0 if certified else plan.share,
        pilot=plan.pilot,
        unfinished=terms.complete and not certified,
        documents=documents,
        until_position=position + min(max(len(tally.relevant) // 100, FEWEST_DECISIONS), MOST_DECISIONS),
        until_time=time.monotonic() + SECONDS,
    )


def _state(review: Review) -> tuple[int | str, ...]:
    return review.certificate_changes, review.request_version, review.scope_version, review.order, review.order_argument


@lru_cache(maxsize=16)
def _memory(matter: UUID, review: int) -> dict[tuple[int | str, ...], Prepared]:
    return {}
