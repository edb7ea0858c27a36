"""The privilege log as it is served on the other side. Its columns are an allow-list."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.db.models import Max
from django.http import FileResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from more_itertools import chunked
from pyroaring import AbstractBitMap, BitMap

from apps.coding.blindness import blind_to
from apps.documents.sets import store_set, stored_set
from apps.documents.spreadsheets import FORMATS, Rows, check_format, table_response, write_table
from apps.matters.access import Access
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Job, Matter, User
from apps.matters.progress import Progress, silent
from apps.matters.writes import writing
from apps.productions.models import Markup
from apps.productions.privilege.claims import Claims
from apps.productions.privilege.log import logged_claims
from apps.productions.privilege.log_editing import store
from apps.productions.privilege.log_lines import LEGEND, Drafter
from apps.productions.privilege.registering import LOG_EXPORT
from apps.search.listing.export_files import export_folder
from apps.search.searching import Searcher

NAME = "Privilege log"
AT_ONCE = 300
LINES_A_QUERY = 500
EDITS = ("privilege_log.described", "privilege_log.subjects_approved", "privilege_log.subjects_withdrawn")
COLUMNS = {
    "Log ID": "log_id",
    "Bates range": "bates",
    "Attached to": "attached_to",
    "Date": "date",
    "Author": "author",
    "To": "to",
    "Cc": "cc",
    "Bcc": "bcc",
    "Type": "type",
    "Treatment": "treatment",
    "Basis": "basis",
    "Description": "description",
    "Subject or file name": "subject",
}


def found_in_log(access: Access, claims: Claims, query: str) -> BitMap:
    """Without what the person has to code blind."""
    numbers = claims.any - blind_to(access.matter, access.user)
    if not query.strip():
        return numbers
    return numbers & Searcher(access.matter, supervises=True, reader=access.user).search(query).documents


def refuse_if_partly_hidden(access: Access, numbers: AbstractBitMap) -> None:
    if numbers & blind_to(access.matter, access.user):
        raise Conflict("You have some of these documents to code blind. Do that first, or ask a colleague.")


def export_log(access: Access, *, query: str = "", format: str = "xlsx") -> HttpResponseBase | Job:
    """All of it, or the entries that a search finds. A long one is made by a job."""
    check_format(format)
    claims = logged_claims(access.matter)
    refuse_if_partly_hidden(access, claims.any)
    if not (numbers := found_in_log(access, claims, query)):
        raise Refusal("The log has no such entries.")
    if len(numbers) <= AT_ONCE:
        return table_response(NAME, log_sheets(access.matter, claims, numbers, actor=access.user), format)
    with writing(access.matter, access.user) as write:
        arguments = {"documents": store_set(access.matter, numbers), "format": format, "audit": write.counters.audit}
        return create_job(write, LOG_EXPORT, title=f"Export of {len(numbers):,} log entries", arguments=arguments)


def run_export(job: Job, progress: Progress) -> None:
    export_folder(job.matter).mkdir(parents=True, exist_ok=True)
    with _path(job).open("wb") as file:  # Before anything is read: a withdrawal from now on removes it.
        claims = logged_claims(job.matter)
        numbers = claims.any & stored_set(job.arguments["documents"])
        sheets = log_sheets(job.matter, claims, numbers, actor=job.created_by, progress=progress)
        write_table(file, sheets, job.arguments["format"])


def access_export(access: Access, pk: int) -> Job:
    return get_object_or_404(access.matter.jobs, pk=pk, kind=LOG_EXPORT)


def download_export(access: Access, job: Job) -> FileResponse:
    """Never one that may hold a subject, a description or a name that has been taken out since."""
    matter, asked_at, format = access.matter, job.arguments["audit"], job.arguments["format"]
    if job.state != Job.State.DONE:
        raise Conflict(job.error or "This export is not finished yet.")
    if not _path(job).exists():
        raise Conflict("An export is kept for a day, or until a load is withdrawn. Export the log again.")
    numbers = stored_set(job.arguments["documents"])
    refuse_if_partly_hidden(access, numbers)
    redrawn = BitMap(Markup.objects.filter(matter=matter, version__gt=asked_at).values_list("number", flat=True))
    if redrawn.intersect(numbers) or matter.audit_entries.filter(position__gt=asked_at, event__in=EDITS).exists():
        raise Conflict("The log has changed since this file was asked for. Export it again.")
    with writing(matter, access.user) as write:
        write.audit("export.downloaded", job=job.pk)
    name = f"{NAME}.{format}"
    return FileResponse(_path(job).open("rb"), as_attachment=True, filename=name, content_type=FORMATS[format])


def log_sheets(
    matter: Matter, claims: Claims, numbers: AbstractBitMap, *, actor: User | None, progress: Progress = silent
) -> dict[str, Rows]:
    """Gives log ids to those that have none, and puts the export on record."""
    _give_ids(matter, numbers, actor)
    withheld, redacted = len(numbers & claims.withhold), len(numbers & claims.redact)
    with writing(matter, actor) as write:
        write.audit(
            "privilege_log.exported", documents=store_set(matter, numbers), withheld=withheld, redacted=redacted
        )
    key = [("Documents withheld", withheld), ("Documents redacted", redacted), ("Time zone", matter.time_zone)]
    return {
        NAME: _rows(matter, claims, numbers, progress),
        "Key": [("Key", ""), *key, *((f"After a name, {mark}", m) for mark, m in LEGEND.items())],
    }


def _give_ids(matter: Matter, numbers: AbstractBitMap, actor: User | None) -> None:
    given = matter.log_entries.exclude(serial=None)
    for some in chunked(numbers - BitMap(given.values_list("number", flat=True)), LINES_A_QUERY):
        with writing(matter, actor) as write:
            if new := sorted(set(some) - set(given.filter(number__in=some).values_list("number", flat=True))):
                first = (given.aggregate(last=Max("serial"))["last"] or 0) + 1
                store(write, "serial", {number: serial for serial, number in enumerate(new, first)})
                write.audit("privilege_log.numbered", first=first, numbers=new)


def _rows(matter: Matter, claims: Claims, numbers: AbstractBitMap, progress: Progress) -> Iterator[list[Any]]:
    drafter, done = Drafter(matter, claims), 0
    serials = matter.log_entries.exclude(serial=None).order_by("serial").values_list("number", flat=True)
    yield list(COLUMNS)
    for some in chunked((number for number in serials if number in numbers), LINES_A_QUERY):
        progress("Writing the log", done, len(numbers))
        yield from ([getattr(line, name) for name in COLUMNS.values()] for line in drafter.lines(some))
        done += len(some)


def _path(job: Job) -> Path:
    return export_folder(job.matter) / f"privilege-log-{job.pk}.{job.arguments['format']}"
