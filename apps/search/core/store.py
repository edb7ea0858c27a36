"""The index on disk: segment files, and a manifest that names those in force. It has one writer at a time."""

import json
import uuid
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path

from apps.documents.core.disk import durable_file
from apps.matters.errors import Damaged
from apps.search.core.index import Index
from apps.search.core.segments import Segment

FORMAT = 1  # Raise it when the files or the words change: an index of another format is rebuilt.
MANIFEST = "manifest.json"


class DamagedIndex(Damaged):
    """The index is derived, so the cure is to make it again."""


@dataclass(frozen=True)
class Stored:
    file: str
    size: int
    lengths: dict[str, int]


@dataclass
class Manifest:
    format: int = FORMAT
    # Oldest first. Where several have a document, the last holds.
    segments: list[Stored] = field(default_factory=list)
    # These only add labels to documents, such as a custodian found in a later load.
    additions: list[Stored] = field(default_factory=list)
    marks: dict[str, int] = field(default_factory=dict)  # The writer's record of how far it has come.


def read_manifest(folder: Path) -> Manifest:
    return _checked(folder, _content(folder))


def open_index(folder: Path) -> Index:
    while True:
        content = _content(folder)
        try:
            # Also when it is cached: touching the lost part of a mapped file would kill the process.
            _checked(folder, content)
            return _opened(folder, content)
        except (DamagedIndex, FileNotFoundError, ValueError) as error:
            # A writer may have published, and cleared old files away, since the manifest was read.
            if _content(folder) == content:
                raise DamagedIndex(str(error)) from error


def save_segment(folder: Path, segment: Segment) -> Stored:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{uuid.uuid4().hex}.segment"
    lengths = segment.save(path)
    return Stored(path.name, path.stat().st_size, lengths)


def publish(folder: Path, manifest: Manifest) -> None:
    draft = folder / f"{MANIFEST}.draft"
    with durable_file(draft) as file:
        file.write(json.dumps(asdict(manifest)).encode())
    draft.replace(folder / MANIFEST)
    remove_other_segments(folder, manifest)


def remove_other_segments(folder: Path, manifest: Manifest) -> None:
    kept = {stored.file for stored in (*manifest.segments, *manifest.additions)}
    for path in folder.glob("*.segment"):
        if path.name not in kept:
            path.unlink()


def _content(folder: Path) -> bytes:
    try:
        return (folder / MANIFEST).read_bytes()
    except FileNotFoundError:
        return b"{}"


def _parsed(content: bytes) -> Manifest:
    fields = json.loads(content)
    lists = {name: [Stored(**each) for each in fields.get(name, [])] for name in ("segments", "additions")}
    return Manifest(**fields | lists)


def _checked(folder: Path, content: bytes) -> Manifest:
    try:
        manifest = _parsed(content)
        whole = all((folder / each.file).stat().st_size == each.size for each in manifest.segments + manifest.additions)
    except (ValueError, TypeError, AttributeError, FileNotFoundError) as error:
        raise DamagedIndex("A file of the search index is missing or cannot be read.") from error
    if manifest.format != FORMAT or not whole:
        raise DamagedIndex("The search index is cut short, or in another format.")
    return manifest


@lru_cache(maxsize=8)
def _opened(folder: Path, content: bytes) -> Index:
    manifest = _parsed(content)
    segments, additions = (
        [Segment.load(folder / stored.file, stored.lengths) for stored in group]
        for group in (manifest.segments, manifest.additions)
    )
    return Index(segments, additions, manifest.marks)
