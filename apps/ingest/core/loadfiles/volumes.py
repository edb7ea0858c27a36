"""The folder or zip file that a load file's paths point into. No path, and no link, leads out of it."""

import os
import posixpath
import re
import shutil
import tempfile
import unicodedata
import zipfile
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import IO, TYPE_CHECKING

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import DAMAGE, zip_path
from apps.ingest.core.limits import MEMBER_BYTES, Allowance, Reason, Unreadable

if TYPE_CHECKING:
    from apps.ingest.core.zips import Opener

DEFLATE64 = 9  # What Windows uses for a zip file of over 2 GB.
# The folders of a production, as in VOL001/DATA and VOL001/IMAGES.
DATA_FOLDER = re.compile(r"data|dat|meta[ _-]?data|load[ _-]?files?|concordance", re.IGNORECASE)
FILES_FOLDER = re.compile(r"(images?|img|tiffs?|pdfs?|(full)?texts?|txt|ocr|natives?([ _-]?files)?)[ _-]?\d*", re.I)
_VOLUME_FOLDER = re.compile(r"vol(ume)?[ _-]?\d+", re.IGNORECASE)
_NUMBER = re.compile(r"[0-9]+")
_ROOTED = re.compile(r"(file:)?/*[a-z]:/*|(file:)?/+", re.IGNORECASE)


class Volume:
    """Paths within it have forward slashes, and its top is "". This one is empty: a load file that came alone."""

    name = ""

    def __init__(self) -> None:
        self._spellings = lru_cache(maxsize=512)(self._list_spellings)

    def entries(self, folder: str) -> dict[str, bool]:
        """Whether each is a folder, by name."""
        return {}

    def open(self, path: str) -> IO[bytes]:
        raise FileNotFoundError(path)

    def blob(self, path: str, scratch: Path) -> Blob:
        """Raises `Unreadable`. Its bytes stay on disk, since one document can have thousands of pages."""
        raise Unreadable(Reason.INACCESSIBLE, "is not in the volume")

    def close(self) -> None:
        pass

    def files(self, folder: str = "") -> Iterator[str]:
        waiting = [folder]
        while waiting:
            folder = waiting.pop()
            for name, is_folder in sorted(self.entries(folder).items()):
                if is_folder:
                    waiting.append(posixpath.join(folder, name))
                else:
                    yield posixpath.join(folder, name)

    def find(self, written: str, start: str) -> str:
        """The file that a load file in the folder `start` means. Raises `Unreadable`.

        A path may be from that folder or any above it, or from the sender's disk: then its longest tail is taken.
        """
        path = written.strip().strip('"').replace("\\", "/")
        path = posixpath.normpath(path[rooted.end() :] if (rooted := _ROOTED.match(path)) else path)
        if path.startswith("../"):
            path, start = posixpath.normpath(posixpath.join(start, path)), ""
        if path.startswith("../"):
            raise Unreadable(Reason.INACCESSIBLE, "is outside the volume")
        parts, above = path.split("/")[-40:], start.split("/") if start else []
        for dropped in range(len(parts)):
            for depth in range(len(above), -1, -1):
                if found := self._follow("/".join(above[:depth]), parts[dropped:]):
                    return found
            # Volumes often reuse file names, so VOL002's file must not be taken from VOL001.
            if _is_sibling(parts[dropped], [self.name, *above]):
                break
        raise Unreadable(Reason.INACCESSIBLE, "is not in the volume")

    def _follow(self, path: str, parts: list[str]) -> str | None:
        for place, part in enumerate(parts, 1):
            spellings = self._spellings(path)
            name, is_folder = spellings.get(part) or spellings.get(_folded(part)) or ("", False)
            if not name or is_folder != (place < len(parts)):
                return None
            path = f"{path}/{name}" if path else name
        return path

    def _list_spellings(self, folder: str) -> dict[str, tuple[str, bool]]:
        entries = sorted(self.entries(folder).items())
        return {_folded(entry[0]): entry for entry in entries} | {entry[0]: entry for entry in entries}


class Folder(Volume):
    def __init__(self, root: Path, closed: Path | None = None) -> None:
        super().__init__()
        self.root = root.resolve()
        self.name = self.root.name
        self._closed = closed if closed and closed.is_relative_to(self.root) else None

    def entries(self, folder: str) -> dict[str, bool]:
        try:
            with os.scandir(self.root / folder) as listing:
                return {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
        except OSError:
            return {}

    def open(self, path: str) -> IO[bytes]:
        return self._plain_file(path).open("rb")

    def blob(self, path: str, scratch: Path) -> Blob:
        try:
            with (file := self._plain_file(path)).open("rb"):
                return Blob(file.stat().st_size, file)
        except OSError as error:
            raise Unreadable(Reason.INACCESSIBLE, f"cannot be opened ({error.strerror})") from error

    def _plain_file(self, path: str) -> Path:
        file = Path(os.path.realpath(self.root / path))
        if not file.is_relative_to(self.root):
            raise Unreadable(Reason.NOT_A_FILE, "is a link that leads outside the volume")
        if self._closed and file.is_relative_to(self._closed):
            raise Unreadable(Reason.INACCESSIBLE, "is in the data folder")
        if not file.is_file():
            raise Unreadable(Reason.NOT_A_FILE, "is not a file")
        return file


class Gathered(Volume):
    """Folders and files that were uploaded side by side, by name."""

    def __init__(self, tops: dict[str, Path]) -> None:
        super().__init__()
        self._tops = tops

    def entries(self, folder: str) -> dict[str, bool]:
        if not folder:
            return {name: path.is_dir() for name, path in self._tops.items()}
        volume, path = self._within(folder)
        return volume.entries(path)

    def open(self, path: str) -> IO[bytes]:
        volume, path = self._within(path)
        return volume.open(path)

    def blob(self, path: str, scratch: Path) -> Blob:
        volume, path = self._within(path)
        return volume.blob(path, scratch)

    def _within(self, path: str) -> tuple[Volume, str]:
        top, _, rest = path.partition("/")
        return Folder(self._tops[top]), rest


class Zip(Volume):
    def __init__(self, path: Path) -> None:
        """Raises `Unreadable`."""
        super().__init__()
        self._members: dict[str, int] = {}
        self._folders: dict[str, dict[str, bool]] = {}
        try:
            self._archive = zipfile.ZipFile(path)
        except (*DAMAGE, NotImplementedError) as error:
            raise Unreadable(Reason.CORRUPT, "it is not a folder or a whole zip file") from error
        allowance = Allowance(path.stat().st_size)
        for index, info in enumerate(self._archive.infolist()):
            allowance.spend(MEMBER_BYTES + info.file_size)
            parts = [part for part in zip_path(info).split("/") if part not in ("", ".", "..")]
            if parts and not info.filename.endswith(("/", "\\")):
                self._members["/".join(parts)] = index
                for depth, part in enumerate(parts):
                    self._folders.setdefault("/".join(parts[:depth]), {})[part] = depth + 1 < len(parts)

    def entries(self, folder: str) -> dict[str, bool]:
        return self._folders.get(folder, {})

    def open(self, path: str) -> IO[bytes]:
        info = self._archive.infolist()[self._members[path]]
        if info.flag_bits & 1:
            raise Unreadable(Reason.ENCRYPTED, "needs a password: unpack the zip file first")
        try:
            if info.compress_type == DEFLATE64:
                return self._rare.open(self._members[path])
            return self._archive.open(info)
        except (*DAMAGE, NotImplementedError) as error:
            raise Unreadable(Reason.CORRUPT, f"cannot be unpacked ({error})") from error

    def blob(self, path: str, scratch: Path) -> Blob:
        with self.open(path) as member, tempfile.NamedTemporaryFile(dir=scratch, delete=False) as file:
            try:
                shutil.copyfileobj(member, file)
            except DAMAGE as error:
                if isinstance(error, OSError) and error.errno:
                    raise  # A full disk stops the load.
                raise Unreadable(Reason.CORRUPT, f"cannot be unpacked ({error})") from error
            return Blob(file.tell(), Path(file.name), temporary=True)

    def close(self) -> None:
        self._archive.close()

    @cached_property
    def _rare(self) -> "Opener":
        from apps.ingest.core.zips import Opener

        assert self._archive.fp is not None
        return Opener(self._archive.fp, Aids(Path()))


def volume_around(load_file: Path, fence: Path | None = None, closed: Path | None = None) -> tuple[Volume, str]:
    """A load file's own folder, or the one above if that is laid out as a production; and its folder within that."""
    own, above = Folder(load_file.parent, closed), Folder(load_file.parent.parent, closed)
    if DATA_FOLDER.fullmatch(own.root.name) and (fence is None or above.root.is_relative_to(fence)):
        folders = [name for name, is_folder in above.entries("").items() if is_folder]
        if any(FILES_FOLDER.fullmatch(name) or _VOLUME_FOLDER.fullmatch(name) for name in folders):
            return above, own.root.name
    return own, ""


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _is_sibling(folder: str, ours: list[str]) -> bool:
    """Its name is that of one of our own folders, but for its number."""
    names = set(map(_folded, ours))
    return _folded(folder) not in names and _NUMBER.sub("0", _folded(folder)) in {_NUMBER.sub("0", n) for n in names}
