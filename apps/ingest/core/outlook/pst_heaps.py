"""The middle layer of a PST or OST file: a node's data as a list of properties or a table of them (MS-PST 2.3)."""

import struct
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

from apps.ingest.core.outlook.mapi import MULTIPLE, OBJECT, WIDTHS, Key, Properties, tag_of, value_of
from apps.ingest.core.outlook.pst_blocks import LARGE, MAX_LEVELS, Node, Store

HEAP, TREE, TABLE = 0xEC, 0xB5, 0x7C


class Heap:
    def __init__(self, store: Store, node: Node) -> None:
        self.store, self.node, self.blocks = store, node, store.blocks(node.data)
        signature, self.root = struct.unpack_from("<2xBxI", self.blocks[0])
        if signature != HEAP:
            raise ValueError("its properties are overwritten")
        self.index_bits = 19 if store.layout is LARGE else 16

    @cached_property
    def subnodes(self) -> dict[int, Node]:
        return self.store.subnodes(self.node.subnodes)

    def properties(self, names: dict[Key, int]) -> Properties:
        """Each is read when it is asked for. An object is the `Node` that holds it."""
        signature, levels, root = struct.unpack_from("<B2xBI", self._piece(self.root))
        if signature != TREE or levels > MAX_LEVELS:
            raise ValueError("its properties are overwritten")
        records = {tag: (kind, cell) for tag, kind, cell in self._records(root, levels, set())}
        return partial(self._value, records, names, 4)

    def rows(self) -> Iterator[Properties]:
        header = self._piece(self.root)
        signature, count, present_at, width, matrix = struct.unpack_from("<BB4xHH4xI", header)
        if signature != TABLE:
            raise ValueError("a table is overwritten")
        columns = list(struct.iter_unpack("<HHHBB", header[22 : 22 + 8 * count]))
        for block in self._blocks(matrix):
            for start in range(0, len(block) - width + 1, width):
                row = block[start : start + width]
                cells = {
                    tag: (kind, row[at : at + size])
                    for kind, tag, at, size, bit in columns
                    if row[present_at + bit // 8] & 0x80 >> bit % 8
                }
                yield partial(self._value, cells, {}, 8)

    def _records(self, piece: int, level: int, seen: set[int]) -> Iterator[tuple[Any, ...]]:
        if piece in seen:
            raise ValueError("its properties run in a circle")
        seen.add(piece)
        if not level:
            yield from struct.iter_unpack("<HH4s", self._piece(piece))
            return
        for _, inner in struct.iter_unpack("<HI", self._piece(piece)):
            yield from self._records(inner, level - 1, seen)

    def _value(self, cells: dict[int, tuple[int, bytes]], names: dict[Key, int], cell_size: int, key: Key) -> Any:
        if not (found := cells.get(tag_of(key, names))):
            return None
        kind, data = found
        if WIDTHS.get(kind, 16) > cell_size:
            data = b"".join(self._blocks(int.from_bytes(data, "little")))
        if kind == OBJECT:
            return self.subnodes[struct.unpack_from("<I", data)[0]]
        if kind & MULTIPLE and kind ^ MULTIPLE not in WIDTHS and data:
            starts = struct.unpack_from(f"<{struct.unpack_from('<I', data)[0]}I", data, 4)
            return [value_of(kind ^ MULTIPLE, data[start:end]) for start, end in pairwise([*sorted(starts), None])]
        return value_of(kind, data)

    def _blocks(self, place: int) -> list[bytes]:
        return self.store.blocks(self.subnodes[place].data) if place & 0x1F else [self._piece(place)]

    def _piece(self, place: int) -> bytes:
        if not place:
            return b""
        block, index = self.blocks[place >> self.index_bits], (place & (1 << self.index_bits) - 1) >> 5
        [directory] = struct.unpack_from("<H", block)
        start, end = struct.unpack_from("<HH", block, directory + 2 + 2 * index)
        return block[start:end]
