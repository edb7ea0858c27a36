"""Adding documents to a matter, and further copies of those it has."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import orjson
from django.db import connection

from apps.documents.bulk import compress_quickly, insert_rows, rows_having
from apps.documents.core.content import Content
from apps.documents.models import Copy, Document, Text, document_key
from apps.matters.writes import Write

DOCUMENT_COLUMNS = (
    *("id", "matter_id", "number", "identifier", "parent_id", "kind", "name", "subject", "sender", "to", "cc", "bcc"),
    *("date", "rankable", "exception", "metadata", "sha256", "size", "fingerprint"),
)


@dataclass(slots=True)
class NewDocument:
    content: Content
    parent: int | None = None  # Its parent's index in the list being added.
    sha256: str = ""
    size: int | None = None
    fingerprint: bytes | None = None


class NewCopy(NamedTuple):
    document_id: int
    custodian: str
    source: str
    sha256: str
    key: bytes | None
    job_id: int | None
    position: int


def add_documents(write: Write, documents: Sequence[NewDocument]) -> int:
    """Number them in the order given, and return the first one's primary key; the others' follow it."""
    matter_id, start = write.matter.pk, write.counters.documents
    first = document_key(matter_id, start)
    if not documents:
        return first
    adapt_date = connection.ops.adapt_datetimefield_value
    rows = [
        (
            *(first + index, matter_id, start + index, identifier, None if new.parent is None else first + new.parent),
            *((content := new.content).kind, content.name, content.subject),
            *(content.sender, content.to, content.cc, content.bcc),
            *(adapt_date(content.date), content.rankable, content.exception),
            *(orjson.dumps(content.metadata).decode(), new.sha256, new.size, new.fingerprint),
        )
        for index, (new, identifier) in enumerate(zip(documents, _identifiers(write, documents), strict=True))
    ]
    compress_quickly()
    insert_rows(Document, DOCUMENT_COLUMNS, rows)
    insert_rows(Text, ("document_id", "content"), [(key, new.content.text) for key, new in enumerate(documents, first)])
    write.counters.documents += len(documents)
    write.audit("documents.added", first=start, count=len(documents))
    return first


def add_copies(copies: Sequence[NewCopy]) -> None:
    insert_rows(Copy, NewCopy._fields, copies)


def _identifiers(write: Write, documents: Sequence[NewDocument]) -> list[str]:
    """A document's own id, or else one made from its number, with a suffix if a table has brought that very id."""
    identifiers = [new.content.identifier for new in documents]
    brought = set(identifiers)
    unnamed = [index for index, identifier in enumerate(identifiers) if not identifier]
    for attempt in count():
        if not unnamed:
            break
        suffix = f"-{attempt}" if attempt else ""
        for index in unnamed:
            identifiers[index] = f"RP-{write.counters.documents + index + 1:07}{suffix}"
        made = [identifiers[index] for index in unnamed]
        taken = brought.union(*rows_having(Document.objects.filter(matter=write.matter), "identifier", made))
        unnamed = [index for index in unnamed if identifiers[index] in taken]
    return identifiers
