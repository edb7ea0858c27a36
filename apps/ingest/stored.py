"""Stored natives, as files that can be read again."""

from pathlib import Path

from apps.documents.natives import stored_bytes_or_path
from apps.ingest.core.blobs import Blob
from apps.matters.models import Matter


def stored_blob(matter: Matter, sha256: str) -> Blob:
    held = stored_bytes_or_path(matter, sha256)
    return Blob(held.stat().st_size, held) if isinstance(held, Path) else Blob.of(held)
