"""winmail.dat, in which Outlook wraps a message's formatting and attachments (MS-OXTNEF).

tnefparse is not used: it drops the zeros that end a file such as a .docx, and passes over damage in silence.
"""

import struct
from datetime import UTC, datetime
from typing import Any

from apps.ingest.core.limits import check_depth
from apps.ingest.core.outlook.mapi import DAMAGE, MULTIPLE, OBJECT, WIDTHS, Item, Key, Tag, named_key, value_of
from apps.ingest.core.outlook.mime import SENDER

SIGNATURE = b"\x78\x9f\x3e\x22"
FROM, SENT, CODE_PAGE, NEXT_ATTACHMENT, RECIPIENTS = 0x8000, 0x8005, 0x9007, 0x9002, 0x9004
PROPERTY_LISTS = (0x9003, 0x9005)
ATTRIBUTES = {
    0x8004: Tag.SUBJECT,
    0x8008: Tag.MESSAGE_CLASS,
    0x800C: Tag.BODY,
    0x800F: Tag.DATA,
    0x8010: Tag.SHORT_FILE_NAME,
}
GUID = 0x48


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, size: int, padded_to: int = 1) -> bytes:
        piece = self.data[self.at : self.at + size]
        if len(piece) < size:
            raise ValueError("it is cut short")
        self.at += size + -size % padded_to
        return piece

    def number(self, size: int = 4) -> int:
        return int.from_bytes(self.take(size), "little")


def read_tnef(data: bytes, depth: int = 0) -> Item:
    check_depth(depth)
    own: dict[Key, Any] = {}
    message = Item(own.get)
    current, found, cursor = message, own, _Cursor(data[6:])
    try:
        while cursor.at + 9 <= len(cursor.data):
            level, name, _, size = struct.unpack("<BHHI", cursor.take(9))
            value = cursor.take(size)
            cursor.at += 2  # A checksum.
            if name == NEXT_ATTACHMENT:
                found = {}
                message.attachments.append(current := Item(found.get, message))
            item, properties = (current, found) if level == 2 else (message, own)
            try:
                _attribute(item, properties, name, value, depth)
            except DAMAGE as error:
                item.note(error)
    except ValueError as error:
        (message if Tag.DATA in found else current).note(error)
    return message


def _attribute(item: Item, properties: dict[Key, Any], name: int, value: bytes, depth: int) -> None:
    cursor = _Cursor(value)
    if name in ATTRIBUTES:
        properties.setdefault(ATTRIBUTES[name], value)
    elif name == CODE_PAGE:
        properties.setdefault(Tag.CODE_PAGE, cursor.number())
    elif name == SENT and any(value):
        properties.setdefault(Tag.SUBMITTED, datetime(*struct.unpack_from("<6H", value)).replace(tzinfo=UTC))  # noqa: DTZ001
    elif name == FROM:
        *_, name_size, address_size = struct.unpack("<4H", cursor.take(8))
        properties.setdefault(SENDER[0], cursor.take(name_size))
        properties.setdefault(SENDER[2], cursor.take(address_size).partition(b":")[2])
    elif name == RECIPIENTS:
        for _ in range(cursor.number()):
            row: dict[Key, Any] = {}
            item.recipients.append(recipient := Item(row.get, item))
            _read_properties(cursor, recipient, row, depth)
    elif name in PROPERTY_LISTS:
        _read_properties(cursor, item, properties, depth)


def _read_properties(cursor: _Cursor, item: Item, properties: dict[Key, Any], depth: int) -> None:
    for _ in range(cursor.number()):
        kind, tag = cursor.number(2), cursor.number(2)
        key: Key = tag
        if tag >= 0x8000:
            guid, is_string, number = cursor.take(16), cursor.number(), cursor.number()
            key = cursor.take(number, 4).decode("utf-16-le").rstrip("\0") if is_string else named_key(guid, number)
        single = kind & ~MULTIPLE
        width = 16 if single == GUID else WIDTHS.get(single)
        count = cursor.number() if kind & MULTIPLE or not width else 1
        values = [value_of(single, cursor.take(width or cursor.number(), 4)) for _ in range(count)]
        if kind & MULTIPLE:
            properties[key] = values
        elif values and kind == OBJECT:
            properties[key] = held = values[0][16:]  # After the id of its interface.
            if held.startswith(SIGNATURE):
                del properties[key]
                item.embedded = read_tnef(held, depth + 1)
        elif values:
            properties[key] = values[0]
