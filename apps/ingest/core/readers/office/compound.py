"""Compound files ([MS-CFB]): the small file systems that older Office files and embedded objects are kept in."""

import struct
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from uuid import UUID

from olefile import OleFileIO

from apps.ingest.core.readers.office.codepages import codec_of
from apps.ingest.core.readers.office.findings import Findings

SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
SUMMARY = {2: "Title", 3: "Subject", 4: "Author", 5: "Keywords", 6: "Description", 8: "Last changed by"}
SUMMARY |= {11: "Last printed", 12: "Created", 13: "Last changed"}
PROPERTY_SETS = {"\x05SummaryInformation": SUMMARY, "\x05DocumentSummaryInformation": {14: "Manager", 15: "Company"}}
FREE, END, TABLE = -1, -2, -3
SMALL_SECTOR, SMALL_STREAM = 64, 4096

Tree = Mapping[str, "bytes | Tree"]


def stream(file: OleFileIO, *path: str) -> bytes:
    """Raises `OSError` if it is missing or cut short. olefile would hand back what there is."""
    data: bytes = file.openstream(list(path)).read()
    if len(data) < file.get_size(list(path)):
        raise OSError(f"its {path[-1]!r} stream is cut short")
    return data


def add_properties(found: Findings, file: OleFileIO) -> str:
    """Returns the encoding of the computer that saved the file."""
    codec = "cp1252"
    for name, fields in PROPERTY_SETS.items():
        if not file.exists(name):
            continue
        values = {}
        with suppress(OSError, ValueError, OverflowError, struct.error):  # The text matters more.
            values = file.getproperties(name, convert_time=True)
        if isinstance(values.get(1), int):
            codec = codec_of(values[1])
        for number, field in fields.items():
            value = values.get(number)
            # olefile takes the zero bytes out of a string, which leaves nothing of UTF-16 but its low bytes.
            narrow = "cp1252" if codec == "utf-16-le" else codec
            found.describe(field, value.decode(narrow, "replace") if isinstance(value, bytes) else value)
    if file.exists("Macros") or file.exists("_VBA_PROJECT_CUR"):
        found.describe("Macros", "yes")
    return codec


def tree_of(file: OleFileIO, *storage: str) -> Tree:
    entry = file.direntries[file._find(list(storage))] if storage else file.root
    return {
        kid.name: stream(file, *storage, kid.name) if kid.entry_type == 2 else tree_of(file, *storage, kid.name)
        for kid in entry.kids
    }


def write_compound(tree: Tree, class_id: str = "") -> bytes:
    """An object is embedded as a folder of its host. This makes it a file that its own program can open."""
    return _Writer(tree, class_id, 512).file() or _Writer(tree, class_id, 4096).file()


class _Sectors:
    def __init__(self, size: int) -> None:
        self.size = size
        self.data = bytearray()
        self.chains: list[int] = []

    def add(self, data: bytes | bytearray) -> int:
        if not data:
            return END
        first = len(self.chains)
        self.data += data + bytes(-len(data) % self.size)
        self.chains += [*range(first + 1, len(self.data) // self.size), END]
        return first

    def table(self, sector_size: int) -> bytes:
        table = struct.pack(f"<{len(self.chains)}i", *self.chains)
        return table + b"\xff" * (-len(table) % sector_size)


class _Writer:
    def __init__(self, tree: Tree, class_id: str, sector_size: int) -> None:
        self.large, self.small = _Sectors(sector_size), _Sectors(SMALL_SECTOR)
        self.entries = [b""]
        child = self._folder(tree)
        start, kind = self.large.add(self.small.data), UUID(class_id).bytes_le if class_id else b""
        self.entries[0] = _entry("Root Entry", 5, (FREE, FREE, child), start, len(self.small.data), kind)

    def _folder(self, tree: Tree) -> int:
        return self._siblings(tree, sorted(tree, key=lambda name: (len(name), name.upper())))

    def _siblings(self, tree: Tree, names: list[str]) -> int:
        """A folder's entries form a binary search tree. Returns the number of its root."""
        if not names:
            return FREE
        middle = len(names) // 2
        name, held = names[middle], tree[names[middle]]
        left, right = self._siblings(tree, names[:middle]), self._siblings(tree, names[middle + 1 :])
        if isinstance(held, bytes):
            start = (self.small if len(held) < SMALL_STREAM else self.large).add(held)
            entry = _entry(name, 2, (left, right, FREE), start, len(held))
        else:
            entry = _entry(name, 1, (left, right, self._folder(held)), 0, 0)
        self.entries.append(entry)
        return len(self.entries) - 1

    def file(self) -> bytes:
        """Empty if the header's 109 places cannot list the sectors of the allocation table."""
        large, size = self.large, self.large.size
        unused = _entry("", 0, (FREE, FREE, FREE), 0, 0) * (-len(self.entries) % (size // 128))
        folders, small_table = b"".join(self.entries) + unused, self.small.table(size)
        folders_start, small_start = large.add(folders), large.add(small_table)
        used = len(large.chains)
        tables = next(tables for tables in count(1) if tables * size // 4 >= used + tables)
        if tables > 109:
            return b""
        large.chains += [TABLE] * tables
        version, shift, folder_count = (3, 9, 0) if size == 512 else (4, 12, len(folders) // size)
        header = SIGNATURE + struct.pack("<16x5H6x", 0x3E, version, 0xFFFE, shift, 6)
        header += struct.pack("<5i", folder_count, tables, folders_start, 0, SMALL_STREAM)
        header += struct.pack("<4i", small_start, len(small_table) // size, END, 0)
        header += struct.pack("<109i", *range(used, used + tables), *[FREE] * (109 - tables))
        return header.ljust(size, b"\0") + large.data + large.table(size)


def _entry(name: str, kind: int, links: tuple[int, int, int], start: int, size: int, class_id: bytes = b"") -> bytes:
    encoded = name.encode("utf-16-le")
    return struct.pack(
        "<64sHBB3i16s20xiQ", encoded, len(encoded) + 2 if name else 0, kind, 1, *links, class_id, start, size
    )
