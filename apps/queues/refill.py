"""Filling a reviewer's queue from the newest ranking, less what is coded or held."""

from collections.abc import Iterator
from itertools import islice

from django.db.models import Q
from django.utils import timezone
from pyroaring import BitMap

from apps.documents.families import members_by_family
from apps.documents.models import Document
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.judgments import judgments_of, warm_judgments
from apps.modeling.models import Review, Round
from apps.modeling.ranking import best_numbers
from apps.queues.leases import ASKED, LEASE, LEASED, assignments, grant, skips
from apps.queues.models import Queue

MAX_LEASES = 200
# A larger family is given out this many at a time.
MAX_GRANT = 1000


def lease_documents(review: Review, round_: Round | None, user: User, *, count: int, queue: str) -> list[int]:
    """What the user holds in this queue, in reading order: renewed, and topped up to `count` and its family's end."""
    warm_judgments(review)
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

        taken = assignments(review).filter(Q(state=ASKED) | Q(expires_at__gt=now), state__in=[LEASED, ASKED])
        unavailable = BitMap(numbers) | judgments_of(review).coded
        unavailable.update(taken.values_list("number", flat=True), skips(review, user).values_list("number", flat=True))
        fresh: list[int] = []
        for family in _families(review, round_, queue, unavailable, count - len(numbers)):
            fresh += family[: MAX_GRANT - len(fresh)]
            if len(numbers) + len(fresh) >= count:
                break
        if fresh:
            grant(review, user, fresh, queue=queue, turn=write.counters.audit * MAX_GRANT, lease=LEASE)
            write.audit("documents.leased", review=review.pk, numbers=fresh)
    return numbers + fresh


def numbers_without_text(review: Review) -> BitMap:
    unranked = Document.objects.of(review.matter).filter(rankable=False, state=Document.State.LIVE)
    return BitMap(unranked.values_list("number", flat=True))


def _families(review: Review, round_: Round | None, queue: str, unavailable: BitMap, batch: int) -> Iterator[list[int]]:
    """The next documents, each followed by those of its family that are free, if the review serves families."""
    while True:
        if queue == Queue.NO_TEXT:
            best = list(islice(numbers_without_text(review) - unavailable, batch))
        else:
            best = best_numbers(round_, unavailable, batch) if round_ else []
        if not best:
            return
        # A document that was withdrawn or set aside since the round has no family here, and is passed over.
        families = members_by_family(review.matter, best, alone=not review.families)
        for number in best:
            if number in families and number not in unavailable:
                unavailable.add(number)
                yield [number, *(member for member in families[number] if member not in unavailable)]
                unavailable.update(families[number])
        unavailable.update(best)
        batch = min(batch * 2, MAX_GRANT)
