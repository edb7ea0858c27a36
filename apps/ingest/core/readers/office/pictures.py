"""Pictures inside office files. One that could be a pasted scan or screenshot becomes a document of its own."""

import io
import re
import struct
import zlib
from collections.abc import Iterator

from apps.ingest.core.limits import MAX_FILE_BYTES
from apps.ingest.core.readers.office.findings import Findings, has_words

MIN_PIXELS, MIN_SIDE = 100_000, 100
PLACEABLE = b"\xd7\xcd\xc6\x9a"
# The header of each kind of picture record in [MS-ODRAW] 2.2.23: its instance, whose lowest bit tells of a second id.
RECORDS = {0x3D4: (0x1A, "emf"), 0x216: (0x1B, "wmf"), 0x46A: (0x1D, "jpg"), 0x6E2: (0x1D, "jpg")}
RECORDS |= {0x6E0: (0x1E, "png"), 0x7A8: (0x1F, "dib"), 0x6E4: (0x29, "tif")}
_HEADERS = {
    struct.pack("<HBB", (instance + second_id) << 4, record, 0xF0): (extension, 24 + 16 * second_id)
    for instance, (record, extension) in RECORDS.items()
    for second_id in (0, 1)
}
_RECORD_TYPE = re.compile(rb"\xf0(?<=[\x1a\x1b\x1d\x1e\x1f\x29]\xf0)")
# Where each record that paints a bitmap has the bitmap's offsets ([MS-EMF] 2.3.1), or the bitmap ([MS-WMF] 2.3.1).
EMF_BITMAPS = {76: 84, 77: 84, 80: 48, 81: 48}
WMF_BITMAPS = {0x0940: 22, 0x0B41: 26, 0x0F43: 28}


def add_picture(found: Findings, name: str, data: bytes) -> None:
    if is_metafile(data):
        # Tables and charts pasted as pictures are metafiles, and keep their words.
        worth_it = any(has_words(part) if isinstance(part, str) else is_large(part) for part in metafile_parts(data))
    else:
        if name.endswith(".dib"):
            name, data = f"{name[:-4]}.bmp", _bitmap(data)
        worth_it = is_large(data)
    if worth_it:
        found.embed(name, data)


def is_large(data: bytes) -> bool:
    from PIL import Image

    try:
        width, height = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")).size
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError):
        return False
    return width * height >= MIN_PIXELS and min(width, height) >= MIN_SIDE


def add_stored_pictures(found: Findings, data: bytes, *, metafiles: bool) -> None:
    """Every picture record in a stream of Word or Excel. Their headers are distinct enough to be searched for."""
    position = 3
    while match := _RECORD_TYPE.search(data, position):
        position = max(match.end(), add_stored_picture(found, data, match.end() - 4, metafiles=metafiles))


def add_stored_picture(found: Findings, data: bytes, start: int, *, metafiles: bool = True) -> int:
    """Returns where the record ends, or 0 if no picture starts there."""
    extension, header_size = _HEADERS.get(data[start : start + 4], ("", 0))
    end = start + 8 + int.from_bytes(data[start + 4 : start + 8], "little")
    if not extension or end > len(data):
        return 0
    picture = data[start + header_size : end]
    if extension not in ("emf", "wmf"):
        picture = picture[1:]
    elif not metafiles:
        return end
    elif picture[32:33] == b"\0":
        try:
            picture = zlib.decompressobj().decompress(picture[34:], min(MAX_FILE_BYTES, 1100 * len(picture)))
        except zlib.error:
            return 0
    else:
        picture = picture[34:]
    add_picture(found, f"picture {len(found.embedded) + 1}.{extension}", picture)
    return end


def is_metafile(head: bytes) -> bool:
    return _is_emf(head) or head.startswith((PLACEABLE, b"\x01\0\x09\0\0\x03", b"\x01\0\x09\0\0\x01"))


def read_metafile(found: Findings, data: bytes) -> None:
    found.kind = "image"
    pieces = []
    for part in metafile_parts(data):
        if isinstance(part, str):
            pieces.append(part)
        elif is_large(part):
            found.embed(f"picture {len(found.embedded) + 1}.bmp", part)
    found.body.append(re.sub(" +", " ", "".join(pieces)).strip())


def metafile_parts(data: bytes) -> Iterator[str | bytes]:
    """The text that it writes, and the bitmaps that it paints."""
    try:
        yield from _emf_parts(data) if _is_emf(data) else _wmf_parts(data[22:] if data.startswith(PLACEABLE) else data)
    except struct.error:
        return


def _is_emf(head: bytes) -> bool:
    return head.startswith(b"\x01\0\0\0") and head[40:44] == b" EMF"


def _emf_parts(data: bytes) -> Iterator[str | bytes]:
    start, line, right = 0, None, 0
    while start < len(data):
        record, size = struct.unpack_from("<II", data, start)
        if record == 84:  # EMR_EXTTEXTOUTW
            x, y, length, offset, advances = struct.unpack_from("<iiII20xI", data, start + 36)
            text = data[start + offset : start + min(size, offset + 2 * length)].decode("utf-16-le", "replace")
            if not struct.unpack_from("<I", data, start + 52)[0] & 0x10:  # Else it is a font's glyph numbers.
                # A word may be written in several pieces, each starting where the last ended.
                yield ("\n" if y != line else "" if abs(x - right) <= 1 else " ") + text
                line, right = y, x + (sum(struct.unpack_from(f"<{length}i", data, start + advances)) if advances else 0)
        elif record in EMF_BITMAPS and size >= EMF_BITMAPS[record] + 16:
            header, header_size, bits, bits_size = struct.unpack_from("<4I", data, start + EMF_BITMAPS[record])
            whole = data[start : start + size]
            if header_size:
                yield _bitmap(whole[header : header + header_size] + whole[bits : bits + bits_size])
        start += max(size, 8)


def _wmf_parts(data: bytes) -> Iterator[str | bytes]:
    start, line = 18, None
    while start < len(data):
        words, record = struct.unpack_from("<IH", data, start)
        whole = data[start : start + 2 * words]
        if record in (0x0521, 0x0A32):
            if record == 0x0521:  # META_TEXTOUT
                length, offset, y = struct.unpack_from("<H", whole, 6)[0], 8, whole[-4:-2]
            else:
                y, length, options = struct.unpack_from("<2s2xHH", whole, 6)
                offset = 22 if options & 6 else 14
            yield ("\n" if y != line else " ") + whole[offset : offset + length].decode("cp1252", "replace")
            line = y
        elif record in WMF_BITMAPS:
            yield _bitmap(whole[WMF_BITMAPS[record] :])
        start += max(2 * words, 6)


def _bitmap(dib: bytes) -> bytes:
    """A .bmp file is a device-independent bitmap behind a header that says where its pixels start."""
    if len(dib) < 40:
        return b""
    header_size, depth, compression, colours = struct.unpack_from("<I10xHI12xI", dib)
    colours = colours or (1 << depth if depth <= 8 else 3 * (compression == 3 and header_size == 40))
    return struct.pack("<2sI4xI", b"BM", 14 + len(dib), min(14 + header_size + 4 * colours, 14 + len(dib))) + dib
