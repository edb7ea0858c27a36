"""Which documents have each value of a coding field. A process reads all of that once, then only what has changed."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast
from pyroaring import AbstractBitMap, BitMap

from apps.coding.models import Coding, Field
from apps.matters.models import Matter
from apps.matters.writes import counters_now


@dataclass
class _Known:
    ledger: int = 0
    documents: dict[tuple[int, Any], BitMap] = field(default_factory=lambda: defaultdict(BitMap))  # By field and value.
    lock: Lock = field(default_factory=Lock)


@lru_cache(maxsize=16)
def _known(folder: Path) -> _Known:
    return _Known()


def coded_among(matter: Matter, fields: list[Field], ledger: int, among: AbstractBitMap) -> dict[tuple[int, Any], int]:
    """How many have each field and value; under None, how many have any. `ledger` is the ledger's last position.

    `fields` must be read after `ledger`, and be all of the matter's.
    """
    known = _known(matter.folder)
    with known.lock:
        if ledger != known.ledger:
            _catch_up(known, fields, ledger)
        return {key: documents.intersection_cardinality(among) for key, documents in known.documents.items()}


def coded_with(matter: Matter, wanted: Field, values: Sequence[Any]) -> BitMap:
    """The documents that have all of these values of the field. None stands for any."""
    known, ledger = _known(matter.folder), counters_now(matter).ledger
    with known.lock:
        if ledger != known.ledger:
            _catch_up(known, list(Field.objects.filter(matter=matter)), ledger)
        return BitMap.intersection(*(known.documents.get((wanted.pk, value), BitMap()) for value in values)).copy()


def _catch_up(known: _Known, fields: list[Field], ledger: int) -> None:
    codings = Coding.objects.filter(field__in=[each for each in fields if each.kind != Field.Kind.TEXT])
    changes: dict[tuple[int, str | None], BitMap] = defaultdict(BitMap)
    # As text, so that each distinct value is decoded once.
    rows = codings.filter(changed__gt=known.ledger).values_list("field", Cast("value", TextField()), "number")
    for pk, written, number in rows.iterator(chunk_size=10_000):
        changes[pk, written].add(number)
    for (pk, written), numbers in changes.items():
        for (other, _), documents in known.documents.items():
            if other == pk:
                documents.difference_update(numbers)
        if (value := json.loads(written or "null")) is not None:
            for each in (None, *(value if isinstance(value, list) else [value])):
                known.documents[pk, each] |= numbers
    known.ledger = ledger
