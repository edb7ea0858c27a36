"""Excel since 2007, in XML or binary ([MS-XLSB]): what a workbook holds besides its cells."""

import html
import re
import struct
from collections.abc import Iterator

from apps.ingest.core.readers.office.cells import Concealed, add_cells, cell_name, header_text
from apps.ingest.core.readers.office.findings import Section
from apps.ingest.core.readers.office.markup import all_text
from apps.ingest.core.readers.office.package import Package, link_id
from apps.ingest.core.readers.office.prose import Prose, chart_texts

# The types of the binary records.
ROW, COLUMNS, SHEET, HEADERS, AUTHOR, COMMENT, COMMENT_TEXT = 0, 60, 156, 479, 632, 635, 637
# A sheet can be huge and its cells are parsed elsewhere, so it is only searched for these.
_HIDDEN = re.compile(rb""" hidden=["'](?:1|true)""")
_PLACE = re.compile(rb""" (r|min|max)=["'](\d+)""")
_HEADER = re.compile(rb"<(?:\w+:)?(?:odd|even|first)(?:Header|Footer)[^>]*>([^<]*)")


def read_xlsx(package: Package, main: str) -> None:
    found, binary = package.found, main.endswith(".bin")
    people = package.linked_xml(main, "person")
    names = {person.get("id"): person.get("displayName", "") for listing in people for person in listing}
    concealed = {}
    for number, (sheet, link) in enumerate(_sheets(package, main)):
        if link not in package.links(main) or (part := package.links(main)[link].part) not in package:
            continue
        concealed[number], headers = (_scan_binary if binary else _scan)(package.read(part))
        for header in headers:
            found.add(Section.HEADERS, header_text(header), sheet)
        for cell, author, text in _comments(package, part, names):
            found.add(Section.COMMENTS, text, sheet, cell, author)
        for drawing in package.linked(part, "drawing"):
            for anchor in package.xml(drawing):
                found.add(Section.BOXES, Prose(found, package, drawing).text([anchor]), sheet)
            for text in chart_texts(package, drawing):
                found.add(Section.CHARTS, text, sheet)
    add_cells(found, package.data, concealed)


def _sheets(package: Package, main: str) -> Iterator[tuple[str, str]]:
    if main.endswith(".bin"):
        for _, data in _records(package.read(main), {SHEET}):
            link, name = _strings(data[8:])[:2]
            yield name, link
    else:
        yield from ((sheet.get("name", ""), link_id(sheet)) for sheet in package.xml(main).iterfind("{*}sheets/*"))


def _scan(sheet: bytes) -> tuple[Concealed, list[str]]:
    concealed = Concealed()
    for match in _HIDDEN.finditer(sheet):
        tag = sheet[sheet.rfind(b"<", 0, match.start()) : sheet.find(b">", match.start())]
        places = {name: int(number) - 1 for name, number in _PLACE.findall(tag)}
        if b"r" in places:
            concealed.rows.add(places[b"r"])
        elif b"min" in places:
            concealed.add_columns(places[b"min"], places.get(b"max", places[b"min"]))
    headers = _HEADER.findall(sheet, max(sheet.rfind(b"sheetData"), 0))
    return concealed, [html.unescape(header.decode(errors="replace")).replace("_x000D_", " ") for header in headers]


def _scan_binary(sheet: bytes) -> tuple[Concealed, list[str]]:
    concealed, headers = Concealed(), []
    for kind, data in _records(sheet, {ROW, COLUMNS, HEADERS}):
        if kind == ROW and data[11] & 0x10:
            concealed.rows.add(int.from_bytes(data[:4], "little"))
        elif kind == COLUMNS and data[16] & 1:
            concealed.add_columns(*struct.unpack_from("<II", data))
        elif kind == HEADERS:
            headers += _strings(data[2:])
    return concealed, headers


def _comments(package: Package, sheet: str, names: dict[str | None, str]) -> Iterator[tuple[str, str, str]]:
    threaded = set()
    for listing in package.linked_xml(sheet, "threadedComment"):
        for comment in listing:
            threaded.add(cell := comment.get("ref", ""))
            yield cell, names.get(comment.get("personId"), ""), all_text(comment.find("{*}text"))
    for part in package.linked(sheet, "comments"):
        notes = _binary_notes(package.read(part)) if part.endswith(".bin") else _notes(package, part)
        yield from (note for note in notes if note[0] not in threaded)  # A thread is repeated as a note.


def _notes(package: Package, part: str) -> Iterator[tuple[str, str, str]]:
    root = package.xml(part)
    authors = {str(number): all_text(author) for number, author in enumerate(root.iter("{*}author"))}
    for note in root.iter("{*}comment"):
        text = Prose(package.found).text(note.findall("{*}text")).replace("_x000D_", " ")
        yield note.get("ref", ""), authors.get(note.get("authorId", ""), ""), text


def _binary_notes(part: bytes) -> Iterator[tuple[str, str, str]]:
    authors, cell, author = [], "", 0
    for kind, data in _records(part, {AUTHOR, COMMENT, COMMENT_TEXT}):
        if kind == AUTHOR:
            authors.append(_strings(data)[0])
        elif kind == COMMENT:
            author, row, column = struct.unpack_from("<II4xI", data)
            cell = cell_name(row, column)
        else:
            yield cell, "".join(authors[author : author + 1]), _strings(data[1:])[0]


def _records(data: bytes, wanted: set[int]) -> Iterator[tuple[int, bytes]]:
    """A record's type and size are written seven bits to a byte."""
    position = 0
    while position < len(data):
        kind = data[position]
        if kind & 0x80:
            position += 1
            kind = kind & 0x7F | data[position] << 7
        size = 0
        for shift in (0, 7, 14, 21):
            position += 1
            size |= (data[position] & 0x7F) << shift
            if data[position] < 0x80:
                break
        position += 1 + size
        if kind in wanted:
            yield kind, data[position - size : position]


def _strings(data: bytes) -> list[str]:
    strings, position = [], 0
    while position + 4 <= len(data):
        size = 2 * max(struct.unpack_from("<i", data, position)[0], 0)
        strings.append(data[position + 4 : position + 4 + size].decode("utf-16-le", "replace"))
        position += 4 + size
    return strings
