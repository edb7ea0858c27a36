"""Small office files, written from the formats' specifications."""

import io
import struct
import zlib

from PIL import Image

from apps.ingest.core.readers.office.compound import write_compound
from tests.ingest.samples import zipped

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SPACES = f'xmlns:w="w" xmlns:a="a" xmlns:p="p" xmlns:v="v" xmlns:mc="mc" xmlns:r="{RELATIONS}"'
ODF_SPACES = " ".join(f'xmlns:{name}="{name}"' for name in ("office", "text", "table", "draw", "style", "dc", "xlink"))
CORE = "<c><title>Lease</title><creator>Zoë</creator><modified>2024-03-01T09:30:00-05:00</modified></c>"


def png(width, height):
    buffer = io.BytesIO()
    Image.new("L", (width, height), 255).save(buffer, "PNG")
    return buffer.getvalue()


def xml(root, inside, attributes=""):
    return f"<{root} {SPACES} {attributes}>{inside}</{root}>"


def links(**targets):
    """Each id is its type, with a digit if it needs one."""
    entry = '<Relationship Id="{}" Type="' + RELATIONS + '/{}" Target="{}"/>'
    listed = (entry.format(id, id.rstrip("0123456789").replace("_", "-"), to) for id, to in targets.items())
    return f"<Relationships>{''.join(listed)}</Relationships>"


def package(main, parts):
    top = {"_rels/.rels": links(officeDocument=main, core_properties="core.xml"), "core.xml": CORE}
    types = '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>'
    return zipped({"[Content_Types].xml": types, **top, **parts})


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(text):
    return f"<w:p>{run(text)}</w:p>"


def docx(body, parts=None, **targets):
    own = {"word/document.xml": xml("w:document", f"<w:body>{body}</w:body>")}
    return package("word/document.xml", {**own, "word/_rels/document.xml.rels": links(**targets), **(parts or {})})


def xlsx(sheets, parts=None):
    """Style 1 is a date. A sheet whose name starts with a dot is hidden."""
    entry = '<sheet name="{0}" sheetId="{1}" state="{2}" r:id="worksheet{1}"/>'
    listed = "".join(entry.format(name, n, "hidden" if name[0] == "." else "visible") for n, name in enumerate(sheets))
    own = {f"xl/sheet{n}.xml": xml("worksheet", inside) for n, inside in enumerate(sheets.values())}
    own["xl/workbook.xml"] = xml("workbook", f"<sheets>{listed}</sheets>")
    own["xl/_rels/workbook.xml.rels"] = links(**{f"worksheet{n}": f"sheet{n}.xml" for n in range(len(sheets))})
    own["xl/styles.xml"] = '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>'
    return package("xl/workbook.xml", own | (parts or {}))


def xlsb(word, comment):
    """`word` is in B2, in a hidden row, with `comment` on it."""

    def record(kind, data=b""):
        return (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])) + bytes([len(data)]) + data

    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    book = record(131) + record(143) + record(156, bytes(8) + string("worksheet") + string("Costs")) + record(144)
    sheet = record(129) + record(148, struct.pack("<4I", 1, 1, 1, 1)) + record(145)
    sheet += record(0, struct.pack("<IIHBB5x", 1, 0, 300, 0, 0x10)) + record(6, struct.pack("<II", 1, 0) + string(word))
    notes = record(632, string("Ann")) + record(635, struct.pack("<5I", 0, 1, 1, 1, 1))
    parts = {"xl/workbook.bin": book + record(157, bytes(26)) + record(132)}
    parts["xl/worksheets/sheet.bin"] = sheet + record(146) + record(130)
    parts["xl/notes.bin"] = notes + record(637, b"\0" + string(comment))
    parts["xl/_rels/workbook.bin.rels"] = links(worksheet="worksheets/sheet.bin")
    return package("xl/workbook.bin", parts | {"xl/worksheets/_rels/sheet.bin.rels": links(comments="../notes.bin")})


def odf(kind, body, styles="", parts=None):
    inside = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body><office:{kind}>{body}"
    content = f"<office:document-content {ODF_SPACES}>{inside}</office:{kind}></office:body></office:document-content>"
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content, **(parts or {})})


def doc(runs, footnote="", comment="", old=False, streams=None):
    """Each run is its text and the property that marks it, if any. `old` is Word 6."""
    codec, width = ("cp1252", 1) if old else ("utf-16-le", 2)
    codes = {"deleted": (0x800, 65), "inserted": (0x801, 66), "hidden": (0x83C, 92)}
    text, bounds, offsets, page = b"", [1024], [], bytearray(512)
    for number, (words, mark) in enumerate(runs):
        text += words.encode(codec)
        bounds.append(1024 + len(text))
        offsets.append(200 + 2 * number if mark else 0)
        if mark:
            code = codes[mark][old].to_bytes(width, "little")
            page[400 + 4 * number : 402 + 4 * number + width] = bytes([width + 1, *code, 1])
    page[: 5 * len(runs) + 4] = struct.pack(f"<{len(bounds)}I", *bounds) + bytes(offsets)
    page[511] = len(runs)
    lengths = (len(text) // width, len(footnote), 0, 0, len(comment))
    index = struct.pack("<IIH" if old else "<III", bounds[0], bounds[-1], 1)
    pieces = struct.pack("<BIIIHIH", 2, 16, 0, sum(lengths), 0, 1024, 0)
    header, text = bytearray(512), text + (footnote + comment).encode(codec)
    struct.pack_into("<HH20xI", header, 0, 0xA5DC if old else 0xA5EC, 101 if old else 193, 1024)
    struct.pack_into("<5I", header, 0x34 if old else 0x4C, *lengths)
    struct.pack_into("<II", header, 0xB8 if old else 0xFA, 1024 + len(text) if old else 0, len(index))
    struct.pack_into("<II", header, 0x1A2, len(index), len(pieces))
    table = {} if old else {"0Table": index + pieces}
    return write_compound({"WordDocument": bytes(header + page + text + index), **table, **(streams or {})})


def xls_streams(word, comment="Why?"):
    """`word` is in C2, in a hidden row, with `comment` on it."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def string(text):
        return struct.pack("<HB", len(text), 1) + text.encode("utf-16-le")

    def start(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    sheet = start(0x10) + record(0x14, string("&LDraft&P")) + record(0x208, struct.pack("<H10xI", 1, 0x20))
    sheet += record(0x204, struct.pack("<3H", 1, 2, 0) + string(word)) + record(0x5D, struct.pack("<4H", 21, 18, 25, 7))
    sheet += record(0x1B6, struct.pack("<10xH6x", len(comment))) + record(0x3C, b"\0" + comment.encode())
    sheet += record(0x1C, struct.pack("<4H", 1, 2, 0, 7) + string("Ann")) + record(0xA)
    return {"Workbook": start(5) + record(0x85, struct.pack("<IHBB5s", 41, 0, 5, 0, b"Costs")) + record(0xA) + sheet}


def ppt(text, notes, embedded):
    """One hidden slide. An earlier save left another version of it behind."""

    def record(kind, data, instance=0, holder=False):
        return struct.pack("<HHI", instance << 4 | 15 * holder, kind, len(data)) + data

    def shape(words):
        return record(0xF004, record(0xFA0, words.encode("utf-16-le")), holder=True)

    def listing(instance, persist_id):
        return record(0xFF0, record(0x3F3, struct.pack("<I8xI4x", persist_id, 256)), instance, holder=True)

    held = record(0xFCC, record(0xFC3, struct.pack("<16xI4x", 4)), holder=True)
    kept = [
        record(0x3E8, listing(0, 2) + listing(2, 3) + held, holder=True),
        record(0x3EE, record(0x3F9, struct.pack("<10xH4x", 4)) + shape(text), holder=True),
        record(0x3F0, record(0x3F1, struct.pack("<I4x", 256)) + shape(notes), holder=True),
        record(0x1011, struct.pack("<I", len(embedded)) + zlib.compress(embedded), 1),
    ]
    data, places = record(0x3EE, shape("stale"), holder=True), []
    for one in kept:
        places.append(len(data))
        data += one
    directory = record(0x1772, struct.pack("<5I", 4 << 20 | 1, *places))
    user = struct.pack("<16xI", len(data + directory))
    data += directory + record(0xFF5, struct.pack("<8xIII8x", 0, len(data), 1))
    return write_compound({"PowerPoint Document": data, "Current User": user})


def packaged(name, data):
    """What Windows' Packager makes of a file."""
    label = name.encode("cp1252") + b"\0"
    sized = b"".join(struct.pack("<I", len(part)) + part for part in (label, data))
    return b"\2\0" + label + b"C:\\" + label + b"\0\0\3\0" + sized


def ole_package(name, data):
    native = packaged(name, data)
    return {"\x01Ole10Native": struct.pack("<I", len(native)) + native}


def emf(text):
    words = text.encode("utf-16-le")
    header = struct.pack("<II32x4s44x", 1, 88, b" EMF")
    return header + struct.pack("<II28xiiII24x", 84, 76 + len(words), 0, 0, len(text), 76) + words


def xls95_streams(word, code_page, more=()):
    """`word` is the sheet's name, its one cell, and the note on that. `more` are records, by type."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def start(kind):
        return record(0x809, struct.pack("<HH4x", 0x500, kind))

    text = word.encode(f"cp{code_page}")
    book = start(5) + record(0x42, struct.pack("<H", code_page))
    book += record(0x85, struct.pack("<IHB", len(book) + 15 + len(text), 0, len(text)) + text) + record(0xA)
    cell = record(0x204, struct.pack("<6xH", len(text)) + text) + record(0x1C, struct.pack("<4xH", len(text)) + text)
    return {"Book": book + start(0x10) + cell + b"".join(record(*each) for each in more) + record(0xA)}
