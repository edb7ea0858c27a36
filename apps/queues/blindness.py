from django.db.models import QuerySet
from pyroaring import BitMap

from apps.matters.models import Matter, User
from apps.matters.recurring import recurring
from apps.queues.leases import ASKED, LEASED
from apps.queues.models import Assignment, SideQueue
from apps.queues.side_queues import answers_in, coded_by, servable


def in_blind_queues(matter: Matter, user: User) -> BitMap:
    """Of an open blind queue that names the person, all that waits for them. Of one for anyone, what they hold."""
    waiting = BitMap()
    for pk, field, level, member in _open_blind_queues(matter.pk):
        if member is None:
            waiting.update([number for (number,) in _held(field, level, user.pk, SideQueue(pk=pk).key)])
        elif member == user.pk:
            queue = SideQueue.objects.select_related("review").defer("drawn").get(pk=pk)
            review = queue.review
            review.matter = matter
            if left := servable(review, queue) - BitMap(answers_in(review, queue)):
                waiting |= left - coded_by(review, user) if queue.fresh_eyes else left
    return waiting


@recurring
def _open_blind_queues(matter: int) -> QuerySet[SideQueue, tuple[int, int, int, int | None]]:
    """A row for each member, or one with None. Every `next` asks, and so does each panel beside a document."""
    queues = SideQueue.objects.filter(review__matter=matter, blind=True, closed_at=None)
    return queues.values_list("pk", "review__field", "level", "members")


@recurring
def _held(field: int, level: int, user: int, queue: str) -> QuerySet[Assignment, tuple[int]]:
    # The queue implies the lane. Were that named too, SQLite would read every closed row of it.
    held = Assignment.objects.filter(field=field, level=level, state__in=[LEASED, ASKED], holder=user, queue=queue)
    return held.values_list("number")
