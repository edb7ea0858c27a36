"""A family is a message with its attachments, or a file with what is embedded in it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Count, F, Q, QuerySet, Window
from django.db.models.functions import Coalesce, RowNumber

from apps.documents.models import Document, document_key
from apps.matters.models import Matter
from apps.matters.recurring import recurring

SHOWN = 200


@dataclass(frozen=True)
class Family:
    """Its first members, the head first. That of a document on its own has none."""

    members: list[Document] = field(default_factory=list)
    size: int = 1

    @property
    def identifiers(self) -> list[str]:
        return [member.identifier for member in self.members]

    @property
    def not_shown(self) -> int:
        return self.size - len(self.members)

    @property
    def tree(self) -> list[tuple[Document, int]]:
        """Each member after its parent, with how deep it lies."""
        known, children = {member.pk for member in self.members}, defaultdict(list)
        for member in self.members:
            children[member.parent_id if member.parent_id in known else None].append(member)
        lines, waiting = [], [(member, 0) for member in reversed(children[None])]
        while waiting:
            lines.append(line := waiting.pop())
            waiting += [(child, line[1] + 1) for child in reversed(children[line[0].pk])]
        return lines


def family_key(document: Document) -> int:
    return document.head_id or document.pk


def families_of(documents: Sequence[Document]) -> dict[int, Family]:
    """By `family_key`."""
    keys = {family_key(document) for document in documents}
    families = dict.fromkeys(keys, Family()) | {head: Family([], below + 1) for head, below in _counted(keys)}
    if large := [key for key, family in families.items() if family.size > 1]:
        place = Window(
            RowNumber(), partition_by=Coalesce("head", "id"), order_by=[F("head").asc(nulls_first=True), "id"]
        )
        for member in (
            whole_families(large).alias(place=place).filter(place__lte=SHOWN).defer("metadata", "to", "cc", "bcc")
        ):
            families[family_key(member)].members.append(member)
    return families


def members_by_family(matter: Matter, numbers: Sequence[int], *, alone: bool = False) -> dict[int, list[int]]:
    """For each of these numbers that is for review, those of its family that are, in order; or with `alone`, itself."""
    keys = [document_key(matter.pk, number) for number in numbers]
    rows, wanted = _live(keys), set(numbers)
    heads = {number: head or key for number, key, head in rows if number in wanted}
    if alone:
        return {number: [number] for number in heads}
    if not set(heads.values()) <= set(keys):  # Some are attachments, whose families were not among the rows.
        rows = _live(list(heads.values()))
    members = defaultdict(list)
    for number, key, head in rows:
        members[head or key].append(number)
    return {number: members[key] for number, key in heads.items()}


def whole_families(keys: Sequence[int]) -> QuerySet[Document]:
    return Document.objects.filter(Q(pk__in=keys) | Q(head__in=keys)).order_by("pk")


@recurring
def _live(keys: Sequence[int]) -> QuerySet[Document, tuple[int, int, int | None]]:
    return whole_families(keys).filter(state=Document.State.LIVE).values_list("number", "pk", "head")


@recurring
def _counted(keys: set[int]) -> QuerySet[Document, tuple[int, int]]:
    return Document.objects.filter(head__in=keys).values_list("head").annotate(Count("pk"))
