"""Handing documents to reviewers. Every change is made under the matter's lock, so nobody is handed another's."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from apps.coding.models import Coding, Level
from apps.documents.bulk import upsert_rows
from apps.documents.models import Document
from apps.documents.reach import give
from apps.documents.sets import stored_set
from apps.matters.models import User
from apps.matters.writes import Write, writing
from apps.modeling.models import Review
from apps.queues.models import Assignment, Question, Queue, SideQueue, Skip

LEASE = timedelta(minutes=30)
SKIP = timedelta(hours=8)

LEASED, ASKED, CLOSED = Assignment.State.LEASED, Assignment.State.ASKED, Assignment.State.CLOSED
PLACE, TERMS = (
    ["field_id", "level", "lane", "number"],
    ["review_id", "queue", "holder_id", "state", "expires_at", "turn"],
)


def hand_back(
    write: Write, review: Review, user: User, number: int, *, side: SideQueue | None = None, lease: timedelta = LEASE
) -> None:
    """Put a document at the front of a person's queue, unless someone else has it or it is not to be served."""
    last = assignments(review, side).filter(number=number).first()
    held = last and last.state == LEASED and last.expires_at > timezone.now() and last.holder_id != user.pk
    if held or (last and last.state == ASKED):
        return
    if side and side.reads_again:
        queue = None if side.closed_at else side.key
    else:
        queue = _queue_for(review, number, last.queue if last and last.review_id == review.pk else "")
    if queue:
        grant(review, user, [number], queue=queue, side=side, turn=-write.counters.audit, lease=lease)


def skip(review: Review, document: Document, user: User) -> None:
    with writing(review.matter, user) as write:
        held_by(review, user).filter(number=document.number).update(state=CLOSED)
        until = timezone.now() + SKIP
        Skip.objects.update_or_create(field=review.field, user=user, number=document.number, defaults={"until": until})
        write.audit("document.skipped", review=review.pk, document=document.identifier)


def undo_skip(review: Review, document: Document, user: User, side: SideQueue | None = None) -> None:
    with writing(review.matter, user) as write:
        if skips(review, user).filter(number=document.number).delete()[0]:
            hand_back(write, review, user, document.number, side=side)
            write.audit("skip.undone", review=review.pk, document=document.identifier)


def forget_skips(review: Review, user: User) -> None:
    with writing(review.matter, user) as write:
        write.audit("skips.forgotten", review=review.pk, count=skips(review, user).delete()[0])


def release(review: Review, user: User) -> None:
    with writing(review.matter, user) as write:
        held = held_by(review, user).filter(review=review)
        # A longer lease is that of a document which has come back with an answer, for this person to read.
        count = held.filter(expires_at__lte=timezone.now() + LEASE).update(state=CLOSED)
        write.audit("leases.released", review=review.pk, count=count)


def release_all(write: Write, user: User) -> None:
    """Those that wait for an answer too: there is nobody for them to return to."""
    held = Assignment.objects.filter(field__in=write.matter.fields.all(), holder=user, state__in=[LEASED, ASKED])
    held.update(state=CLOSED)


def close_withdrawn(write: Write, numbers: Sequence[int]) -> None:
    for held in (Assignment, Skip):
        held.objects.filter(field__in=write.matter.fields.all(), number__in=numbers).delete()
    Question.objects.filter(review__matter=write.matter, number__in=numbers).delete()


def close_coded(codings: Sequence[Coding]) -> None:
    """However a document came to be coded, nobody need hold it any longer."""
    coded = defaultdict(list)
    for coding in codings:
        if coding.decision and coding.value is not None and coding.decision.position == coding.changed:
            coded[coding.field_id, coding.decision.level].append(coding.number)
    for (field, level), numbers in coded.items():
        # Plain SQL: every decision comes this way, under the lock.
        among = f"field_id = {field:d} AND number IN ({', '.join(f'{number:d}' for number in numbers)})"
        with connection.cursor() as cursor:
            close = f"UPDATE {Assignment._meta.db_table} SET state = %s WHERE level = %s AND lane = 0 AND {among}"
            cursor.execute(close, [CLOSED.value, int(level)])
            cursor.execute(f"DELETE FROM {Skip._meta.db_table} WHERE {among}")


def assignments(review: Review, side: SideQueue | None = None) -> QuerySet[Assignment]:
    """Those that keep people off the documents of this queue: the review's own, or a side queue."""
    return in_lane(*lane_of(review, side))


def in_lane(field: int, level: int, lane: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(field=field, level=level, lane=lane)


def held_by(review: Review, user: User) -> QuerySet[Assignment]:
    """In any queue."""
    return Assignment.objects.filter(field=review.field_id, level__in=Level.values, state=LEASED, holder=user)


def skips(review: Review, user: User) -> QuerySet[Skip]:
    return Skip.objects.filter(field=review.field_id, user=user, until__gt=timezone.now())


def grant(
    review: Review,
    user: User,
    numbers: Sequence[int],
    *,
    queue: str,
    side: SideQueue | None,
    turn: int,
    lease: timedelta,
) -> None:
    give(review.matter, user, numbers)
    place, until = lane_of(review, side), timezone.now() + lease
    terms = review.pk, str(queue), user.pk, LEASED.value, connection.ops.adapt_datetimefield_value(until)
    if rows := [(*place, int(number), *terms, turn + rank) for rank, number in enumerate(numbers)]:
        upsert_rows(Assignment, PLACE, TERMS, rows)


def lane_of(review: Review, side: SideQueue | None) -> tuple[int, int, int]:
    """The field, level and lane."""
    return (review.field_id, int(side.level), side.lane) if side else (review.field_id, Level.FIRST.value, 0)


def _queue_for(review: Review, number: int, came_from: str) -> str | None:
    review.refresh_from_db(fields=["scope_set"])
    in_scope = not review.scope_set_id or number in stored_set(review.scope_set_id)
    side = next((q for q in review.side_queues.filter(closed_at=None).defer("drawn") if q.key == came_from), None)
    if side and (in_scope or not side.scoped):
        return side.key
    if not in_scope:
        return None
    if came_from in Queue.values:
        return came_from
    return Queue.RANKED if Document.objects.numbered(review.matter, [number]).get().rankable else Queue.NO_TEXT
