"""What each document is imaged from. Only what is named here can reach its pages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, tzinfo
from functools import cache, partial

from more_itertools import chunked
from pyroaring import AbstractBitMap

from apps.documents.bulk import rows_having
from apps.documents.models import Document, Page, Text, document_key
from apps.documents.natives import stored_bytes_or_path
from apps.matters.models import Matter
from apps.productions.core.imaging.imager import DRAWN_KINDS
from apps.productions.core.imaging.source import Source

BATCH = 100
BATCH_TEXT_BYTES = 1 << 20  # The text of a larger file is fetched by itself.


def sources_of(
    matter: Matter,
    documents: Iterable[int],
    *,
    withheld: AbstractBitMap,
    zone: tzinfo = UTC,
    hidden_content: bool = True,
    attachment_names: bool = True,
) -> Iterator[Source]:
    """One for each of these numbers, in their order, read a batch at a time.

    `withheld` has every document that does not go out whole, the redacted ones too. Its parent's header does not name
    it, and a parent whose own pages could show it, as a report shows an embedded workbook, is imaged from its text.
    """
    for batch in chunked(documents, BATCH):
        found = {document.number: document for document in Document.objects.numbered(matter, batch).defer("metadata")}
        keys = [document.pk for document in found.values()]
        small = [document.pk for document in found.values() if (document.size or 0) <= BATCH_TEXT_BYTES]
        texts = dict(rows_having(Text.objects.all(), "pk", small, "content"))
        children, scans = defaultdict(list), defaultdict(list)
        for parent, *child in rows_having(Document.objects.order_by("pk"), "parent", keys, "number", "name", "state"):
            children[parent].append(child)
        for key, sha256, frame in rows_having(Page.objects.order_by("position"), "document", keys, "sha256", "frame"):
            scans[key].append((sha256, frame))
        hiding = _ancestors(matter, [found[number] for number in batch if found[number].pk in children], withheld)
        for document in map(found.__getitem__, batch):
            if document.state == Document.State.WITHDRAWN:
                yield Source(exception="inaccessible")
                continue
            names = [
                name or "(no name)"
                for number, name, state in children[document.pk]
                if attachment_names and state == Document.State.LIVE and number not in withheld
            ]
            is_drawn = document.kind in DRAWN_KINDS and document.size is not None
            # A PDF's attachments are never on its pages.
            could_show = bool(scans[document.pk]) or (is_drawn and document.kind != "pdf")
            blind = could_show and document.pk in hiding
            stored = cache(partial(stored_bytes_or_path, matter))
            yield Source(
                text=texts[document.pk] if document.pk in texts else Text.objects.get(pk=document.pk).content,
                header=_header(document, names, zone),
                kind=document.kind,
                native=stored(document.sha256) if is_drawn and not (blind or scans[document.pk]) else None,
                scans=() if blind else tuple((stored(sha256), frame) for sha256, frame in scans[document.pk]),
                hidden=document.hidden,
                hidden_content=hidden_content,
                exception=document.exception,
                shows_withheld=blind,
            )


def _ancestors(matter: Matter, parents: Sequence[Document], withheld: AbstractBitMap) -> set[int]:
    """The keys of the documents, in these ones' families, that have something withheld or withdrawn anywhere below."""
    heads = {parent.head_id or parent.pk for parent in parents}
    members = rows_having(Document.objects.all(), "head", heads, "number", "parent", "state")
    above, hiding = {document_key(matter.pk, number): parent for _, number, parent, _ in members}, set()
    for _, number, parent, state in members:
        if number in withheld or state == Document.State.WITHDRAWN:
            while parent is not None and parent not in hiding:
                hiding.add(parent)
                parent = above.get(parent)
    return hiding


def _header(document: Document, attachments: Sequence[str], zone: tzinfo) -> tuple[tuple[str, str], ...]:
    """A file has none, as its name and author are not on its pages. A table's row has whichever values it was given."""
    if document.is_file and document.size is not None:
        return ()
    rows = {
        "From": document.sender,
        "To": document.to,
        "Cc": document.cc,
        "Bcc": document.bcc,
        "Date": _date(document, zone),
        "Subject": document.subject,
        "Attachments": "; ".join(attachments),
    }
    return tuple((label, value) for label, value in rows.items() if value)


def _date(document: Document, zone: tzinfo) -> str:
    if document.date is None:
        return ""
    try:
        local = document.date.astimezone(zone)
    except OverflowError:  # In the first or last hours of the calendar.
        local = document.date
    return f"{local:%A, %B} {local.day}, {local:%Y %H:%M:%S %Z}"
