"""Plain text."""

import codecs
import re
from contextlib import suppress

from charset_normalizer import from_bytes

from apps.documents.core.content import Content
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.reading import Reading

ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251", "koi8_r", "cp866", "cp932", "gb18030"]
# What mailers mean by these labels (WHATWG Encoding Standard, "Names and labels").
SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949", "shift_jis": "cp932"}
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x19\x1c-\x1f]")


def is_text(head: bytes) -> bool:
    return head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or len(_CONTROL.findall(head)) <= len(head) // 50


def read_text(blob: Blob, aids: Aids) -> Reading:
    text = decode(blob.read())
    if not text.strip():
        raise Unreadable(Reason.NO_TEXT, "the file is empty")
    return Reading(Content("text", text=text))


def decode(data: bytes, declared: str | None = None) -> str:
    """Text with Unix line ends. A declared encoding that does not fit the bytes counts as none."""
    text = None
    if declared:
        with suppress(LookupError, ValueError):
            text = data.decode(SUPERSETS.get(declared, declared))
    if text is None:
        match = from_bytes(data, cp_isolation=ENCODINGS, threshold=1).best()
        text = data.decode(errors="replace") if match is None else str(match)
    return text.replace("\r\n", "\n").replace("\r", "\n")
