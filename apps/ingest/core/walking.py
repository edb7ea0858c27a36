"""Every file and row of a load's inputs, through folders and archives, always in the same order."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from apps.documents.core.content import storable
from apps.ingest.core import rows
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import Container, File, container_of, members_of, unpack
from apps.ingest.core.custodians import Tree
from apps.ingest.core.items import Input, Item, Options
from apps.ingest.core.limits import Allowance, OverExpanded, Reason, Unreadable, check_depth


class Walk:
    """Surveys the inputs when made. `total` then grows as archives inside them are opened."""

    def __init__(self, inputs: list[Input], options: Options, aids: Aids) -> None:
        self.inputs, self.options, self.aids = inputs, options, aids
        self.total = 0
        self._trees: dict[str, Tree] = {}
        for given in inputs:
            if rows.is_table(given):
                self.total += rows.count_rows(given)
            elif given.path.is_dir():
                self._trees[given.origin] = self._survey(given.path.name, (path for path, _ in _paths(given.path)))
            else:
                self.total += 1

    def __iter__(self) -> Iterator[Item]:
        custodian = self.options.custodian
        for given in self.inputs:
            if rows.is_table(given):
                yield from rows.table_items(given, self.options)
            elif tree := self._trees.get(given.origin):
                for path, problem in _paths(given.path):
                    file = File(path, None, problem) if problem else _file_at(given.path / path, path)
                    whose = custodian or tree.custodian_of(path)
                    yield from self._items(file, f"{given.label}/{path}", f"{given.origin}/{path}", whose)
            else:
                file = _file_at(given.path, PurePosixPath(given.label).name)
                yield from self._items(file, given.label, given.origin, custodian)

    def _items(
        self, file: File, source: str, place: str, custodian: str, depth: int = 0, allowance: Allowance | None = None
    ) -> Iterator[Item]:
        """The file or, if it is an archive, what it holds. An archive that fails is an item too, after its members."""
        if (blob := file.blob) and (container := container_of(blob)):
            allowance = allowance or Allowance(blob.size)
            name = PurePosixPath(file.path).name
            members, unread = 0, Counter[str]()
            self.total -= 1
            try:
                check_depth(depth)
                tree = self._survey(name, _member_paths(container, blob, name, self.aids))
                for inner in unpack(container, blob, name, allowance, self.aids):
                    path = inner.path.removeprefix("./")
                    members += 1
                    unread[inner.exception.partition(":")[0]] += 1
                    whose = custodian or tree.custodian_of(path)
                    yield from self._items(inner, f"{source}/{path}", f"{place}/{path}", whose, depth + 1, allowance)
                if not members:
                    raise Unreadable(Reason.NO_TEXT, "the archive is empty")
                # Their bytes exist only inside the archive, which as an exception is kept for another try.
                for reason in (Reason.ENCRYPTED, Reason.CORRUPT, Reason.UNSUPPORTED):
                    if unread[reason]:
                        raise Unreadable(reason, f"{unread[reason]:,} of its files could not be taken out")
            except Unreadable as error:
                if depth and isinstance(error, OverExpanded):
                    raise
                file = file._replace(exception=str(error))
                self.total += 1
            else:
                blob.discard()
                return
        sha256, size = (file.blob.sha256, file.blob.size) if file.blob else ("", 0)
        yield Item(storable(source), storable(custodian), place, sha256, size, file)

    def _survey(self, name: str, paths: Iterable[str]) -> Tree:
        tree = Tree(name)
        for path in paths:
            tree.see(path)
            self.total += 1
        return tree


def _member_paths(container: Container, blob: Blob, name: str, aids: Aids) -> Iterator[str]:
    """Damage is left for unpacking to report, after what comes before it. A declared bomb is not unpacked at all."""
    try:
        for member in members_of(container, blob, name, Allowance(blob.size), aids):
            yield member.path
    except OverExpanded:
        raise
    except Unreadable:
        return


def _paths(folder: Path, prefix: str = "") -> Iterator[tuple[str, str]]:
    """The path of each file below `folder`, and why it cannot be read if that is known already."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        yield prefix.rstrip("/") or ".", str(Unreadable(Reason.INACCESSIBLE, f"{error.strerror}"))
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _paths(Path(entry.path), f"{prefix}{entry.name}/")
        elif entry.is_file(follow_symlinks=False):
            yield prefix + entry.name, ""
        else:
            # A link in a custodian's files could name any file of the server's.
            what = "a link, and links are not followed" if entry.is_symlink() else "a device or pipe"
            yield prefix + entry.name, str(Unreadable(Reason.NOT_A_FILE, f"it is {what}"))


def _file_at(path: Path, name: str) -> File:
    try:
        blob = Blob.at(path)
        blob.head()
    except OSError as error:
        return File(name, None, str(Unreadable(Reason.INACCESSIBLE, f"{error.strerror}")))
    return File(name, blob)
