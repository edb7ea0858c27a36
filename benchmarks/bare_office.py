"""Only the libraries' share of reading an office file, for comparing with the time of a whole load."""

import io
import zipfile
from pathlib import Path

from chardetng_py import detect
from lxml import etree
from olefile import OleFileIO
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum
from selectolax.lexbor import LexborHTMLParser

# The parts that hold text, apart from cells. Styles, themes and settings are not parsed.
TEXT_PARTS = (
    *("document", "header", "footer", "footnotes", "endnotes", "comment", "slide", "notesSlide", "drawing"),
    *("chart", "data", "core", "content", "meta"),
)
MAIN_STREAMS = ("WordDocument", "0Table", "1Table", "PowerPoint Document")


def bare_office(path: Path) -> int:
    """Returns the amount of text or data got. Embedded files are not followed, and encrypted ones not opened.

    No library here reads the records of .doc, .ppt or RTF, so for those this is only the cost of getting the bytes.
    """
    data = path.read_bytes()
    if data.startswith(b"PK"):
        return _zipped(data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return _compound(data)
    if data.startswith(b"{\\rtf"):
        return len(data)
    try:
        text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8")
    except UnicodeDecodeError:
        text = data.decode(detect(data).replace("windows-874", "cp874"), "replace")
    return len(LexborHTMLParser(text).text() if text.lstrip().startswith("<") else text)


def _zipped(data: bytes) -> int:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
            return 0
        parts = [name for name in names if name.endswith(".xml") and Path(name).name.startswith(TEXT_PARTS)]
        size = sum(len("".join(etree.fromstring(archive.read(name)).itertext())) for name in parts)
    return size + (_cells(data) if any(name.startswith("xl/") for name in names) else 0)


def _compound(data: bytes) -> int:
    file = OleFileIO(io.BytesIO(data))
    file.get_metadata()
    if file.exists("Workbook") or file.exists("Book"):
        return _cells(data)
    return sum(len(file.openstream(name).read()) for name in MAIN_STREAMS if file.exists(name))


def _cells(data: bytes) -> int:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except CalamineError:  # It is encrypted.
        return 0
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in names)
    return sum(len("\t".join(map(str, row))) for rows in sheets for row in rows)
