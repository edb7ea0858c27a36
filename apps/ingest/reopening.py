"""An archive or mailbox that was an exception, opened again as its load would have opened it.

The load left a document for the archive, and a stand-in without a file for each member that it could not take out.
A stand-in becomes its member, and keeps its id. What turns out to be only a container, or a duplicate, is removed.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import PurePosixPath

from django.db.models import Q

from apps.documents.core.content import Content
from apps.documents.models import Copy, Document
from apps.documents.natives import pack_natives, record_natives
from apps.documents.revising import content_of, revise_document, withdraw_documents
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.extraction import extracted
from apps.ingest.core.items import Item, Options, batches_of
from apps.ingest.core.walking import Walk
from apps.ingest.exceptions import Selection
from apps.ingest.fanning import crew_for
from apps.ingest.mending import Mending, is_coded, record_replacement, settle
from apps.ingest.models import Attempt, FormerKey, Load
from apps.ingest.orders import Order
from apps.ingest.writer import Chunk, Writer
from apps.matters.models import Job, User
from apps.matters.writes import Write, writing


def is_loose_archive(document: Document) -> bool:
    """Not an attachment, nor a production's native: those stay documents, with their members as children."""
    return document.kind == "archive" and document.parent_id is None and document.fingerprint is not None


def reopen(
    job: Job, archive: Document, blob: Blob, aids: Aids, *, replacing: bool, working: Callable[[], None]
) -> None:
    copies = list(archive.copies.exclude(job=None).select_related("job__load__matter").order_by("pk"))
    openings = [_Opening(job, copy, blob, aids) for copy in copies]
    for opening in openings:
        opening.run(working)
    added = sum(opening.added for opening in openings)
    failure = next((opening.failure for opening in openings if opening.failure), "")
    replaced = replacing and (not failure or any(opening.gained for opening in openings))
    packed = pack_natives(job.matter, [blob] if replaced else [])
    with writing(job.matter, job.created_by) as write:
        record_natives(packed)
        if replaced:
            record_replacement(write, job, archive, blob)
            native = {"sha256": blob.sha256, "md5": blob.md5, "size": blob.size}
            revise_document(write, archive, content_of(archive), why=job.kind, **native)
        if not failure:
            _remove(write, job, archive, copies, Attempt.Outcome.UNPACKED, added=added)
            return
        if failure != archive.exception and any(opening.gained for opening in openings):
            revise_document(write, archive, Content("archive", name=archive.name, exception=failure), why=job.kind)
        settle(write, job, archive, Attempt.Outcome.UNREADABLE, failure, added=added)


class _LateWriter(Writer):
    """Adds to what a load brought. The load's report stays the record of how it ran."""

    def __init__(self, load: Load, actor: User | None) -> None:
        super().__init__(load)
        self.actor, self.added = actor, 0

    def is_duplicate(self, item: Item) -> bool:
        return self._sameness(item) in self._known([item]).families

    def key_of(self, item: Item) -> bytes | None:
        return self._key(item)

    def _count(self, write: Write, chunk: Chunk) -> None:
        self.added += len(chunk.documents)
        write.audit("copies.added", load=self.load.pk, count=len(chunk.copies))


class _Opening:
    """Of one copy of the archive, so that its members get that copy's custodian, path and load."""

    def __init__(self, job: Job, copy: Copy, blob: Blob, aids: Aids) -> None:
        assert copy.job is not None
        self.job, self.copy, self.blob, self.aids, self.load = job, copy, blob, aids, copy.job.load
        self.failure, self.gained = "", False
        self._writer = _LateWriter(self.load, job.created_by)
        self._opened: set[str] = set()  # The sources of stand-ins that turned out to hold files.
        self._failed: set[str] = set()
        self._stand_ins: dict[str, deque[Copy]] = defaultdict(deque)
        loose = Selection().documents(job.matter).filter(Q(size=None) | Q(kind="archive"), parent=None).order_by()
        inside = Copy.objects.filter(document__in=loose, job=copy.job, source__startswith=f"{copy.source}/")
        for found in inside.select_related("document").order_by("pk"):
            self._stand_ins[found.source].append(found)

    @property
    def added(self) -> int:
        return self._writer.added

    def run(self, working: Callable[[], None]) -> None:
        walk, crew = Walk([], Options(), self.aids), crew_for(self.load, self.aids)
        with closing(walk), closing(crew):
            for batch in extracted(batches_of(self._items(walk)), self._writer.unknown, crew, lambda _: working()):
                self._commit(batch)
                working()
        for source in sorted(self._opened - self._failed):
            for copy in self._stand_ins[source]:
                with writing(self.job.matter, self.job.created_by) as write:
                    _remove(write, self.job, copy.document, [copy], Attempt.Outcome.UNPACKED)

    def _items(self, walk: Walk) -> Iterator[Item]:
        source, custodian = self.copy.source, self.copy.custodian
        file, place = File(PurePosixPath(source).name, self.blob), Order.of(self.load.job).place_of(source)
        for item in walk.items_of(file, source, place, custodian):
            if item.source == source:
                self.failure = (item.file and item.file.exception) or "corrupt: it cannot be opened"
                continue
            if item.file and item.file.exception:
                self._failed.add(item.source)
            self._opened.update(filter(self._stand_ins.__contains__, holders_of(item.source)))
            yield item

    def _commit(self, batch: list[Item]) -> None:
        new: list[Item] = []
        for item in batch:
            item.position = self.copy.position  # A later load that met the archive again thereby met them all.
            waiting = self._stand_ins.get(item.source)
            if item.sha256 and waiting and waiting[0].document.size is None:
                self._writer.commit(new)
                new = []
                self._fill(waiting.popleft(), item)
            elif item.family and (item.sha256 or not waiting):
                new.append(item)
            elif item.file and item.file.blob:
                item.file.blob.discard()
            self.gained |= bool(item.family and item.sha256)
        self._writer.commit(new)

    def _fill(self, copy: Copy, item: Item) -> None:
        job, document, family = self.job, copy.document, item.family
        assert item.file and item.file.blob
        with writing(job.matter, job.created_by) as write:
            coded = is_coded(write, document)
        # It has no family if another load has taken it out of the archive meanwhile.
        if family is None or (not coded and self._writer.is_duplicate(item)):
            self._writer.commit([item])
            with writing(job.matter, job.created_by) as write:
                _remove(write, job, document, [copy], Attempt.Outcome.DUPLICATE)
            return
        mending = Mending(job, document, family, item.file.blob)
        with writing(job.matter, job.created_by) as write:
            mending.apply(write)
            _remember(copy)
            Copy.objects.filter(pk=copy.pk).update(key=self._writer.key_of(item))
            Document.objects.filter(pk=document.pk).update(fingerprint=family.fingerprint)
        for blob in filter(None, (item.file.blob, *(member.blob for member in family.members))):
            blob.discard()


def holders_of(source: str) -> Iterator[str]:
    """The paths of all that might hold it, from the innermost out."""
    while source := source.rpartition("/")[0]:
        yield source


def _remove(write: Write, job: Job, document: Document, copies: list[Copy], outcome: str, *, added: int = 0) -> None:
    unpacked, coded = outcome == Attempt.Outcome.UNPACKED, is_coded(write, document)
    detail = "its files are documents of their own" if unpacked else "the matter has this file already"
    if document.copies.count() > len(copies):  # It was found elsewhere too, where it has not been opened.
        for copy in copies:
            _remember(copy)
            copy.delete()
    elif coded:
        settle(write, job, document, outcome, f"{detail}; it is kept for its coding", added=added, coded=True)
        revise_document(write, document, Content(document.kind, name=document.name), why=job.kind)
    else:
        settle(
            write,
            job,
            document,
            outcome,
            f"{detail}, so it is no longer one itself" if unpacked else detail,
            added=added,
        )
        for copy in copies:
            _remember(copy)
        withdraw_documents(write, [document.number])


def _remember(copy: Copy) -> None:
    if copy.key and copy.job_id:
        FormerKey.objects.create(key=bytes(copy.key), job_id=copy.job_id, position=copy.position)
