"""Documents that no model of a field may learn from, however they come to be coded."""

from pyroaring import AbstractBitMap, BitMap

from apps.coding.models import Field, HoldOut
from apps.documents.sets import store_set, stored_set
from apps.matters.writes import Write


def hold_out(write: Write, field: Field, numbers: AbstractBitMap) -> None:
    """For good. The caller calls for new rounds."""
    digest = store_set(write.matter, numbers)
    field.hold_outs.create(documents_id=digest, ledger_position=write.counters.ledger)
    write.audit("documents.held_out", field=field.name, documents=digest, count=len(numbers))


def held_out(field_id: int) -> BitMap:
    digests = HoldOut.objects.filter(field=field_id).values_list("documents", flat=True)
    return BitMap().union(*map(stored_set, digests))
