"""Queues beside a review's own: what a search finds, and random samples of what its scope culls."""

import random
import re
import secrets
from dataclasses import dataclass

import numpy as np
from django.http import Http404
from django.utils import timezone
from pyroaring import AbstractBitMap, BitMap, FrozenBitMap

from apps.documents.core.bitmaps import bitmap_of
from apps.documents.sets import store_set, stored_set
from apps.documents.viewing import numbers_for_review
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import ACTIVE
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.modeling.scopes import culled_from, within_scope
from apps.queues.models import Assignment, Queue, SideQueue
from apps.search.saved.freezing import freeze

MAX_SAMPLE = 10_000
MAX_SEED = 2**31 - 1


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
        if review.side_queues.filter(documents=digest, frame=None, closed_at=None).exists():
            raise Refusal("Those documents have a queue already.")
        record = {"name": found.name, "reading": found.reading, "scope_version": review.scope_version}
        queue = review.side_queues.create(documents_id=digest, created_by=actor, **record)
        write.audit("queue.made", review=review.pk, queue=queue.key, documents=digest, size=len(documents), **record)
    return queue


def sample_culled(review: Review, *, size: int, seed: int | None = None, actor: User) -> SideQueue:
    """A simple random sample, or all of them if there are no more than `size`."""
    seed = secrets.randbelow(MAX_SEED) if seed is None else seed
    with writing(review.matter, actor) as write:
        review.refresh_from_db(fields=["scope_version", "scope_set"])
        if review.matter.jobs.filter(kind="load", state__in=ACTIVE).exists():
            raise Conflict("A load is running, and its documents count as culled until it ends. Draw the sample then.")
        if not (frame := culled_from(review)):
            raise Refusal("This review culls nothing, so there is nothing to sample.")
        drawn = [frame[place] for place in random.Random(seed).sample(range(len(frame)), min(size, len(frame)))]
        sets = {"documents_id": store_set(review.matter, BitMap(drawn)), "frame_id": store_set(review.matter, frame)}
        record = {"seed": seed, "drawn": drawn, "scope_version": review.scope_version, **sets}
        name = f"Sample {review.side_queues.exclude(frame=None).count() + 1}"
        queue = review.side_queues.create(name=name, created_by=actor, **record)
        write.audit("sample.drawn", review=review.pk, queue=queue.key, size=len(drawn), culled=len(frame), **record)
    return queue


def close_queue(queue: SideQueue, *, actor: User) -> None:
    """It serves no more. Its record and its decisions stay."""
    review = queue.review
    with writing(review.matter, actor) as write:
        if review.side_queues.filter(pk=queue.pk, closed_at=None).update(closed_at=timezone.now()):
            held = Assignment.objects.filter(field=review.field_id, queue=queue.key, state=Assignment.State.LEASED)
            held.update(state=Assignment.State.CLOSED)
            write.audit("queue.closed", review=review.pk, queue=queue.key)


def side_queue_named(review: Review, key: str) -> SideQueue | None:
    """None for one of the review's own queues."""
    if key in Queue.values:
        return None
    match = re.fullmatch(r"side-([1-9][0-9]{0,9})", key)
    if not (queue := match and review.side_queues.filter(pk=match[1]).first()):
        raise Http404
    return queue


def servable(review: Review, queue: SideQueue) -> AbstractBitMap:
    """A sample of the culled documents is the one thing served from outside the scope."""
    if queue.closed_at:
        return FrozenBitMap()
    return _documents(review, queue)


def done_in(review: Review, queue: SideQueue) -> np.ndarray:
    """The rows of judgments that settle a document. In a sample it must have been read, not coded in bulk."""
    rows = judgments_of(review).settled
    return rows.compress(rows["first_read"] > 0) if queue.is_sample else rows


def tally_of(review: Review, queue: SideQueue) -> Tally:
    documents, rows = numbers_for_review(review.matter) & _documents(review, queue), done_in(review, queue)
    coded, relevant = (bitmap_of(numbers) for numbers in (rows["number"], rows["number"][rows["relevant"]]))
    return Tally(queue, len(documents), len(documents & coded), len(documents & relevant))


def open_queues(review: Review) -> list[Tally]:
    tallies = (tally_of(review, queue) for queue in review.side_queues.filter(closed_at=None).defer("drawn"))
    return [tally for tally in tallies if tally.left]


def _documents(review: Review, queue: SideQueue) -> AbstractBitMap:
    documents = stored_set(queue.documents_id)
    return documents if queue.is_sample else within_scope(review, documents)
