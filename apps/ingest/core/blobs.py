"""A file's bytes: in memory if it is small, on disk if not."""

import hashlib
import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from apps.ingest.core.limits import MAX_FILE_BYTES, Reason, Unreadable

MEMORY_BYTES = 8 << 20
HEAD_BYTES = 16 << 10


@dataclass
class Blob:
    size: int
    held: bytes | Path
    temporary: bool = False

    @classmethod
    def of(cls, data: bytes) -> "Blob":
        return cls(len(data), data)

    @classmethod
    def at(cls, path: Path) -> "Blob":
        size = path.stat().st_size
        return cls.of(path.read_bytes()) if size <= MEMORY_BYTES else cls(size, path)

    def open(self) -> BinaryIO:
        return io.BytesIO(self.held) if isinstance(self.held, bytes) else self.held.open("rb")

    def head(self) -> bytes:
        """Enough to tell what kind of file it is."""
        with self.open() as file:
            return file.read(HEAD_BYTES)

    def read(self) -> bytes:
        if self.size > MAX_FILE_BYTES:
            raise Unreadable(Reason.OVER_A_LIMIT, f"it is larger than {MAX_FILE_BYTES >> 20} MB")
        return self.held if isinstance(self.held, bytes) else self.held.read_bytes()

    @cached_property
    def sha256(self) -> str:
        with self.open() as file:
            return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]

    def discard(self) -> None:
        if self.temporary and isinstance(self.held, Path):
            self.held.unlink(missing_ok=True)
