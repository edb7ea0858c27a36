"""Queues beside a review's own: what a search finds, and lists, such as samples and second looks."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from django.db.models import Exists, Q, QuerySet
from django.http import Http404
from django.utils import timezone
from pyroaring import AbstractBitMap, BitMap, FrozenBitMap

from apps.coding.models import Decision, Level
from apps.documents.core.bitmaps import numbers_in
from apps.documents.numbers import numbers_for_review
from apps.documents.sets import store_set, stored_set
from apps.matters.errors import Refusal
from apps.matters.models import Membership, Role, User
from apps.matters.writes import Write, writing
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.modeling.scopes import within_scope
from apps.queues.assigning import refuse_if_left_out
from apps.queues.leases import CLOSED, LEASED, assignments
from apps.queues.models import Queue, SideQueue
from apps.search.saved.freezing import freeze

MAX_SAMPLE = 10_000


@dataclass(frozen=True)
class Tally:
    queue: SideQueue
    size: int  # Without what has since left review or, for a search, the scope.
    coded: int
    relevant: int

    @property
    def left(self) -> int:
        return self.size - self.coded


def queue_search(review: Review, *, search: int, actor: User) -> SideQueue:
    """The documents are those that the saved search finds now."""
    found = freeze(review.matter, search, keep=False)
    with writing(review.matter, actor) as write:
        review.refresh_from_db(fields=["scope_version", "scope_set"])
        if not (documents := within_scope(review, found.documents or BitMap())):
            raise Refusal(f"{found.name!r} finds nothing in this review's scope.")
        digest = store_set(review.matter, documents)
        if review.side_queues.filter(documents=digest, closed_at=None).exists():
            raise Refusal("Those documents have a queue already.")
        record = {"name": found.name, "reading": found.reading, "scope_version": review.scope_version}
        queue = review.side_queues.create(documents_id=digest, created_by=actor, **record)
        write.audit("queue.made", review=review.pk, queue=queue.key, documents=digest, size=len(documents), **record)
    return queue


def search_queues(review: Review) -> QuerySet[SideQueue]:
    """Not the lists: each belongs to a sample or the like, which says when it may be counted or closed."""
    return review.side_queues.exclude(documents=None).select_related("created_by")


def open_side_queue(
    write: Write,
    review: Review,
    *,
    name: str,
    numbers: Sequence[int],
    level: int = Level.FIRST,
    purpose: str = Decision.Purpose.REVIEW,
    blind: bool = False,
    scoped: bool = True,
    fresh_eyes: bool = False,
    members: Collection[User] = (),
) -> SideQueue:
    """A list, served in the order given. Reviewers see its name."""
    refuse_if_left_out(review, members)
    blind = blind or purpose == Decision.Purpose.BLIND
    terms = {"name": name, "level": level, "purpose": purpose, "blind": blind, "scoped": scoped}
    terms |= {"fresh_eyes": fresh_eyes, "ledger_position": write.counters.ledger, "scope_version": review.scope_version}
    queue = review.side_queues.create(drawn=list(numbers), created_by=write.actor, **terms)
    queue.members.set(members)
    if blind:
        write.matter.coded_blind = True
        write.matter.save(update_fields=["coded_blind"])
    people = sorted(member.username for member in members)
    write.audit("queue.made", review=review.pk, queue=queue.key, size=len(numbers), members=people, **terms)
    return queue


def extend_side_queue(write: Write, queue: SideQueue, numbers: Sequence[int]) -> None:
    queue.refresh_from_db(fields=["drawn"])
    listed = set(queue.drawn)
    if added := [number for number in dict.fromkeys(numbers) if number not in listed]:
        queue.drawn += added
        queue.save(update_fields=["drawn"])
        write.audit("queue.extended", review=queue.review_id, queue=queue.key, added=len(added))


def close_side_queue(write: Write, queue: SideQueue) -> None:
    """It serves no more. Its record and its decisions stay."""
    review = queue.review
    if review.side_queues.filter(pk=queue.pk, closed_at=None).update(closed_at=timezone.now()):
        assignments(review, queue).filter(queue=queue.key, state=LEASED).update(state=CLOSED)
        write.audit("queue.closed", review=review.pk, queue=queue.key)


def close_queue(queue: SideQueue, *, actor: User) -> None:
    with writing(queue.review.matter, actor) as write:
        close_side_queue(write, queue)


def side_queue_named(review: Review, key: str, user: User) -> SideQueue | None:
    """None for one of the review's own queues."""
    if key in Queue.values:
        return None
    match = re.fullmatch(r"side-([1-9][0-9]{0,14})", key)
    if not (queue := match and open_to(review, user).filter(pk=match[1]).first()):
        raise Http404
    return queue


def servable(review: Review, queue: SideQueue) -> AbstractBitMap:
    return FrozenBitMap() if queue.closed_at else _documents(review, queue)


def answers_in(review: Review, queue: SideQueue) -> dict[int, bool]:
    """Whether each of its settled documents is relevant, by number. In a list, one coded in bulk is not settled."""
    listed = _listed(queue)
    if not queue.reads_again:
        rows = judgments_of(review).settled
        wanted = np.isin(rows["number"], numbers_in(listed))
        rows = rows.compress(wanted & (rows["first_read"] > 0) if queue.is_list else wanted)
        return dict(zip(rows["number"].tolist(), rows["relevant"].tolist(), strict=True))
    since = review.matter.decisions.filter(position__gt=queue.ledger_position, field=review.field_id)
    if queue.changes_nothing:
        since = since.filter(queue=queue.ledger_name)
    else:
        since = since.filter(level__gte=queue.level).exclude(purpose=Decision.Purpose.BLIND)
    made = list(since.order_by("level", "position").values_list("position", "undoes", "number", "value"))
    undone = {undoes for _, undoes, _, _ in made}
    return {n: value for position, _, n, value in made if value is not None and position not in undone and n in listed}


def coded_by(review: Review, user: User) -> BitMap:
    return BitMap(review.matter.decisions.filter(author=user, field=review.field_id).values_list("number", flat=True))


def reserved(review: Review) -> BitMap:
    """What open samples wait to have coded blind, and so other queues leave alone."""
    samples = SideQueue.objects.filter(review__field=review.field_id, closed_at=None, blind=True, level=Level.FIRST)
    return BitMap(chain.from_iterable(samples.exclude(purpose=Decision.Purpose.BLIND).values_list("drawn", flat=True)))


def tally_of(review: Review, queue: SideQueue) -> Tally:
    documents = numbers_for_review(review.matter) & _documents(review, queue)
    answers = [relevant for number, relevant in answers_in(review, queue).items() if number in documents]
    return Tally(queue, len(documents), len(answers), sum(answers))


def open_queues(review: Review, user: User) -> list[Tally]:
    tallies = (tally_of(review, queue) for queue in open_to(review, user).filter(closed_at=None))
    return [tally for tally in tallies if tally.left]


def open_to(review: Review, user: User) -> QuerySet[SideQueue]:
    """One that names nobody is for anyone or, if it adjudicates, for supervisors."""
    senior = Membership.objects.filter(matter=review.matter_id, user=user, role__in=Role.at_least(Role.SUPERVISOR))
    allowed = Q() if user.is_superuser else Q(level__lt=Level.ADJUDICATION) | Q(Exists(senior))
    return review.side_queues.filter(Q(members=None) & allowed | Q(members=user))


def _listed(queue: SideQueue) -> AbstractBitMap:
    return stored_set(queue.documents_id) if queue.documents_id else BitMap(queue.drawn)


def _documents(review: Review, queue: SideQueue) -> AbstractBitMap:
    return within_scope(review, _listed(queue)) if queue.scoped else _listed(queue)
