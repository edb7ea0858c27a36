"""Long work with progress, which finishes by itself after a crash.

A running job's lease is a file lock. The kernel frees it the moment its holder dies and never while it is merely
slow, so a job is sent again at once and never runs twice at a time. Handlers must be safe to run again.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import Error, OperationalError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from filelock import FileLock, Timeout

from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Job, Matter, User
from apps.matters.outages import BUSY, NO_ROOM, has_room, log_failure, outage_behind
from apps.matters.progress import Progress, silent
from apps.matters.workers import send_task
from apps.matters.writes import Write, writing

Handler = Callable[[Job, Progress], dict[str, Any] | None]

TASK = "apps.matters.tasks.run"
RESEND_AFTER = timedelta(seconds=5)
MAX_ATTEMPTS = 10
ACTIVE = (Job.State.WAITING, Job.State.RUNNING)

_handlers: dict[str, str] = {}
_adding: set[str] = set()


def register_job(kind: str, handler: str, *, adds_documents: bool = False) -> None:
    """`handler` is the dotted path of a `Handler`, imported only by the process that runs it.

    A job that `adds_documents` must bring all that is derived from them up to date before it ends.
    """
    _handlers[kind] = handler
    if adds_documents:
        _adding.add(kind)


def is_adding_documents(matter: Matter) -> bool:
    return matter.jobs.filter(state__in=ACTIVE, kind__in=_adding).exists()


def has_added_documents(matter: Matter) -> bool:
    return matter.jobs.filter(state=Job.State.DONE, kind__in=_adding).exists()


def create_job(write: Write, kind: str, *, title: str, arguments: dict[str, Any], send: bool = True) -> Job:
    """With `send=False` the caller means to call `run_job` itself; workers take over if it dies."""
    job = Job.objects.create(
        matter=write.matter, kind=kind, title=title[:300], arguments=arguments, created_by=write.actor
    )
    write.audit("job.created", job=job.pk, kind=kind, title=job.title)
    if send:
        _send(job)
    return job


def run_job(job: Job, watcher: Progress = silent, *, wait: bool = True, patient: bool = False) -> Job:
    """Run the job here unless it has ended, and return it as it then stands.

    With `patient`, as in a worker, an outage does not fail it: it goes back to waiting, and is tried again.
    """
    try:
        lease = _lease(job).acquire(blocking=wait)
    except Timeout:
        return job
    with lease:
        job.refresh_from_db()
        # Waiting for room uses up no attempts. A job that fills the disk by itself does, and so is given up.
        if job.is_active and not (patient and job.error == NO_ROOM and not has_room(settings.DATA_FOLDER)):
            _attempt(job, watcher, patient)
    return job


def retry_job(job: Job, *, actor: User | None, send: bool = True) -> None:
    with writing(job.matter, actor) as write:
        failed = Job.objects.filter(pk=job.pk, state=Job.State.FAILED)
        if not failed.update(state=Job.State.WAITING, attempts=0, error="", finished_at=None, sent_at=timezone.now()):
            raise Conflict("Only a job that has failed can be retried.")
        write.audit("job.retried", job=job.pk)
        if send:
            _send(job)
    job.refresh_from_db()


def resend_lapsed_jobs() -> None:
    resend_lapsed(Job.objects.select_related("matter"), _lease, _send)


def resend_lapsed(rows: QuerySet[Any], lease_of: Callable[[Any], FileLock], send: Callable[[Any], None]) -> None:
    """Of jobs, or other rows with their `state` and `sent_at`: those sent a while ago that nobody holds."""
    lapsed = rows.filter(state__in=ACTIVE, sent_at__lt=timezone.now() - RESEND_AFTER)
    for row in lapsed:
        try:
            lease_of(row).acquire(blocking=False).lock.release()
        except Timeout:
            continue
        if lapsed.filter(pk=row.pk).update(sent_at=timezone.now()):
            send(row)


def owed_jobs(queue: str, **_: object) -> list[tuple[str, int]]:
    """Running ones too: only their leases tell whether anyone is still at them."""
    owed = Job.objects.filter(state__in=ACTIVE, sent_at__lte=timezone.now())
    return [(TASK, pk) for pk in owed.values_list("pk", flat=True)] if queue == "jobs" else []


def _attempt(job: Job, watcher: Progress, patient: bool) -> None:
    if job.attempts >= MAX_ATTEMPTS:
        reason = job.error or "The worker may be running out of memory."
        _finish(job, error=f"It was interrupted {MAX_ATTEMPTS} times. {reason}")
        return
    job.state, job.attempts, job.error = Job.State.RUNNING, job.attempts + 1, ""
    job.save(update_fields=["state", "attempts", "error"])
    handler: Handler = import_string(_handlers[job.kind])
    try:
        job.result = handler(job, _recorder(job, watcher)) or {}
    except KeyboardInterrupt:
        _finish(job, error="It was stopped from the keyboard.")
        raise
    except Exception as error:
        outage = outage_behind(error)
        if outage or not isinstance(error, Refusal):
            log_failure(f"Job {job.pk} ({job.kind})", error)
        if outage and patient:
            _put_off(job, outage)
        else:
            _finish(
                job, error=str(error) if isinstance(error, Refusal) else outage or f"{type(error).__name__}: {error}"
            )
    else:
        _finish(job)


def _put_off(job: Job, outage: str) -> None:
    """If even this cannot be stored, the job looks like one whose worker died, and is sent again as such."""
    job.state, job.error = Job.State.WAITING, outage
    job.sent_at = timezone.now() + timedelta(seconds=2 ** (job.attempts - 1))
    with suppress(Error):
        job.save(update_fields=["state", "error", "sent_at"])


def _recorder(job: Job, watcher: Progress) -> Progress:
    saved_at = 0.0

    def record(stage: str, done: int, total: int | None = None, failed: int = 0) -> None:
        nonlocal saved_at
        watcher(stage, done, total, failed)
        job.stage, job.done, job.total, job.failed = stage, done, total, failed
        if time.monotonic() - saved_at > 0.5:
            _save_progress(job)
            saved_at = time.monotonic()

    return record


def _save_progress(job: Job) -> None:
    try:
        job.save(update_fields=["stage", "done", "total", "failed"])
    except OperationalError as error:
        # Under an open read, SQLite refuses a write once anyone else has written. A late bar beats a failed job.
        if connection.in_atomic_block or outage_behind(error) != BUSY:
            raise


def _finish(job: Job, error: str = "") -> None:
    with writing(job.matter, None) as write:
        job.state, job.error, job.finished_at = Job.State.FAILED if error else Job.State.DONE, error, timezone.now()
        job.save()
        write.audit(f"job.{job.state}", job=job.pk, kind=job.kind)


def _lease(job: Job) -> FileLock:
    return FileLock(job.matter.folder / "jobs" / f"{job.pk}.lock")


def _send(job: Job) -> None:
    transaction.on_commit(lambda: send_task(TASK, job.pk))
