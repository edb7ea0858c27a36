"""How other workers join in a load, through the data folder that they share with it.

Each of a visitor's extractors opens a desk, which is a file that it keeps locked and touches while it works. The load
lays a piece beside it and waits for the answer. Only the load commits, so a visitor that dies costs only its piece.
"""

import os
import pickle
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any

from apps.ingest.core.aids import Aids
from apps.ingest.core.containers import File
from apps.ingest.core.families import Family
from apps.ingest.core.isolation import Isolator
from apps.ingest.core.pieces import read_files
from apps.ingest.core.seats import take_seat, try_lock

POLL_SECONDS = 0.005
IDLE_SECONDS = 3
TURN_SECONDS = 15  # Then a visitor lets any job that is waiting go first.
SILENCE_SECONDS = 30  # A machine that is cut off may keep its locks.
INVITATION_SECONDS = 60


class Left(Exception):
    """The visitor has gone."""


def open_desks(scratch: Path) -> list[Path]:
    return sorted(scratch.glob("desks/*.desk"))


def should_invite(scratch: Path) -> bool:
    """One invitation is out at a time, so that they do not pile up while every worker is busy."""
    invitation = scratch / "desks" / "invitation"
    with suppress(FileNotFoundError):
        if time.time() - invitation.stat().st_mtime < INVITATION_SECONDS:
            return False
    invitation.parent.mkdir(exist_ok=True)
    invitation.touch()
    return True


def hand_over(desk: Path, files: list[File], aids: Aids, tick: Callable[[], None]) -> list[Family] | None:
    """The files' families, or None if the visitor cannot reach them."""
    _put(desk.with_suffix(".in"), (files, aids))
    touched, heard_at = 0, time.monotonic()
    while not (answer := desk.with_suffix(".out")).exists():
        tick()
        if lock := try_lock(desk):
            lock.close()
            if answer.exists():
                break
        elif (latest := desk.stat().st_mtime_ns) != touched:
            touched, heard_at = latest, time.monotonic()
        if lock or time.monotonic() - heard_at > SILENCE_SECONDS:
            raise Left
        time.sleep(POLL_SECONDS)
    return _take(answer)


def visit(scratch: Path, seats: Path, extractors: int) -> bool:
    """Read for the load for one turn, on the seats that are free here. Says whether it has more to do."""
    (scratch / "desks" / "invitation").unlink(missing_ok=True)
    taken = [seat for _ in range(extractors) if (seat := take_seat(seats, extractors))]
    until = time.monotonic() + TURN_SECONDS
    with ThreadPoolExecutor(extractors) as pool:
        return any(list(pool.map(lambda seat: _serve(scratch, seat, until), taken)))


def _serve(scratch: Path, seat: IO[bytes], until: float) -> bool:
    desk = scratch / "desks" / f"{secrets.token_hex(8)}.desk"
    # The load removes the folder when it ends, and deals with any other fault by reading the piece itself.
    with seat, suppress(OSError), closing(Isolator(lambda advanced: os.utime(desk))) as isolator:
        lock = try_lock(desk.with_suffix(".new"))
        assert lock is not None, "its name is new"
        with lock:
            desk.with_suffix(".new").rename(desk)
            idle_since = time.monotonic()
            while (now := time.monotonic()) < until:
                if desk.with_suffix(".in").exists():
                    _answer(desk, isolator)
                    idle_since = time.monotonic()
                elif now - idle_since > IDLE_SECONDS:
                    return False
                else:
                    time.sleep(POLL_SECONDS)
            return True
    return False


def _answer(desk: Path, isolator: Isolator) -> None:
    files, aids = _take(desk.with_suffix(".in"))
    # A large file is read where it lies, which may be on the other machine's own disk.
    paths = [aids.scratch, *(file.blob.held for file in files if file.blob and isinstance(file.blob.held, Path))]
    families = None
    if all(os.access(path, os.R_OK) for path in paths):
        families = []
        for family in isolator.run(read_files, files, aids, False):
            os.utime(desk)
            families.append(family)
    _put(desk.with_suffix(".out"), families)


def _put(path: Path, message: object) -> None:
    partial = path.with_name(f"{path.name}.partial")
    with partial.open("wb") as file:
        pickle.dump(message, file, pickle.HIGHEST_PROTOCOL)
    partial.replace(path)


def _take(path: Path) -> Any:
    with path.open("rb") as file:
        message = pickle.load(file)
    path.unlink()
    return message
