from django.db.models import Count, Q
from pyroaring import BitMap

from apps.matters.models import Matter, User
from apps.queues.leases import ASKED, LEASED, assignments
from apps.queues.models import SideQueue
from apps.queues.side_queues import answers_in, coded_by, servable


def in_blind_queues(matter: Matter, user: User) -> BitMap:
    """Of an open blind queue that names the person, all that waits for them. Of one for anyone, what they hold."""
    waiting = BitMap()
    queues = SideQueue.objects.filter(review__matter=matter, blind=True, closed_at=None)
    if not queues.exists():  # As is usual. Every `next` comes this way, and the query below is slow to build.
        return waiting
    theirs = queues.filter(Q(members=None) | Q(members=user)).annotate(named=Count("members"))
    for queue in theirs.select_related("review").defer("drawn"):
        review = queue.review
        review.matter = matter
        if not queue.named:
            held = assignments(review, queue).filter(queue=queue.key, holder=user, state__in=[LEASED, ASKED])
            waiting.update(held.values_list("number", flat=True))
        elif left := servable(review, queue) - BitMap(answers_in(review, queue)):
            waiting |= left - coded_by(review, user) if queue.fresh_eyes else left
    return waiting
