"""Reads batches of files in child processes, and hands them back in the order they came."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import NamedTuple

from apps.ingest.core.aids import Aids
from apps.ingest.core.containers import File
from apps.ingest.core.crew import Crew
from apps.ingest.core.families import Family
from apps.ingest.core.isolation import Isolator
from apps.ingest.core.items import Item
from apps.ingest.core.pieces import Piece, pieces_of, read_files

# While one slow file holds up the commits, the other extractors get this many batches each ahead of it.
MOST_AHEAD = 12


class _Batch(NamedTuple):
    items: list[Item]
    wanted: list[Item]
    pieces: list[Piece]

    @property
    def done(self) -> bool:
        return all(piece.done for piece in self.pieces)


def extracted(
    batches: Iterable[list[Item]],
    wanted: Callable[[list[Item]], list[Item]],
    crew: Crew,
    waiting: Callable[[int], None],
) -> Generator[list[Item], None, None]:
    """Each batch, once those of its files that `wanted` picks have their `family`.

    In between, `waiting` is told several times a second how many files of later batches have been read.
    """
    pending: deque[_Batch] = deque()
    source = iter(batches)
    exhausted = False

    def has_room() -> bool:
        if exhausted or not pending:
            return not exhausted
        if pending[0].done:
            return bool(pending[0].pieces) and len(pending) < crew.size + 2 and crew.wants_work
        return len(pending) < MOST_AHEAD * crew.size and crew.wants_work

    while pending or not exhausted:
        if has_room():
            items = next(source, [])
            exhausted = not items
            if items:
                unknown = wanted([item for item in items if item.file])
                pending.append(_Batch(items, unknown, pieces_of([item.file for item in unknown if item.file])))
                crew.add(pending[-1].pieces)
        elif pending[0].done:
            batch = pending.popleft()
            families = (family for piece in batch.pieces for family in piece.families)
            for item, family in zip(batch.wanted, families, strict=True):
                item.family = family
            yield batch.items
        else:
            crew.wait(lambda: pending[0].done or has_room())
            waiting(sum(len(piece.families) for batch in pending for piece in batch.pieces))


def read_isolated(files: list[File], aids: Aids) -> list[Family]:
    """The family of each file, whatever that does to its reader. The files themselves are never set aside."""

    def tick(advanced: bool) -> None:
        if advanced:
            aids.still_working()

    with closing(Isolator(tick)) as isolator:
        return list(isolator.run(read_files, files, Aids(aids.scratch, tuple(aids.passwords)), True))
