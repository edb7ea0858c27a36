"""Builds a large load's derived files on other cores, while its documents are still being read.

A builder takes in the documents that arrive while it runs. Holding it back whenever it has caught up keeps it going
to the end of the load, so it publishes once, and the same as if it had started then.
"""

import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from uuid import UUID

from django.utils.module_loading import import_string

from reviewplatform.logs import ending_quietly
from reviewplatform.starting import start_django
from reviewplatform.supervisor import die_with_parent

# Fewer files and rows than this are built sooner than a process can start.
WORTH_FOLLOWING = 10_000
POLL_SECONDS = 0.05


class Follower:
    """Only a head start: the load runs the builders again afterwards, and so reports any failure of theirs."""

    def __init__(self, matter: UUID, builders: Sequence[str]) -> None:
        self._matter, self._builders = matter, builders
        self._running: list[tuple[BaseProcess, Connection]] = []

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        for builder in self._builders[len(self._running) :]:
            pipe, far_end = context.Pipe()
            with far_end:
                (process := context.Process(target=_follow, args=[self._matter, builder, far_end])).start()
            self._running.append((process, pipe))

    def remaining_progress(self) -> Iterator[tuple[str, int, int | None]]:
        """Tell them that no more documents will come, and yield the progress of one after another until all end."""
        pipes = [pipe for _, pipe in self._running]
        for pipe in pipes:
            with suppress(ConnectionError):
                pipe.send("all read")
        while pipes:
            # All are listened to, or one would stall on a full pipe.
            for pipe in filter(wait(pipes).__contains__, list(pipes)):
                try:
                    step = pipe.recv()
                except (EOFError, ConnectionError):
                    pipes.remove(pipe)
                else:
                    yield from [step] * (pipe is pipes[0])

    def close(self) -> None:
        for process, pipe in self._running:
            process.kill()  # Builders are safe to interrupt.
            process.join()
            pipe.close()


def _follow(matter_uuid: UUID, builder: str, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is the parent's to handle.
    die_with_parent()
    start_django()
    from apps.matters.models import Counters, Matter  # Models cannot be imported before the set-up.

    matter = Matter.objects.get(uuid=matter_uuid)
    documents = Counters.objects.values_list("documents", flat=True)

    def keep_pace(stage: str, done: int, total: int | None = None, failed: int = 0) -> None:
        if pipe.poll():
            pipe.send((stage, done, total))
        elif done == total:
            seen = documents.get(matter=matter)
            while not pipe.poll(POLL_SECONDS) and documents.get(matter=matter) == seen:
                pass

    with ending_quietly():
        import_string(builder)(matter, keep_pace)
    pipe.close()
