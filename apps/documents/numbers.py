"""A matter's document numbers, and the documents that they stand for."""

from collections.abc import Sequence

from django.db.models import QuerySet
from pyroaring import BitMap

from apps.documents.models import Document, document_key
from apps.matters.models import Counters, Matter
from apps.matters.recurring import recurring


def numbers_issued(matter: Matter) -> int:
    return Counters.objects.get(pk=matter.pk).documents


def document_count(matter: Matter) -> int:
    """Those that are for review: not set aside, and not withdrawn."""
    return numbers_issued(matter) - Document.objects.of(matter).exclude(state="").count()


def numbers_for_review(matter: Matter) -> BitMap:
    others = Document.objects.of(matter).exclude(state="").values_list("number", flat=True)
    return BitMap(range(numbers_issued(matter))) - BitMap(others)


def documents_numbered(matter: Matter, numbers: Sequence[int]) -> list[Document]:
    """In the order given."""
    found = {each.number: each for each in _documents([document_key(matter.pk, number) for number in numbers])}
    for document in found.values():
        document.matter = matter
    return [found[number] for number in numbers if number in found]


@recurring
def _documents(keys: Sequence[int]) -> QuerySet[Document]:
    return Document.objects.filter(pk__in=keys)
