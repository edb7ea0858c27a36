"""PowerPoint 97 to 2003 ([MS-PPT])."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from olefile import OleFileIO

from apps.ingest.core.limits import Allowance
from apps.ingest.core.readers.office.compound import stream
from apps.ingest.core.readers.office.doc import word_art
from apps.ingest.core.readers.office.findings import Findings, Section
from apps.ingest.core.readers.office.objects import add_object
from apps.ingest.core.readers.office.pictures import add_stored_picture

SLIDES, MASTERS, NOTES = 0, 1, 2
OTHER_TEXT = 4  # Not that of a title, a body or notes.
PICTURE_PROPERTY = 0x4104


class Type(IntEnum):
    NOTES_ATOM = 0x03F1
    SLIDE_PERSIST = 0x03F3
    SHOW_INFO = 0x03F9
    OBJECT_REFERENCE = 0x0BC1
    PLACEHOLDER = 0x0BC3
    OUTLINE_REFERENCE = 0x0F9E
    TEXT_HEADER = 0x0F9F
    TEXT_CHARS = 0x0FA0
    TEXT_BYTES = 0x0FA8
    STRING = 0x0FBA
    OBJECT_ATOM = 0x0FC3
    EMBEDDED = 0x0FCC
    HYPERLINK = 0x0FD7
    HEADERS = 0x0FD9
    SLIDE_LIST = 0x0FF0
    USER_EDIT = 0x0FF5
    TAG_DATA = 0x138B
    COMMENT = 0x2EE0
    SHAPE = 0xF004
    PICTURE_ENTRY = 0xF007
    SHAPE_OPTIONS = 0xF00B


class _Record(NamedTuple):
    type: int
    instance: int
    holds_records: bool
    whole: memoryview

    @property
    def data(self) -> memoryview:
        return self.whole[8:]

    def number(self, offset: int = 0) -> int:
        return int.from_bytes(self.data[offset : offset + 4], "little")

    def text(self) -> str:
        codec = "latin-1" if self.type == Type.TEXT_BYTES else "utf-16-le"
        return str(self.data, codec, "replace").replace("\r", "\n").replace("\v", "\n")

    def find(self, *types: int) -> Iterator["_Record"]:
        """At any depth, but not inside a record that is found."""
        for record in _records(self.data):
            if record.type in types:
                yield record
            elif record.holds_records:
                yield from record.find(*types)

    def strings(self) -> dict[int, str]:
        return {string.instance: string.text() for string in self.find(Type.STRING)}


def _records(data: memoryview) -> Iterator[_Record]:
    start = 0
    while start + 8 <= len(data):
        options, kind, size = struct.unpack_from("<HHI", data, start)
        yield _Record(kind, options >> 4, options & 15 == 15 or kind == Type.TAG_DATA, data[start : start + 8 + size])
        start += 8 + size


def read_ppt(found: Findings, file: OleFileIO, main: bytes, codec: str) -> None:
    _Show(found, file, main).read()


class _Show:
    def __init__(self, found: Findings, file: OleFileIO, main: bytes) -> None:
        self.found = found
        self.data = memoryview(main)
        self.places: dict[int, int] = {}
        self.document = self._kept(self._follow_edits(struct.unpack_from("<I", stream(file, "Current User"), 16)[0]))
        self.pictures = stream(file, "Pictures") if file.exists("Pictures") else b""
        self.picture_starts = [entry.number(28) for entry in self.document.find(Type.PICTURE_ENTRY)]

    def read(self) -> None:
        notes = {}
        for _, page, outline in self._pages(NOTES):
            for atom in page.find(Type.NOTES_ATOM):
                notes[atom.number()] = self._text(page, outline)
        for number, (slide_id, page, outline) in enumerate(self._pages(SLIDES), 1):
            hidden = any(info.number(10) & 4 for info in page.find(Type.SHOW_INFO))
            self.found.add_slide(self._text(page, outline), notes.pop(slide_id, ""), hidden=hidden)
            for comment in page.find(Type.COMMENT):
                strings = comment.strings()
                self.found.add(Section.COMMENTS, strings.get(1, ""), f"Slide {number}", strings.get(0, ""))
            self._add_headers(page)
        for _, page, _ in self._pages(MASTERS):
            for shape in page.find(Type.SHAPE):
                kinds = [header.number() for header in shape.find(Type.TEXT_HEADER)]
                if kinds == [OTHER_TEXT] and not any(shape.find(Type.PLACEHOLDER)):
                    for text in shape.find(Type.TEXT_CHARS, Type.TEXT_BYTES):
                        self.found.add(Section.MASTERS, text.text())
        self._add_headers(self.document)
        for link in self.document.find(Type.HYPERLINK):
            self.found.add(Section.LINKS, link.strings().get(1, ""))
        self._add_objects()

    def _at(self, start: int) -> _Record:
        if start + 8 + struct.unpack_from("<I", self.data, start + 4)[0] > len(self.data):
            raise ValueError("a record is cut short")
        return next(_records(self.data[start:]))

    def _kept(self, persist_id: int) -> _Record:
        return self._at(self.places[persist_id])

    def _follow_edits(self, start: int) -> int:
        """Each save adds to the stream and says which records are now current. Returns the id of the document's."""
        edits: dict[int, _Record] = {}
        latest = start
        while start and start not in edits:
            edit = edits[start] = self._at(start)
            if edit.type != Type.USER_EDIT:
                raise ValueError("its list of saves is broken")
            numbers = (number for (number,) in struct.iter_unpack("<I", self._at(edit.number(12)).data))
            for entry in numbers:
                first = entry & 0xFFFFF
                for persist_id, place in zip(range(first, first + (entry >> 20)), numbers, strict=False):
                    self.places.setdefault(persist_id, place)
            start = edit.number(8)
        return edits[latest].number(16)

    def _pages(self, kind: int) -> Iterator[tuple[int, _Record, list[str]]]:
        """With the text of its placeholders, which may be kept in the list and not on the page."""
        pages: list[tuple[int, _Record, list[str]]] = []
        for listing in self.document.find(Type.SLIDE_LIST):
            for record in _records(listing.data) if listing.instance == kind else ():
                if record.type == Type.SLIDE_PERSIST:
                    pages.append((record.number(12), self._kept(record.number()), []))
                elif record.type == Type.TEXT_HEADER:
                    pages[-1][2].append("")
                elif record.type in (Type.TEXT_CHARS, Type.TEXT_BYTES):
                    pages[-1][2][-1] = record.text()
        return iter(pages)

    def _text(self, page: _Record, outline: list[str]) -> str:
        texts, unplaced = [], dict(enumerate(outline))
        for shape in page.find(Type.SHAPE):
            for record in shape.find(Type.TEXT_CHARS, Type.TEXT_BYTES, Type.OUTLINE_REFERENCE, Type.SHAPE_OPTIONS):
                if record.type == Type.OUTLINE_REFERENCE:
                    texts.append(unplaced.pop(record.number(), ""))
                elif record.type != Type.SHAPE_OPTIONS:
                    texts.append(record.text())
                elif not any(shape.find(Type.OBJECT_REFERENCE)):  # An object's picture is its preview.
                    texts += word_art(bytes(record.whole))
                    self._add_picture(record)
        # An asterisk stands for the slide's number, the date or the footer.
        return "\n".join(text for text in [*texts, *unplaced.values()] if text.strip("* \n"))

    def _add_picture(self, options: _Record) -> None:
        for key, value in struct.iter_unpack("<HI", options.data[: 6 * min(options.instance, len(options.data) // 6)]):
            if key == PICTURE_PROPERTY and value:
                with suppress(IndexError):
                    add_stored_picture(self.found, self.pictures, self.picture_starts[value - 1])

    def _add_headers(self, holder: _Record) -> None:
        for headers in holder.find(Type.HEADERS):
            for text in headers.strings().values():
                self.found.add(Section.HEADERS, text)

    def _add_objects(self) -> None:
        allowance = Allowance(len(self.data))
        for embedded in self.document.find(Type.EMBEDDED):
            for atom in embedded.find(Type.OBJECT_ATOM):
                storage = self._kept(atom.number(16))
                data = bytes(storage.data)
                if storage.instance:
                    allowance.spend(storage.number())
                    data = zlib.decompressobj().decompress(data[4:], storage.number() or 1)
                add_object(self.found, data)
