"""An Outlook .msg file: a compound file with a stream for each property (MS-OXMSG)."""

import io
import struct
from functools import partial
from typing import Any

from olefile import STGTY_STORAGE, OleFileIO

from apps.ingest.core.limits import Reason, Unreadable, check_depth
from apps.ingest.core.outlook.mapi import (
    DAMAGE,
    MULTIPLE,
    OBJECT,
    WIDTHS,
    Item,
    Key,
    Tag,
    named_tags,
    tag_of,
    value_of,
)
from apps.ingest.core.readers.office.compound import stream, tree_of, write_compound

FIXED, NAMES, VALUE = "__properties_version1.0", "__nameid_version1.0", "__substg1.0_"
# The bytes before the first fixed-size property.
TOP_HEADER, EMBEDDED_HEADER, ROW_HEADER = 32, 24, 8


def read_msg(data: bytes) -> Item:
    return _Msg(data).message


class _Msg:
    def __init__(self, data: bytes) -> None:
        self.file = OleFileIO(io.BytesIO(data))
        self.left = 4 * len(data)  # Streams can share sectors, so a small file could otherwise hold any amount.
        self.names: dict[Key, int] = {}
        if NAMES in self.file.root.kids_dict:
            names = self._item([NAMES], self.file.root.kids_dict[NAMES], ROW_HEADER, None)
            self.names = named_tags(*(names.data(tag) for tag in (2, 3, 4)))
        self.message = self._message([], self.file.root, None)

    def _message(self, path: list[str], storage: Any, owner: Item | None) -> Item:
        check_depth(len(path) // 2)
        message = self._item(path, storage, EMBEDDED_HEADER if path else TOP_HEADER, owner)
        for name, inner in sorted(storage.kids_dict.items()):
            if name.startswith("__recip_version1.0_"):
                message.recipients.append(self._item([*path, name], inner, ROW_HEADER, message))
            elif name.startswith("__attach_version1.0_"):
                message.attachments.append(self._attachment([*path, name], inner, message))
        return message

    def _attachment(self, path: list[str], storage: Any, message: Item) -> Item:
        attachment = self._item(path, storage, ROW_HEADER, message)
        name = f"{VALUE}{Tag.DATA:04x}{OBJECT:04x}"
        try:
            if (held := storage.kids_dict.get(name)) and FIXED in held.kids_dict:
                attachment.embedded = self._message([*path, name], held, message)
            elif held:
                data, properties = write_compound(tree_of(self.file, *path, name)), attachment.properties
                attachment.properties = lambda key: data if key == Tag.DATA else properties(key)
        except DAMAGE as error:
            attachment.note(error)
        return attachment

    def _item(self, path: list[str], storage: Any, header: int, owner: Item | None) -> Item:
        fixed: dict[int, Any] = {}
        streams: dict[str, list[str]] = {}
        for name, entry in sorted(storage.kids_dict.items()):
            if name.startswith(VALUE) and entry.entry_type != STGTY_STORAGE:
                streams.setdefault(name[12:16], []).append(name)
        item = Item(partial(self._value, path, fixed, streams), owner)
        try:
            records = self._stream([*path, FIXED])[header:] if FIXED in storage.kids_dict else b""
            for kind, tag, value in struct.iter_unpack("<HH4x8s", records[: len(records) // 16 * 16]):
                if kind in WIDTHS:
                    fixed[tag] = value_of(kind, value)
        except DAMAGE as error:
            item.note(error)
        return item

    def _value(self, path: list[str], fixed: dict[int, Any], streams: dict[str, list[str]], key: Key) -> Any:
        tag = tag_of(key, self.names)
        if not (names := streams.get(f"{tag:04x}")):
            return fixed.get(tag)
        kind = int(names[-1][16:20], 16)
        if kind & MULTIPLE:
            return [value_of(kind ^ MULTIPLE, self._stream([*path, name])) for name in names if "-" in name]
        return value_of(kind, self._stream([*path, names[-1]]))

    def _stream(self, path: list[str]) -> bytes:
        size = self.file.get_size(path)
        if size > self.left:
            raise Unreadable(Reason.CORRUPT, "it is cut short")
        self.left -= size
        return stream(self.file, *path)
