"""A file's bytes: in memory if it is small, on disk if not."""

import hashlib
import io
import os
import tempfile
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
        with path.open("rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            return cls.of(file.readall()) if size <= MEMORY_BYTES else cls(size, path)

    def open(self) -> BinaryIO:
        return io.BytesIO(self.held) if isinstance(self.held, bytes) else self.held.open("rb")

    def head(self) -> bytes:
        """Enough to tell what kind of file it is."""
        if isinstance(self.held, bytes):
            return self.held[:HEAD_BYTES]
        with self.open() as file:
            return file.read(HEAD_BYTES)

    def read(self) -> bytes:
        if self.size > MAX_FILE_BYTES:
            raise Unreadable(Reason.OVER_A_LIMIT, f"it is larger than {MAX_FILE_BYTES >> 20} MB")
        return self.held if isinstance(self.held, bytes) else self.held.read_bytes()

    @cached_property
    def sha256(self) -> str:
        return self._digest(hashlib.sha256())

    @cached_property
    def md5(self) -> str:
        return self._digest(hashlib.md5(usedforsecurity=False))

    def _digest(self, hasher: "hashlib._Hash") -> str:
        if isinstance(self.held, bytes):
            hasher.update(self.held)
            return hasher.hexdigest()
        with self.held.open("rb") as file:
            return hashlib.file_digest(file, lambda: hasher).hexdigest()

    def spilled(self, scratch: Path) -> "Blob":
        """The same bytes, out of memory."""
        if isinstance(self.held, Path):
            return self
        with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as file:
            file.write(self.held)
        return Blob(self.size, Path(file.name), temporary=True)

    def discard(self) -> None:
        if self.temporary and isinstance(self.held, Path):
            self.held.unlink(missing_ok=True)
