"""What is known about a review's documents. Each process keeps it in memory and reads only what has changed."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, lru_cache
from threading import Lock
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from pyroaring import FrozenBitMap

from apps.coding.holding_out import held_out
from apps.coding.models import Coding, Decision
from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.matters.recurring import recurring
from apps.modeling.models import Request, Review

ROW = np.dtype([("number", "i8"), ("relevant", "?"), ("trains", "?"), ("doubted", "?"), ("first_read", "i8")])
RECORD = np.dtype((np.void, ROW.itemsize))
FEW_CHANGES = 50
DOUBTS = {Request.Change.WIDENING: [False], Request.Change.NARROWING: [True], Request.Change.BOTH: [False, True]}


@dataclass(frozen=True)
class Judgments:
    field_id: int
    ledger_position: int
    rows: np.ndarray  # One ROW for each coded document, by number. `first_read` is 0 if nobody has read it.
    covered: np.ndarray  # One ROW for each decision that still trains, though a bulk value has taken its place.

    @cached_property
    def settled(self) -> np.ndarray:
        """The rows that no change of the request has put in doubt."""
        return self.rows.compress(~self.rows["doubted"]) if self.rows["doubted"].any() else self.rows

    @property
    def training(self) -> np.ndarray:
        """Not kept in memory, since documents are held out without a decision being made."""
        rows, held = self.teaching, held_out(self.field_id)
        return rows.compress(np.isin(rows["number"], numbers_in(held), invert=True)) if held else rows

    @cached_property
    def teaching(self) -> np.ndarray:
        rows = self.settled.compress(self.settled["trains"])
        return _in_order(rows, self.covered.compress(~self.covered["doubted"])) if len(self.covered) else rows

    @cached_property
    def coded(self) -> FrozenBitMap:
        """The numbers of the settled rows."""
        return FrozenBitMap(bitmap_of(self.settled["number"]))


def judgments_of(review: Review) -> Judgments:
    """Never call this in a transaction that has made decisions: a rollback would leave them in memory."""
    memory, first_reading = _memory(review.matter.uuid, review.pk, review.field_id, review.request_version)
    # After a restart a whole team asks at once, and each thread would otherwise read every decision.
    with nullcontext() if memory[0].ledger_position else first_reading:
        return _caught_up(review, memory)


def _caught_up(review: Review, memory: list[Judgments]) -> Judgments:
    known = memory[0]
    since = review.field_id, known.ledger_position
    # The ledger is joined only if need be.
    changes = list(_changes(*since, *_made("decision"))) if review.request_version > 1 else _plain_changes(*since)
    if not changes:
        return known
    revisions = revisions_to(review, review.request_version)

    def in_doubt(relevant: bool, position: int, queue: str, version: int | None) -> bool:
        return doubted(revisions, relevant, position, version if queue.partition("/")[0] == review.queue else None)

    # A bulk or imported value would otherwise pass off a reading under an earlier request as one under this.
    stale = (
        _read_before(_changed(*since), max(revision.ledger_position for revision in revisions)) if revisions else set()
    )
    fresh = [
        (
            number,
            value == "true",
            trains,
            bool(revisions) and in_doubt(value == "true", *made),
            0 if number in stale else read or 0,
        )
        for _, number, value, trains, read, _, *made in changes
        if value is not None
    ]
    position, numbers = max(change[0] for change in changes), np.array([change[1] for change in changes])
    covering = _covering(_changed(*since).filter(changed__lte=position)) if any(change[5] for change in changes) else []
    covered = [(number, value, True, in_doubt(value, *made), 0) for number, value, *made in covering]
    known = memory[0] = Judgments(
        review.field_id, position, _updated(known.rows, numbers, fresh), _updated(known.covered, numbers, covered)
    )
    return known


def revisions_to(review: Review, version: int) -> list[Request]:
    return list(review.requests.filter(change__in=DOUBTS, version__lte=version)) if version > 1 else []


def _changed(field: int, position: int) -> QuerySet[Coding]:
    return Coding.objects.filter(field=field, changed__gt=position)


def _changes(field: int, position: int, *more: str) -> QuerySet[Coding, tuple[Any, ...]]:
    # After bulk coding there may be very many, so their JSON is not parsed.
    columns: list[Any] = ["changed", "number", Cast("value", TextField()), "trains", "first_read", "trains_instead"]
    return _changed(field, position).values_list(*columns, *more)


_plain_changes = recurring(_changes)


def _made(decision: str) -> list[str]:
    return [f"{decision}__{name}" for name in ("position", "queue", "request_version")]


def _read_before(codings: QuerySet[Coding], position: int) -> set[int]:
    unread = codings.filter(first_read__lte=position).exclude(decision__how=Decision.How.READ)
    return set(unread.values_list("number", flat=True))


def _covering(codings: QuerySet[Coding]) -> list[tuple[Any, ...]]:
    taught = codings.filter(trains_instead__value__isnull=False)
    return list(taught.values_list("number", "trains_instead__value", *_made("trains_instead")))


def _updated(rows: np.ndarray, changed: np.ndarray, fresh: Sequence[tuple[Any, ...]]) -> np.ndarray:
    if len(changed) <= FEW_CHANGES:
        return _spliced(rows, np.sort(changed), _in_order(np.array(fresh, ROW)))
    # `compress` and `take` copy whole records, several times faster than indexing does.
    return _in_order(rows.compress(np.isin(rows["number"], changed, invert=True)), np.array(fresh, ROW))


def _spliced(rows: np.ndarray, changed: np.ndarray, fresh: np.ndarray) -> np.ndarray:
    """One copy and no sorting, as nearly every `next` follows a decision or two. All three are in order."""
    records, new, parts, done = rows.view(RECORD), fresh.view(RECORD), [], 0
    numbers, new_numbers = rows["number"], fresh["number"]
    for number in changed.tolist():
        parts.append(records[done : bisect_left(numbers, number)])
        parts.append(new[bisect_left(new_numbers, number) : bisect_right(new_numbers, number)])
        done = bisect_right(numbers, number)
    return np.concatenate([*parts, records[done:]]).view(ROW)


def _in_order(*parts: np.ndarray) -> np.ndarray:
    rows = np.concatenate([part.view(RECORD) for part in parts]).view(ROW)
    return rows.take(np.argsort(rows["number"], kind="stable"))


def doubted(revisions: Sequence[Request], relevant: bool, position: int, version_seen: int | None) -> bool:
    # A decision that arrives after a revision may still have been made with the earlier text on screen.
    return any(
        relevant in DOUBTS[Request.Change(revision.change)]
        and (position <= revision.ledger_position or (version_seen is not None and version_seen < revision.version))
        for revision in revisions
    )


@lru_cache(maxsize=64)
def _memory(matter: UUID, review: int, field: int, request_version: int) -> tuple[list[Judgments], Lock]:
    return [Judgments(field, 0, np.empty(0, ROW), np.empty(0, ROW))], Lock()
