"""Clears away uploads that nobody finished, passwords that a crash left behind, and old copies of natives."""

import time
from contextlib import suppress
from pathlib import Path

from apps.documents.natives import forget_fetched_natives
from apps.ingest.passwords import wipe
from apps.ingest.uploads import remove_upload, upload_folder
from apps.matters.jobs import ACTIVE
from apps.matters.models import Job, Matter

ABANDONED_DAYS = 7
SWEEP_SECONDS = 60

_next_sweep_at = 0.0


def sweep_now_and_then() -> None:
    global _next_sweep_at
    if time.monotonic() >= _next_sweep_at:
        _next_sweep_at = time.monotonic() + SWEEP_SECONDS
        for matter in Matter.objects.all():
            sweep_matter(matter)


def sweep_matter(matter: Matter) -> None:
    forget_fetched_natives(matter)
    for folder in _untouched(upload_folder(matter, ""), ABANDONED_DAYS * 24 * 3600):
        # A job that stopped needs its files in order to go on.
        if not matter.jobs.exclude(state=Job.State.DONE).filter(arguments__upload=folder.name).exists():
            matter.uploads.filter(name=folder.name).delete()
            matter.previews.filter(order__upload=folder.name).delete()
            remove_upload(matter, folder.name)
    # A new file's job may not be committed yet.
    for path in _untouched(matter.folder / "passwords", SWEEP_SECONDS):
        if path.name.isdecimal() and not matter.jobs.filter(pk=int(path.name), state__in=ACTIVE).exists():
            wipe(path)


def _untouched(folder: Path, seconds: float) -> list[Path]:
    found = []
    for path in folder.glob("*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - seconds:
                found.append(path)
    return found
