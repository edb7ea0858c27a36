"""Decisions as the plain rows that `core` works on."""

from collections.abc import Sequence
from itertools import chain

from django.db.models import QuerySet
from more_itertools import chunked

from apps.coding.models import Decision
from apps.validation.core.ledger import Made

AT_ONCE = 500
COLUMNS = ["number" if name == "document" else name for name in Made._fields]


def rows_of(decisions: QuerySet[Decision]) -> list[Made]:
    """In the ledger's order."""
    return sorted(map(Made._make, decisions.values_list(*COLUMNS).iterator(10_000)))


def made_on(field_id: int, numbers: Sequence[int]) -> list[Made]:
    """Every decision on these documents, in the ledger's order."""
    chunks = chunked(numbers, AT_ONCE)
    return sorted(chain.from_iterable(rows_of(Decision.objects.filter(field=field_id, number__in=c)) for c in chunks))
