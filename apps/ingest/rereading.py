"""The job behind a retry, a replacement and a bringing back.

It first lists its documents as attempts, and settles each in the transaction that changes it. Run again after a
crash, it goes on with those that are waiting.
"""

import time
from collections import Counter
from functools import cached_property
from typing import Any

from django.db.models import Count
from more_itertools import chunked

from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.documents.models import Copy, Document, document_key
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File, container_of
from apps.ingest.core.extraction import read_isolated
from apps.ingest.core.families import Family, Relative
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.exceptions import Selection
from apps.ingest.mending import Mending, enlist, settle
from apps.ingest.models import Attempt
from apps.ingest.passwords import passwords_of, wiping_passwords
from apps.ingest.pipeline import loading_turn
from apps.ingest.reopening import holders_of, is_loose_archive, reopen
from apps.ingest.retries import BRING_BACK, REPLACE, summary_of
from apps.ingest.stored import stored_blob
from apps.ingest.uploads import remove_upload, uploaded_path
from apps.matters.models import Job
from apps.matters.progress import Progress
from apps.matters.writes import writing

ENLISTED_AT_ONCE = 500
READ_AT_ONCE = 25
SHOW_SECONDS = 1


def run_rereading(job: Job, progress: Progress) -> dict[str, Any]:
    with wiping_passwords(job), loading_turn(job.matter, progress) as scratch:
        _enlist_all(job)
        # A job that stopped only while it was building has no more need of its passwords.
        if job.readings.filter(outcome=Attempt.Outcome.WAITING).exists():
            _Rereading(job, Aids(scratch, passwords_of(job)), progress).run()
    remove_upload(job.matter, job.arguments.get("upload", ""))
    build_derived(job.matter, progress)
    return summary_of(job)


def _enlist_all(job: Job) -> None:
    documents = Selection(**job.arguments["selection"]).documents(job.matter)
    keys, after = documents.filter(pk__lt=document_key(job.matter_id, job.arguments["stop"])).values_list("pk"), -1
    while chunk := [key for (key,) in keys.filter(pk__gt=after)[:ENLISTED_AT_ONCE]]:
        enlist(job, Document.objects.filter(pk__in=chunk).order_by("pk"))
        after = chunk[-1]


class _Rereading:
    def __init__(self, job: Job, aids: Aids, progress: Progress) -> None:
        self.job, self.matter, self.progress = job, job.matter, progress
        self.aids, self._watched = aids, Aids(aids.scratch, aids.passwords, self._show)
        self.replacing = job.kind == REPLACE
        self._waiting = job.readings.filter(outcome=Attempt.Outcome.WAITING)
        self._tried: set[int] = set()
        self._show_at = 0.0

    def run(self) -> None:
        after = -1
        lines = self._waiting.select_related("document").order_by("document")
        while batch := [line.document for line in lines.filter(document__gt=after)[:READ_AT_ONCE]]:
            self._show()
            self._read(batch)
            after = batch[-1].pk

    def _show(self) -> None:
        if time.monotonic() >= self._show_at:
            counts = Counter(dict(self.job.readings.values_list("outcome").annotate(Count("pk"))))
            done = counts.total() - counts[Attempt.Outcome.WAITING]
            self.progress("Reading", done, counts.total(), counts[Attempt.Outcome.UNREADABLE])
            self._show_at = time.monotonic() + SHOW_SECONDS

    def _read(self, batch: list[Document]) -> None:
        files: list[tuple[Document, File]] = []
        for asked in batch:
            if not self._waiting.filter(document=asked).exists():  # Opening an archive may have settled it.
                continue
            document = asked if self.replacing else self._holder(asked)
            if document is None or document.pk in self._tried or document.state == Document.State.WITHDRAWN:
                continue
            self._tried.add(document.pk)
            file = self._file(document)
            if file.blob and is_loose_archive(document) and container_of(file.blob):
                reopen(self.job, document, file.blob, self.aids, replacing=self.replacing, working=self._show)
            else:
                files.append((document, file))
        families = read_isolated([file for _, file in files], self._watched) if files else []
        for (document, file), family in zip(files, families, strict=True):
            self._mend(document, file, family)
        with writing(self.matter, self.job.created_by) as write:
            for line in self._waiting.filter(document__in=batch).select_related("document"):
                left = line.document
                detail = left.exception
                if left.size is None and not self._holder(left):
                    detail += ". No file of it is kept, so it can only be replaced"
                outcome = Attempt.Outcome.UNREADABLE if left.exception else Attempt.Outcome.READ
                settle(write, self.job, left, outcome, detail if left.exception else "")

    def _mend(self, document: Document, file: File, family: Family) -> None:
        document.refresh_from_db()
        if (failure := family.members[0].content.exception) and self.replacing:
            if not failure.startswith(Reason.NO_TEXT) or not file.blob or not file.blob.size:
                with writing(self.matter, self.job.created_by) as write:
                    detail = f"{failure}. That is the new file, so nothing was changed"
                    settle(write, self.job, document, Attempt.Outcome.UNREADABLE, detail)
                return
        elif failure and document.pages.exists():
            family = self._from_pages(document, family)
        elif not file.blob:
            return
        # An attachment's turn may have come with its parent's.
        if document.exception or self.job.kind == BRING_BACK or family.members[1:]:
            native = file.blob if self.replacing else None
            mending = Mending(self.job, document, family, native, self.replacing)
            with writing(self.matter, self.job.created_by) as write:
                mending.apply(write)
        for member in family.members:
            if member.blob:
                member.blob.discard()

    def _file(self, document: Document) -> File:
        if self.replacing:
            path = uploaded_path(self.matter, self.job.arguments["upload"], 0)
            return File(self.job.arguments["name"], Blob.at(path))
        if document.size is None:
            return File(document.name, None, document.exception)
        return File(document.name, stored_blob(self.matter, document.sha256))

    def _from_pages(self, document: Document, family: Family) -> Family:
        """A production's document whose native gives no text is read from its page images."""
        pages = list(document.pages.order_by("position").values_list("sha256", "frame"))
        read: dict[str, Content] = {}
        for part in chunked(dict(pages), READ_AT_ONCE):
            families = read_isolated([File("page", stored_blob(self.matter, sha256)) for sha256 in part], self._watched)
            read |= {sha256: found.members[0].content for sha256, found in zip(part, families, strict=True)}
        text = "\f".join("".join(read[sha256].text.split("\f")[frame : frame + 1]) for sha256, frame in pages)
        failures = [each.exception for each in read.values() if not each.exception.startswith(Reason.NO_TEXT)]
        failure = next(filter(None, failures), "")
        if not failure and not text.strip():
            failure = str(Unreadable(Reason.NO_TEXT, "its pages have no words"))
        return Family([Relative(Content(document.kind, text=text, exception=failure))])

    def _holder(self, document: Document) -> Document | None:
        """Itself or, if it could not be taken out of an archive, that archive."""
        if document.size is not None or document.pages.exists():
            return document
        if document.parent:
            return document.parent if document.parent.kind == "archive" and document.parent.size is not None else None
        for job, source in document.copies.values_list("job", "source"):
            for path in holders_of(source):
                if key := self._archives.get((job, path)):
                    return Document.objects.get(pk=key)
        return None

    @cached_property
    def _archives(self) -> dict[tuple[int | None, str], int]:
        archives = Selection(kind="archive").documents(self.matter).filter(parent=None).exclude(size=None).order_by()
        copies = Copy.objects.filter(document__in=archives).values_list("job", "source", "document")
        return {(job, source): key for job, source, key in copies}
