"""One file read into a family: its own document first, then each attachment followed by what that holds."""

import errno
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from apps.documents.core.content import Content, storable
from apps.ingest.core.aids import Aids
from apps.ingest.core.aside import set_aside
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import Container, File, container_of, is_split_part, unpack
from apps.ingest.core.limits import (
    ARCHIVE_BYTES,
    MEMBER_BYTES,
    OUT_OF_MEMORY,
    Allowance,
    OverExpanded,
    Reason,
    Unreadable,
    check_depth,
)
from apps.ingest.core.readers.reading import Reading
from apps.ingest.core.readers.registry import reader_of

HELD_BYTES = 16 << 20  # Of one family's attachments. The rest wait on disk.
SPLIT = str(Unreadable(Reason.UNSUPPORTED, "it is one part of a split archive; unpack the parts and load their files"))


@dataclass(slots=True)
class Relative:
    content: Content
    parent: int | None = None  # An index into the family.
    path: str = ""  # From the head of the family, starting with a slash.
    blob: Blob | None = None  # None on the head: whoever asked has its bytes, so they need not travel back.


@dataclass(slots=True)
class Family:
    members: list[Relative]
    fingerprint: bytes | None = None


def digest(*parts: str) -> bytes:
    """A SHA-256 in which no two lists of parts run together."""
    joined = "".join([f"{len(part)}:{part}" for part in parts])
    return hashlib.sha256(joined.encode("utf-8", "surrogatepass")).digest()


def read_family(
    file: File, aids: Aids, *, keep_head: bool = False, begin: Callable[[int, int], None] = lambda step, size: None
) -> Family:
    """`begin` is told of each file before it is read, and may raise `Unreadable` in its stead."""
    gathering = _Gathering(file, aids, keep_head, begin)
    fingerprint = bytes.fromhex(gathering.add(file, None, "", 0, False))[:16]
    # Files of which nothing is known, or which hold nothing, are not copies of one another.
    return Family(gathering.members, fingerprint if file.blob and file.blob.size else None)


def _is_split(name: str, blob: Blob, read: Content) -> bool:
    """A part looks damaged or unknown or, if the archive was not compressed, like text."""
    doubtful = read.kind == "text" or read.exception.startswith((Reason.CORRUPT, Reason.UNSUPPORTED))
    return doubtful and is_split_part(name, blob)


class _Gathering:
    def __init__(self, file: File, aids: Aids, keep_head: bool, begin: Callable[[int, int], None]) -> None:
        self.members: list[Relative] = []
        self._aids, self._keep_head, self._begin = aids, keep_head, begin
        self._allowance = Allowance(file.blob.size if file.blob else 0)
        self._steps = self._held = 0

    def add(self, file: File, parent: int | None, path: str, depth: int, packed: bool) -> str:
        """Returns the digest of all that it added. `packed` says that some ancestor could have compressed the file."""
        index, left = len(self.members), self._allowance.left
        reading = Reading(Content("archive"))
        try:
            reading = self._read(file, depth)
            if file.blob and _is_split(file.path, file.blob, reading.content):
                reading.content.kind, reading.content.exception = "archive", SPLIT
            self._append(file, reading.content, parent, path)
            packs = reading.content.kind != "email"
            if packs and reading.content.kind != "archive":
                self._allowance.spend(sum(MEMBER_BYTES + inner.blob.size for inner in reading.embedded if inner.blob))
            essence = reading.essence or [file.blob.sha256 if file.blob else file.exception]
            if reading.content.set_aside:
                essence.append("set aside")
            for inner in reading.embedded:
                inner_path = f"{path}/{inner.path}"
                essence += [inner.path, self.add(self._kept(inner), index, inner_path, depth + 1, packed or packs)]
        except OverExpanded as error:
            if packed:
                raise
            # The outermost part of a bomb is its one exception, and its neighbours are not made to pay.
            for member in self.members[index + 1 :]:
                if member.blob:
                    member.blob.discard()
            del self.members[index:]
            self._allowance.left, reading.content.exception = left, str(error)
            self._append(file, reading.content, parent, path)
            essence = [file.blob.sha256 if file.blob else "", str(error)]
        return digest(*essence).hex()

    def _append(self, file: File, content: Content, parent: int | None, path: str) -> None:
        content.name = PurePosixPath(file.path).name
        content.make_storable()
        blob = None if parent is None else file.blob
        if blob:
            _ = blob.sha256, blob.md5  # Worked out here, to spare the one process that commits.
        self.members.append(Relative(content, parent, storable(path), blob))

    def _kept(self, file: File) -> File:
        if file.blob and isinstance(file.blob.held, bytes) and self._held + file.blob.size > HELD_BYTES:
            return file._replace(blob=file.blob.spilled(self._aids.scratch))
        return file

    def _read(self, file: File, depth: int) -> Reading:
        blob, step, kind = file.blob, self._steps, "unknown"
        self._steps += 2
        if blob is None or file.exception:
            return Reading(Content("archive" if blob else "unknown", exception=file.exception))
        if isinstance(blob.held, bytes):
            self._held += blob.size
        try:
            self._begin(step, blob.size)
        except Unreadable as error:
            return Reading(Content(self._kind_at_a_glance(blob, step + 1), exception=str(error)))
        try:
            if (depth or not self._keep_head) and (content := set_aside(file, blob)):
                return Reading(content)
            if container := container_of(blob):
                return self._unpacked(container, blob, file.path, depth)
            reader = reader_of(blob)
            kind = reader.kind
            check_depth(depth)
            return reader.read(blob, self._aids)
        except OverExpanded:
            raise
        except Unreadable as error:
            failure = error
        except MemoryError:
            failure = OUT_OF_MEMORY
        except RecursionError:
            failure = Unreadable(Reason.OVER_A_LIMIT, "its parts are nested too deeply")
        except Exception as error:  # A parser can fail on hostile input in any way at all, and that must stop nothing.
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise  # A full disk is not the file's fault.
            failure = Unreadable(Reason.CORRUPT, f"{type(error).__name__}: {error}")
        return Reading(Content(kind, exception=str(failure)))

    def _unpacked(self, container: Container, blob: Blob, name: str, depth: int) -> Reading:
        reading, held = Reading(Content("archive")), 0
        self._allowance.spend(ARCHIVE_BYTES)
        try:
            check_depth(depth)
            for inner in unpack(container, blob, name, self._allowance, self._aids):
                held += inner.blob.size if inner.blob else 0
                spill = inner.blob and held > HELD_BYTES and inner.blob.spilled(self._aids.scratch)
                reading.embedded.append(inner._replace(blob=spill) if spill else inner)
        except OverExpanded:
            raise
        except Unreadable as error:
            reading.content.exception = str(error)
        return reading

    def _kind_at_a_glance(self, blob: Blob, step: int) -> str:
        """Of a file that defeated its reader. It may defeat this too, which is therefore a step of its own."""
        try:
            self._begin(step, blob.size)
            return reader_of(blob).kind
        except Exception:
            return "unknown"
