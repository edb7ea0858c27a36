"""The documents that a person has to code blind. Nothing shows them a decision or a score of those."""

from django.utils.module_loading import import_string
from pyroaring import BitMap

from apps.documents.models import Document
from apps.matters.access import Access
from apps.matters.errors import Conflict
from apps.matters.models import Matter, User

WITHHELD = "You have this document to code blind. Its decisions and scores are hidden from you until that is done."

_sources: list[str] = []


def register_blind_work(source: str) -> None:
    """The dotted path of `function(matter, user)`, which returns a bitmap of document numbers."""
    _sources.append(source)


def blind_to(matter: Matter, user: User) -> BitMap:
    if not matter.coded_blind:
        return BitMap()
    return BitMap().union(*(import_string(source)(matter, user) for source in _sources))


def refuse_if_blind(access: Access, document: Document) -> None:
    if document.number in blind_to(access.matter, access.user):
        raise Conflict(WITHHELD)
