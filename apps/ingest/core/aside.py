"""Which files are set aside unread. In doubt a file is read: a logo in review costs less than a lost screenshot."""

import re
import zipfile
from pathlib import PurePosixPath

from apps.documents.core.content import Content
from apps.ingest.core.blobs import MEMORY_BYTES, Blob
from apps.ingest.core.containers import File

LOGO_BYTES = 64 << 10
LOGO_WIDTH, LOGO_HEIGHT, LOGO_PIXELS = 400, 250, 50_000
# Gmail and Outlook on the web call whatever is pasted image.png.
_PASTED = re.compile(r"screen|snip|capture|clip|paste|scan|bildschirm|^image\.png$", re.IGNORECASE)

_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_MAC_FILES = (b"\0\0\0\1Bud1", b"\0\5\x16\7\0\2\0\0")  # .DS_Store, and the AppleDouble files of __MACOSX.
# ELF, Mach-O in both widths, and the number that Java classes share with universal Mach-O files.
_PROGRAMS = (b"\x7fELF", b"\xce\xfa\xed\xfe", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_SYSTEM_NAME = re.compile(r"(?:^|/)(?:(?:eh)?thumbs\.db|desktop\.ini|\.ds_store|\._[^/]*)$", re.IGNORECASE)
_FOLDER_SETTINGS = re.compile(rb"\W*\[(?:\.ShellClassInfo|LocalizedFileNames|ViewState|ExtShellFolderViews|\{)", re.I)
_THUMBNAIL_STREAM = re.compile(rb"C\0a\0t\0a\0l\0o\0g\0\0\0|(?:2\x005\x006|9\x006)\0_\0(?:[0-9a-f]\0){8}")
_DOCUMENT_STREAMS = ("WordDocument", "Workbook", "Book", "PowerPoint Document", "__substg1.0_", "EncryptedPackage")
_ARCHIVES = (b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07")


def set_aside(file: File, blob: Blob) -> Content | None:
    """The document that stands for the file, if it is not to be read."""
    head = blob.head()
    if file.inline and _is_logo(PurePosixPath(file.path).name, blob):
        kind, why = "image", "signature logo"
    elif head.startswith(_MAC_FILES) or _is_system_file(file.path, head, blob):
        kind, why = "unknown", "system file"
    elif _is_program(head) and not _extracts_itself(blob):
        kind, why = "unknown", "program"
    else:
        return None
    return Content(kind, set_aside=True, metadata={"Set aside as": why})


def _is_logo(name: str, blob: Blob) -> bool:
    if blob.size > LOGO_BYTES or _PASTED.search(name) or b"screenshot" in blob.head().lower():
        return False
    from PIL import Image

    try:
        with Image.open(blob.open(), formats=("PNG", "GIF", "JPEG", "BMP", "WEBP")) as image:
            width, height = image.size
    except Exception:  # Whatever is wrong with it, its reader will say.
        return False
    return width <= LOGO_WIDTH and height <= LOGO_HEIGHT and width * height <= LOGO_PIXELS


def _is_system_file(path: str, head: bytes, blob: Blob) -> bool:
    """The name alone is never enough, or renaming a memo would hide it."""
    named = _SYSTEM_NAME.search(path)
    if head.startswith(_OLE):
        if blob.size > MEMORY_BYTES or not (named or _THUMBNAIL_STREAM.search(head)):
            return False
        data = blob.read()
        if any(stream.encode("utf-16-le") in data for stream in _DOCUMENT_STREAMS):
            return False
        return bool(named) or b"\xff\xd8\xff" in data
    if not named:
        return False
    from apps.ingest.core.readers.registry import reader_of

    return not head or bool(_FOLDER_SETTINGS.match(head.replace(b"\0", b""))) or reader_of(blob).kind == "unknown"


def _is_program(head: bytes) -> bool:
    if head.startswith(b"MZ"):
        return head.startswith(b"PE\0\0", int.from_bytes(head[60:64], "little"))
    return head.startswith(_PROGRAMS)


def _extracts_itself(blob: Blob) -> bool:
    """Such a program carries documents."""
    with blob.open() as stream:
        start = stream.read(1 << 20)
        return any(signature in start for signature in _ARCHIVES) or zipfile.is_zipfile(stream)
