"""How other workers join in a load or a production, through the data folder that they share with it.

Each of a visitor's extractors opens a desk, which is a file that it keeps locked and touches while it works. The host
lays a share beside it and waits for the answer. Only the host commits, so a visitor that dies costs only its share.
"""

import os
import pickle
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any

from apps.ingest.core.isolation import Isolator
from apps.ingest.core.seats import take_seat, try_lock

POLL_SECONDS = 0.005
IDLE_SECONDS = 3
LOOK_SECONDS = 0.2
SILENCE_SECONDS = 30  # A machine that is cut off may keep its locks.

# A module's own function, which the visitor calls with its isolator, a way to show that it is alive, and the arguments.
Share = tuple[Callable[..., Any], tuple[Any, ...]]


class Left(Exception):
    """The visitor has gone."""


def room_in(scratch: Path) -> Path:
    return scratch / "desks"


def open_desks(scratch: Path) -> list[Path]:
    return sorted(room_in(scratch).glob("*.desk"))


def clear_desk(desk: Path) -> None:
    """A visitor that is still at it stops when it next touches it."""
    for suffix in (".desk", ".in"):
        desk.with_suffix(suffix).unlink(missing_ok=True)


def hand_over(desk: Path, share: Share, tick: Callable[[], None]) -> Any:
    """What the share's function returns at the visitor's."""
    _put(desk.with_suffix(".in"), share)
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


def visit(room: Path, seats: Path, extractors: int, is_over: Callable[[], bool]) -> bool:
    """Work for the host for one turn, on the seats that are free here. Says whether it has more to do."""
    taken = [seat for _ in range(extractors) if (seat := take_seat(seats, extractors))]
    over = threading.Event()
    with ThreadPoolExecutor(extractors) as pool:
        serving = [pool.submit(_serve, room, seat, over) for seat in taken]
        try:
            while wait(serving, LOOK_SECONDS).not_done and not is_over():
                pass
        finally:
            over.set()
    return any(each.result() for each in serving)


def _serve(room: Path, seat: IO[bytes], over: threading.Event) -> bool:
    desk = room / f"{secrets.token_hex(8)}.desk"
    # The host removes the folder when it ends, and deals with any other fault by doing the share itself.
    with seat, suppress(OSError), closing(Isolator(lambda advanced: os.utime(desk))) as isolator:
        lock = try_lock(desk.with_suffix(".new"))
        assert lock is not None, "its name is new"
        with lock:
            desk.with_suffix(".new").rename(desk)
            idle_since = time.monotonic()
            while not over.is_set():
                if desk.with_suffix(".in").exists():
                    _answer(desk, isolator)
                    idle_since = time.monotonic()
                elif time.monotonic() - idle_since > IDLE_SECONDS:
                    return False
                else:
                    time.sleep(POLL_SECONDS)
            return True
    return False


def _answer(desk: Path, isolator: Isolator) -> None:
    function, arguments = _take(desk.with_suffix(".in"))
    _put(desk.with_suffix(".out"), function(isolator, lambda: os.utime(desk), *arguments))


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
