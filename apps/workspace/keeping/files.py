"""A matter's stored files, into an archive while people work, and out of one."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

import orjson

from apps.analytics.core.editions import CURRENT
from apps.documents.core.disk import durable_file, sync
from apps.documents.models import Native
from apps.documents.natives import open_pack, restore_pack
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.workspace.core.archive_file import BLOCK, ArchiveWriter, BadArchive
from apps.workspace.keeping.contents import ANALYTICS, HEAD, NATIVES
from apps.workspace.keeping.tables import Database, fetch


class FileGone(Exception):
    """A file that the snapshot may name was removed before it was copied, as by a withdrawal."""


class MatterFiles:
    """Call `before` ahead of the snapshot, `copy` within it, and `refuse_if_any_gone` last.

    A file is durable before the row that names it commits, so every file of the snapshot is there, unless it has been
    removed since. The listing shows that.
    """

    def __init__(self, archive: ArchiveWriter, matter: Matter, prefix: str, folders: Sequence[str]) -> None:
        self.archive, self.matter, self.prefix, self.folders = archive, matter, prefix, folders

    def before(self, listing: IO[bytes]) -> None:
        """Copies what must not be newer than the rows, and notes what is there."""
        with suppress(FileNotFoundError):  # Then `verify` says so on both sites.
            self.archive.add_bytes(self.prefix + HEAD, (self.matter.folder / HEAD).read_bytes())
        for pointer in sorted((self.matter.folder / ANALYTICS).rglob(CURRENT)):
            self._add_edition(pointer)
        listing.writelines(os.fsencode(path).hex().encode() + b"\n" for path in self._paths())

    def copy(self, database: Database, progress: Progress) -> None:
        for done, path in enumerate(self._paths()):
            progress("Copying files", done)
            try:
                file = path.open("rb")
            except FileNotFoundError:
                raise FileGone(path.name) from None
            with file:
                self.archive.add_file(self._name(path), file)
        packs = Native.objects.filter(matter=self.matter).values_list("pack").distinct().order_by("pack")
        for done, (pack,) in enumerate(fetch(database, packs)):
            progress("Copying natives", done)
            try:
                native = open_pack(self.matter, pack)
            except FileNotFoundError:
                raise FileGone(f"the pack of natives {pack}") from None
            with native:
                if self.archive.add_file(f"{self.prefix}{NATIVES}/{pack[:2]}/{pack}", native) != pack:
                    raise Refusal(f"The pack of natives {pack} was altered. `verify {self.matter.slug}` says more.")

    def _add_edition(self, pointer: Path) -> None:
        """One that is damaged, or is overtaken twice just now, is left for the analysis to make again."""
        with ExitStack() as opened:
            try:
                said = orjson.loads(content := pointer.read_bytes())
                paths = [pointer.parent / said["name"] / f"{name}.npy" for name in said["sizes"]]
                files = [opened.enter_context(path.open("rb")) for path in paths]
            except (FileNotFoundError, ValueError, KeyError, TypeError):
                return
            for path, file in zip(paths, files, strict=True):
                self.archive.add_file(self._name(path), file)
            self.archive.add_bytes(self._name(pointer), content)

    def _paths(self) -> Iterator[Path]:
        for name in self.folders:
            for folder, inner, names in os.walk(self.matter.folder / name, onerror=_unless_missing):
                is_volume = Path(folder).parent == self.matter.folder / "productions" / "volumes"
                inner[:] = sorted(each for each in inner if not (is_volume and each == "work"))
                is_draft = name == "images"
                yield from (Path(folder, n) for n in sorted(names) if not (is_draft and n.startswith("partial")))

    def _name(self, path: Path) -> str:
        return self.prefix + path.relative_to(self.matter.folder).as_posix()


def refuse_if_any_gone(listing: IO[bytes]) -> None:
    listing.seek(0)
    for line in listing:
        if not (path := Path(os.fsdecode(bytes.fromhex(line.decode())))).exists():
            raise FileGone(path.name)


def put_back(matter: Matter, name: str, file: IO[bytes], allowed: Iterable[str]) -> None:
    """`name` is relative to the matter's folder."""
    top = name.partition("/")[0]
    if top not in allowed:
        raise BadArchive(f"holds {name[:200]!r}, which is no file of a matter's.")
    if top != NATIVES:
        write_durably(matter.folder / name, file)
    elif re.fullmatch("[0-9a-f]{64}", pack := name.rpartition("/")[2]):
        restore_pack(matter, pack, file)
    else:
        raise BadArchive(f"is damaged: {name[:200]!r} is not named by its hash.")


def write_durably(path: Path, source: IO[bytes]) -> None:
    with durable_file(path, 0o600) as file:
        shutil.copyfileobj(source, file, BLOCK)


def sync_folders(top: Path) -> None:
    for folder, _, _ in os.walk(top):
        sync(Path(folder))
    if top.exists():
        sync(top.parent)


def _unless_missing(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error
