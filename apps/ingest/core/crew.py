"""The extractors of one load: child processes here, and the desks of workers that join in. A thread waits on each."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from apps.ingest.core import desks
from apps.ingest.core.aids import Aids
from apps.ingest.core.containers import File
from apps.ingest.core.families import Family
from apps.ingest.core.isolation import Isolator, Stopped
from apps.ingest.core.pieces import Piece, read_files
from apps.ingest.core.seats import take_seat

LOOK_SECONDS = 0.2


class Crew:
    """`invite` asks one idle worker, if there is any, to visit."""

    def __init__(self, aids: Aids, seats: Path, extractors: int, invite: Callable[[], None]) -> None:
        self.steps = 0  # Counts signs of progress within files.
        self._aids, self._seats, self._extractors, self._invite = aids, seats, extractors, invite
        self._waiting: deque[Piece] = deque()
        self._changed = threading.Condition()
        self._threads: list[threading.Thread] = []
        self._desks: set[Path] = set()
        self._held = ExitStack()
        self._here = self._idle = 0
        self._stopping = False
        self._error: BaseException | None = None
        self._looked_at = time.monotonic()

    @property
    def size(self) -> int:
        return self._extractors + len(self._desks)

    @property
    def wants_work(self) -> bool:
        return len(self._waiting) < 2 * self.size

    def add(self, pieces: list[Piece]) -> None:
        with self._changed:
            self._waiting += pieces
            self._changed.notify_all()
        self._grow()

    def wait(self, until: Callable[[], bool]) -> None:
        """Returns soon in any case, so that the caller can show progress."""
        with self._changed:
            self._changed.wait_for(lambda: self._error or until(), LOOK_SECONDS)
        if self._error:
            raise self._error
        self._grow()

    def close(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
        with self._held:
            for thread in self._threads:
                thread.join()

    def _grow(self) -> None:
        for _ in range(min(len(self._waiting) - self._idle, self._extractors - self._here)):
            if seat := take_seat(self._seats, self._extractors):
                self._held.enter_context(seat)
            elif self._here:  # The first does without, so that no load waits for another matter's to end.
                break
            self._here += 1
            self._start(self._read_here)
        now = time.monotonic()
        if self._waiting and now - self._looked_at > LOOK_SECONDS:
            self._looked_at = now
            for desk in set(desks.open_desks(self._aids.scratch)) - self._desks:
                if desk.exists():  # Its thread may have cleared it away just now.
                    self._desks.add(desk)
                    self._start(partial(self._read_at, desk))
            self._invite()

    def _start(self, work: Callable[[], None]) -> None:
        def run() -> None:
            try:
                work()
            except Stopped:
                pass
            except BaseException as error:
                with self._changed:
                    self._error = error
                    self._changed.notify_all()

        self._threads = [*filter(threading.Thread.is_alive, self._threads), threading.Thread(target=run, daemon=True)]
        self._threads[-1].start()

    def _read_here(self) -> None:
        with closing(Isolator(self._tick)) as isolator:
            while True:
                piece = self._next(here=True)
                for family in isolator.run(read_files, piece.files, self._aids, False):
                    piece.families.append(family)
                    self._tick()

    def _read_at(self, desk: Path) -> None:
        while True:
            piece = self._next(here=False)
            try:
                share = (_read_as_visitor, (piece.files, self._aids))
                families, left = desks.hand_over(desk, share, self._tick), False
            except desks.Left:
                families, left = None, True
            with self._changed:
                if families:
                    piece.families += families
                else:
                    piece.stays_here = True
                    self._waiting.appendleft(piece)
                self._changed.notify_all()
            if left:
                desks.clear_desk(desk)
                self._desks.discard(desk)
                return

    def _next(self, *, here: bool) -> Piece:
        with self._changed:
            self._changed.notify_all()  # The last piece is done.
            self._idle += here
            while True:
                self._tick()
                for index, piece in enumerate(self._waiting):
                    if here or not piece.stays_here:
                        del self._waiting[index]
                        self._idle -= here
                        return piece
                self._changed.wait()

    def _tick(self, advanced: bool = False) -> None:
        self.steps += advanced
        if self._stopping:
            raise Stopped


def _read_as_visitor(
    isolator: Isolator, touch: Callable[[], None], files: list[File], aids: Aids
) -> list[Family] | None:
    """None if it cannot reach them. A large file is read where it lies, perhaps on the other machine's own disk."""
    paths = [aids.scratch, *(file.blob.held for file in files if file.blob and isinstance(file.blob.held, Path))]
    if not all(os.access(path, os.R_OK) for path in paths):
        return None
    families = []
    for family in isolator.run(read_files, files, aids, False):
        touch()
        families.append(family)
    return families
