"""Word 6, 95 and 97 to 2003 ([MS-DOC]). Positions in the text are `cp`, and offsets in the file `fc`, as there."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from olefile import OleFileIO

from apps.ingest.core.readers.office.compound import stream
from apps.ingest.core.readers.office.findings import Findings, Hidden, Section, has_words
from apps.ingest.core.readers.office.objects import add_storage
from apps.ingest.core.readers.office.pictures import add_stored_pictures

# The text is these stories end to end. The first is the body, and the fourth is unused.
STORIES = (None, Section.FOOTNOTES, Section.HEADERS, None, Section.COMMENTS, Section.FOOTNOTES, *[Section.BOXES] * 2)
# Places in the file header's list of offsets and sizes.
COMMENT_MARKS, COMMENT_TEXTS, CHARACTER_PAGES, PARAGRAPH_PAGES, PIECES, COMMENT_AUTHORS, DRAWINGS = (
    4,
    5,
    12,
    13,
    33,
    36,
    50,
)
DELETED, INSERTED, HIDDEN = 1, 2, 4
MARKS = {0x0800: DELETED, 0x0801: INSERTED, 0x083C: HIDDEN}
OLD_MARKS = {65: DELETED, 66: INSERTED, 92: HIDDEN}
# The sizes of the operands that can come before those in Word 6, where they are not 1. None: it states its own.
OLD_SIZES = {68: None, 69: 2, 70: 4, 72: 2, 73: 3, 74: None, 80: 2, 81: None, 82: None, 83: 0, 93: 2, 95: 3, 96: 2}
OLD_SIZES |= {97: 2, 99: 2, 101: 2, 103: None, 105: None, 106: None, 107: 2, 108: None, 109: 2, 110: 2}
SIZES = (1, 1, 2, 4, 2, 2, None, 3)
CHARACTERS = dict.fromkeys(range(32)) | {7: "\t", 9: "\t", 11: "\n", 12: "\n", 13: "\n", 14: "\n", 30: "-"}
_FIELD_MARK = re.compile("([\x13\x14\x15])")


class _Span(NamedTuple):
    start: int
    end: int
    value: int


def read_doc(found: Findings, file: OleFileIO, main: bytes, codec: str) -> None:
    word = _Word(found, file, main, codec)
    for section, (start, end) in zip(STORIES, pairwise(accumulate(word.lengths, initial=0)), strict=True):
        if section is None:
            found.body.append(word.text(start, end))
        elif section == Section.COMMENTS:
            for author, text in word.comments(start, end):
                found.add(section, text, author)
        else:
            for text in word.text(start, end).split("\n"):
                found.add(section, text)
    for text in word_art(word.part(DRAWINGS)) if not word.old else ():
        found.add(Section.BOXES, text)
    objects = dict.fromkeys(path[1] for path in file.listdir() if path[0] == "ObjectPool" and len(path) > 2)
    for name in objects:
        add_storage(found, file, "ObjectPool", name)
    # An object's preview is a metafile like any other.
    for data in (stream(file, "Data") if file.exists("Data") else b"", word.main):
        add_stored_pictures(found, data, metafiles=not objects)


def word_art(drawings: bytes) -> Iterator[str]:
    """Such as a watermark: property 0xC0 of a shape ([MS-ODRAW] 2.3.22.1)."""
    for match in re.finditer(rb"\x0b\xf0", drawings):
        count = int.from_bytes(drawings[match.start() - 2 : match.start()], "little")
        table = drawings[match.end() + 4 : match.end() + 4 + 6 * (count >> 4)]
        if count & 15 != 3 or len(table) != 6 * (count >> 4):
            continue
        position = match.end() + 4 + len(table)
        for key, size in struct.iter_unpack("<HI", table):
            if key & 0xBFFF == 0x80C0:
                yield drawings[position : position + size].decode("utf-16-le", "replace").rstrip("\0")
            position += size if key & 0x8000 else 0


class _Word:
    def __init__(self, found: Findings, file: OleFileIO, main: bytes, codec: str) -> None:
        self.found = found
        self.main = main
        version, self.flags = struct.unpack_from("<2xH6xH", self.main)
        self.old = version < 106
        self.codec = codec if self.old else "cp1252"
        self.table = self.main if self.old else stream(file, "1Table" if self.flags & 0x200 else "0Table")
        self.lengths = struct.unpack_from("<8I", self.main, 0x34 if self.old else 0x4C)
        self.pieces = list(self._pieces())
        self.marked = sorted(self._marked())
        self.row_ends: list[int] | None = None

    def part(self, place: int) -> bytes:
        start, size = struct.unpack_from("<II", self.main, (0x58 if self.old else 0x9A) + 8 * place)
        return self.table[start : start + size]

    def text(self, start: int, end: int) -> str:
        runs = []
        for piece in _overlapping(self.pieces, start, end):
            width, fc = (1, ~piece.value) if piece.value < 0 else (2, piece.value)
            first, last = (fc + width * (cp - piece.start) for cp in (max(start, piece.start), min(end, piece.end)))
            if last > len(self.main):
                raise ValueError("its text is cut short")
            for span in _overlapping(self.marked, first, last):
                runs.append(self._run(first, max(first, span.start), width, 0))
                runs.append(self._run(max(first, span.start), first := min(last, span.end), width, span.value))
            runs.append(self._run(first, last, width, 0))
        return self._without_codes("".join(runs)).translate(CHARACTERS)

    def comments(self, start: int, end: int) -> Iterator[tuple[str, str]]:
        marks, names, authors = self.part(COMMENT_MARKS), self.part(COMMENT_AUTHORS), []
        count = 0 if self.old else max(len(marks) - 4, 0) // 34
        while names and count:
            size = 2 + 2 * int.from_bytes(names[:2], "little")
            authors.append(names[2:size].decode("utf-16-le", "replace"))
            names = names[size:]
        starts = struct.unpack_from(f"<{count}I", self.part(COMMENT_TEXTS)) if count else (0,)
        for number, (first, last) in enumerate(pairwise([0, *starts[1:], end - start])):
            author = struct.unpack_from("<H", marks, 4 * (count + 1) + 30 * number + 20)[0] if count else 0
            yield "".join(authors[author : author + 1]), self.text(start + first, start + last)

    def _run(self, first: int, last: int, width: int, marks: int) -> str:
        data = self.main[first:last]
        if b"\x07" in data:  # It ends a cell or a row, and only its paragraph's properties say which.
            if self.row_ends is None:
                self.row_ends = sorted(self._row_ends())
            cells = bytearray(data)
            for fc in self.row_ends[bisect_right(self.row_ends, first) : bisect_right(self.row_ends, last)]:
                if fc - width >= first and cells[fc - width - first] == 7:
                    cells[fc - width - first] = 13
            data = bytes(cells)
        text = data.decode("utf-16-le" if width == 2 else self.codec, "replace")
        if marks & HIDDEN:
            text = re.sub(r"[^\0-\x1d]+", "\x10\\g<0>", text)  # Counted once field codes, often hidden, are gone.
        return self.found.changed(text, deleted=bool(marks & DELETED)) if marks & (DELETED | INSERTED) else text

    def _without_codes(self, text: str) -> str:
        """A field is 0x13, its code, perhaps 0x14 and what it shows, and 0x15. Fields nest."""
        shown: list[str] = []
        codes: list[list[str] | None] = []
        for part in _FIELD_MARK.split(text):
            if part == "\x13":
                codes.append([])
            elif part not in ("\x14", "\x15"):
                next((code for code in reversed(codes) if code is not None), shown).append(part)
            elif codes:
                self.found.add_links("".join(codes.pop() or ()).translate(CHARACTERS))
                if part == "\x14":
                    codes.append(None)
        text = "".join(shown + [part for code in codes for part in code or ()])  # A field left open loses nothing.
        if any(map(has_words, re.findall("\x10[^\0-\x1d]+", text))):
            self.found.hidden.add(Hidden.TEXT)
        return text

    def _pieces(self) -> Iterator[_Span]:
        """Each value is where the piece is in the file, complemented if it has a byte a character."""
        data = self.part(PIECES)
        if self.old and not self.flags & 4:  # It was not "fast saved", so it is in one piece.
            yield _Span(0, sum(self.lengths), ~struct.unpack_from("<I", self.main, 0x18)[0])
            return
        start = 0
        while data[start] == 1:
            start += 3 + struct.unpack_from("<H", data, start + 1)[0]
        count = (struct.unpack_from("<I", data, start + 1)[0] - 4) // 12
        for number, (first, last) in enumerate(pairwise(struct.unpack_from(f"<{count + 1}I", data, start + 5))):
            (fc,) = struct.unpack_from("<I", data, start + 5 + 4 * (count + 1) + 8 * number + 2)
            yield _Span(first, last, ~fc if self.old else ~((fc & 0x3FFFFFFF) // 2) if fc & 0x40000000 else fc)

    def _formats(self, place: int, entry_size: int) -> Iterator[tuple[int, int, bytes]]:
        """Each stretch of the file that has properties of its own, with the bytes from where they start."""
        index = self.part(place)
        size, code = (2, "H") if self.old else (4, "I")
        count = max(len(index) - 4, 0) // (4 + size)
        for number in dict.fromkeys(struct.unpack_from(f"<{count}{code}", index, len(index) - size * count)):
            page = self.main[512 * number : 512 * number + 512]
            if len(page) < 512 or 4 + page[511] * (4 + entry_size) > 511:
                continue
            bounds = struct.unpack_from(f"<{page[511] + 1}I", page)
            for (first, last), offset in zip(pairwise(bounds), page[4 * len(bounds) :: entry_size], strict=False):
                if offset:
                    yield first, last, page[2 * offset :]

    def _marked(self) -> Iterator[_Span]:
        known: dict[bytes, int] = {}
        for first, last, data in self._formats(CHARACTER_PAGES, 1):
            properties = data[1 : 1 + data[0]]
            if properties not in known:
                known[properties] = self._marks(properties)
            if known[properties]:
                yield _Span(first, last, known[properties])

    def _marks(self, properties: bytes) -> int:
        marks, position, width = 0, 0, 1 if self.old else 2
        while position + width < len(properties):
            code = int.from_bytes(properties[position : position + width], "little")
            operand = properties[position + width]
            if operand & 1:
                marks |= (OLD_MARKS if self.old else MARKS).get(code, 0)
            size = OLD_SIZES.get(code, 1) if self.old else SIZES[code >> 13]
            position += width + (operand + 1 if size is None else size)
        return marks

    def _row_ends(self) -> Iterator[int]:
        for _, last, data in self._formats(PARAGRAPH_PAGES, 7 if self.old else 13):
            properties = data[3 : 2 * data[0] + 1] if data[0] else data[4 : 2 * data[1] + 2]
            # A wide table's properties are too long for the page, which only says where they are.
            if (b"\x19\x01" if self.old else b"\x17\x24\x01") in properties or properties.startswith(b"\x46\x66"):
                yield last


def _overlapping(spans: list[_Span], start: int, end: int) -> Iterator[_Span]:
    for index in range(bisect_right(spans, start, key=lambda span: span.end), len(spans)):
        if spans[index].start >= end or start >= end:
            return
        yield spans[index]
