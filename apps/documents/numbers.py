"""A matter's document numbers, and the documents that they stand for."""

from collections.abc import Sequence

from django.db.models import QuerySet
from pyroaring import BitMap

from apps.documents.models import Document, document_key
from apps.matters.models import Matter
from apps.matters.recurring import recurring
from apps.matters.writes import counters_now


def numbers_issued(matter: Matter) -> int:
    return counters_now(matter).documents


def document_count(matter: Matter) -> int:
    """Those that are for review: not set aside, and not withdrawn."""
    return numbers_issued(matter) - _out_of_review(matter).count()


def numbers_for_review(matter: Matter) -> BitMap:
    return BitMap(range(numbers_issued(matter))) - numbers_out_of_review(matter)


def numbers_out_of_review(matter: Matter) -> BitMap:
    return BitMap(_out_of_review(matter).values_list("number", flat=True))


def numbers_withdrawn(matter: Matter) -> BitMap:
    """Tombstones. Those of sequestered documents may still have coding."""
    return BitMap(_out_of_review(matter).filter(state=Document.State.WITHDRAWN).values_list("number", flat=True))


def documents_numbered(matter: Matter, numbers: Sequence[int]) -> list[Document]:
    """In the order given."""
    found = {each.number: each for each in _documents([document_key(matter.pk, number) for number in numbers])}
    for document in found.values():
        document.matter = matter
    return [found[number] for number in numbers if number in found]


def _out_of_review(matter: Matter) -> QuerySet[Document]:
    """In the words of the partial index that holds them, which SQLite uses for no others."""
    return Document.objects.of(matter).exclude(state="")


@recurring
def _documents(keys: Sequence[int]) -> QuerySet[Document]:
    return Document.objects.filter(pk__in=keys)
