"""What is known about a review's documents. Each process keeps it in memory and reads only what has changed."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from uuid import UUID

import numpy as np
from pyroaring import FrozenBitMap

from apps.coding.models import Coding
from apps.modeling.models import Request, Review

ROW = np.dtype([("number", "i8"), ("relevant", "?"), ("trains", "?"), ("doubted", "?"), ("first_read", "i8")])
RECORD = np.dtype((np.void, ROW.itemsize))
DOUBTS = {Request.Change.WIDENING: [False], Request.Change.NARROWING: [True], Request.Change.BOTH: [False, True]}


@dataclass(frozen=True)
class Judgments:
    ledger_position: int
    rows: np.ndarray  # One ROW for each coded document, by number. `first_read` is 0 if nobody has read it.

    @cached_property
    def settled(self) -> np.ndarray:
        """The rows that no change of the request has put in doubt."""
        return self.rows.compress(~self.rows["doubted"])

    @cached_property
    def training(self) -> np.ndarray:
        return self.settled.compress(self.settled["trains"])

    @cached_property
    def coded(self) -> FrozenBitMap:
        """The numbers of the settled rows."""
        return FrozenBitMap(array("I", self.settled["number"].astype(np.uint32).tobytes()))


def judgments_of(review: Review) -> Judgments:
    """Never call this in a transaction that has made decisions: a rollback would leave them in memory."""
    memory = _memory(review.matter.uuid, review.pk, review.request_version)
    known = memory[0]
    changes = list(
        Coding.objects.filter(field=review.field_id, changed__gt=known.ledger_position).values_list(
            "changed", "number", "value", "trains", "first_read",
            "decision__position", "decision__queue", "decision__request_version",
        )
    )  # fmt: skip
    if not changes:
        return known
    revisions = list(review.requests.filter(change__in=DOUBTS)) if review.request_version > 1 else []
    fresh = [
        (number, value, trains, _doubted(revisions, value, made, seen if queue == review.queue else None), read or 0)
        for _, number, value, trains, read, made, queue, seen in changes
        if value is not None
    ]
    # `compress` and `take` copy whole records, several times faster than indexing does.
    kept = known.rows.compress(np.isin(known.rows["number"], [change[1] for change in changes], invert=True))
    rows = np.concatenate([kept.view(RECORD), np.array(fresh, ROW).view(RECORD)]).view(ROW)
    known = memory[0] = Judgments(max(changes)[0], rows.take(np.argsort(rows["number"], kind="stable")))
    return known


def warm_judgments(review: Review) -> None:
    """A process's first reading of the ledger is slow, so it is done before a lock is taken."""
    if not _memory(review.matter.uuid, review.pk, review.request_version)[0].ledger_position:
        judgments_of(review)


def _doubted(revisions: Sequence[Request], relevant: bool, position: int, version_seen: int | None) -> bool:
    # A decision that arrives after a revision may still have been made with the earlier text on screen.
    return any(
        relevant in DOUBTS[Request.Change(revision.change)]
        and (position <= revision.ledger_position or (version_seen is not None and version_seen < revision.version))
        for revision in revisions
    )


@lru_cache(maxsize=64)
def _memory(matter: UUID, review: int, request_version: int) -> list[Judgments]:
    return [Judgments(0, np.empty(0, ROW))]
