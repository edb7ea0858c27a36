"""Every file and row of a load's inputs, through folders and archives, always in the same order."""

import os
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path, PurePosixPath

from apps.documents.core.content import storable
from apps.ingest.core import rows, slack
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File, container_of
from apps.ingest.core.custodians import Tree, owner_of
from apps.ingest.core.items import Input, Item, Options
from apps.ingest.core.limits import ARCHIVE_BYTES, Allowance, OverExpanded, Reason, Unreadable, check_depth
from apps.ingest.core.unpacking import Unpacker

MAX_FOLDERS_DEEP = 200


class Walk:
    """Surveys the inputs when made. `total` then grows as containers inside them are opened. Close it after."""

    def __init__(self, inputs: list[Input], options: Options, aids: Aids) -> None:
        self.inputs, self.options, self.aids = inputs, options, aids
        self.total = 0
        self.uncounted = 0  # How many containers are open whose files are counted only as they come out.
        self._unpacker = Unpacker(aids)
        self._trees: dict[str, Tree] = {}
        for given in inputs:
            if rows.is_table(given):
                self.total += rows.count_rows(given, options)
            elif given.path.is_dir():
                self._trees[given.origin] = self._survey(given.path.name, (path for path, _ in _paths(given.path)))
            else:
                self.total += 1

    def __iter__(self) -> Iterator[Item]:
        custodian = self.options.custodian
        for given in self.inputs:
            if rows.is_table(given):
                yield from rows.table_items(given, self.options, self.aids.scratch)
            elif tree := self._trees.get(given.origin):
                exports = slack.Exports.in_folder(given.path)
                for path, problem in _paths(given.path):
                    file = File(path, None, problem) if problem else exports.named(_file_at(given.path / path, path))
                    whose = custodian or tree.custodian_of(slack.custodial_path(file))
                    yield from self._items(file, f"{given.label}/{path}", f"{given.origin}/{path}", whose)
            else:
                file = _file_at(given.path, PurePosixPath(given.label).name)
                yield from self._items(file, given.label, given.origin, custodian)

    def items_of(self, file: File, source: str, place: str, custodian: str) -> Iterator[Item]:
        """Those of one file, as if the walk had come upon it there."""
        return self._items(file, source, place, custodian)

    def close(self) -> None:
        self._unpacker.close()

    def _items(
        self, file: File, source: str, place: str, custodian: str, depth: int = 0, allowance: Allowance | None = None
    ) -> Iterator[Item]:
        """The file or, if it is a container, what it holds. One that fails is an item too, after its members."""
        if (blob := file.blob) and (container := container_of(blob)):
            allowance = allowance or Allowance(blob.size)
            name = PurePosixPath(file.path).name
            unread = Counter[str]()
            self.total -= 1
            try:
                check_depth(depth)
                allowance.spend(ARCHIVE_BYTES)
                with closing(self._members(blob, name, container.archive, depth, allowance)) as members:
                    for inner, whose in members:
                        unread[inner.exception.partition(":")[0]] += 1
                        path = inner.path.removeprefix("./")
                        within = (f"{source}/{path}", f"{place}/{path}", custodian or whose)
                        yield from self._items(inner, *within, depth + 1, allowance)
                if not unread:
                    raise Unreadable(Reason.NO_TEXT, f"the {'archive' if container.archive else 'mailbox'} is empty")
                # Their bytes exist only inside the archive, which as an exception is kept for another try.
                for reason in (Reason.ENCRYPTED, Reason.CORRUPT, Reason.UNSUPPORTED, Reason.OVER_A_LIMIT):
                    if unread[reason]:
                        raise Unreadable(reason, f"{unread[reason]:,} of its files could not be taken out")
            except Unreadable as error:
                if depth and isinstance(error, OverExpanded):
                    blob.discard()
                    raise
                file = file._replace(exception=str(error))
                self.total += 1
            else:
                blob.discard()
                return
        sha256, size = (file.blob.sha256, file.blob.size) if file.blob else ("", 0)
        yield Item(storable(source), storable(custodian), place, sha256, size, file)

    def _members(
        self, blob: Blob, name: str, archive: bool, depth: int, allowance: Allowance
    ) -> Generator[tuple[File, str], None, None]:
        """Each file of a container, with the custodian that the container suggests for it."""
        tree, promised, whole = self._unpacker.survey(blob, name, depth) if archive else (None, 0, False)
        owner, unweighed = owner_of(name), archive and not depth
        self.total += promised
        self.uncounted += not whole
        try:
            for file in self._unpacker.files(blob, name, depth, allowance):
                if unweighed and file.blob and (inner := container_of(file.blob)) and inner.archive:
                    unweighed = False
                    self._unpacker.check_expansion(blob, name)
                self.total += not promised
                promised = max(0, promised - 1)
                yield file, tree.custodian_of(slack.custodial_path(file)) if tree else owner
        finally:
            self.total -= promised
            self.uncounted -= not whole

    def _survey(self, name: str, paths: Iterable[str]) -> Tree:
        tree = Tree(name)
        for path in paths:
            tree.see(path)
            self.total += 1
        return tree


def _paths(folder: Path, prefix: str = "") -> Iterator[tuple[str, str]]:
    """The path of each file below `folder`, and why it cannot be read if that is known already."""
    if prefix.count("/") > MAX_FOLDERS_DEEP:
        yield prefix.rstrip("/"), str(Unreadable(Reason.OVER_A_LIMIT, f"it lies over {MAX_FOLDERS_DEEP} folders deep"))
        return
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
