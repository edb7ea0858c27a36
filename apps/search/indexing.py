"""Keeping a matter's search index in step with its documents."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from django.db.models import Max, QuerySet
from filelock import FileLock
from more_itertools import chunked
from pyroaring import BitMap

from apps.documents.core.bitmaps import bitmap_of
from apps.documents.models import NUMBER_MASK, Copy, Document, document_key
from apps.documents.numbers import numbers_issued
from apps.matters.errors import Unavailable
from apps.matters.jobs import has_added_documents, is_adding_documents
from apps.matters.mending import call_for_mending
from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.search.core.evaluation import HEADERS
from apps.search.core.index import Index
from apps.search.core.ranges import serial
from apps.search.core.segments import NO_VALUE, Entry, Segment, SegmentBuilder
from apps.search.core.store import (
    DamagedIndex,
    Manifest,
    Stored,
    open_index,
    publish,
    read_manifest,
    remove_other_segments,
    save_segment,
)

STAGE = "Indexing"
SEGMENT_WORDS = 12_000_000
DOCUMENTS_A_QUERY = 1000
COLUMN = "column "  # Before the name of a table's column, which may be that of a field of ours.
ROW = (
    *("number", "identifier", "state", "head", "kind", "date", "size", "bates_begin", "bates_end", "exception"),
    *("hidden", "metadata", "text__content", "subject", "name", "sender", "to", "cc", "bcc"),
)

_DOMAIN = re.compile(r"@([\w-]+(?:\.[\w-]+)+)")


def index_folder(matter: Matter) -> Path:
    return matter.folder / "index"


def current_index(matter: Matter) -> Index:
    """It may be behind a load that is running. Otherwise it is whole, or this refuses and has it made again."""
    while True:
        issued = numbers_issued(matter)
        with suppress(DamagedIndex):
            index = open_index(index_folder(matter))
            if _may_serve(matter, index.marks, issued):
                return index
        if numbers_issued(matter) == issued:
            break
    call_for_mending(matter, "index")
    raise Unavailable(
        "The search index is being brought up to date. Try again in a moment. "
        f"With no server running, run `rebuild {matter.slug}`."
    )


def index_is_damaged(matter: Matter) -> bool:
    # In this order, so that a load which ends meanwhile cannot look like damage.
    issued, loading = numbers_issued(matter), is_adding_documents(matter)
    with suppress(DamagedIndex):
        return read_manifest(index_folder(matter)).marks.get("documents", 0) < issued and not loading
    return not loading  # A load mends it on its way.


def _may_serve(matter: Matter, marks: Mapping[str, int], issued: int) -> bool:
    if (count := marks.get("documents", 0)) == issued:
        return True
    # Only during the very first load does an empty index mean anything but a lost one.
    return is_adding_documents(matter) and bool(count or not has_added_documents(matter))


def index_faults(matter: Matter, *, documents: int) -> Iterator[str]:
    """`documents` is how many should be indexed."""
    try:
        if (count := read_manifest(index_folder(matter)).marks.get("documents", 0)) < documents:
            yield f"Only {count:,} of {documents:,} documents are in the search index."
    except DamagedIndex as error:
        yield str(error)


def update_index(matter: Matter, progress: Progress, *, afresh: bool = False) -> None:
    """Takes in new and changed documents, and new copies. The old index serves until the new is whole."""
    folder = index_folder(matter)
    with FileLock(matter.folder / "index.lock"):
        manifest = Manifest() if afresh else _published(folder)
        # An index that is ahead of the database belongs to another history, as after restoring a backup.
        if manifest.marks.get("documents", 0) > numbers_issued(matter):
            manifest = Manifest()
        before = dict(manifest.marks)
        try:
            _index_documents(matter, manifest, progress)
            _index_custodians(matter, manifest)
            if manifest.marks != before:
                publish(folder, manifest)
        except Exception:
            remove_other_segments(folder, _published(folder))  # Or what was begun would keep a full disk full.
            raise


def _published(folder: Path) -> Manifest:
    try:
        return read_manifest(folder)
    except DamagedIndex:
        return Manifest()


def rebuild_index(matter: Matter, progress: Progress) -> None:
    update_index(matter, progress, afresh=True)


def _index_documents(matter: Matter, manifest: Manifest, progress: Progress) -> None:
    folder, first = index_folder(matter), manifest.marks.get("documents", 0)
    revisions = Document.objects.filter(matter=matter, revised__gt=manifest.marks.get("revised", 0))
    manifest.marks["revised"] = revisions.aggregate(last=Max("revised"))["last"] or manifest.marks.get("revised", 0)
    again = BitMap(revisions.filter(number__lt=first).values_list("number", flat=True))
    gone = BitMap(revisions.filter(state=Document.State.WITHDRAWN).values_list("number", flat=True))

    def is_redone(stored: Stored, is_last: bool) -> bool:
        numbers = bitmap_of(Segment.load(folder / stored.file, stored.lengths).numbers)
        # Small segments are merged as they pile up, and no word of a withdrawn document may stay on disk.
        small = stored.lengths["positions"] < SEGMENT_WORDS / 2 and len(numbers) <= len(again) + total - first
        if redone := (is_last and small) or numbers.intersect(gone):
            again.update(numbers)
        return redone

    total = numbers_issued(matter)
    kept: list[Stored] = []
    for stored in reversed(manifest.segments):
        if not is_redone(stored, not kept):
            kept.insert(0, stored)

    def entries() -> Iterator[Entry]:
        nonlocal total
        for some in chunked(again, DOCUMENTS_A_QUERY // 2):
            yield from _entries(Document.objects.numbered(matter, some))
        start = first
        while start < total:
            stop = min(start + DOCUMENTS_A_QUERY, total)
            yield from _entries(Document.objects.of(matter, start, stop))
            progress(STAGE, stop - first, total - first)
            start, total = stop, numbers_issued(matter)  # A large load has this run beside it, and is still adding.

    manifest.segments = kept + _stored(folder, entries())
    manifest.marks["documents"] = total


def _index_custodians(matter: Matter, manifest: Manifest) -> None:
    """Loads take turns, so a matter's copies commit in the order of their keys."""
    first = document_key(matter.pk, 0)
    copies = Copy.objects.filter(document__gte=first, document__lte=first + NUMBER_MASK).exclude(custodian="")
    mark, known = manifest.marks.get("copy", 0), manifest.marks.get("copies", 0)
    if len(manifest.additions) > 50 or copies.filter(pk__lte=mark).count() != known:  # Some were withdrawn.
        manifest.additions, mark, known = [], 0, 0

    def entries() -> Iterator[Entry]:
        nonlocal mark, known
        for key, document, custodian in (
            copies.filter(pk__gt=mark).values_list("pk", "document", "custodian").iterator()
        ):
            mark, known = max(mark, key), known + 1
            yield Entry(document & NUMBER_MASK, labels=[("custodian", custodian)])

    manifest.additions += _stored(index_folder(matter), entries())
    manifest.marks |= {"copy": mark, "copies": known}


def _stored(folder: Path, entries: Iterable[Entry]) -> list[Stored]:
    stored, builder = [], SegmentBuilder()
    for entry in entries:
        builder.add(entry)
        if builder.size > SEGMENT_WORDS:
            stored.append(save_segment(folder, builder.finish()))
            builder = SegmentBuilder()
    return [*stored, save_segment(folder, builder.finish())] if len(builder) else stored


def _entries(documents: QuerySet[Document]) -> Iterator[Entry]:
    for row in documents.values_list(*ROW, named=True).iterator(chunk_size=50):
        if row.state:
            yield Entry(row.number)
            continue
        people = (row.sender, row.to, row.cc, row.bcc)
        zones = [("text", row.text__content), ("subject", row.subject), ("name", row.name)]
        zones += zip(HEADERS, people, strict=True)
        zones += [(COLUMN + column, value) for column, value in row.metadata.items()]
        labels = [("type", row.kind), *(("domain", name) for name in set(_DOMAIN.findall(" ".join(people).lower())))]
        if row.exception:
            labels.append(("exception", row.exception.partition(": ")[0]))
        if row.hidden:
            labels += [("hidden", what.strip()) for what in row.hidden.split(",")]
        figures = (
            row.head & NUMBER_MASK if row.head else row.number,
            int(row.date.timestamp()) if row.date else NO_VALUE,
            NO_VALUE if row.size is None else row.size,
            *serial(row.identifier),
            *serial(row.bates_begin),
            serial(row.bates_end or row.bates_begin)[1],
        )
        yield Entry(row.number, zones, labels, figures)
