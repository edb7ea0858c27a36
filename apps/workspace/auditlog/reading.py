"""A page of the audit log, or of one document's history."""

from dataclasses import dataclass
from itertools import islice

from apps.coding.blindness import WITHHELD, refuse_if_blind
from apps.documents.models import Document
from apps.matters.access import Access
from apps.matters.errors import Conflict
from apps.matters.readings import append_waiting
from apps.workspace.auditlog.finding import Filter, Finder
from apps.workspace.auditlog.sentences import Line, Reader

PAGE_SIZE = 50
# What a reviewer is shown of a document's history. Who else has looked at it is for supervisors.
FOR_REVIEWERS = (
    "documents.added",
    "document.revised",
    "document.replaced",
    "document.restored",
    "decisions.",
    "redaction.added",
    "redaction.removed",
    "redaction.confirmed",
    "volume.finalised",
)
OWN = ("document.viewed", "document.downloaded", "documents.leased")


@dataclass(frozen=True)
class Page:
    lines: list[Line]
    more: bool
    head: int
    is_blind: bool


def open_log(access: Access, asked: Filter) -> tuple[Finder, Reader]:
    append_waiting(access.matter)
    finder = Finder(access.matter, asked)
    reader = Reader(access, finder.number)
    if finder.number is not None and finder.number in reader.blind:
        raise Conflict(WITHHELD)
    return finder, reader


def log_page(
    access: Access, asked: Filter, *, beyond: int | None = None, rising: bool = False, count: int = PAGE_SIZE
) -> Page:
    """Newest first unless `rising`, starting after the position `beyond`."""
    finder, reader = open_log(access, asked)
    entries = finder.entries(beyond=beyond, rising=rising, batch=count + 1)
    lines = reader.lines(entries, count + 1)
    if not access.supervises:
        lines = (line for line in lines if _is_for_reviewer(access, line))
    found = list(islice(lines, count + 1))
    return Page(found[:count], len(found) > count, finder.head, bool(reader.blind))


def history_page(
    access: Access, document: Document, *, beyond: int | None = None, rising: bool = False, count: int = PAGE_SIZE
) -> Page:
    refuse_if_blind(access, document)
    return log_page(access, Filter(document=document.identifier), beyond=beyond, rising=rising, count=count)


def _is_for_reviewer(access: Access, line: Line) -> bool:
    if line.actor == access.user.username and line.event.startswith((*FOR_REVIEWERS, *OWN)):
        return True
    # That a colleague's decision was checked blind is not for them to know.
    return line.event.startswith(FOR_REVIEWERS) and not line.is_blind_answer
