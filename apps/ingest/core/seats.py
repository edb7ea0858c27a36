"""A machine has a seat for each core. Every extractor holds one, whichever load and worker it belongs to."""

import fcntl
from pathlib import Path
from typing import IO

from apps.ingest.core.machine import machine_name, usual_extractors


def take_seat(folder: Path, extractors: int) -> IO[bytes] | None:
    """Close it to give it up. Asking for more `extractors` than there are cores adds seats."""
    folder.mkdir(exist_ok=True)
    paths = (folder / f"{machine_name()}-{number}.lock" for number in range(max(extractors, usual_extractors())))
    return next(filter(None, map(try_lock, paths)), None)


def try_lock(path: Path, mode: str = "ab") -> IO[bytes] | None:
    """The kernel frees the lock when its holder dies."""
    file = path.open(mode)
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file
