"""Adding documents to a matter, and further copies of those it has."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from operator import attrgetter
from typing import NamedTuple

import orjson
from django.db import connection

from apps.documents.bulk import compress_quickly, insert_rows, rows_having
from apps.documents.core.content import Content
from apps.documents.models import Copy, Document, Text, document_key
from apps.matters.writes import Write

PLACE_COLUMNS = ("id", "matter_id", "number", "identifier", "parent_id", "head_id")
FILE_COLUMNS = ("sha256", "md5", "size", "fingerprint")
# The columns that are a document's `Content` as it stands.
SAID = (
    *("kind", "name", "subject", "sender", "to", "cc", "bcc", "rankable", "exception"),
    *("hidden", "page_count", "formatted", "bates_begin", "bates_end"),
)
DOCUMENT_COLUMNS = (*PLACE_COLUMNS, *FILE_COLUMNS, *SAID, "state", "date", "metadata")
_file_of, _said_in = attrgetter(*FILE_COLUMNS), attrgetter(*SAID)


@dataclass(slots=True)
class NewDocument:
    content: Content
    parent: int | None = None  # Its parent's index in the list being added, which is lower than its own.
    under: Document | None = None  # Or its parent, if the matter has that already.
    sha256: str = ""
    md5: str = ""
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
    rows, identifiers = [], _identifiers(write, documents)
    parent: int | None
    heads: list[int | None] = []
    for index, new in enumerate(documents):
        if new.parent is not None:
            parent = first + new.parent
            heads.append(heads[new.parent] or parent)
        else:
            parent = new.under.pk if new.under else None
            heads.append((new.under.head_id or parent) if new.under else None)
        place = (first + index, matter_id, start + index, identifiers[index], parent, heads[index])
        date, metadata = adapt_date(new.content.date), orjson.dumps(new.content.metadata)
        rows.append((*place, *_file_of(new), *_said_in(new.content), state_of(new.content), date, metadata.decode()))
    compress_quickly()
    insert_rows(Document, DOCUMENT_COLUMNS, rows)
    insert_rows(Text, ("document_id", "content"), [(key, new.content.text) for key, new in enumerate(documents, first)])
    write.counters.documents += len(documents)
    write.audit("documents.added", first=start, count=len(documents))
    return first


def state_of(content: Content) -> str:
    return Document.State.SET_ASIDE.value if content.set_aside else ""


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
