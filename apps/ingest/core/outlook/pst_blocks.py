"""The lowest layer of a PST or OST file: two B-trees, which lead to nodes and their blocks (MS-PST 2.2).

libpff is not used: its Python binding cannot open a message inside a message.
"""

import os
import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import BinaryIO, NamedTuple

from apps.ingest.core.limits import Reason, Unreadable

NODES, BLOCKS = 0x81, 0x80
PLAIN, PERMUTED, CYCLIC = 0, 1, 2
MAX_LEVELS = 8
# The substitutions with which Outlook obscures data (MS-PST 5.1). They need no key; a PST's password guards nothing.
SCRAMBLE = bytes.fromhex(
    "41361362a8216ebbf416cc047f64e85d1ef2cb2a74c55e35d295479e962d9a884c7d843fdbac31b6485ff6c4d8398be7233b388e"
    "c8c1df25b120a546604e9cfbaad35651457c550007c92b9d859b09a08fadb30f63ab894bd7a7155a716642bf264a6b98faea7753"
    "b270052cfd593a867ece06eb827857c78d43afb41cd45bcde2e9274fc3087280cfb0eff5286dbe304d3492d50e3c2232e5e4f99f"
    "c2d10a8112e1ee918376e397e6618a1779a4b7dc907a5c8c02a6ca69de501a1193b9528758fced1d37491b6ae0293399bd6cd994"
    "f340546ff0c673b8d63e6518441fdd6710f10c19ecae03a1147ba90bfff8a3c0a201f72ebc2468750dfeba2fb5d0da3d"
)
MIRROR = bytes.fromhex(
    "14530f56b3c87a9ceb65481716159f02cc547c83000d0c0ba262a876dbd9edc7c5a4dcac8574d6d0a79bae9a967166c36399b8dd"
    "73928e847da55ed15d93b1575150808952944f4e0a6bbc8d7f6e47464140440111cb033ff7f4e1a98f3c3af9fbf0193082092ec9"
    "9da08649ee6f4d6dc42d813425871b88aafc06a11238fd4c4272641337246a757743ffe6b44b365ce4d8353d45b92cecb7312b29"
    "0768a30e697b189e2139be281a5b78f523ca2ab0af3efe048ce7e5983295d3f64ae8a6eae9f3d52f7020f21f0567ad5510cecde3"
    "273bdabad7c226d4911dd21c2233f8faf15aefcf90b68bb5bdc0bf08971e6ce261e0c6c159abbb58de5fdf60797eb28a"
)
UNSCRAMBLE = bytes(map(SCRAMBLE.index, range(256)))


class Layout(NamedTuple):
    word: str  # The `struct` code of an id or an offset.
    roots: struct.Struct  # From the header: where the two trees start, and how data is obscured.
    page: int
    counts: struct.Struct  # From a page: the number and size of its entries, its level, its type and its CRC.
    checked: int  # The bytes of a page that its CRC covers.
    alignment: int
    trailer: struct.Struct  # From the end of a block: its CRC.


ANSI = Layout("I", struct.Struct("<188xI4xI261xB"), 512, struct.Struct("<496xBxBBB7xI"), 500, 64, struct.Struct("<8xI"))
UNICODE = Layout(
    "Q", struct.Struct("<224xQ8xQ265xB"), 512, struct.Struct("<488xBxBB4xB3xI"), 496, 64, struct.Struct("<4xI8x")
)
# Outlook 2013 and later write an OST with larger pages and compressed blocks, as the libpff project documents.
LARGE = Layout("Q", UNICODE.roots, 4096, struct.Struct("<4056xH2xBB10xB3xI"), 4072, 512, struct.Struct("<4xI16x"))


class Node(NamedTuple):
    id: int
    data: int
    subnodes: int
    parent: int = 0


class Page(NamedTuple):
    level: int
    keys: list[int]
    entries: list[tuple[int, ...]]


class Store:
    """Raises `ValueError`, `struct.error` or `zlib.error` on damage. Its memory does not grow with the file."""

    def __init__(self, file: BinaryIO) -> None:
        self.file, self.size = file, file.seek(0, os.SEEK_END)
        header = self._read(0, 514)
        version = header[10]
        self.layout = ANSI if version < 20 else LARGE if version == 36 else UNICODE
        nodes, blocks, self.method = self.layout.roots.unpack_from(header)
        if self.method > CYCLIC:
            raise Unreadable(Reason.ENCRYPTED, "the mailbox is encrypted with Windows Information Protection")
        self.roots = {NODES: nodes, BLOCKS: blocks}
        self.word = struct.calcsize(self.layout.word)
        self._page = lru_cache(1024)(self._read_page)
        self.allow(0)

    def allow(self, size: int) -> None:
        """Blocks can be shared, so a small file could otherwise hold an item of any size."""
        self.allowed = self.left = size

    def nodes(self) -> Iterator[Node | ValueError]:
        """In the order of their ids. An error stands for a page of them that cannot be read."""
        last = -1
        pending = [(self.roots[NODES], MAX_LEVELS)]
        pages = self.size // self.layout.page
        while pending:
            offset, above = pending.pop()
            if (pages := pages - 1) < 0:
                raise ValueError("its index runs in a circle")
            try:
                page = self._page(offset, NODES)
                if page.level >= above or (page.keys and not page.level and page.keys[0] <= last):
                    raise ValueError("a page of its index is out of place")
            except ValueError as error:
                if offset == self.roots[NODES]:
                    raise
                yield error
                continue
            if page.level:
                pending += [(entry[2], page.level) for entry in reversed(page.entries)]
            elif page.keys:
                last = page.keys[-1]
                yield from (Node(key, *entry[1:]) for key, entry in zip(page.keys, page.entries, strict=True))

    def node(self, number: int) -> Node:
        return Node(number, *self._find(NODES, number)[1:])

    def blocks(self, block: int, above: int = 3) -> list[bytes]:
        """A node's data, which is one block or a tree of them."""
        if not block & 2:
            return [self._block(block)] if block else []
        data = self._block(block)
        kind, level, count, size = struct.unpack_from("<BBHI", data)
        if kind != 1 or level >= above:
            raise ValueError("a list of blocks is out of place")
        self._check_room(size)  # Before any is read, so that room is left for the rest of the item.
        inner = struct.unpack_from(f"<{count}{self.layout.word}", data, 8)
        return [piece for each in inner for piece in self.blocks(each, level)]

    def subnodes(self, block: int, above: int = 2) -> dict[int, Node]:
        if not block:
            return {}
        data = self._block(block)
        kind, level, count = struct.unpack_from("<BBH", data)
        if kind != 2 or level >= above:
            raise ValueError("a list of parts is out of place")
        entry = struct.Struct(f"<I{self.word - 4}x{1 if level else 2}{self.layout.word}")
        entries = [entry.unpack_from(data, self.word + index * entry.size) for index in range(count)]
        if level:
            return {number: node for _, inner in entries for number, node in self.subnodes(inner, level).items()}
        return {each[0]: Node(*each) for each in entries}

    def _block(self, block: int) -> bytes:
        _, offset, size, inflated = self._find(BLOCKS, block & ~1)
        compressed = self.layout is LARGE and inflated > size
        self._check_room(cost := max(inflated if compressed else size, 1024))
        self.left -= cost
        trailer = self.layout.trailer
        stored = self._read(offset, size + trailer.size + -(size + trailer.size) % self.layout.alignment)
        data = stored[:size]
        _check(data, *trailer.unpack_from(stored, len(stored) - trailer.size))
        if compressed:
            data = zlib.decompressobj().decompress(data, inflated)
        if block & 2 or self.method == PLAIN:
            return data
        return data.translate(UNSCRAMBLE) if self.method == PERMUTED else cycled(data, block)

    def _check_room(self, size: int) -> None:
        if size > self.left:
            raise Unreadable(Reason.OVER_A_LIMIT, f"the item, with its attachments, is over {self.allowed >> 20} MB")

    def _find(self, tree: int, key: int) -> tuple[int, ...]:
        offset = self.roots[tree]
        for _ in range(MAX_LEVELS):
            page = self._page(offset, tree)
            index = bisect_right(page.keys, key) - 1
            if index < 0 or (not page.level and page.keys[index] != key):
                break
            if not page.level:
                return page.entries[index]
            offset = page.entries[index][2]
        raise ValueError("a part of it is missing from the index")

    def _read_page(self, offset: int, tree: int) -> Page:
        data, word = self._read(offset, self.layout.page), self.layout.word
        count, size, level, kind, crc = self.layout.counts.unpack_from(data)
        entry = struct.Struct(f"<3{word}" if level else f"<3{word}I" if tree == NODES else f"<2{word}HH")
        if kind != tree or size < entry.size or count * size > self.layout.checked:
            raise ValueError("a page of its index is overwritten")
        _check(data[: self.layout.checked], crc)
        entries = [entry.unpack_from(data, index * size) for index in range(count)]
        mask = 0xFFFFFFFF if tree == NODES else ~1
        return Page(level, [each[0] & mask for each in entries], entries)

    def _read(self, offset: int, size: int) -> bytes:
        if offset + size > self.size:
            raise ValueError("the file is cut short")
        self.file.seek(offset)
        return self.file.read(size)


def checksum(data: bytes) -> int:
    return zlib.crc32(data, 0xFFFFFFFF) ^ 0xFFFFFFFF


def cycled(data: bytes, block: int) -> bytes:
    """Outlook's "high encryption", which is its own inverse (MS-PST 5.2)."""
    import numpy as np

    scramble, mirror, unscramble = (np.frombuffer(table, np.uint8) for table in (SCRAMBLE, MIRROR, UNSCRAMBLE))
    salt = np.arange(len(data)) + ((block ^ block >> 16) & 0xFFFF)
    low, high = salt.astype(np.uint8), (salt >> 8).astype(np.uint8)
    return (unscramble[mirror[scramble[np.frombuffer(data, np.uint8) + low] + high] - high] - low).tobytes()


def _check(data: bytes, crc: int) -> None:
    if crc and crc != checksum(data):
        raise ValueError("a checksum does not match")
