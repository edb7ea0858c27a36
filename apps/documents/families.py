"""A family is a message with its attachments, or a file with what is embedded in it."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q, QuerySet

from apps.documents.models import Document
from apps.matters.models import Matter


def family_key(document: Document) -> int:
    return document.head_id or document.pk


def families_of(keys: Sequence[int]) -> QuerySet[Document]:
    return Document.objects.filter(Q(pk__in=keys) | Q(head__in=keys)).order_by("pk")


def members_by_family(matter: Matter, numbers: Sequence[int], *, alone: bool = False) -> dict[int, list[int]]:
    """For each of these numbers that is for review, those of its family that are, in order; or with `alone`, itself."""
    rows = Document.objects.numbered(matter, list(numbers)).filter(state=Document.State.LIVE)
    keys = {number: head or key for number, key, head in rows.values_list("number", "pk", "head")}
    if alone:
        return {number: [number] for number in keys}
    members = defaultdict(list)
    relatives = families_of(list(keys.values())).filter(state=Document.State.LIVE)
    for number, key, head in relatives.values_list("number", "pk", "head"):
        members[head or key].append(number)
    return {number: members[key] for number, key in keys.items()}
