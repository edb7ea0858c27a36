"""Plain text."""

import codecs
import re
from contextlib import suppress

from chardetng_py import detect

from apps.documents.core.content import Content
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.reading import Reading

# What mailers and browsers mean by these labels (WHATWG Encoding Standard, "Names and labels").
SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949", "shift_jis": "cp932"}
SUPERSETS |= {"latin1": "cp1252", "gbk": "gb18030", "euc-kr": "cp949", "big5": "cp950", "windows-874": "cp874"}
SUPERSETS |= {"iso-2022-jp": "iso2022_jp_ext", "iso-8859-8-i": "iso8859_8", "x-sjis": "cp932", "windows-31j": "cp932"}
# UTF-32's mark begins with UTF-16's, so it comes first.
MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF32_BE: "utf-32", codecs.BOM_UTF8: "utf-8-sig"}
MARKS |= {codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
SAMPLE_BYTES = 64 << 10
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x19\x1c-\x1f]")
# Unmarked UTF-16 in an alphabet from Latin to Thai, with its punctuation: each character's high byte is tiny or 0x20.
_UNMARKED = {
    "utf-16-le": re.compile(rb"(?:[\t\n\r -\xff]\0|.[\x01-\x06\x0e\x1e\x20])++", re.DOTALL),
    "utf-16-be": re.compile(rb"(?:\0[\t\n\r -\xff]|[\x01-\x06\x0e\x1e\x20].)++", re.DOTALL),
}


def is_text(head: bytes) -> bool:
    return bool(unicode_form(head)) or len(_CONTROL.findall(head.rstrip(b"\0") or head)) <= len(head) // 50


def read_text(blob: Blob, aids: Aids) -> Reading:
    text = decode(blob.read()).rstrip("\0\x1a")  # Padding, and the end-of-file mark of DOS.
    if not text.strip():
        raise Unreadable(Reason.NO_TEXT, "the file is empty")
    return Reading(Content("text", text=text))


def unicode_form(data: bytes) -> str | None:
    """The encoding, where a byte-order mark or the zero bytes of UTF-16 leave no doubt of it."""
    head = data[:512]
    if head.startswith(tuple(MARKS)):
        return next(codec for mark, codec in MARKS.items() if head.startswith(mark))
    if len(head) < 8 or not (b" \0" in head or b"\0 " in head or head.count(0) * 2 == len(head)):
        return None
    return next((codec for codec, pattern in _UNMARKED.items() if pattern.fullmatch(head)), None)


def decode(data: bytes, declared: str | None = None) -> str:
    """Text with Unix line ends. A declared encoding that does not fit the bytes counts as none."""
    return _decoded(data, declared).replace("\r\n", "\n").replace("\r", "\n")


def _decoded(data: bytes, declared: str | None) -> str:
    if codec := unicode_form(data):
        return data.decode(codec, "replace")
    if declared:
        with suppress(LookupError, ValueError):
            return data.decode(_codec(declared))
    try:
        # ISO-2022-JP is valid UTF-8, and shows itself only by its escapes.
        text, start = data.decode(), data.find(b"\x1b$B")
        if start < 0:
            return text
    except UnicodeDecodeError as error:
        start = error.start
    # The detector is slow, so it sees whole lines from where the doubt begins. Half a character would mislead it.
    end = data.find(b"\n", start + SAMPLE_BYTES)
    sample = data[data.rfind(b"\n", 0, max(start - SAMPLE_BYTES, 0)) + 1 : end if end > 0 else None]
    return data.decode(_codec(detect(sample, allow_utf8=True)), "replace")


def _codec(label: str) -> str:
    return SUPERSETS.get(label.lower(), label)
