"""Putting what a second reading found into the document that was an exception, and into its family."""

from collections import defaultdict, deque
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import QuerySet

from apps.documents.adding import NewCopy, NewDocument, add_copies, add_documents
from apps.documents.core.content import Content
from apps.documents.families import family_key, whole_families
from apps.documents.models import Copy, Document
from apps.documents.natives import pack_natives, record_natives
from apps.documents.revising import check_withdrawable, content_of, revise_document
from apps.documents.signals import documents_arrived
from apps.ingest.core.blobs import Blob
from apps.ingest.core.families import Family
from apps.ingest.core.limits import Reason
from apps.ingest.exceptions import SET_ASIDE_AS
from apps.ingest.models import Attempt, Replacement
from apps.matters.errors import Refusal
from apps.matters.models import Job
from apps.matters.writes import Write

HEADERS = ("subject", "sender", "to", "cc", "bcc", "date", "bates_begin", "bates_end")


@dataclass
class Mending:
    """Make it outside a transaction, since it stores natives, and then `apply` it inside one."""

    job: Job
    document: Document
    family: Family
    native: Blob | None = None  # If it is new to the document.
    replacing: bool = False
    _matches: dict[int, Document] = field(default_factory=dict)  # By index into the family.
    _new: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._copies = list(self.document.copies.order_by("pk"))
        self._match()
        lacking = [index for index, found in self._matches.items() if index and found.size is None]
        blobs = [self.native, *(self.family.members[index].blob for index in (*lacking, *self._new))]
        self._packed = pack_natives(self.job.matter, filter(None, blobs))

    def apply(self, write: Write) -> None:
        record_natives(self._packed)
        self._add(write)
        for index, document in self._matches.items():
            member = self.family.members[index]
            if not (index or document.exception or document.state):  # It only holds those that were unreadable.
                if self._new:
                    settle(write, self.job, document, Attempt.Outcome.READ, added=len(self._new))
            elif not index:
                self._revise(write, document, member.content, self.native, len(self._new))
            elif document.exception and (not member.content.exception or (member.blob and document.size is None)):
                self._revise(write, document, member.content, member.blob if document.size is None else None, 0)
        issued = write.counters.documents
        numbers = [*(document.number for document in self._matches.values()), *range(issued - len(self._new), issued)]
        documents_arrived.send(Document, write=write, numbers=numbers)

    def _match(self) -> None:
        """Tell the attachments that it has from those that are new, by their paths."""
        first, below = self._copies[0] if self._copies else Copy(), {self.document.pk}
        for key, parent in whole_families([family_key(self.document)]).values_list("pk", "parent"):
            if parent in below:
                below.add(key)
        paths: dict[str, deque[Document]] = defaultdict(deque)
        copies = Copy.objects.filter(document__in=below - {self.document.pk}).select_related("document").order_by("pk")
        self._matches[0] = self.document
        for copy in {copy.document_id: copy for copy in reversed(copies)}.values():
            if copy.document.parent_id == self.document.pk and not copy.source.startswith(f"{first.source}/"):
                return  # Its attachments are rows of a production, and would be doubled.
            paths[copy.source.removeprefix(first.source)].appendleft(copy.document)
        settled = set()  # Those that were replaced: what the old file held is no longer theirs.
        for index, member in enumerate(self.family.members[1:], 1):
            found = paths[member.path].popleft() if paths[member.path] else None
            differs = found and found.size is not None and member.blob and member.blob.sha256 != found.sha256
            if member.parent in settled or (differs and not self.replacing):
                settled.add(index)
            elif found and not differs:
                self._matches[index] = found
            else:
                self._new.append(index)

    def _add(self, write: Write) -> None:
        places, documents = {index: place for place, index in enumerate(self._new)}, []
        for index in self._new:
            member = self.family.members[index]
            parent = member.parent or 0
            native = _native_columns(member.blob)
            documents.append(NewDocument(member.content, places.get(parent), self._matches.get(parent), **native))
        first = add_documents(write, documents)
        places_found = {(copy.custodian, copy.source, copy.job_id, copy.position): None for copy in self._copies}
        add_copies([
            NewCopy(key, custodian, source + self.family.members[index].path, new.sha256, None, job, position)
            for custodian, source, job, position in places_found
            for key, (index, new) in enumerate(zip(self._new, documents, strict=True), first)
        ])  # fmt: skip

    def _revise(self, write: Write, document: Document, read: Content, native: Blob | None, added: int) -> None:
        old, replaced = content_of(document), self.replacing and document is self.document
        # A try without its password says nothing new about a file that has been opened before.
        locked_out = read.exception.startswith(Reason.ENCRYPTED) and old.exception and not old.set_aside
        content = old if locked_out and not native else _merged(document, old, read, replaced=replaced)
        columns = _native_columns(native)
        if replaced and native:
            record_replacement(write, self.job, document, native)
        elif native:
            document.copies.filter(sha256="").update(sha256=native.sha256)
        if content != old or columns:
            revise_document(write, document, content, why=self.job.kind, **columns)
        outcome = Attempt.Outcome.UNREADABLE if read.exception else Attempt.Outcome.READ
        coded = not read.exception and is_coded(write, document)
        settle(write, self.job, document, outcome, read.exception, added=added, coded=coded)


def is_coded(write: Write, document: Document) -> bool:
    try:
        check_withdrawable(write, [document.number])
    except Refusal:
        return True
    return False


def settle(
    write: Write, job: Job, document: Document, outcome: str, detail: str = "", *, added: int = 0, coded: bool = False
) -> None:
    """Put it on the job's report, though it may not have been asked for by name."""
    result = {"outcome": outcome, "detail": detail, "added": added, "coded": coded}
    if not Attempt.objects.filter(job=job, document=document).update(**result):
        enlist(job, Document.objects.filter(pk=document.pk))
        Attempt.objects.filter(job=job, document=document).update(**result)
    if coded:
        write.audit("document.read_after_coding", document=document.identifier, job=job.pk)


def enlist(job: Job, documents: QuerySet[Document]) -> None:
    """Give each of these few hundred its line on the job's report."""
    identifiers = dict(documents.values_list("pk", "identifier"))
    copies = (
        Copy.objects.filter(document__in=identifiers).order_by("-pk").values_list("document", "source", "job__load")
    )
    found = {key: {"source": source, "load_id": load} for key, source, load in copies}
    lines = [
        Attempt(job=job, document_id=key, identifier=name, **found.get(key, {})) for key, name in identifiers.items()
    ]
    Attempt.objects.bulk_create(lines, ignore_conflicts=True)


def record_replacement(write: Write, job: Job, document: Document, native: Blob) -> None:
    old = document.sha256 if document.size is not None else ""
    Replacement.objects.create(
        job=job,
        document=document,
        identifier=document.identifier,
        load_id=job.readings.get(document=document).load_id,
        name=document.name,
        sha256=old,
        exception=document.exception,
        new_name=job.arguments["name"],
        new_sha256=native.sha256,
    )
    write.audit("document.replaced", document=document.identifier, old_sha256=old, new_sha256=native.sha256)


def _native_columns(blob: Blob | None) -> dict[str, Any]:
    return {"sha256": blob.sha256, "md5": blob.md5, "size": blob.size} if blob else {}


def _merged(document: Document, old: Content, read: Content, *, replaced: bool) -> Content:
    """What a load file or a mailbox said of it stands. A new file brings its own name, and its own headers."""
    first, second = (read, old) if replaced and not old.bates_begin else (old, read)
    content = replace(read, **{name: getattr(first, name) or getattr(second, name) for name in HEADERS})
    content.identifier, content.name = old.identifier, read.name if replaced else old.name
    content.metadata = second.metadata | first.metadata
    if not read.set_aside:
        content.metadata.pop(SET_ASIDE_AS, None)
    if read.exception and not read.text:
        content.text = old.text
    content.page_count = document.pages.count() or read.page_count
    return content
