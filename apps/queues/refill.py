"""Filling a reviewer's queue from the newest ranking, less what is coded or held."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet
from django.utils import timezone
from pyroaring import AbstractBitMap, BitMap

from apps.documents.families import members_by_family
from apps.documents.models import Document
from apps.matters.models import User
from apps.matters.recurring import recurring
from apps.matters.writes import writing
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review, Round
from apps.modeling.orders import first_in_order, order_of
from apps.modeling.ranking import best_numbers
from apps.modeling.scopes import scope_of, within_scope
from apps.queues.leases import ASKED, CLOSED, LEASE, LEASED, grant, in_lane, lane_of
from apps.queues.mixers import Source, mixings_for
from apps.queues.models import Assignment, Queue, SideQueue, Skip
from apps.queues.side_queues import answers_in, coded_by, reserved, servable
from apps.queues.steering import steering

MAX_LEASES = 200
# A larger family is given out this many at a time.
MAX_GRANT = 1000


def lease_documents(
    review: Review, round_: Round | None, user: User, *, count: int, queue: str, side: SideQueue | None
) -> list[int]:
    """What the user holds in this queue, in reading order: renewed, and topped up to `count` and its family's end."""
    if review.closed_at and not side:
        return []
    # Catching up is slow in a new process and after bulk coding, so it is done before the lock is taken.
    judgments = judgments_of(review)
    order = order_of(review) if queue == Queue.RANKED else None
    is_steered = queue == Queue.RANKED and (review.has_stages or review.protocol_options)
    mixings = [] if side else mixings_for(review, user, queue)
    with writing(review.matter, user) as write:
        now = timezone.now()
        if judgments.ledger_position != write.counters.ledger:
            judgments = judgments_of(review)
        if side:
            side.refresh_from_db(fields=["closed_at"])
        allowed = servable(review, side) if side else scope_of(review)
        lane = lane_of(review, side)
        mine = *lane, user.pk, review.pk, queue
        held = _held(*mine)
        if allowed is not None and (outside := {number for number, _ in held if number not in allowed}):
            _leases(*mine).filter(number__in=outside).update(state=CLOSED)
            write.audit("leases.out_of_scope", review=review.pk, numbers=sorted(outside))
            held = [lease for lease in held if lease[0] not in outside]
        # Renewing only now and then spares most calls a write to disk.
        if any(expires_at < now + LEASE * 0.9 for _, expires_at in held):
            _leases(*mine).filter(expires_at__lt=now + LEASE).update(expires_at=now + LEASE)
        numbers = [number for number, _ in held]
        if len(numbers) >= count:
            return numbers

        if side:  # What a person holds in the review's own queue follows them here.
            taken = list(_taken(*lane, now).exclude(state=LEASED, holder=user, review=review, queue__in=Queue.values))
        else:
            taken = _all_taken(*lane, now)
        busy = BitMap(numbers)
        if review.matter.coded_blind and not (side and side.is_list):
            busy |= reserved(review)
        if side and side.fresh_eyes:
            busy |= coded_by(review, user)
        busy.update([number for (number,) in (*taken, *_skipped(review.field_id, user.pk, now))])
        unavailable = busy | (BitMap(answers_in(review, side)) if side else judgments.coded)
        fresh: list[int] = []
        source = _side_source(review, side) if side else _own_source(review, queue, round_, order)
        alone = not review.families or bool(side and side.is_list)
        if is_steered and (steered := steering().source_for(review, round_)):
            source, alone = steered[0], alone or steered[1]
        for mixing in mixings:
            source = mixing(write, source, busy)
        for family in _families(review, source, unavailable, count - len(numbers), alone=alone):
            fresh += [number for number in family if allowed is None or number in allowed][: MAX_GRANT - len(fresh)]
            if len(numbers) + len(fresh) >= count:
                break
        if fresh:
            grant(review, user, fresh, queue=queue, side=side, turn=write.counters.audit * MAX_GRANT, lease=LEASE)
            write.audit("documents.leased", review=review.pk, numbers=fresh)
    return numbers + fresh


def numbers_without_text(review: Review) -> AbstractBitMap:
    unranked = Document.objects.of(review.matter).filter(rankable=False, state=Document.State.LIVE)
    return within_scope(review, BitMap(unranked.values_list("number", flat=True)))


def _own_source(review: Review, queue: str, round_: Round | None, order: np.ndarray | None) -> Source:
    if queue == Queue.NO_TEXT:
        return lambda unavailable, count: list(islice(numbers_without_text(review) - unavailable, count))
    if order is not None:
        return lambda unavailable, count: first_in_order(order, unavailable, count, scope_of(review))
    return lambda unavailable, count: best_numbers(round_, unavailable, count) if round_ else []


def _side_source(review: Review, side: SideQueue) -> Source:
    """A sample is served as it was drawn, so that one which is only partly read is still random."""
    documents = servable(review, side)
    if side.is_list:
        return lambda unavailable, count: [n for n in side.drawn if n in documents and n not in unavailable][:count]
    return lambda unavailable, count: list(islice(documents - unavailable, count))


def _families(review: Review, source: Source, unavailable: BitMap, batch: int, *, alone: bool) -> Iterator[list[int]]:
    """The next documents, each followed, unless `alone`, by those of its family that are free."""
    while best := source(unavailable, batch):
        # A document that was withdrawn or set aside since the round has no family here, and is passed over.
        families = members_by_family(review.matter, best, alone=alone)
        for number in best:
            if number in families and number not in unavailable:
                unavailable.add(number)
                yield [number, *(member for member in families[number] if member not in unavailable)]
                unavailable.update(families[number])
        unavailable.update(best)
        batch = min(batch * 2, MAX_GRANT)


def _leases(field: int, level: int, lane: int, user: int, review: int, queue: str) -> QuerySet[Assignment]:
    return in_lane(field, level, lane).filter(state=LEASED, holder=user, review=review, queue=queue)


@recurring
def _held(*whose: Any) -> QuerySet[Assignment, tuple[int, datetime]]:
    return _leases(*whose).order_by("turn").values_list("number", "expires_at")


def _taken(field: int, level: int, lane: int, now: datetime) -> QuerySet[Assignment, tuple[int]]:
    held = in_lane(field, level, lane).filter(state__in=[LEASED, ASKED])
    return held.filter(Q(state=ASKED) | Q(expires_at__gt=now)).values_list("number")


_all_taken = recurring(_taken)


@recurring
def _skipped(field: int, user: int, now: datetime) -> QuerySet[Skip, tuple[int]]:
    return Skip.objects.filter(field=field, user=user, until__gt=now).values_list("number")
