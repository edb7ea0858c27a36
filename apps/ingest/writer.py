"""Decides what becomes of each item of a load, and commits it a batch at a time with the counts that report it."""

import time
from collections import Counter
from dataclasses import dataclass, field

from django.db import connection

from apps.documents.adding import NewCopy, NewDocument, add_copies, add_documents
from apps.documents.bulk import insert_rows, rows_having
from apps.documents.core.content import storable
from apps.documents.families import whole_families
from apps.documents.models import Copy, Document, document_key
from apps.documents.natives import pack_natives, record_natives
from apps.documents.signals import documents_arrived
from apps.ingest.core.blobs import Blob
from apps.ingest.core.families import Family, digest
from apps.ingest.core.items import Item
from apps.ingest.models import FormerKey, Load, Problem, Repeat
from apps.ingest.productions import TAKEN, Extras
from apps.ingest.tallies import record_tallies
from apps.matters.models import Counters
from apps.matters.writes import Write, writing

MAX_CUSTODIAN_LENGTH = 255
# SQLite does not queue writers: one that finds the lock taken sleeps, at first for up to 25 ms, and tries again.
LONGEST_GAP_SECONDS = 0.025


@dataclass
class Known:
    """What the matter holds that bears on one batch. Items of the batch join it as they are accepted."""

    copies: dict[bytes | str, tuple[int | None, int]]  # By key, or by a row's id: the job and position that brought it.
    hashes: dict[str, str]  # By id.
    # The primary key of a family's head, by its fingerprint and, if duplicates are only a custodian's own, whose it is.
    families: dict[tuple[bytes, str], int]
    # By head: the members of a family that was revised, whose attachments may have been numbered long after it.
    members: dict[int, list[int]] = field(default_factory=dict)


@dataclass
class Chunk:
    """What one batch adds."""

    first: int  # The primary key that its first document will get.
    documents: list[NewDocument] = field(default_factory=list)
    copies: list[NewCopy] = field(default_factory=list)
    natives: list[Blob] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    tallies: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # By custodian, kind and count.
    repeats: list[tuple[int, int, int, int]] = field(default_factory=list)

    def count(self, item: Item, kind: str, name: str) -> None:
        self.counts[name] += 1
        self.tallies[item.custodian[:MAX_CUSTODIAN_LENGTH], kind, name] += 1


class Writer:
    """Whoever uses it holds the matter's loading lock, so what it looks up is still true when it commits."""

    def __init__(self, load: Load) -> None:
        self.load, self.matter, self.actor = load, load.matter, load.job.created_by
        self.keep_duplicates = load.job.arguments["keep_duplicates"]
        self.within_custodian = load.job.arguments.get("within_custodian", False)
        self._next_write_at = 0.0
        self._has_former_keys = FormerKey.objects.filter(job__matter=self.matter).exists()

    def begin(self) -> None:
        """A load that resumes reads its inputs from the start, and counts anew what left no copy behind."""
        load = self.load
        if load.already_loaded or load.rejected or load.updated:
            with writing(self.matter, self.actor) as write:
                load.files -= load.already_loaded + load.rejected + load.updated
                load.already_loaded = load.rejected = load.updated = 0
                load.save()
                load.problems.filter(kind=Problem.Kind.REJECTED).delete()
                load.tallies.filter(outcome__in=("already_loaded", "rejected", "updated")).delete()
                load.repeats.all().delete()
                write.audit("load.resumed", load=load.pk)

    def unknown(self, items: list[Item]) -> list[Item]:
        """Those that are worth extracting."""
        known = self._copies(items)
        return [item for item in items if self._key(item) not in known]

    def commit(self, batch: list[Item], extras: Extras | None = None) -> None:
        known = self._known(batch)
        chunk = Chunk(document_key(self.matter.pk, Counters.objects.get(pk=self.matter.pk).documents))
        for item in batch:
            if outcome := self._place(item, known, chunk):
                chunk.count(item, item.family.members[0].content.kind if item.family else "", outcome)
                chunk.counts["files"] += 1
        if extras:
            extras.join(chunk.first, chunk.documents, chunk.natives, chunk.problems)
        if chunk.counts:
            self._write(chunk, extras)
        for item in batch:
            for blob in filter(None, _blobs(item)):
                blob.discard()

    def _place(self, item: Item, known: Known, chunk: Chunk) -> str | None:
        """The item's outcome, or None if this load counted it before it was interrupted."""
        identifier, here = _identifier(item), (self.load.job_id, item.position)
        if item.produced and item.produced.overlays:
            return "updated"
        if not item.rejection and known.hashes.get(identifier, item.sha256) != item.sha256:
            item.rejection = TAKEN.format(identifier)
        if item.rejection:
            self._report(chunk, Problem.Kind.REJECTED, item.source, item.rejection)
            return "rejected"
        key = self._key(item)
        if earlier := known.copies.get(key or identifier):
            if earlier != here and earlier[0]:
                chunk.repeats.append((self.load.pk, item.position, earlier[0], earlier[1]))
            return None if earlier == here else "already_loaded"
        known.copies[key or identifier] = here
        if identifier:
            known.hashes[identifier] = item.sha256

        family = item.family
        assert family is not None, "only items that were loaded before go unextracted"
        sameness = self._sameness(item)
        head = known.families.get(sameness) if sameness else None
        outcome = "duplicates"
        if head is None:
            head = self._add_family(item, family, chunk)
            content = family.members[0].content
            outcome = "exceptions" if content.exception else "set_aside" if content.set_aside else "documents"
            if sameness:
                known.families[sameness] = head
        # Equal fingerprints mean equal shapes, so a duplicate's attachments line up with the document's.
        custodian = item.custodian[:MAX_CUSTODIAN_LENGTH]
        keys = known.members.get(head) or range(head, head + len(family.members))
        for index, (member, blob) in enumerate(zip(family.members, _blobs(item), strict=True)):
            sha256, source = blob.sha256 if blob else "", item.source + member.path
            chunk.copies.append(NewCopy(keys[index], custodian, source, sha256, None if index else key, *here))
            if blob:
                chunk.natives.append(blob)
        for custodian in item.further_custodians:
            chunk.copies.append(NewCopy(head, custodian[:MAX_CUSTODIAN_LENGTH], item.source, "", None, *here))
        return outcome

    def _sameness(self, item: Item) -> tuple[bytes, str] | None:
        fingerprint = item.family.fingerprint if item.family and not self.keep_duplicates else None
        whose = item.custodian[:MAX_CUSTODIAN_LENGTH] if self.within_custodian else ""
        return (fingerprint, whose) if fingerprint else None

    def _add_family(self, item: Item, family: Family, chunk: Chunk) -> int:
        start = len(chunk.documents)
        head = chunk.first + start
        for index, (member, blob) in enumerate(zip(family.members, _blobs(item), strict=True)):
            new = NewDocument(member.content, md5=blob.md5 if blob else "", size=blob.size if blob else None)
            if member.parent is None:
                new.sha256, new.fingerprint = item.sha256, family.fingerprint
            else:
                new.sha256, new.parent = blob.sha256 if blob else "", start + member.parent
                chunk.count(item, member.content.kind, "attachments")
                if member.content.exception:
                    chunk.count(item, member.content.kind, "attachment_exceptions")
                if member.content.set_aside:
                    chunk.count(item, member.content.kind, "attachments_set_aside")
            chunk.documents.append(new)
            if exception := member.content.exception:
                self._report(chunk, Problem.Kind.EXCEPTION, item.source + member.path, exception, head + index)
        if item.warning:
            self._report(chunk, Problem.Kind.WARNING, item.source, item.warning, head)
        return head

    def _report(self, chunk: Chunk, kind: str, source: str, reason: str, document: int | None = None) -> None:
        chunk.problems.append(
            Problem(load=self.load, kind=kind, source=source, reason=storable(reason), document_id=document)
        )

    def _write(self, chunk: Chunk, extras: Extras | None) -> None:
        packed = pack_natives(self.matter, chunk.natives)
        time.sleep(max(0.0, self._next_write_at - time.monotonic()))
        with writing(self.matter, self.actor) as write:
            began = time.monotonic()
            if add_documents(write, chunk.documents) != chunk.first:
                raise RuntimeError("Documents were added to the matter without its loading lock.")
            add_copies(chunk.copies)
            if extras:
                extras.write(write)
            record_natives(packed)
            self._count(write, chunk)
            issued = write.counters.documents
            documents_arrived.send(Document, write=write, numbers=range(issued - len(chunk.documents), issued))
        if connection.vendor == "sqlite":
            ended = time.monotonic()
            self._next_write_at = ended + min(ended - began, LONGEST_GAP_SECONDS)

    def _count(self, write: Write, chunk: Chunk) -> None:
        Problem.objects.bulk_create(chunk.problems)
        for name, count in chunk.counts.items():
            setattr(self.load, name, getattr(self.load, name) + count)
        self.load.save()
        if chunk.counts["duplicates"]:
            write.audit("duplicates.added", load=self.load.pk, count=chunk.counts["duplicates"])
        record_tallies(self.load, chunk.tallies)
        insert_rows(Repeat, ("load_id", "position", "earlier_job_id", "earlier_position"), chunk.repeats)

    def _known(self, batch: list[Item]) -> Known:
        documents = Document.objects.filter(matter=self.matter)
        known = Known(self._copies(batch), {}, {})
        identifiers = set(map(_identifier, batch)) - {""}
        # Few are taken as a rule, and asking that first spares the rest a join.
        taken = [identifier for (identifier,) in rows_having(documents, "identifier", identifiers)]
        named = rows_having(documents, "identifier", taken, "sha256", "copies__job", "copies__position")
        for identifier, sha256, job, position in named:
            known.hashes[identifier], known.copies[identifier] = sha256, (job, position)
        fingerprints = {item.family.fingerprint for item in batch if item.family and item.family.fingerprint}
        # Where duplicates were kept, the earliest is the one that gains copies.
        columns = ("pk", "revised", *(["copies__custodian"] if self.within_custodian else []))
        found = rows_having(documents.distinct(), "fingerprint", fingerprints, *columns)
        for fingerprint, head, revised, *whose in found:
            if revised:
                known.members[head] = list(whole_families([head]).values_list("pk", flat=True))
            sameness = (fingerprint, "".join(filter(None, whose)))
            known.families[sameness] = min(head, known.families.get(sameness, head))
        return known

    def _copies(self, items: list[Item]) -> dict[bytes | str, tuple[int | None, int]]:
        keys = [key for item in items if (key := self._key(item))]
        found = rows_having(Copy.objects.all(), "key", keys, "job", "position")
        if self._has_former_keys:
            found += rows_having(FormerKey.objects.all(), "key", keys, "job", "position")
        return {key: (job, at) for key, job, at in found}

    def _key(self, item: Item) -> bytes | None:
        if item.place and not item.key:
            item.key = digest(self.matter.identity.hex, item.place, item.custodian, item.sha256)[:16]
        return item.key


def _identifier(item: Item) -> str:
    return item.family.members[0].content.identifier if item.family else ""


def _blobs(item: Item) -> list[Blob | None]:
    """The native of each member of its family."""
    attachments = item.family.members[1:] if item.family else []
    return [item.file.blob if item.file else None, *(member.blob for member in attachments)]
