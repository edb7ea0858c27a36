"""Archiving, restoring and deleting as jobs of the site's, since a matter's own jobs begin and end with it.

As with those, the lease is a file lock, and workers send again whatever has lapsed.
"""

import logging
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import IntegrityError, OperationalError, transaction
from django.db.models import ProtectedError
from django.utils import timezone
from filelock import FileLock, Timeout

from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import ACTIVE, MAX_ATTEMPTS
from apps.matters.matters import check_slug
from apps.matters.models import Matter, User
from apps.matters.progress import Progress, silent
from apps.matters.writes import writing
from apps.workspace.keeping import shelf
from apps.workspace.keeping.archiving import archive_matter, counters_of, figures_of
from apps.workspace.keeping.deleting import purge, remove_files, shut
from apps.workspace.keeping.opening import Opened, open_archive, refusing_damage
from apps.workspace.keeping.restoring import restore_matter
from apps.workspace.keeping.sweeping import lease_of, send
from apps.workspace.models import Operation

logger = logging.getLogger(__name__)

Kind, State = Operation.Kind, Operation.State


def start_archive(matter: Matter, *, actor: User) -> Operation:
    """It is written to the site's folder of archives."""
    if Operation.objects.filter(kind=Kind.ARCHIVE, matter_uuid=matter.uuid, state__in=ACTIVE).exists():
        raise Conflict(f"{matter.slug} is being archived already.")
    file = f"{matter.slug}-{timezone.now():%Y%m%d-%H%M%S}-{uuid4().hex[:4]}.tar"
    return _start(Kind.ARCHIVE, actor, slug=matter.slug, name=matter.name, matter_uuid=matter.uuid, file=file)


def start_restore(
    path: Path,
    *,
    slug: str = "",
    name: str = "",
    same: Sequence[str] = (),
    without_members: bool = False,
    actor: User | None,
    here: bool = False,
) -> Operation:
    """With `here` the caller runs it, and no worker does: the file may be where only the caller can read it."""
    if slug:
        check_slug(slug)
    if len(name) > 200:
        raise Refusal("A matter's name has at most 200 characters.")
    arguments = {"slug": slug, "name": name, "same": list(same), "without_members": without_members, "here": here}
    return _start(Kind.RESTORE, actor, here, slug=slug, name=name, file=path.name[:255], arguments=arguments)


def start_deletion(matter: Matter, *, confirmation: str, actor: User | None, here: bool = False) -> Operation:
    if confirmation.strip() != matter.slug:
        raise Refusal(f"Nothing was deleted. To confirm, type the matter's short name, {matter.slug}.")
    with transaction.atomic():
        if not counters_of(matter).select_for_update():
            raise Conflict(f"{matter.slug} is being deleted already.")
        if Operation.objects.filter(kind=Kind.ARCHIVE, matter_uuid=matter.uuid, state__in=ACTIVE).exists():
            raise Conflict(f"{matter.slug} is being archived. Delete it when that has ended.")
        with writing(matter, actor) as write:
            write.audit("matter.deleted")
        result = figures_of(counters_of(matter).get()) | {"identity": str(matter.identity)}
        facts = {"slug": matter.slug, "name": matter.name, "matter_uuid": matter.uuid, "result": result}
        operation = _start(Kind.DELETE, actor, here, **facts)
        shut(matter, operation.hidden_slug)
    return operation


def retry_operation(operation: Operation) -> None:
    again = {"state": State.WAITING, "attempts": 0, "error": "", "finished_at": None, "sent_at": timezone.now()}
    if not operation.can_be_retried or not Operation.objects.filter(pk=operation.pk, state=State.FAILED).update(
        **again
    ):
        raise Conflict("Only what has failed can be retried, and a command's restore only by that command.")
    operation.refresh_from_db()
    send(operation)


def run_operation(
    operation: Operation, watcher: Progress = silent, *, wait: bool = True, opened: Opened | None = None
) -> Operation:
    """Run it here unless it has ended, and return it as it then stands."""
    try:
        lease = lease_of(operation).acquire(blocking=wait)
    except Timeout:
        return operation
    with lease:
        operation.refresh_from_db()
        if operation.is_active:
            _attempt(operation, _recorder(operation, watcher), opened)
    return operation


def clear_abandoned_restores() -> None:
    """Those of a command that was killed, for a site where no worker has seen to them."""
    for operation in Operation.objects.filter(kind=Kind.RESTORE, state=State.RUNNING):
        if operation.arguments.get("here"):
            run_operation(operation, wait=False)


@contextmanager
def opening(path: Path, progress: Progress) -> Iterator[Opened]:
    with scratch_folder() as scratch, refusing_damage(path):
        yield open_archive(path, scratch, progress)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """In the data folder, since an older archive's rows pass through it. Those of dead processes are removed."""
    (top := settings.DATA_FOLDER / "operations").mkdir(exist_ok=True)
    with FileLock(top / "scratch.lock"):
        for old in top.glob("scratch-*"):
            with suppress(Timeout), FileLock(old / "lock").acquire(blocking=False):
                shutil.rmtree(old, ignore_errors=True)
        folder = Path(tempfile.mkdtemp(prefix="scratch-", dir=top))
        held = FileLock(folder / "lock").acquire()
    with held:
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _start(kind: str, actor: User | None, here: bool = False, **facts: Any) -> Operation:
    operation = Operation.objects.create(kind=kind, actor=actor.username if actor else "", **facts)
    if not here:
        send(operation)
    return operation


def _attempt(operation: Operation, progress: Progress, opened: Opened | None) -> None:
    operation.state, operation.attempts = State.RUNNING, operation.attempts + 1
    operation.save(update_fields=["state", "attempts"])
    actor = User.objects.filter(username=operation.actor).first()
    try:
        if operation.kind == Kind.RESTORE:
            _restore(operation, actor, progress, opened)
        elif operation.attempts > MAX_ATTEMPTS:
            raise Refusal(f"It was interrupted {MAX_ATTEMPTS} times.")
        elif operation.kind == Kind.ARCHIVE:
            _archive(operation, actor, progress)
        else:
            _purge(operation, progress)
            operation.finish(operation.result)
    except KeyboardInterrupt:
        if operation.kind != Kind.DELETE:  # That is left to the workers, or to the next `delete`.
            operation.finish({}, error="It was stopped from the keyboard.")
        raise
    except OperationalError:
        raise  # It stays active, and is sent again when the database is back.
    except Refusal as refusal:
        operation.finish(operation.result, error=str(refusal))
    except Exception as error:
        logger.exception("Operation %s (%s) failed", operation.pk, operation.kind)
        operation.finish(operation.result, error=f"{type(error).__name__}: {error}")


def _archive(operation: Operation, actor: User | None, progress: Progress) -> None:
    if not (matter := Matter.objects.filter(uuid=operation.matter_uuid).first()):
        raise Refusal("The matter has been deleted.")
    manifest = archive_matter(matter, shelf.folder() / operation.file, replace=True, actor=actor, progress=progress)
    operation.finish(manifest["matter"])


def _restore(operation: Operation, actor: User | None, progress: Progress, opened: Opened | None) -> None:
    _undo_restore(operation, progress)
    if operation.attempts > MAX_ATTEMPTS or (operation.arguments["here"] and not opened):
        raise Refusal("It was interrupted, and nothing of it is left.")
    try:
        if opened:
            opened.progress = progress
            with refusing_damage(opened.path):
                restore_matter(opened, operation, actor)
        else:
            with opening(shelf.path_of(operation.file), progress) as found:
                restore_matter(found, operation, actor)
    except BaseException:
        operation.refresh_from_db()
        if operation.is_active:
            _undo_restore(operation, progress)
        raise


def _undo_restore(operation: Operation, progress: Progress) -> None:
    if not operation.result:
        return
    _purge(operation, progress)
    for account in User.objects.filter(pk__in=operation.result["accounts"], last_login=None, memberships=None):
        with suppress(ProtectedError, IntegrityError):  # Another restore has found it meanwhile.
            account.delete()
    # A new name for the next attempt's files, so that no process takes them for those that it has cached.
    operation.result, operation.matter_uuid = {}, uuid4()
    operation.save(update_fields=["result", "matter_uuid"])


def _purge(operation: Operation, progress: Progress) -> None:
    if matter := Matter._base_manager.filter(uuid=operation.matter_uuid, away=True).first():
        shut(matter, operation.hidden_slug)
        try:
            purge(matter, progress)
        except IntegrityError:  # A request that was under way has added a row.
            purge(matter, progress)
    remove_files(Matter(uuid=operation.matter_uuid))


def _recorder(operation: Operation, watcher: Progress) -> Progress:
    saved_at = 0.0

    def record(stage: str, done: int, total: int | None = None, failed: int = 0) -> None:
        nonlocal saved_at
        watcher(stage, done, total, failed)
        if time.monotonic() - saved_at > 1:
            Operation.objects.filter(pk=operation.pk).update(stage=stage[:100], done=done, total=total)
            saved_at = time.monotonic()

    return record
