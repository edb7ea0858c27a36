"""An Outlook item as MAPI properties, whether it came from a .msg file, a mailbox or winmail.dat (MS-OXPROPS)."""

import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from functools import cached_property
from typing import Any

from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.text import decode

DAMAGE = (Unreadable, struct.error, zlib.error, LookupError, ValueError, OverflowError, OSError)
INT16, INT32, BOOLEAN, OBJECT, STRING8, STRING, TIME, BINARY = 0x02, 0x03, 0x0B, 0x0D, 0x1E, 0x1F, 0x40, 0x102
MULTIPLE = 0x1000
WIDTHS = {INT16: 2, INT32: 4, 0x04: 4, 0x05: 8, 0x06: 8, 0x07: 8, 0x0A: 4, BOOLEAN: 1, 0x14: 8, TIME: 8}
# A named property is known here by the first four bytes of its set's GUID, then its number in the set.
APPOINTMENT, TASK, ADDRESS = 0x62002 << 16, 0x62003 << 16, 0x62004 << 16


class Tag(IntEnum):
    IMPORTANCE = 0x0017
    MESSAGE_CLASS = 0x001A
    SENSITIVITY = 0x0036
    SUBJECT = 0x0037
    SUBMITTED = 0x0039
    TRANSPORT_HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    DELIVERED = 0x0E06
    BODY = 0x1000
    REPORT = 0x1001
    RTF = 0x1009
    HTML = 0x1013
    MESSAGE_ID = 0x1035
    REFERENCES = 0x1039
    IN_REPLY_TO = 0x1042
    DISPLAY_NAME = 0x3001
    CREATED = 0x3007
    DATA = 0x3701
    SHORT_FILE_NAME = 0x3704
    METHOD = 0x3705
    FILE_NAME = 0x3707
    LINKED_PATH = 0x370D
    MEDIA_TYPE = 0x370E
    CONTENT_ID = 0x3712
    INTERNET_CODE_PAGE = 0x3FDE
    LOCALE = 0x3FF1
    CODE_PAGE = 0x3FFD
    HIDDEN = 0x7FFE


EMBEDDED_MESSAGE, EMBEDDED_OBJECT = 5, 6  # Values of METHOD.
_CHARSETS = {
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
    **dict.fromkeys((50220, 50221, 50222), "iso2022_jp_ext"),
    **{936: "gb18030", 1200: "utf-16-le", 10000: "mac-roman", 20127: "ascii", 20866: "koi8-r", 21866: "koi8-u"},
    **{38598: "iso-8859-8", 51932: "euc-jp", 51949: "cp949", 52936: "hz", 54936: "gb18030", 65001: "utf-8"},
}
# Each Windows code page, the internet code pages of the same script, and the languages written in it (MS-LCID).
_SCRIPTS = {
    874: ((), (0x1E,)),
    932: ((50220, 50221, 50222, 51932), (0x11,)),
    936: ((52936, 54936), (0x804, 0x1004)),
    949: ((51949,), (0x12,)),
    950: ((), (0x04,)),
    1250: ((28592,), (0x05, 0x0E, 0x15, 0x18, 0x1B, 0x1A, 0x1C, 0x24)),
    1251: ((20866, 21866, 28595), (0x02, 0x19, 0x22, 0x23, 0x2F, 0x3F, 0xC1A, 0x281A)),
    1253: ((28597,), (0x08,)),
    1254: ((28599,), (0x1F,)),
    1255: ((28598, 38598), (0x0D,)),
    1256: ((28596,), (0x01, 0x20, 0x29)),
    1257: ((28594, 28603), (0x25, 0x26, 0x27)),
    1258: ((), (0x2A,)),
}
_BY_INTERNET = {other: page for page, (others, _) in _SCRIPTS.items() for other in (page, *others)}
_BY_LANGUAGE = {language: page for page, (_, languages) in _SCRIPTS.items() for language in languages}

Key = int | str
Properties = Callable[[Key], Any]  # None for one that is absent. It may raise any of `DAMAGE`.


@dataclass
class Item:
    """A message, or one of its recipients or attachments. What cannot be read is noted, and the rest is kept."""

    properties: Properties
    owner: "Item | None" = None
    recipients: list["Item"] = field(default_factory=list)
    attachments: list["Item"] = field(default_factory=list)
    embedded: "Item | None" = None
    damage: str = ""

    def note(self, error: Exception) -> None:
        self.damage = self.damage or exception_of(error)

    def value(self, key: Key) -> Any:
        try:
            return self.properties(key)
        except DAMAGE as error:
            self.note(error)
            return None

    def number(self, key: Key) -> int:
        return value if isinstance(value := self.value(key), int) else 0

    def time(self, key: Key) -> datetime | None:
        return value if isinstance(value := self.value(key), datetime) else None

    def data(self, key: Key) -> bytes:
        return value if isinstance(value := self.value(key), bytes) else b""

    def text(self, key: Key) -> str:
        return self.decoded(self.value(key))

    def decoded(self, value: Any) -> str:
        if isinstance(value, list):
            return ", ".join(map(self.decoded, value))
        if isinstance(value, bytes):
            value = decode(value.rstrip(b"\0"), self.charset)
        return value.rstrip("\0") if isinstance(value, str) else ""

    @cached_property
    def charset(self) -> str:
        """Of its 8-bit strings: as it states, else as its writer's language or its travel on the internet suggests."""
        page, locale = self.number(Tag.CODE_PAGE), self.number(Tag.LOCALE)
        if page in (0, 1200) and locale:
            page = _BY_LANGUAGE.get(locale) or _BY_LANGUAGE.get(locale & 0x3FF, 1252)
        if page in (0, 1200):
            page = _BY_INTERNET.get(self.number(Tag.INTERNET_CODE_PAGE), 0)
        return charset_of(page) if page else self.owner.charset if self.owner else "utf-8"

    def body(self, key: Key) -> str:
        """A body keeps the script that it was written in, whatever the language of the Outlook that saved it."""
        value, page = self.value(key), _BY_INTERNET.get(self.number(Tag.INTERNET_CODE_PAGE))
        if page and isinstance(value, bytes) and self.charset == "cp1252":
            value = decode(value, charset_of(page))
        return self.decoded(value)


def charset_of(code_page: int) -> str:
    return _CHARSETS.get(code_page, f"cp{code_page}")


def exception_of(error: Exception) -> str:
    return str(error if isinstance(error, Unreadable) else Unreadable(Reason.CORRUPT, f"it is damaged ({error})"))


def value_of(kind: int, data: bytes) -> Any:
    """An 8-bit string stays as bytes, since its code page is another property."""
    if kind == STRING:
        return data.decode("utf-16-le", "replace")
    if kind in (INT16, INT32, BOOLEAN):
        return int.from_bytes(data[: WIDTHS[kind]], "little")
    if kind == TIME:
        seconds = int.from_bytes(data[:8], "little") // 10**7
        # Outlook writes the years 1601 and 4501 for "none".
        return datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds) if 10**9 < seconds < 9 * 10**10 else None
    return data if kind in (STRING8, BINARY, OBJECT) else None


def named_key(guid: bytes, number: int) -> int:
    return int.from_bytes(guid[:4], "little") << 16 | number


def named_tags(guids: bytes, entries: bytes, strings: bytes) -> dict[Key, int]:
    """The tag that this file gives each named property (MS-PST 2.4.7, MS-OXMSG 2.2.3)."""
    tags: dict[Key, int] = {}
    for name, where, index in struct.iter_unpack("<IHH", entries[: len(entries) // 8 * 8]):
        if where & 1:
            length = min(int.from_bytes(strings[name : name + 4], "little"), 256)
            tags[strings[name + 4 : name + 4 + length].decode("utf-16-le", "replace")] = 0x8000 + index
        elif (start := 16 * ((where >> 1) - 3)) >= 0:
            tags[named_key(guids[start : start + 4], name)] = 0x8000 + index
    return tags


def tag_of(key: Key, names: dict[Key, int]) -> int:
    return key if isinstance(key, int) and key < 0x8000 else names.get(key, -1)
