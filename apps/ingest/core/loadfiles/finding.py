"""Which of a load's inputs are load files, and which of those belong together."""

import os
import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import IO, TypeVar

from apps.documents.core.content import storable
from apps.ingest.core.containers import DAMAGE, decompressed
from apps.ingest.core.items import Input
from apps.ingest.core.limits import Unreadable
from apps.ingest.core.loadfiles.columns import KEYS, PATHS, Columns
from apps.ingest.core.loadfiles.volumes import FILES_FOLDER, Folder, Gathered, Volume, Zip, volume_around
from apps.ingest.core.tables import Row, UnreadableTable

T = TypeVar("T")

JSON_LINES, IMAGE_LISTS = ("jsonl", "ndjson"), ("opt", "lfp")
FORMATS = (*JSON_LINES, *IMAGE_LISTS, "csv", "tsv", "dat")
# How far a folder is searched for load files, so that asking stays quick in a large collection.
SEARCH_DEPTH, SEARCH_FOLDERS, SEARCH_FILES = 4, 2000, 200
HEAD_BYTES = 16 << 10

_IMAGE_LIST = re.compile(r"^(IM|OF),[^,\n]+,.*@|^[^,\n]+,[^,\n]*,.+\.\w+\"?,\"?[Yy]\"?(,|\s*$)", re.MULTILINE)


@dataclass
class LoadFile:
    label: str
    origin: str
    volume: Volume
    folder: str  # Its own, within the volume.
    open: Callable[[], IO[bytes]]
    images: list["LoadFile"] = field(default_factory=list)  # The OPT and LFP files that were named with it.

    @cached_property
    def format(self) -> str:
        return format_of(self.label)

    def has(self, written: str) -> bool:
        try:
            return bool(self.volume.find(written.replace("\n", "®"), self.folder))
        except Unreadable:
            return False

    def read(self, reader: Callable[..., Iterator[T]]) -> Iterator[T | Row]:
        """Damage after the first row is one more bad row. Before it, it raises `UnreadableTable`."""
        last = None
        try:
            with self.open() as raw, decompressed(raw) as stream:
                for last in reader(stream):
                    yield last
        except (*DAMAGE, Unreadable, UnreadableTable) as error:
            if last is not None:
                yield Row(last.line + 1, {}, f"The file cannot be read from here on: {error}")  # type: ignore[attr-defined]
            elif isinstance(error, UnreadableTable):
                raise
            else:
                raise UnreadableTable(f"It cannot be read: {error}") from error

    def beside(self) -> list["LoadFile"]:
        """The OPT and LFP files where productions put them: beside it, at the volume's top, or with the images."""
        volume, above = self.volume, posixpath.dirname(self.folder)
        folders = [posixpath.join(above, name) for name in volume.entries(above) if FILES_FOLDER.fullmatch(name)]
        paths = [
            posixpath.join(folder, name)
            for folder in dict.fromkeys([self.folder, above, *sorted(folders)])
            for name, is_folder in sorted(volume.entries(folder).items(), reverse=True)
            if not is_folder and format_of(name) in IMAGE_LISTS
        ]
        found = []
        for path in paths:
            step = posixpath.relpath(f"/{path}", f"/{self.folder}")
            label = storable(posixpath.normpath(posixpath.join(posixpath.dirname(self.label), step)))
            found.append(LoadFile(label, label, volume, posixpath.dirname(path), partial(volume.open, path)))
        return found


def format_of(label: str) -> str:
    return re.sub(r"\.(gz|bz2|xz)$", "", label.lower()).rpartition(".")[2]


def stem_of(label: str) -> str:
    return re.sub(r"\.\w+(\.(gz|bz2|xz))?$", "", posixpath.basename(label).casefold())


def is_table(given: Input) -> bool:
    """By name, unlike other files: naming a CSV to `load` is how one says that its rows are the documents."""
    if given.load_files:
        return True
    if format_of(given.label) not in FORMATS or not os.path.isfile(given.path):  # noqa: PTH113 - never raises
        return False
    # Many programs call their files .dat, as Outlook does winmail.dat.
    return format_of(given.label) != "dat" or not _is_binary(_head(lambda: given.path.open("rb")))


def arranged(inputs: list[Input], load_files: Sequence[str], fence: Path | None, *, uploaded: bool) -> list[Input]:
    """Each volume with the `load_files` that were chosen in it, and each table with the image lists named with it."""
    if uploaded and inputs[1:] and any(FILES_FOLDER.fullmatch(given.label) for given in inputs):
        whole = Input(inputs[0].path.parent, "upload", "upload:", parts=tuple(inputs))
        if load_files or find_load_files(whole):
            inputs = [whole]
    found = []
    for index, given in enumerate(inputs):
        own = [name for name in load_files if _owner(name, inputs) == index]
        found.append(replace(given, load_files=tuple(own), fence=fence, alone=uploaded))
    tables = [given for given in found if format_of(given.label) in FORMATS and is_table(given)]
    pairs = _pairs([given.label for given in tables])
    paired = [tables[index] for images in pairs.values() for index in images]
    images = {id(tables[main]): tuple(tables[index] for index in pairs[main]) for main in pairs}
    return [replace(given, images=images.get(id(given), ())) for given in found if given not in paired]


@contextmanager
def opened(given: Input) -> Iterator[list[LoadFile]]:
    """The load files of an input that `is_table`, each with its image lists. Raises `UnreadableTable`."""
    if not given.load_files:
        yield [replace(_named(given), images=list(map(_named, given.images)))]
        return
    try:
        volume = _volume(given)
    except Unreadable as error:
        raise UnreadableTable(f"A load file cannot be taken from it: {error}.") from error
    with closing(volume):
        files = [_inside(given, volume, name) for name in given.load_files]
        pairs = _pairs([file.label for file in files])
        paired = {index for images in pairs.values() for index in images}
        yield [
            replace(file, images=[files[image] for image in pairs.get(index, ())])
            for index, file in enumerate(files)
            if index not in paired
        ]


def find_load_files(given: Input) -> list[str]:
    """If a folder or zip file is a production, its load files, but for those that go with another or repeat it."""
    try:
        volume = _volume(given)
    except Unreadable:
        return []
    with closing(volume):
        found = [path for path in islice(_candidates(volume), SEARCH_FILES) if _is_load_file(volume, path)]
    best: dict[tuple[str, str], str] = {}
    for path in sorted(found, key=lambda path: ("dat", "csv", "tsv", *IMAGE_LISTS).index(format_of(path))):
        best.setdefault((posixpath.dirname(path), stem_of(path)), path)
    tables = [path for path in best.values() if format_of(path) not in IMAGE_LISTS]
    return [storable(f"{given.label}/{path}") for path in sorted(tables or best.values())]


def _pairs(labels: list[str]) -> dict[int, list[int]]:
    """An image list goes with the table of its name, or with the only table."""
    lists = [index for index, label in enumerate(labels) if format_of(label) in IMAGE_LISTS]
    tables = [index for index, label in enumerate(labels) if format_of(label) not in (*IMAGE_LISTS, *JSON_LINES)]
    pairs: dict[int, list[int]] = {}
    for index in lists:
        namesakes = [main for main in (*tables, *lists) if stem_of(labels[main]) == stem_of(labels[index])]
        near = [main for main in namesakes if posixpath.dirname(labels[main]) == posixpath.dirname(labels[index])]
        main = next(main for main in (*near, *namesakes) if main in tables or not set(tables) & set(namesakes))
        if main not in tables:
            main = tables[0] if len(tables) == 1 else near[0]
        if main != index:
            pairs.setdefault(main, []).append(index)
    return pairs


def _owner(name: str, inputs: list[Input]) -> int:
    return next((index for index, given in enumerate(inputs) if name.startswith(f"{given.label}/")), 0)


def _volume(given: Input) -> Volume:
    if given.parts:
        return Gathered({part.label: part.path for part in given.parts})
    # Not whatever is no folder: opening a pipe would wait for ever.
    return Zip(given.path) if os.path.isfile(given.path) else Folder(given.path)  # noqa: PTH113


def _named(given: Input) -> LoadFile:
    volume, folder = (Volume(), "") if given.alone else volume_around(given.path, given.fence, given.closed)
    return LoadFile(given.label, given.origin, volume, folder, lambda: given.path.open("rb"))


def _inside(given: Input, volume: Volume, name: str) -> LoadFile:
    try:
        path = volume.find(name.removeprefix(f"{given.label}/"), "")
    except Unreadable as error:
        raise UnreadableTable(f"It holds no load file {name}.") from error
    label, origin = storable(f"{given.label}/{path}"), f"{given.origin}/{path}"
    return LoadFile(label, origin, volume, posixpath.dirname(path), partial(volume.open, path))


def _candidates(volume: Volume) -> Iterator[str]:
    waiting = deque([""])
    for _ in range(SEARCH_FOLDERS):
        if not waiting:
            return
        folder = waiting.popleft()
        for name, is_folder in sorted(volume.entries(folder).items()):
            path = posixpath.join(folder, name)
            if is_folder and path.count("/") < SEARCH_DEPTH and not FILES_FOLDER.fullmatch(name) and name != "__MACOSX":
                waiting.append(path)
            elif not is_folder and name.lower().rpartition(".")[2] in ("dat", "csv", "tsv", *IMAGE_LISTS):
                yield path


def _is_load_file(volume: Volume, path: str) -> bool:
    """A spreadsheet among a custodian's files is not one, so a CSV must have both ids and paths."""
    head = _head(partial(volume.open, path))
    if format_of(path) in IMAGE_LISTS:
        return bool(_IMAGE_LIST.search(head))
    if _is_binary(head):
        return False
    for line in head.splitlines()[:5]:
        meanings = set(Columns({}).meanings(tuple(re.split("[\x14¶|,;\t]", line.replace("þ", "")))).values())
        if meanings & KEYS and (meanings & PATHS or re.search(r"\\[^\\\n]+\.(txt|tif)", head, re.IGNORECASE)):
            return True
    return format_of(path) == "dat" and head.count("\x14") > 1


def _is_binary(head: str) -> bool:
    """NUL does not count: fixed-width exports pad with it, and UTF-16 is half made of it."""
    return len(re.findall(r"[\x01-\x08]", head)) * 200 > len(head)


def _head(open_file: Callable[[], IO[bytes]]) -> str:
    """Good enough to tell its kind by."""
    with suppress(*DAMAGE, Unreadable), open_file() as raw, decompressed(raw) as stream:
        head = stream.read(HEAD_BYTES)
        return head.decode("utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8", "ignore")
    return ""
