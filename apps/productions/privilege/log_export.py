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
from apps.coding.models import Coding
from apps.documents.models import Document
from apps.documents.sets import store_set, stored_set
from apps.documents.spreadsheets import FORMATS, Rows, check_format, table_response, write_table
from apps.matters.access import Access
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Job, Matter, User
from apps.matters.progress import Progress, silent
from apps.matters.writes import writing
from apps.productions.models import Markup
from apps.productions.privilege.claims import Claims, privilege_fields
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
        as_of = {"audit": write.counters.audit, "ledger": write.counters.ledger}
        arguments = {"documents": store_set(access.matter, numbers), "format": format, **as_of}
        return create_job(write, LOG_EXPORT, title=f"Export of {len(numbers):,} log entries", arguments=arguments)


def run_export(job: Job, progress: Progress) -> None:
    export_folder(job.matter).mkdir(parents=True, exist_ok=True)
    with _path(job).open("wb") as file:  # Before anything is read: a withdrawal from now on removes it.
        claims = logged_claims(job.matter)
        numbers = claims.any & stored_set(job.arguments["documents"])
        sheets = log_sheets(job.matter, claims, numbers, actor=job.created_by, job=job, progress=progress)
        write_table(file, sheets, job.arguments["format"])


def access_export(access: Access, pk: int) -> Job:
    return get_object_or_404(access.matter.jobs, pk=pk, kind=LOG_EXPORT)


def download_export(access: Access, job: Job) -> FileResponse:
    """Never one that may hold a claim, a subject, a description or a name that has been taken out since."""
    matter, format = access.matter, job.arguments["format"]
    if job.state != Job.State.DONE:
        raise Conflict(job.error or "This export is not finished yet.")
    if not _path(job).exists():
        raise Conflict("An export is kept for a day, or until a load is withdrawn. Export the log again.")
    numbers = stored_set(job.arguments["documents"])
    refuse_if_partly_hidden(access, numbers)
    if _has_changed(job, numbers):
        raise Conflict("The log has changed since this file was asked for. Export it again.")
    with writing(matter, access.user) as write:
        write.audit("export.downloaded", job=job.pk)
    name = f"{NAME}.{format}"
    return FileResponse(_path(job).open("rb"), as_attachment=True, filename=name, content_type=FORMATS[format])


def log_sheets(
    matter: Matter,
    claims: Claims,
    numbers: AbstractBitMap,
    *,
    actor: User | None,
    job: Job | None = None,
    progress: Progress = silent,
) -> dict[str, Rows]:
    """Gives log ids to those that have none, and puts the export on record. A `job` keeps it for a later download."""
    _give_ids(matter, numbers, actor)
    withheld, redacted = len(numbers & claims.withhold), len(numbers & claims.redact)
    with writing(matter, actor) as write:
        details = {"withheld": withheld, "redacted": redacted} | ({"job": job.pk} if job else {})
        write.audit("privilege_log.exported", documents=store_set(matter, numbers), **details)
    key = [("Documents withheld", withheld), ("Documents redacted", redacted), ("Time zone", matter.time_zone)]
    return {
        NAME: _rows(matter, claims, numbers, progress),
        "Key": [("Key", ""), *key, *((f"After a name, {mark}", m) for mark, m in LEGEND.items())],
    }


def exported_since(matter: Matter, position: int) -> BitMap:
    """The entries that someone has had in a file that was made after this place in the audit log."""
    later = matter.audit_entries.filter(position__gt=position)
    fetched = {None, *(entry.details["job"] for entry in later.filter(event="export.downloaded"))}
    made = (entry.details for entry in later.filter(event="privilege_log.exported"))
    return BitMap().union(*(stored_set(details["documents"]) for details in made if details.get("job") in fetched))


def _has_changed(job: Job, numbers: AbstractBitMap) -> bool:
    matter, audit, fields = job.matter, job.arguments["audit"], privilege_fields(job.matter)
    recoded = Coding.objects.filter(field__in=[*fields.deciding, fields.basis], changed__gt=job.arguments["ledger"])
    redrawn = Markup.objects.filter(matter=matter, version__gt=audit)
    revised = Document.objects.filter(matter=matter, revised__gt=audit)
    return (
        any(BitMap(rows.values_list("number", flat=True)).intersect(numbers) for rows in (recoded, redrawn, revised))
        or matter.audit_entries.filter(position__gt=audit, event__in=EDITS).exists()
        or not numbers <= logged_claims(matter).any
    )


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
