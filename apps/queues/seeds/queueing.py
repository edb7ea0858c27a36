"""Seeds that are the matter's own documents. They are queued to be read, and it is the decisions that train."""

import secrets
from collections.abc import Sequence

import numpy as np
from pyroaring import AbstractBitMap, BitMap

from apps.coding.holding_out import held_out
from apps.documents.core.bitmaps import numbers_in
from apps.documents.models import Document
from apps.documents.numbers import numbers_for_review
from apps.matters.errors import Refusal
from apps.matters.models import User
from apps.matters.writes import Write, writing
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.modeling.scopes import within_scope
from apps.modeling.seeds.models import Seed
from apps.modeling.seeds.seeding import record_seed, retire
from apps.queues.side_queues import close_side_queue, open_side_queue, reserved
from apps.search.core.evaluation import sought
from apps.search.searching import Searcher

MAX_QUEUED = 5000


def seed_documents(
    write: Write,
    review: Review,
    numbers: Sequence[int],
    *,
    title: str = "Chosen documents",
    kind: str = Seed.Kind.CHOSEN,
    origin: str = "",
) -> Seed:
    """Seed a review from documents of its matter, served in the order given. `Seed.queue` is their side queue's id.

    Those that could teach nothing are left out: see `teachable`. Call it before `write` has made any decision.
    """
    allowed = teachable(review)
    if not (kept := [number for number in dict.fromkeys(map(int, numbers)) if number >= 0 and number in allowed]):
        raise Refusal("No document is left to queue: each is coded, in a sample, out of scope or without text.")
    if len(kept) > MAX_QUEUED:
        raise Refusal(f"A seed set takes up to {MAX_QUEUED:,} documents.")
    # Reviewers see the queue's name, and how its documents were picked would sway them.
    name = f"Seed set {Seed.objects.filter(review=review).exclude(queue=None).count() + 1}"
    queue = open_side_queue(write, review, name=name, numbers=kept)
    return record_seed(write, review, kind=kind, title=title, origin=origin, queue=queue.pk)


def teachable(review: Review) -> AbstractBitMap:
    """In scope, with text, not read yet, and in no control set or open sample."""
    textless = BitMap(Document.objects.of(review.matter).filter(rankable=False).values_list("number", flat=True))
    rows = judgments_of(review).settled
    known = BitMap(rows["number"][(rows["first_read"] > 0) | rows["trains"]].tolist())
    taken = textless | known | held_out(review.field_id) | reserved(review)
    return within_scope(review, numbers_for_review(review.matter) - taken)


def seed_from_search(review: Review, *, query: str, count: int, best: bool = True, actor: User) -> Seed:
    """The best hits by BM25 or, without `best` or words to rank by, a random sample of the hits."""
    searcher = Searcher(review.matter, supervises=True, reader=actor)
    found = searcher.search(query)
    if not (hits := found.documents & unqueued(review)):
        raise Refusal("The query finds nothing in this review's scope that is still to be read and not queued already.")
    if best and found.query is not None and any(sought(found.query)):
        numbers = numbers_in(hits)
        picked = numbers[np.argsort(-searcher.evaluation.bm25(found.query)[numbers], kind="stable")[:count]].tolist()
        how = f"The best {len(picked):,} of {len(hits):,} hits"
    else:
        picked, how = _drawn(hits, count)
    with writing(review.matter, actor) as write:
        return seed_documents(
            write, review, picked, title=query, kind=Seed.Kind.SEARCH, origin=f"{how}: {found.reading}"
        )


def seed_at_random(review: Review, *, count: int, actor: User | None) -> Seed:
    picked, how = _drawn(unqueued(review), count)
    with writing(review.matter, actor) as write:
        return seed_documents(write, review, picked, title="Random documents", kind=Seed.Kind.RANDOM, origin=how)


def seed_by_id(review: Review, *, documents: Sequence[str], actor: User | None) -> Seed:
    if len(documents) > MAX_QUEUED:
        raise Refusal(f"A seed set takes up to {MAX_QUEUED:,} documents.")
    named = Document.objects.filter(matter=review.matter, identifier__in=documents)
    numbers = dict(named.values_list("identifier", "number"))
    if absent := [name for name in documents if name not in numbers]:
        raise Refusal(f"No document has the id {absent[0]!r}.")
    with writing(review.matter, actor) as write:
        return seed_documents(write, review, [numbers[name] for name in documents], origin=f"{len(numbers):,} named")


def retire_seed(seed: Seed, *, actor: User | None) -> None:
    """A text or a model teaches no later round. A queue is closed, and the decisions made in it stand."""
    with writing(seed.review.matter, actor) as write:
        retire(write, seed)
        if seed.queue is not None:
            close_side_queue(write, seed.review.side_queues.get(pk=seed.queue))


def unqueued(review: Review) -> AbstractBitMap:
    queues = review.side_queues.filter(pk__in=Seed.objects.filter(review=review).values("queue"), closed_at=None)
    return teachable(review) - BitMap().union(*map(BitMap, queues.values_list("drawn", flat=True)))


def _drawn(documents: AbstractBitMap, count: int) -> tuple[list[int], str]:
    seed = secrets.randbits(31)
    picked = np.random.default_rng(seed).choice(numbers_in(documents), min(count, len(documents)), replace=False)
    return picked.tolist(), f"{len(picked):,} drawn from {len(documents):,} with the random seed {seed}"
