"""Coding as it stood when a volume was begun, so that every attempt at it writes the same."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from more_itertools import chunked
from pyroaring import AbstractBitMap, BitMap

from apps.coding.ledger import in_force
from apps.coding.models import Field
from apps.documents.bulk import rows_having

CHUNK = 500


def values_at(field: Field, numbers: Sequence[int], position: int) -> dict[int, Any]:
    """Of a few hundred documents, those that had a value at that position of the ledger."""
    rows = rows_having(field.codings.all(), "number", numbers, "value", "changed")
    values = {number: value for number, value, changed in rows if changed <= position}
    histories = defaultdict(list)
    if later := [number for number, _, changed in rows if changed > position]:
        for decision in field.decisions.filter(number__in=later, position__lte=position):
            histories[decision.number].append(decision)
    values |= {number: in_force(history).value for number, history in histories.items()}
    return {number: value for number, value in values.items() if value is not None}


def recoded_since(field: Field, documents: AbstractBitMap, position: int) -> BitMap:
    """Those with another value now. A decision that confirms a value changes nothing."""
    touched = field.codings.filter(changed__gt=position).values_list("number", "value").iterator()
    now = {number: value for number, value in touched if number in documents}
    recoded = BitMap()
    for some in chunked(now, CHUNK):
        then = values_at(field, some, position)
        recoded.update(number for number in some if then.get(number) != now[number])
    return recoded
