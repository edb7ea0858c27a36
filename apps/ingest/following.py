"""Builds a large load's derived files on another core, while its documents are still being read.

A builder takes in the documents that arrive while it runs. Holding it back whenever it has caught up keeps it going
to the end of the load, so it publishes once, and the same as if it had started then.
"""

import multiprocessing
import signal
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from uuid import UUID

import django

from reviewplatform.supervisor import die_with_parent

# Fewer files and rows than this are built sooner than a process can start.
WORTH_FOLLOWING = 10_000
POLL_SECONDS = 0.05


class Follower:
    """Only a head start: the load runs the builders again afterwards, and so reports any failure of theirs."""

    def __init__(self, matter: UUID) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, self._far_end = context.Pipe()
        self._process = context.Process(target=_follow, args=[matter, self._far_end])

    def start(self) -> None:
        if self._process.pid is None:
            self._process.start()
            self._far_end.close()

    def remaining_progress(self) -> Iterator[tuple[str, int, int | None]]:
        """Tell it that no more documents will come, and yield its progress until it ends."""
        if self._process.pid is not None:
            with suppress(EOFError, ConnectionError):
                self._pipe.send("all read")
                while True:
                    yield self._pipe.recv()

    def close(self) -> None:
        if self._process.pid is not None:
            self._process.kill()  # Builders are safe to interrupt.
            self._process.join()
        self._pipe.close()
        self._far_end.close()


def _follow(matter_uuid: UUID, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is the parent's to handle.
    die_with_parent()
    django.setup()
    from apps.documents.builders import build_derived  # Models cannot be imported before the set-up.
    from apps.matters.models import Counters, Matter

    matter = Matter.objects.get(uuid=matter_uuid)
    documents = Counters.objects.values_list("documents", flat=True)

    def keep_pace(stage: str, done: int, total: int | None = None, failed: int = 0) -> None:
        if pipe.poll():
            pipe.send((stage, done, total))
        elif done == total:
            seen = documents.get(matter=matter)
            while not pipe.poll(POLL_SECONDS) and documents.get(matter=matter) == seen:
                pass

    build_derived(matter, keep_pace)
    pipe.close()
