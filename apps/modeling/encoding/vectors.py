"""Reading a matter's vectors. Each process keeps them in memory, and reads only the rows that are new."""

import hashlib
from functools import lru_cache
from threading import Lock
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db.models import QuerySet

from apps.matters.models import Matter
from apps.matters.recurring import recurring
from apps.modeling.encoding.choice import OFF
from apps.modeling.encoding.models import Vector

Key = int | str  # A document's number, or a request's digest.


class StoredVectors:
    """As they stood at a position: the latest of each, by the encoder that was then in use."""

    def __init__(self) -> None:
        self.position, self._encoder = 0, ""
        self._values: dict[Key, bytes] = {}

    def of(self, request: str, numbers: np.ndarray) -> np.ndarray | None:
        if not (asked := self._values.get(digest_of(request))):
            return None
        blank = bytes(len(asked))
        rows = [asked, *(self._values.get(number) or blank for number in numbers.tolist())]
        return np.frombuffer(b"".join(rows), np.int8).reshape(len(rows), -1)

    def advanced(self, matter: Matter, position: int) -> "StoredVectors":
        """A copy, as another thread's round may be using this one."""
        later = StoredVectors()
        later.position, later._encoder, later._values = position, self._encoder, self._values.copy()
        rows = Vector.objects.filter(matter=matter, position__gt=self.position, position__lte=position)
        columns = "encoder", "number", "request", "values"
        for encoder, number, request, values in rows.order_by("position").values_list(*columns).iterator():
            if encoder != later._encoder:
                later._encoder, later._values = encoder, {}
            later._values[request or number or 0] = bytes(values)
        return later


def digest_of(request: str) -> str:
    return hashlib.sha256(request.encode()).hexdigest()


def count_erased(matter: Matter, position: int) -> int:
    """Documents whose rows up to there are all empty. One that was only reworded keeps its earlier rows."""
    rows = Vector.objects.filter(matter=matter, position__lte=position, number__isnull=False)
    emptied, kept = (set(each.values_list("number")) for each in (rows.filter(values=b""), rows.exclude(values=b"")))
    return len(emptied - kept)


def last_position(matter: Matter) -> int:
    return max((position for (position,) in _last(matter.pk)), default=0)


def position_in_use(matter: Matter) -> int:
    return 0 if settings.ENCODER == OFF else last_position(matter)


def vectors_at(matter: Matter, position: int) -> StoredVectors:
    if not position:
        return StoredVectors()
    memory, lock = _memory(matter.uuid, matter.pk)
    with lock:
        if position > memory[0].position:
            memory[0] = memory[0].advanced(matter, position)
        newest = memory[0]
    return newest if position == newest.position else StoredVectors().advanced(matter, position)


@recurring
def _last(matter: int) -> QuerySet[Vector, tuple[int]]:
    return Vector.objects.filter(matter=matter).order_by("-position").values_list("position")[:1]


@lru_cache(maxsize=8)
def _memory(uuid: UUID, key: int) -> tuple[list[StoredVectors], Lock]:
    return [StoredVectors()], Lock()
