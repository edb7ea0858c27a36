"""A PST or OST writer for tests, after MS-PST. It leaves out what only writing needs, such as allocation maps."""

import struct
import zlib
from itertools import accumulate, count

from apps.ingest.core.outlook.pst_blocks import SCRAMBLE, checksum, cycled
from tests.ingest.outlook_files import NAMED, Item, name_map, typed

ANSI, UNICODE, OST = 14, 23, 36
ROOT, TOP = 0x122, 0x8022
BLOCK_BYTES, HEAP_VALUE_BYTES = 8176, 1000


def pst(folders, version=UNICODE, obscured=1):
    """`folders` maps a path such as "Inbox/Deals" to its items. `obscured` is 0 for plain, 1 or 2."""
    writer = _Writer(version, obscured)
    writer.add(0x21, 0, writer.properties({0x3001: "Mailbox", 0x35E0: bytes(20) + struct.pack("<I", TOP)}))
    writer.add(0x61, 0, writer.properties(name_map()))
    writer.add(ROOT, ROOT, writer.properties({0x3001: ""}))
    writer.add(TOP, ROOT, writer.properties({0x3001: "Top of Personal Folders"}))
    ids, numbers = {"": TOP}, count(0x10001)
    for path, items in folders.items():
        for folder in accumulate(path.split("/"), lambda above, name: f"{above}/{name}"):
            if folder not in ids:
                above, _, name = folder.rpartition("/")
                ids[folder] = TOP + 32 * len(ids)
                writer.add(ids[folder], ids[above], writer.properties({0x3001: name}))
        for item in items:
            writer.add(next(numbers) << 5 | 4, ids[path], writer.message(item))
    return writer.finish()


class _Writer:
    def __init__(self, version, obscured):
        self.version, self.obscured, self.word = version, obscured, "I" if version == ANSI else "Q"
        self.out, self.nodes, self.blocks, self.ids = bytearray(0x5000), [], [], count(4, 4)

    def words(self, *values):
        return struct.pack(f"<{len(values)}{self.word}", *values)

    def add(self, number, parent, node):
        self.nodes.append((number, self.words(number, *node, parent)))

    def block(self, data, internal=False):
        number, size, offset = next(self.ids) | 2 * internal, len(data), len(self.out)
        if self.obscured and not internal:
            data = data.translate(SCRAMBLE) if self.obscured == 1 else cycled(data, number)
        if self.version == OST:
            data = min(data, zlib.compress(data), key=len)
        sealed = [struct.pack("<I", checksum(data)), self.words(number)]
        trailer = struct.pack("<HH", len(data), _signature(offset, number))
        trailer += b"".join(reversed(sealed) if self.version == ANSI else sealed)
        trailer += struct.pack("<HH4x", 2, size) if self.version == OST else b""
        self.out += data + bytes(-(len(data) + len(trailer)) % (512 if self.version == OST else 64)) + trailer
        sizes = struct.pack("<HH", len(data), size if self.version == OST else 2)
        self.blocks.append((number, self.words(number, offset) + sizes + bytes(0 if self.version == ANSI else 4)))
        return number

    def data(self, data):
        blocks = [self.block(data[at : at + BLOCK_BYTES]) for at in range(0, len(data), BLOCK_BYTES)]
        if len(blocks) == 1:
            return blocks[0]
        return self.block(struct.pack("<BBHI", 1, 1, len(blocks), len(data)) + self.words(*blocks), True)

    def heap(self, client, pieces, subnodes):
        """The first piece is the heap's root."""
        ends = list(accumulate(map(len, pieces), initial=12))
        body = b"".join(pieces) + bytes(ends[-1] % 2)
        directory = struct.pack(f"<HH{len(ends)}H", len(pieces), 0, *ends)
        data = self.block(struct.pack("<HBBI4x", 12 + len(body), 0xEC, client, 0x20) + body + directory)
        header = struct.pack("<BBH", 2, 0, len(subnodes)).ljust(len(self.words(0)), b"\0")
        listed = b"".join(self.words(number, *node) for number, node in sorted(subnodes.items()))
        return data, self.block(header + listed, True) if subnodes else 0

    def cell(self, value, pieces, subnodes):
        if isinstance(value, Item):
            subnodes[0x200004] = self.message(value)
        kind, data = (0x0D, struct.pack("<II", 0x200004, 0)) if isinstance(value, Item) else typed(value)
        if kind == 0x03 or not data:
            return kind, data.ljust(4, b"\0")
        if len(data) > HEAP_VALUE_BYTES:
            subnodes[place := 0x803F + 32 * len(subnodes)] = (self.data(data), 0)
        else:
            pieces.append(data)
            place = len(pieces) << 5
        return kind, struct.pack("<I", place)

    def properties(self, properties, subnodes=None):
        pieces, subnodes = [struct.pack("<4BI", 0xB5, 2, 6, 0, 0x40), b""], subnodes or {}
        cells = {NAMED.get(key, key): self.cell(value, pieces, subnodes) for key, value in properties.items()}
        pieces[1] = b"".join(struct.pack("<HH4s", tag, *cell) for tag, cell in sorted(cells.items()))
        return self.heap(0xBC, pieces, subnodes)

    def table(self, rows):
        pieces, subnodes = [b"", struct.pack("<4BI", 0xB5, 4, 2 if self.version == ANSI else 4, 0, 0x60), b"", b""], {}
        cells = [{tag: self.cell(value, pieces, subnodes) for tag, value in row.items()} for row in rows]
        kinds = {0x67F2: 3} | {tag: kind for row in cells for tag, (kind, _) in row.items()}
        for index, row in enumerate(cells):
            present = sum(0x80 >> bit for bit, tag in enumerate(kinds) if tag in row)
            pieces[2] += struct.pack("<IH" if self.version == ANSI else "<II", rows[index][0x67F2], index)
            pieces[3] += b"".join(row.get(tag, (0, bytes(4)))[1] for tag in kinds) + bytes([present])
        width = 4 * len(kinds)
        pieces[0] = struct.pack("<BB4HIII", 0x7C, len(kinds), width, width, width, width + 1, 0x40, 0x80, 0)
        pieces[0] += b"".join(struct.pack("<HHHBB", kinds[tag], tag, 4 * at, 4, at) for at, tag in enumerate(kinds))
        return self.heap(0x7C, pieces, subnodes)

    def message(self, item):
        subnodes = {0x8025 + 32 * index: self.properties(each) for index, each in enumerate(item.attachments)}
        if subnodes:
            subnodes[0x671] = self.table([{0x67F2: number} for number in subnodes])
        if item.recipients:
            subnodes[0x692] = self.table([{0x67F2: index} | row for index, row in enumerate(item.recipients)])
        return self.properties(item.properties, subnodes)

    def tree(self, kind, entries, level=0):
        room, size = {ANSI: 496, UNICODE: 488, OST: 4056}[self.version], len(entries[0][1])
        most, pages = room // size, []
        for at in range(0, len(entries), most):
            self.out += bytes(-len(self.out) % (4096 if self.version == OST else 512))
            chosen, number, offset = entries[at : at + most], next(self.ids), len(self.out)
            form = {ANSI: "<4B", UNICODE: "<4B4x", OST: "<HHBB10x"}[self.version]
            page = b"".join(entry for _, entry in chosen).ljust(room, b"\0")
            page += struct.pack(form, len(chosen), most, size, level)
            sealed = [struct.pack("<I", checksum(page)), self.words(number)]
            self.out += page + struct.pack("<BBH", kind, kind, _signature(offset, number))
            self.out += b"".join(reversed(sealed) if self.version == ANSI else sealed) + bytes(
                8 * (self.version == OST)
            )
            pages.append((chosen[0][0], self.words(chosen[0][0], number, offset)))
        return self.words(number, offset) if len(pages) == 1 else self.tree(kind, pages, level + 1)

    def finish(self):
        roots = self.tree(0x81, sorted(self.nodes)) + self.tree(0x80, self.blocks)
        start, method = (168, 460) if self.version == ANSI else (184, 512)
        root = self.words(len(self.out), 0, 0, 0) + roots
        self.out[:16] = struct.pack(
            "<4s4x2sHHBB", b"!BDN", b"SO" if self.version == OST else b"SM", self.version, 19, 1, 1
        )
        self.out[start : start + len(root)] = root
        self.out[method : method + 2] = bytes([0x80, self.obscured])
        self.out[4:8] = struct.pack("<I", checksum(self.out[8:479]))
        if self.version != ANSI:
            self.out[524:528] = struct.pack("<I", checksum(self.out[8:524]))
        return bytes(self.out)


def _signature(offset, number):
    return ((offset ^ number) >> 16 ^ offset ^ number) & 0xFFFF
