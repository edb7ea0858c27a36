"""The folders and items of a PST or OST file (MS-PST 2.4).

Items are found in the file's index, not in their folders' lists. So a damaged folder loses none of them.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import BinaryIO, NamedTuple

from apps.ingest.core.limits import MAX_DEPTH, Reason, Unreadable, check_depth
from apps.ingest.core.outlook.mapi import DAMAGE, EMBEDDED_MESSAGE, Item, Key, Tag, exception_of, named_tags
from apps.ingest.core.outlook.mime import as_mail, stand_in
from apps.ingest.core.outlook.pst_blocks import Node, Store
from apps.ingest.core.outlook.pst_heaps import Heap

MAX_ITEM_BYTES = 350 << 20  # As mail it grows by a third, and must still be a file that can be read.
MAX_FOLDER_BYTES = 8 << 20
FOLDER, MESSAGE, ATTACHMENT = 2, 4, 5  # The low five bits of a node's id.
STORE, NAMES, ROOT, RECIPIENTS = 0x21, 0x61, 0x122, 0x692
TOP_FOLDER = 0x35E0


class Entry(NamedTuple):
    """An item, or damage that is reported in the place of one."""

    folder: str
    name: str
    node: Node | None = None
    exception: str = ""


class Mailbox:
    def __init__(self, file: BinaryIO) -> None:
        self.store = Store(file)
        self._folder = lru_cache(4096)(self._read_folder)
        self.names: dict[Key, int] = {}
        self.names_damage = ""
        self.tops = {0, ROOT}
        try:
            names = self._small_item(self.store.node(NAMES))
            self.names = named_tags(*(names.data(tag) for tag in (2, 3, 4)))
            self.names_damage = names.damage
        except DAMAGE as error:
            self.names_damage = exception_of(error)
        with suppress(*DAMAGE):  # Paths then start with "Top of Personal Folders", and nothing is lost.
            self.tops.add(int.from_bytes(self._small_item(self.store.node(STORE)).data(TOP_FOLDER)[-4:], "little"))

    def entries(self) -> Iterator[Entry]:
        for position, node in enumerate(self.store.nodes()):
            if not isinstance(node, Node):
                detail = f"part of the mailbox's index is damaged, and its items cannot be found ({node})"
                yield Entry("", f"index {position}", exception=str(Unreadable(Reason.CORRUPT, detail)))
            elif node.id & 0x1F == MESSAGE:
                yield Entry(self._path(node.parent), str(node.id), node)
            elif node.id & 0x1F == FOLDER and node.id not in self.tops and self._folder(node.id)[2]:
                detail = "the folder is damaged and its name is lost; its items are loaded"
                yield Entry(self._path(node.id), "folder", exception=str(Unreadable(Reason.CORRUPT, detail)))
        if self.names_damage:
            detail = "the mailbox's list of fields is damaged, so appointments and contacts lack some of theirs"
            yield Entry("", "fields", exception=str(Unreadable(Reason.CORRUPT, detail)))

    def native(self, entry: Entry) -> bytes:
        """Damage is told in the native itself, so it is one exception and not also the whole mailbox's."""
        place = f"{entry.name} of a mailbox of {self.store.size} bytes"
        if not entry.node:
            return stand_in(entry.exception, entry.folder, place)
        self.store.allow(MAX_ITEM_BYTES)
        try:
            return as_mail(self._message(entry.node, None, 0), entry.folder)
        except DAMAGE as error:
            return stand_in(exception_of(error), entry.folder, place)

    def _message(self, node: Node, owner: Item | None, depth: int) -> Item:
        check_depth(depth)
        heap = Heap(self.store, node)
        message = Item(heap.properties(self.names), owner)
        try:
            for number, inner in sorted(heap.subnodes.items()):
                if number & 0x1F == ATTACHMENT:
                    message.attachments.append(self._attachment(inner, message, depth))
            if (table := heap.subnodes.get(RECIPIENTS)) and table.data:
                message.recipients.extend(Item(row, message) for row in Heap(self.store, table).rows())
        except DAMAGE as error:
            message.note(error)
        return message

    def _attachment(self, node: Node, message: Item, depth: int) -> Item:
        attachment = Item(lambda key: None, message)
        try:
            properties = attachment.properties = Heap(self.store, node).properties(self.names)
            attachment.properties = lambda key: None if key == Tag.DATA else properties(key)
            held = properties(Tag.DATA)
            if isinstance(held, Node) and attachment.number(Tag.METHOD) == EMBEDDED_MESSAGE:
                attachment.embedded = self._message(held, message, depth + 1)
            else:
                data = b"".join(self.store.blocks(held.data)) if isinstance(held, Node) else held
                attachment.properties = lambda key: data if key == Tag.DATA else properties(key)
        except DAMAGE as error:
            attachment.note(error)
        return attachment

    def _path(self, folder: int) -> str:
        chain: dict[int, str] = {}
        while folder not in self.tops and folder not in chain and len(chain) < 5 * MAX_DEPTH:
            chain[folder], parent, _ = self._folder(folder)
            folder = parent
        return "/".join(reversed(chain.values()))

    def _read_folder(self, number: int) -> tuple[str, int, bool]:
        """Its name, its parent, and whether it is damaged."""
        parent, unnamed = 0, f"Folder {number}"
        try:
            node = self.store.node(number)
            parent, folder = node.parent, self._small_item(node)
        except DAMAGE:
            return unnamed, parent, True
        name = " ".join(folder.text(Tag.DISPLAY_NAME).replace("/", "∕").split())[:255]
        return name if name.strip(".") else unnamed, parent, bool(folder.damage)

    def _small_item(self, node: Node) -> Item:
        self.store.allow(MAX_FOLDER_BYTES)
        return Item(Heap(self.store, node).properties({}))
