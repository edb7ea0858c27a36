"""Which documents a person has read."""

from collections.abc import Iterable

from pyroaring import AbstractBitMap, BitMap

from apps.coding.models import Decision, Field
from apps.documents.bulk import rows_having
from apps.matters.models import Matter

# An imported decision is a reading that was done in another system.
READINGS = (Decision.How.READ, Decision.How.IMPORTED)


def read_among(matter: Matter, numbers: AbstractBitMap, fields: Iterable[Field] | None = None) -> BitMap:
    """Those with a reader's decision, on any field or on one of these, that has not been taken back."""
    keys = [field.pk for field in (matter.fields.all() if fields is None else fields)]
    decisions = Decision.objects.filter(field__in=keys)
    rows = rows_having(decisions, "number", list(numbers), "position", "undoes", "how")
    undone = {undoes for _, _, undoes, _ in rows}
    return BitMap(n for n, at, undoes, how in rows if how in READINGS and undoes is None and at not in undone)
