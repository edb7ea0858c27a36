"""What a reader is: a pure function from a file's bytes to what it says and the files embedded in it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from apps.documents.core.content import Content
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File


@dataclass(slots=True)
class Reading:
    content: Content
    embedded: list[File] = field(default_factory=list)
    # What makes two files duplicates, if equal bytes are too much to ask. Embedded files are compared as well.
    essence: list[str] | None = None


class Reader(NamedTuple):
    kind: str
    matches: Callable[[Blob], object]  # Asked of many files of other kinds, so it looks at `head()` first.
    read: Callable[[Blob, Aids], Reading]  # Raises `Unreadable`.
