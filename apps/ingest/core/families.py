"""One file read into a family: its own document first, then each attachment followed by what that holds."""

import hashlib
from dataclasses import dataclass
from pathlib import PurePosixPath

from apps.documents.core.content import Content, storable
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File, container_of, unpack
from apps.ingest.core.limits import Allowance, Reason, Unreadable, check_depth
from apps.ingest.core.readers.reading import Reading
from apps.ingest.core.readers.registry import reader_of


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


def read_family(file: File, aids: Aids) -> Family:
    members: list[Relative] = []
    allowance = Allowance(file.blob.size if file.blob else 0)

    def add(file: File, parent: int | None, path: str, depth: int) -> str:
        reading = _read(file, depth, allowance, aids)
        reading.content.name = PurePosixPath(file.path).name
        reading.content.make_storable()
        index = len(members)
        members.append(Relative(reading.content, parent, storable(path), file.blob if depth else None))
        essence = reading.essence or [file.blob.sha256 if file.blob else file.exception]
        for inner in reading.embedded:
            essence += [inner.path, add(inner, index, f"{path}/{inner.path}", depth + 1)]
        return digest(*essence).hex()

    fingerprint = bytes.fromhex(add(file, None, "", 0))[:16]
    # Files of which nothing is known, or which hold nothing, are not copies of one another.
    return Family(members, fingerprint if file.blob and file.blob.size else None)


def _read(file: File, depth: int, allowance: Allowance, aids: Aids) -> Reading:
    if file.blob is None or file.exception:
        return Reading(Content("archive" if file.blob else "unknown", exception=file.exception))
    if container := container_of(file.blob):
        reading = Reading(Content("archive"))
        try:
            check_depth(depth)
            for inner in unpack(container, file.blob, file.path, allowance, aids):
                reading.embedded.append(inner)
        except Unreadable as error:
            reading.content.exception = str(error)
        return reading
    reader = reader_of(file.blob)
    try:
        check_depth(depth)
        return reader.read(file.blob, aids)
    except Unreadable as error:
        failure = error
    except RecursionError:
        failure = Unreadable(Reason.OVER_A_LIMIT, "its parts are nested too deeply")
    except Exception as error:  # A parser can fail on hostile input in any way at all, and that must stop nothing.
        failure = Unreadable(Reason.CORRUPT, f"{type(error).__name__}: {error}")
    return Reading(Content(reader.kind, exception=str(failure)))
