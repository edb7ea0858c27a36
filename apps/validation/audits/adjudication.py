"""Sending documents on which people differ to someone whose decision outranks theirs."""

from collections.abc import Collection, Sequence

from apps.coding.models import Level
from apps.matters.errors import Refusal
from apps.matters.models import User
from apps.matters.writes import Write
from apps.modeling.models import Review
from apps.queues.models import SideQueue
from apps.queues.side_queues import extend_side_queue, open_side_queue


def adjudicate(
    write: Write, review: Review, numbers: Sequence[int], *, name: str = "Adjudication", members: Collection[User] = ()
) -> SideQueue:
    """Adds to the open queue with this name and these members, or opens one. With no members it is for supervisors."""
    if not numbers:
        raise Refusal("There is nothing to adjudicate.")
    for queue in review.side_queues.filter(name=name, level=Level.ADJUDICATION, closed_at=None):
        if set(queue.members.all()) == set(members):
            extend_side_queue(write, queue, numbers)
            return queue
    listed = list(dict.fromkeys(numbers))
    return open_side_queue(
        write, review, name=name, numbers=listed, level=Level.ADJUDICATION, scoped=False, members=members
    )
