"""Embedded OLE objects ([MS-OLEDS]), unwrapped to the files that were put in."""

import io
import struct
import zlib
from contextlib import suppress

from olefile import OleFileIO

from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.office.compound import SIGNATURE, stream, tree_of, write_compound
from apps.ingest.core.readers.office.findings import Findings

DAMAGE = (OSError, ValueError, IndexError, struct.error, zlib.error)
PACKAGED = "\x01Ole10Native"
WHOLE_FILES = ("Package", "CONTENTS", "package_stream")  # Newer Office files, PDFs, and OpenDocument.
MESSAGE = "__properties_version1.0"
EXTENSIONS = {"WordDocument": "doc", "Workbook": "xls", "Book": "xls", "PowerPoint Document": "ppt", MESSAGE: "msg"}
SIGNATURES = {b"%PDF": "pdf", b"BM": "bmp", b"{\\rtf": "rtf"}
MAIN_PARTS = {b"word/document.xml": "docx", b"xl/workbook.xml": "xlsx", b"ppt/presentation.xml": "pptx"}
# Equations and form controls are objects too, but not files that anyone attached.
NOT_FILES = ("Equation Native", "\x03OCXNAME")


def add_object(found: Findings, data: bytes, name: str = "") -> None:
    """`name` is for a file that is held as it is, with no wrapping."""
    if not data.startswith(SIGNATURE):
        found.embed(name or _name(found, _extension(data)), data)
        return
    try:
        file = OleFileIO(io.BytesIO(data))
    except DAMAGE:
        found.embed(name or _name(found, "bin"), data)  # Reading it will report the damage.
    else:
        add_storage(found, file, whole=data)


def add_storage(found: Findings, file: OleFileIO, *storage: str, whole: bytes = b"") -> None:
    def has(name: str) -> bool:
        return bool(file.exists("/".join([*storage, name])))

    try:
        if any(map(has, NOT_FILES)):
            return
        if has(PACKAGED):
            _add_packaged(found, stream(file, *storage, PACKAGED)[4:])
        elif held := next(filter(has, WHOLE_FILES), None):
            data = stream(file, *storage, held)
            found.embed(_name(found, _extension(data)), data)
        elif has("MAPIMessage"):
            found.embed(_name(found, "msg"), write_compound(tree_of(file, *storage, "MAPIMessage")))
        # A link to a file elsewhere has only the streams of OLE itself, whose names start with a control character.
        elif max(tree := tree_of(file, *storage), default="") >= " ":
            extension = next((extension for name, extension in EXTENSIONS.items() if has(name)), "bin")
            found.embed(_name(found, extension), whole or write_compound(tree, file.getclsid(list(storage))))
    except DAMAGE as error:
        found.fail(_name(found, "bin"), Unreadable(Reason.CORRUPT, f"the embedded file is damaged ({error})"))


def add_ole1(found: Findings, data: bytes) -> bool:
    """An object as RTF holds it. False if it gave no file, as when it is only a link."""
    before = len(found.embedded)
    source = io.BytesIO(data)
    if source.read(8)[4:] != b"\x02\0\0\0":
        return False
    program, _topic, _item, native = (source.read(int.from_bytes(source.read(4), "little")) for _ in range(4))
    if program.lower().startswith(b"package") and not native.startswith(SIGNATURE):
        _add_packaged(found, native)
    elif native:
        add_object(found, native)
    return len(found.embedded) > before


def _add_packaged(found: Findings, native: bytes) -> None:
    """Windows' Packager wraps any file: its label and two paths, its bytes, and then its names again in Unicode."""
    name, data = "", native
    if native.startswith(b"\x02\0"):
        with suppress(ValueError):
            label, path, rest = native[2:].split(b"\0", 2)
            source = io.BytesIO(rest[4:])
            _temporary_path, data, _, wide_label = (
                source.read(width * int.from_bytes(source.read(4), "little")) for width in (1, 1, 2, 2)
            )
            name = wide_label.decode("utf-16-le", "replace") or label.decode("cp1252", "replace")
            if "." not in name and path:
                name = path.decode("cp1252", "replace")
    found.embed(name or _name(found, _extension(data)), data)


def _name(found: Findings, extension: str) -> str:
    return f"embedded {len(found.embedded) + 1}.{extension}"


def _extension(data: bytes) -> str:
    if data.startswith(b"PK"):
        return next((extension for part, extension in MAIN_PARTS.items() if part in data), "zip")
    return next((extension for start, extension in SIGNATURES.items() if data.startswith(start)), "bin")
