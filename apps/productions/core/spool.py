"""A file of records that is only appended to. After a crash, it is good up to its last whole record."""

import os
import struct
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

import orjson

_HEAD = struct.Struct("<I3Q")  # The checksum, and the length of each part.


class Record(NamedTuple):
    facts: dict[str, Any]
    pdf: bytes = b""
    workbook: bytes = b""


class Spool:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path, self._file = path, path.open("ab")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[Record]:
        return (record for record, _ in self._read())

    def keep_while(self, is_sound: Callable[[Record], bool]) -> int:
        """Cuts it off at the first record that is torn or unsound, and returns how many are left."""
        count = end = 0
        for record, position in self._read():
            if not is_sound(record):
                break
            count, end = count + 1, position
        self._file.truncate(end)
        return count

    def append(self, record: Record) -> None:
        parts = (orjson.dumps(record.facts), record.pdf, record.workbook)
        self._file.writelines([_HEAD.pack(_checksum(parts), *map(len, parts)), *parts])
        self._file.flush()

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def _read(self) -> Iterator[tuple[Record, int]]:
        size = self._path.stat().st_size
        with self._path.open("rb") as file:
            while len(head := file.read(_HEAD.size)) == _HEAD.size:
                checksum, *lengths = _HEAD.unpack(head)
                if not lengths[0] or file.tell() + sum(lengths) > size:  # A power cut can leave zeros.
                    return
                facts, pdf, workbook = parts = tuple(map(file.read, lengths))
                if _checksum(parts) != checksum:
                    return
                yield Record(orjson.loads(facts), pdf, workbook), file.tell()


def _checksum(parts: tuple[bytes, ...]) -> int:
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    return checksum
