"""Filling a reviewer's queue from the newest ranking, less what is coded or held."""

import numpy as np
from django.db.models import Q
from django.utils import timezone

from apps.documents.models import Document
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review, Round
from apps.modeling.ranking import best_numbers
from apps.queues.leases import ASKED, LEASE, LEASED, assignments, grant, skips
from apps.queues.models import Queue

MAX_LEASES = 200


def lease_documents(review: Review, round_: Round | None, user: User, *, count: int, queue: str) -> list[int]:
    """The numbers that the user holds in this queue, renewed and topped up to `count`, in reading order."""
    judgments_of(review)  # A process's first reading of the ledger is slow: do it before taking the lock.
    with writing(review.matter, user) as write:
        now = timezone.now()
        mine = assignments(review).filter(state=LEASED, holder=user, review=review, queue=queue)
        held = list(mine.order_by("turn").values_list("number", "expires_at"))
        # Renewing only now and then spares most calls a write to disk.
        if any(expires_at < now + LEASE * 0.9 for _, expires_at in held):
            mine.filter(expires_at__lt=now + LEASE).update(expires_at=now + LEASE)
        numbers = [number for number, _ in held]
        if len(numbers) >= count:
            return numbers

        taken = assignments(review).filter(state__in=[LEASED, ASKED]).filter(Q(state=ASKED) | Q(expires_at__gt=now))
        others = [
            *numbers,
            *taken.values_list("number", flat=True),
            *skips(review, user).values_list("number", flat=True),
        ]
        unavailable = np.concatenate([judgments_of(review).settled["number"], np.array(others, np.int64)])
        if queue == Queue.NO_TEXT:
            fresh = np.setdiff1d(numbers_without_text(review), unavailable)[: count - len(numbers)].tolist()
        else:
            fresh = best_numbers(round_, unavailable, count - len(numbers)) if round_ else []
        if fresh:
            grant(review, user, fresh, queue=queue, turn=write.counters.audit * MAX_LEASES, lease=LEASE)
            write.audit("documents.leased", review=review.pk, numbers=fresh)
    return numbers + fresh


def numbers_without_text(review: Review) -> np.ndarray:
    return np.array(
        Document.objects.of(review.matter).filter(rankable=False).values_list("number", flat=True), np.int64
    )
