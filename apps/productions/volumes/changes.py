"""What has changed since a volume was begun. Any of it means that the volume is no longer what was checked."""

from typing import NamedTuple

from pyroaring import BitMap

from apps.coding.models import Field
from apps.documents.models import Document
from apps.matters.errors import Conflict
from apps.productions.checks.kin import Kin
from apps.productions.core.outgoing import Form
from apps.productions.models import Volume
from apps.productions.redaction.state import versions_of
from apps.productions.volumes.choosing import still_owed
from apps.productions.volumes.coded import recoded_since

NAMED = 3


class Change(NamedTuple):
    what: str  # Goes before "of 3 documents".
    documents: BitMap


class Changed(Conflict):
    def __init__(self, volume: Volume, changes: list[Change]) -> None:
        self.changes = changes
        told = "; ".join(f"{what} of {_named(volume, documents)}" for what, documents in changes)
        super().__init__(f"Since {volume} was begun, this has changed: {told}. Discard it and stage it again.")


def refuse_if_changed(volume: Volume) -> None:
    if changes := changes_since(volume):
        raise Changed(volume, changes)


def changes_since(volume: Volume) -> list[Change]:
    matter, outgoing, agreed = volume.matter, volume.outgoing, volume.agreed
    documents, shown = outgoing.documents, {name.casefold() for name in agreed.coding_fields}
    changes = [
        Change(f"the {field} coding", recoded_since(field, documents, volume.ledger_position))
        for field in matter.fields.all()
        if field.kind != Field.Kind.TEXT or field.name.casefold() in shown  # A checker's note changes nothing.
    ]
    versions = versions_of(matter, outgoing.disclosed)
    changes.append(Change("the redactions", BitMap(n for n, at in versions.items() if at > volume.audit_position)))
    revised = Document.objects.filter(matter=matter, revised__gt=volume.audit_position).values_list("number", flat=True)
    if numbers := BitMap(revised):
        changes.append(Change("the content", numbers & BitMap(Kin(matter, documents).members)))
    now, _, _ = still_owed(matter, documents, agreed, besides=volume)
    moved = BitMap().union(*(getattr(now, form) ^ getattr(outgoing, form) for form in Form))
    changes.append(Change("the family or form", moved.difference(*(change.documents for change in changes))))
    return [change for change in changes if change.documents]


def _named(volume: Volume, documents: BitMap) -> str:
    first = Document.objects.numbered(volume.matter, list(documents[:NAMED])).order_by("pk")
    names = ", ".join(each.identifier if each.identifier.isprintable() else "a withdrawn document" for each in first)
    return names + (f" and {len(documents) - NAMED:,} more" if len(documents) > NAMED else "")
