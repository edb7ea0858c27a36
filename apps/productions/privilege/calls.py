"""When each document was last claimed, and last cleared. A process reads that once, then only what is new."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from operator import attrgetter
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q, TextField
from django.db.models.functions import Cast
from pyroaring import BitMap, FrozenBitMap

from apps.coding.models import Decision, Level
from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.matters.models import Counters, Matter
from apps.productions.privilege.claims import PrivilegeFields

ROW = np.dtype([("claimed", "i8"), ("cleared", "i8"), ("audit", "i8"), ("level", "i1")])


@dataclass(frozen=True)
class Calls:
    """By number; 0 stands for never."""

    claimed: np.ndarray  # The ledger position of the latest claim that was not taken back, in force or not.
    cleared: np.ndarray  # That of the latest clearance that agrees with the value in force.
    audit: np.ndarray  # That clearance's position in the audit log.
    level: np.ndarray  # The highest at which privilege was decided, if above the first.

    def cleared_by(self, position: int) -> BitMap:
        numbers = numbers_in(self.decided)
        return bitmap_of(numbers[self.cleared[numbers] <= position])

    @cached_property
    def decided(self) -> FrozenBitMap:
        return FrozenBitMap(where(self.cleared > 0))

    @cached_property
    def ever_claimed(self) -> FrozenBitMap:
        return FrozenBitMap(where(self.claimed > 0))

    @cached_property
    def claimed_last(self) -> FrozenBitMap:
        numbers = numbers_in(self.ever_claimed)
        return FrozenBitMap(bitmap_of(numbers[self.claimed[numbers] > self.cleared[numbers]]))


class _Call(NamedTuple):
    position: int
    field: int
    level: int
    value: str | None
    blind: bool
    claims: bool
    audit: int  # 0 unless it is a clearance.


@dataclass
class _Known:
    ledger: int = 0
    standing: dict[int, list[_Call]] = field(default_factory=lambda: defaultdict(list))
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, ROW))
    calls: Calls | None = None  # A copy of the rows, until they change.
    lock: Lock = field(default_factory=Lock)


def where(mask: np.ndarray) -> BitMap:
    return bitmap_of(np.flatnonzero(mask))


def calls_in(matter: Matter, fields: PrivilegeFields) -> Calls:
    claiming = {each.pk: frozenset(values) for each, values in fields.claiming.items()}
    claiming |= {each.pk: claiming.get(each.pk, frozenset()) for each in fields.deciding}
    known, counters = _known(matter.folder, frozenset(claiming.items())), Counters.objects.get(pk=matter.pk)
    with known.lock:
        if len(known.rows) < counters.documents:
            known.rows = np.concatenate([known.rows, np.zeros(counters.documents - len(known.rows), ROW)])
            known.calls = None
        if known.ledger < counters.ledger:
            _catch_up(known, matter, claiming, counters.ledger)
        if known.calls is None:
            known.calls = Calls(*(known.rows[name].copy() for name in ("claimed", "cleared", "audit", "level")))
        return known.calls


@lru_cache(maxsize=8)
def _known(folder: Path, claiming: frozenset[Any]) -> _Known:
    return _Known()


def _catch_up(known: _Known, matter: Matter, claiming: dict[int, frozenset[Any]], ledger: int) -> None:
    @cache
    def is_claim(pk: int, written: str | None) -> bool:
        value = json.loads(written or "null")
        return not claiming[pk].isdisjoint(value if isinstance(value, list) else [value])

    new = Q(position__gt=known.ledger, position__lte=ledger)
    audits = dict(matter.clearances.filter(new).values_list("position", "audit"))
    # The first time, by the index on fields, and later by that on positions.
    made = matter.decisions if known.ledger else Decision.objects
    rows = (
        made.filter(new, field__in=claiming)
        .annotate(written=Cast("value", TextField()))
        .values_list("position", "undoes", "number", "field", "level", "written", "purpose")
    )
    touched, added, undone = set(), [], set()
    for position, undoes, number, pk, level, written, purpose in rows.iterator(chunk_size=10_000):
        if undoes:
            undone.add(undoes)
        elif is_claim(pk, written) or level > Level.FIRST:  # A no at first level neither flags nor clears.
            blind, claims = purpose == Decision.Purpose.BLIND, is_claim(pk, written)
            added.append((number, _Call(position, pk, level, written, blind, claims, audits.get(position, 0))))
        else:
            continue
        touched.add(number)
    for number, call in added:
        known.standing[number].append(call)
    for number in touched:
        known.standing[number] = [call for call in known.standing[number] if call.position not in undone]
        known.rows[number], known.calls = _summary(known.standing[number]), None
    known.ledger = ledger


def _summary(calls: list[_Call]) -> tuple[int, int, int, int]:
    ranked = sorted((call for call in calls if not call.blind), key=attrgetter("level", "position"))
    in_force = {call.field: call.value for call in ranked}
    agreeing = [(call.position, call.audit) for call in ranked if call.audit and call.value == in_force[call.field]]
    claimed = max((call.position for call in calls if call.claims), default=0)
    return claimed, *max(agreeing, default=(0, 0)), ranked[-1].level if ranked else 0
