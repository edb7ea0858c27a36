"""Excel 5 to 2003 ([MS-XLS]): what a workbook holds besides its cells."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum

from olefile import OleFileIO

from apps.ingest.core.readers.office.cells import Concealed, add_cells, cell_name, header_text
from apps.ingest.core.readers.office.codepages import codec_of
from apps.ingest.core.readers.office.doc import word_art
from apps.ingest.core.readers.office.findings import Findings, Section
from apps.ingest.core.readers.office.objects import add_storage
from apps.ingest.core.readers.office.pictures import add_stored_pictures


class Type(IntEnum):
    HEADER = 0x14
    FOOTER = 0x15
    NOTE = 0x1C
    CONTINUE = 0x3C
    CODE_PAGE = 0x42
    OBJECT = 0x5D
    COLUMNS = 0x7D
    SHEET = 0x85
    PICTURES = 0xEB
    DRAWING = 0xEC
    TEXT = 0x1B6
    LINK = 0x1B8
    LABEL = 0x204
    ROW = 0x208
    START = 0x809
    CHART_TEXT = 0x100D


WANTED = frozenset(map(int, Type)) - {Type.CONTINUE}
# [MS-OSHARED] 2.3.7.6: the class id of a link to the web, and the length of its address.
_ADDRESS = re.compile(
    re.escape(bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b")) + rb"....((?:(?!\0\0)..)*)", re.DOTALL
)


def read_xls(found: Findings, file: OleFileIO, main: bytes, codec: str) -> None:
    book = _Book(found, codec)
    for position, kind, parts in _records(main):
        book.take(position, kind, parts)
    for (sheet, _), text in book.texts.items():
        found.add(Section.BOXES, text, sheet)
    objects = dict.fromkeys(path[0] for path in file.listdir() if path[0].startswith("MBD") and len(path) > 1)
    for name in objects:
        add_storage(found, file, name)
    add_stored_pictures(found, b"".join(book.pictures), metafiles=not objects)
    if book.sheets:  # A chart made by Microsoft Graph has none.
        file.fp.seek(0)
        add_cells(found, file.fp.read(), book.concealed)


def _records(data: bytes) -> Iterator[tuple[int, int, list[bytes]]]:
    """Each with the records that continue it."""
    unpack, position, last = struct.Struct("<HH").unpack_from, 0, len(data) - 4
    while position <= last:
        kind, size = unpack(data, position)
        start, position = position, position + 4 + size
        if kind in WANTED:
            parts = [data[start + 4 : position]]
            while data[position : position + 2] == b"\x3c\0" and position <= last:
                parts.append(data[position + 4 : (position := position + 4 + unpack(data, position)[1])])
            yield start, kind, parts


class _Book:
    def __init__(self, found: Findings, codec: str) -> None:
        self.found, self.codec = found, codec
        self.old = False  # Excel 5 and 95 have no Unicode.
        self.sheets: dict[int, tuple[int, str]] = {}
        self.number, self.sheet, self.object_id = -1, "", 0
        self.concealed: dict[int, Concealed] = defaultdict(Concealed)
        self.texts: dict[tuple[str, int], str] = {}
        self.pictures: list[bytes] = []

    def take(self, position: int, kind: int, parts: list[bytes]) -> None:
        data = parts[0]
        if kind == Type.ROW:
            if data[12] & 0x20:
                self.concealed[self.number].rows.add(int.from_bytes(data[:2], "little"))
        elif kind == Type.LABEL:
            if not self.sheets:
                self.found.add(Section.CHARTS, self._string(data[6:], 2))
        elif kind == Type.START:
            if position == 0:
                self.old = data[1] < 6
            self.number, self.sheet = self.sheets.get(position, (self.number, self.sheet))
        elif kind == Type.CODE_PAGE and self.old:
            self.codec = codec_of(int.from_bytes(data[:2], "little"))
        elif kind == Type.SHEET:
            self.sheets[int.from_bytes(data[:4], "little")] = (len(self.sheets), self._string(data[6:], 1))
        elif kind == Type.COLUMNS and data[8] & 1:
            self.concealed[self.number].add_columns(*struct.unpack_from("<HH", data))
        elif kind in (Type.HEADER, Type.FOOTER):
            self.found.add(Section.HEADERS, header_text(self._string(data, 1 if self.old else 2)), self.sheet)
        elif kind == Type.CHART_TEXT:
            self.found.add(Section.CHARTS, self._string(data[2:], 1), self.sheet)
        elif kind == Type.LINK and (address := _ADDRESS.search(data)):
            self.found.add(Section.LINKS, address[1].decode("utf-16-le", "replace"))
        elif kind == Type.PICTURES:
            self.pictures += parts
        elif kind == Type.DRAWING:
            for text in word_art(b"".join(parts)):
                self.found.add(Section.BOXES, text, self.sheet)
        elif kind == Type.OBJECT:
            self.object_id = int.from_bytes(data[6:8], "little")
        elif kind == Type.TEXT:
            self._take_text(position, int.from_bytes(data[10:12], "little"), parts[1:])
        elif kind == Type.NOTE:
            self._take_note(data)

    def _take_text(self, position: int, length: int, parts: list[bytes]) -> None:
        """It is a text box's, unless a note claims it."""
        units = b""
        for part in parts:
            if part and len(units) < 2 * length:
                units += part[1:] if part[0] & 1 else part[1:].decode("latin-1").encode("utf-16-le")
        key = (self.sheet, -position if (self.sheet, self.object_id) in self.texts else self.object_id)
        self.texts[key] = units[: 2 * length].decode("utf-16-le", "replace")

    def _take_note(self, data: bytes) -> None:
        row, column = struct.unpack_from("<HH", data)
        if self.old:
            author, text = "", data[6:].decode(self.codec, "replace")
        else:
            author = self._string(data[8:], 2)
            text = self.texts.pop((self.sheet, int.from_bytes(data[6:8], "little")), "")
        self.found.add(Section.COMMENTS, text, self.sheet, cell_name(row, column), author)

    def _string(self, data: bytes, length_size: int) -> str:
        length, rest = int.from_bytes(data[:length_size], "little"), data[length_size:]
        if self.old:
            return rest[:length].decode(self.codec, "replace")
        if rest[:1] and rest[0] & 1:
            return rest[1 : 1 + 2 * length].decode("utf-16-le", "replace")
        return rest[1 : 1 + length].decode("latin-1")
