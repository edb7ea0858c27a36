"""Analyses that do not rest on each other run on several workers at once. Whoever holds one's lock makes it."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from apps.ingest.core.seats import try_lock
from apps.matters.helping import Invitation
from apps.matters.models import Matter
from apps.matters.progress import Progress

POLL_SECONDS = 0.1


@contextmanager
def inviting(matter: Matter, progress: Progress) -> Iterator[Progress]:
    """Yields a progress that also invites. Helpers take no new share once this is left, or its process is dead."""
    (place := matter.folder / "jobs" / "analyses").mkdir(parents=True, exist_ok=True)
    invite = Invitation(matter, "analyses", place)

    def report(stage: str, done: int, total: int | None = None, failed: int = 0) -> None:
        progress(stage, done, total, failed)
        invite()

    with (place / "wanted.lock").open("a+b") as wanted:
        fcntl.flock(wanted, fcntl.LOCK_SH)
        yield report


def help_is_wanted(place: Path) -> bool:
    try:
        lock = try_lock(place / "wanted.lock")
    except FileNotFoundError:
        return False
    if lock:
        lock.close()
    return not lock


def pause() -> None:
    time.sleep(POLL_SECONDS)
