"""Families that have a sequestered member.

The others close ranks without it, and the native of each document that it was attached to is out of reach, since that
file holds it. How they all stood is kept, so that any order of sequestering and restoring ends as it began.
"""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from pyroaring import BitMap

from apps.documents.families import family_key, whole_families
from apps.documents.models import NUMBER_MASK, Document, document_key
from apps.matters.models import Matter
from apps.matters.writes import Write
from apps.productions.clawback.records import sequestered
from apps.productions.models import FormerPlace

NATIVE = ("sha256", "md5", "size", "formatted", "page_count")


def remember_families(matter: Matter, numbers: Sequence[int]) -> None:
    """Before anything of these documents changes."""
    heads = {family_key(each) for each in Document.objects.numbered(matter, list(numbers)).only("head")}
    members = list(whole_families(list(heads)).values("number", "parent", "fingerprint", *NATIVE))
    known = _places(matter).filter(number__in=[member["number"] for member in members])
    head_of, new = dict(known.values_list("number", "head")), []
    for member in members:  # Parents come first.
        number, parent = member["number"], member["parent"] and member["parent"] & NUMBER_MASK
        if number not in head_of:
            head_of[number] = head_of.get(parent, number)
            native = {name: member[name] for name in NATIVE}
            place = {"head": head_of[number], "parent": parent, "fingerprint": member["fingerprint"]}
            new.append(FormerPlace(matter=matter, number=number, native=native, **place))
    FormerPlace.objects.bulk_create(new)


def natives_above(matter: Matter, number: int) -> list[str]:
    """The hashes of the natives that hold a document whose family is remembered."""
    hashes, place = [], _places(matter).get(number=number)
    while place.parent is not None:
        place = _places(matter).get(number=place.parent)
        if place.native["size"]:
            hashes.append(place.native["sha256"])
    return hashes


def note_holder(matter: Matter, holder: int, held: int) -> None:
    """A production's row can bring a message's native without its attachments."""
    remember_families(matter, [holder])
    place = _places(matter).get(number=holder)
    place.holds = sorted({*place.holds, held})
    place.save(update_fields=["holds"])


def arrange_families(write: Write, numbers: Sequence[int]) -> None:
    """After these were sequestered or restored, and that was audited."""
    matter, sealed, changed = write.matter, sequestered(write.matter), set(numbers)
    heads = set(_places(matter).filter(number__in=numbers).values_list("head", flat=True))
    holders = _places(matter).exclude(holds=[]).values_list("head", "holds")
    for head in heads | {head for head, holds in holders if changed & set(holds)}:
        _arrange(write, list(_places(matter).filter(head=head).order_by("number")), sealed)


def _arrange(write: Write, places: list[FormerPlace], sealed: BitMap) -> None:
    documents = Document.objects.numbered(write.matter, [place.number for place in places])
    present = {each.number: each for each in documents.exclude(state=Document.State.WITHDRAWN)}
    holding: set[int | None] = set()
    for place in reversed(places):
        if sealed.intersect(BitMap(place.holds)):
            holding.add(place.number)
        if place.number in sealed or place.number in holding:
            holding.add(place.parent)
    # For each member, the keys of the parent and the head that whatever is below it gets.
    links: dict[int | None, tuple[int | None, int | None]] = {None: (None, None)}
    for place in places:
        parent, head = links[place.number] = links[place.parent]
        if document := present.get(place.number):
            links[place.number] = document.pk, head or document.pk
            # A family that has lost a member is no longer the duplicate of one that has not.
            fingerprint = None if holding or place.fingerprint is None else bytes(place.fingerprint)
            columns = {"parent_id": parent, "head_id": head} | _native(document, place, place.number in holding)
            revised = any(getattr(document, name) != value for name, value in columns.items())
            columns |= {"revised": write.counters.audit} if revised else {}
            Document.objects.filter(pk=document.pk).update(**columns, fingerprint=fingerprint)
    if not holding:
        _places(write.matter).filter(head=places[0].head).delete()


def _native(document: Document, place: FormerPlace, is_holder: bool) -> dict[str, Any]:
    if not is_holder:
        return {} if document.sha256 else place.native
    if document.size is None:
        return {}
    pages = document.page_count if document.pages.exists() else 0
    return {"sha256": "", "md5": "", "size": None, "formatted": False, "page_count": pages}


def holders_among(matter: Matter) -> list[Document]:
    """Those whose natives are out of reach."""
    had = [place.number for place in _places(matter).only("number", "native") if place.native["size"] is not None]
    keys = [document_key(matter.pk, number) for number in had]
    found = Document.objects.filter(size=None).exclude(state=Document.State.WITHDRAWN).in_bulk(keys)
    return [found[key] for key in sorted(found)]


def _places(matter: Matter) -> QuerySet[FormerPlace]:
    return FormerPlace.objects.filter(matter=matter)
