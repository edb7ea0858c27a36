"""Takes a load's archives and mailboxes apart in child processes, which work ahead of the load."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import MEMORY_BYTES, Blob
from apps.ingest.core.containers import File, Member, container_of, is_compressed, members_of, take, unpack
from apps.ingest.core.custodians import Tree
from apps.ingest.core.isolation import Isolator, Watch
from apps.ingest.core.limits import ARCHIVE_BYTES, MAX_DEPTH, MEMBER_BYTES, Allowance, OverExpanded, Unreadable

# A compressed tar can be listed only by unpacking it, so its start has to stand for the whole.
SURVEYED_BYTES = 64 << 20
LISTING, OPENING = 0, 1


class Survey(NamedTuple):
    tree: Tree
    files: int
    whole: bool


class Unpacker:
    """A container stays open while those inside it are read, so each depth has a child of its own."""

    def __init__(self, aids: Aids) -> None:
        self._aids = aids
        self._isolators = [Isolator() for _ in range(MAX_DEPTH + 1)]

    def survey(self, blob: Blob, name: str, depth: int) -> Survey:
        """Damage is left for unpacking to report, after what comes before it. A declared bomb is refused here."""
        [survey] = self._isolators[depth].run(_survey, blob, name, self._aids)
        return survey

    def files(self, blob: Blob, name: str, depth: int, allowance: Allowance) -> Iterator[File]:
        for file in self._isolators[depth].run(_files, blob, name, copy(allowance), self._aids):
            allowance.spend(MEMBER_BYTES + (file.blob.size if file.blob else 0))
            yield file

    def check_expansion(self, blob: Blob, name: str) -> None:
        """Refuse a small archive of archives that is a bomb, before any of its filling becomes a document."""
        if blob.size <= MEMORY_BYTES:
            list(self._isolators[1].run(_weigh, blob, name, self._aids))

    def close(self) -> None:
        for isolator in self._isolators:
            isolator.close()


def _members(blob: Blob, name: str, allowance: Allowance, aids: Aids) -> Iterator[Member]:
    container = container_of(blob)
    assert container is not None, "the parent found it to be one"
    return members_of(container, blob, name, allowance, aids)


def _survey(watch: Watch, blob: Blob, name: str, aids: Aids) -> Iterator[Survey]:
    if watch.start:
        return
    tree, files, size, whole = Tree(name), 0, 0, True
    watch.begin(0, LISTING, blob.size)
    try:
        for member in _members(blob, name, Allowance(blob.size), replace(aids, still_working=watch.still_working)):
            watch.still_working()
            tree.see(member.path)
            files, size = files + 1, size + member.size
            if size > SURVEYED_BYTES and is_compressed(blob):
                whole = False
                break
    except OverExpanded:
        raise
    except Unreadable:
        pass
    yield Survey(tree, files, whole)


def _files(watch: Watch, blob: Blob, name: str, allowance: Allowance, aids: Aids) -> Iterator[File]:
    aids = replace(aids, still_working=watch.still_working)
    watch.begin(0, LISTING, blob.size)
    for index, member in enumerate(_members(blob, name, allowance, aids)):
        if index >= watch.start:
            # A small file may lie in a large block.
            size = max(member.size, min(blob.size, MEMORY_BYTES))
            yield take(member, allowance, aids, partial(watch.begin, index, OPENING, size))
        watch.begin(index + 1, LISTING, blob.size)


def _weigh(watch: Watch, blob: Blob, name: str, aids: Aids) -> Iterator[None]:
    aids, allowance = replace(aids, still_working=watch.still_working), Allowance(blob.size)

    def expand(blob: Blob, name: str, depth: int) -> None:
        if depth < MAX_DEPTH and (container := container_of(blob)) and container.archive:
            allowance.spend(ARCHIVE_BYTES)
            try:
                for file in unpack(container, blob, name, allowance, aids):
                    if file.blob:
                        expand(file.blob, file.path, depth + 1)
                        file.blob.discard()
            except OverExpanded:
                raise
            except Unreadable:
                pass

    try:
        watch.begin(0, LISTING, blob.size)
    except Unreadable:
        return  # Unpacking will find which of its files is to blame.
    expand(blob, name, 0)
    yield from ()
