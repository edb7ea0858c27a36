"""Recording what changes nothing: views, searches and downloads.

Their entries join the same chain, but a reader does not wait for its lock. If a load or a bulk action has it, the
entry is put on disk, and a worker or the next visit to the audit log appends it, with the time at which it happened.
"""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import OperationalError, connection, transaction
from django.utils import timezone
from more_itertools import chunked

from apps.matters import audit
from apps.matters.access import Access
from apps.matters.models import Counters, Matter, User
from apps.matters.writes import Write, writing

PATIENCE_MILLISECONDS = 100
# A page that polls, a reload, and the pictures of one document are one reading.
REPEAT_AFTER = timedelta(minutes=1)
RECALLED = 20
AT_ONCE = 200


def record_view(access: Access, document: Any, what: str = "document") -> None:
    """`what` is the part of the document that was shown: see `auditlog.wording.SHOWN`."""
    record_reading(access.matter, access.user, "document.viewed", document=document.identifier, what=what)


def record_search(access: Access, query: str, **details: Any) -> None:
    if query.strip():
        record_reading(access.matter, access.user, "search.run", query=query, **details)


def record_reading(matter: Matter, actor: User | None, event: str, **details: Any) -> None:
    """Adds nothing if the person did the very same within the last minute."""
    if not _is_repeat(matter, actor, event, details):
        record(matter, actor, event, **details)


def record(matter: Matter, actor: User | None, event: str, **details: Any) -> None:
    """The entry is on disk when this returns, in the log or on its way there. Call it outside any write."""
    now = timezone.now()
    try:
        with _writing_soon(matter, actor) as write:
            write.audit(event, **details)
    except OperationalError:
        after = Counters.objects.get(pk=matter.pk).audit  # This fails too, if the database is down and not just busy.
        details["happened_at"] = audit.time_text(now)
        entry = {"actor": actor and actor.username, "event": event, "details": details, "after": after}
        _put_aside(f"{matter.uuid.hex}.{now.timestamp():.6f}.{uuid4().hex}", audit.as_stored(entry))
        audit.recorded.set(True)


def waiting_entries(matter: Matter | None = None) -> list[Path]:
    return sorted(_folder().glob(f"{matter.uuid.hex if matter else ''}*.json"))


def append_waiting(matter: Matter | None = None) -> None:
    """Those of one matter, or of all. Whatever still finds the lock taken goes on waiting."""
    by_matter: dict[str, list[Path]] = {}
    for path in waiting_entries(matter):
        by_matter.setdefault(path.name.partition(".")[0], []).append(path)
    for name, paths in by_matter.items():
        with suppress(OperationalError):
            owner = Matter.objects.filter(uuid=name).first()
            for some in chunked(paths, AT_ONCE):
                if owner:  # Or it has been deleted, and its log with it.
                    _append(owner, some)
                for path in some:
                    path.unlink(missing_ok=True)


def _append(matter: Matter, paths: list[Path]) -> None:
    with _writing_soon(matter, None) as write:
        for path in paths:
            with suppress(FileNotFoundError):
                entry = json.loads(path.read_text())
                name, event, details = entry["actor"] or "", entry["event"], entry["details"]
                since = matter.audit_entries.filter(actor=name, event=event, position__gt=entry["after"])
                # Another process may have appended it, and not yet have removed the file, or have died first.
                if not since.filter(details_json=audit.as_stored(details)).exists():
                    audit.append(write.counters, User(username=name), event, details)


def _is_repeat(matter: Matter, actor: User | None, event: str, details: dict[str, Any]) -> bool:
    own = matter.audit_entries.filter(actor=actor.username if actor else "", event=event).order_by("-position")
    since, said = timezone.now() - REPEAT_AFTER, audit.as_stored(details)
    return any(at > since and text == said for at, text in own.values_list("at", "details_json")[:RECALLED])


@contextmanager
def _writing_soon(matter: Matter, actor: User | None) -> Iterator[Write]:
    """Like `writing`, but raises OperationalError where that would wait."""
    if connection.vendor == "postgresql":
        with transaction.atomic(savepoint=False):
            with connection.wrap_database_errors, closing(connection.connection.cursor()) as cursor:
                cursor.execute(f"SET LOCAL lock_timeout = {PATIENCE_MILLISECONDS}")
            with writing(matter, actor) as write:
                yield write
        return
    connection.ensure_connection()
    database = connection.connection
    (usual,) = database.execute("PRAGMA busy_timeout").fetchone()
    database.execute(f"PRAGMA busy_timeout = {PATIENCE_MILLISECONDS}")
    try:
        with writing(matter, actor) as write:
            yield write
    finally:
        if connection.connection is database:
            database.execute(f"PRAGMA busy_timeout = {usual}")


def _put_aside(name: str, content: str) -> None:
    _folder().mkdir(exist_ok=True)
    draft = _folder() / f"{name}.draft"
    try:
        with draft.open("w") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.rename(draft.with_suffix(".json"))
    finally:
        draft.unlink(missing_ok=True)
    folder = os.open(_folder(), os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _folder() -> Path:
    return settings.DATA_FOLDER / "audit-waiting"
