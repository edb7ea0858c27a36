"""Asking for documents to be read again: a retry, a replaced file, or bringing back what was set aside."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum

from apps.documents.models import Copy, Document
from apps.ingest.core.limits import Reason
from apps.ingest.exceptions import Selection
from apps.ingest.loads import ordering
from apps.ingest.models import Attempt, Load, Upload
from apps.ingest.orders import Order
from apps.ingest.passwords import keep_passwords
from apps.ingest.transfers import hand_over
from apps.matters.errors import Refusal
from apps.matters.jobs import create_job, run_job
from apps.matters.models import Job, Matter, User
from apps.matters.progress import Progress
from apps.matters.writes import writing

RETRY, REPLACE, BRING_BACK = KINDS = ("retry", "replace", "bring-back")


def retry_exceptions(
    matter: Matter, selection: Selection, *, passwords: Sequence[str] = (), actor: User | None, send: bool = True
) -> Job:
    what = _described(matter, selection, f"{selection.reason} exceptions".strip(), "There is no such exception.")
    return _start(matter, RETRY, f"Retry of {what}", selection, passwords, actor, send=send)


def bring_back(matter: Matter, selection: Selection, *, actor: User | None) -> Job:
    selection = replace(selection, set_aside=True)
    what = _described(matter, selection, "files", "Nothing of the kind is set aside.")
    return _start(matter, BRING_BACK, f"Bringing back {what}", selection, (), actor)


def replace_file(
    document: Document,
    *,
    file: UploadedFile | None = None,
    upload: Upload | None = None,
    passwords: Sequence[str] = (),
    actor: User | None,
) -> Job:
    matter, selection = document.matter, Selection(numbers=[document.number])
    if not selection.documents(matter).exists():
        raise Refusal(f"{document} is not an exception, so its file cannot be replaced.")
    if bool(file) == bool(upload) or (upload and list(upload.files.values_list("place", flat=True)[:2]) != ["0"]):
        raise Refusal("Give one file, or an upload of one file.")
    with ordering(matter, files=[file] if file else [], upload=upload) as order:
        title = f"Replacement of {document}"
        return _start(matter, REPLACE, title, selection, passwords, actor, upload=order.upload, name=order.labels[0])


def retry_earlier_loads(
    matter: Matter, paths: Sequence[Path], passwords: Sequence[str], progress: Progress
) -> list[Job]:
    """A load passes over what it has loaded before. So its passwords are first tried on earlier loads of its paths."""
    jobs: list[Job] = []
    if not passwords:
        return jobs
    for load in matter.loads.filter(job__state=Job.State.DONE, withdrawal=None).select_related("job"):
        pairs = [(f"{Order.encode(new)}/", f"{old}/") for new in paths for old in load.job.arguments["paths"]]
        if any(new.startswith(old) or old.startswith(new) for new, old in pairs):
            jobs += _retry_encrypted(load, passwords, progress)
    return jobs


def retry_duplicates(load: Load, passwords: Sequence[str], progress: Progress) -> list[Job]:
    """A file that its passwords opened may be a duplicate of one that an earlier load could not open."""
    shared = Copy.objects.filter(document=OuterRef("pk")).exclude(job=load.job_id)
    locked = Selection(reason=Reason.ENCRYPTED, load=load.pk).documents(load.matter).filter(Exists(shared))
    return _retry_encrypted(load, passwords, progress) if passwords and locked.exists() else []


def _retry_encrypted(load: Load, passwords: Sequence[str], progress: Progress) -> list[Job]:
    selection = Selection(reason=Reason.ENCRYPTED, load=load.pk)
    if not selection.documents(load.matter).exists():
        return []
    job = run_job(retry_exceptions(load.matter, selection, passwords=passwords, actor=None, send=False), progress)
    if job.state == Job.State.FAILED:
        raise Refusal(f"{job.title} stopped. {job.error}")
    return [job]


def retries_of(matter: Matter, kinds: Sequence[str] = KINDS) -> QuerySet[Job]:
    return matter.jobs.filter(kind__in=kinds).select_related("created_by").order_by("-pk")


def summary_of(job: Job) -> dict[str, int]:
    outcomes = {outcome: Count("pk", filter=Q(outcome=outcome)) for outcome in Attempt.Outcome.values}
    counts = job.readings.aggregate(**outcomes, new=Sum("added", default=0), stale=Count("pk", filter=Q(coded=True)))
    counts["added"], counts["coded_while_unreadable"] = counts.pop("new"), counts.pop("stale")
    return counts


def _described(matter: Matter, selection: Selection, several: str, none: str) -> str:
    documents = selection.documents(matter)
    if not (count := documents.count()):
        raise Refusal(none)
    return f"{count:,} {several}" if count > 1 else str(documents.first())


def _start(
    matter: Matter,
    kind: str,
    title: str,
    selection: Selection,
    passwords: Sequence[str],
    actor: User | None,
    *,
    send: bool = True,
    **arguments: Any,
) -> Job:
    with writing(matter, actor) as write:
        # `stop` leaves out what is added later, by this job too.
        arguments |= {"selection": asdict(selection), "stop": write.counters.documents}
        hand_over(arguments.get("upload", ""))
        job = create_job(write, kind, title=title, arguments=arguments | {"with_passwords": bool(passwords)}, send=send)
        keep_passwords(job, passwords)
        return job
