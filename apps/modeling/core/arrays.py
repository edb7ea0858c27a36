"""Arrays on disk that only grow, and the manifest that says how much of each is published.

Published bytes never change, so readers map them without a lock, and whatever a killed writer left beyond them is
cut off by the next.
"""

import json
import mmap
import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from apps.documents.core.disk import sync
from apps.matters.errors import Damaged
from apps.modeling.core.preparation import Preparation
from apps.modeling.core.weighting import BM25

FORMAT = 1  # Raise it when the files or the terms change: features of another format are rebuilt.
MANIFEST = "manifest.json"
TYPES = {
    "numbers": "<u4",
    "block_ends": "<i8",
    "columns": "<u4",
    "counts": "u1",
    "spellings": "u1",
    "spelling_ends": "<i8",
    "hashes": "<u8",
    "sorted_hashes": "<u8",
    "sorted_columns": "<u4",
    "idf": "<f4",
    "scales": "<f4",
}
_ALL_TYPES = TYPES | {"levels": "<u2"}  # Only BM25 has levels.


class DamagedFeatures(Damaged):
    """The feature files cannot be read. They are derived, so the cure is to make them again."""


@dataclass
class Manifest:
    format: int = FORMAT
    version: int = 0
    lineage: str = field(default_factory=lambda: uuid.uuid4().hex)  # Versions of one lineage agree on columns.
    count: int = 0
    revised: int = 0  # The writer's mark of the latest change to a document that is taken in.
    weighed: int = 0  # How many rows there were when idf was last worked out.
    preparation: dict[str, Any] = field(default_factory=dict)  # The options that differ from the defaults.
    preparation_version: int = 0
    passages: list[str] = field(default_factory=list)  # The boilerplate that is removed.
    # For BM25, of each kind of block when idf was last worked out: the mean number of terms, and the mean norm.
    mean_lengths: list[float] = field(default_factory=list)
    mean_norms: list[float] = field(default_factory=list)
    # For making this version again: the count after each batch, and [rows, count, terms] at each publication since
    # idf was last worked out.
    batches: list[int] = field(default_factory=list)
    editions: list[list[int]] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    lengths: dict[str, int] = field(default_factory=dict)

    @classmethod
    def parse(cls, content: bytes) -> "Manifest":
        try:
            manifest = cls(**json.loads(content))
            arrays = _ALL_TYPES if Preparation.of(manifest.preparation).weighting == BM25 else TYPES
        except (ValueError, TypeError) as error:
            raise DamagedFeatures(f"{MANIFEST} cannot be read.") from error
        if manifest.format != FORMAT or not set(manifest.files) == set(manifest.lengths) == set(arrays):
            raise DamagedFeatures("The features are in another format.")
        return manifest


def check_arrays(folder: Path, manifest: Manifest) -> None:
    for name in manifest.files:
        _check_array(folder, manifest, name)


def map_array(folder: Path, manifest: Manifest, name: str) -> np.ndarray:
    size = _size(manifest, name)
    try:
        with (folder / manifest.files[name]).open("rb") as file:
            return np.frombuffer(
                mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ) if size else b"", _ALL_TYPES[name]
            )
    except (FileNotFoundError, ValueError) as error:
        raise DamagedFeatures(f"{manifest.files[name]} is missing or cut short.") from error


def start_array(folder: Path, manifest: Manifest, name: str) -> None:
    """Begin the array afresh, in a new file: readers may still have the old one."""
    manifest.files[name], manifest.lengths[name] = f"{name}.{uuid.uuid4().hex[:12]}", 0
    (folder / manifest.files[name]).touch()


def extend_array(folder: Path, manifest: Manifest, name: str, values: np.ndarray) -> None:
    _check_array(folder, manifest, name)  # Writing beyond a cut would fill the gap with zeros, and hide it.
    with (folder / manifest.files[name]).open("r+b") as file:
        file.seek(_size(manifest, name))
        file.write(np.ascontiguousarray(values, _ALL_TYPES[name]).data)
        file.truncate()
    manifest.lengths[name] += len(values)


def publish_arrays(folder: Path, manifest: Manifest) -> None:
    draft = folder / f"{MANIFEST}.draft"
    draft.write_text(json.dumps(asdict(manifest)))
    for path in (*(folder / file for file in manifest.files.values()), draft, folder):
        sync(path)
    draft.replace(folder / MANIFEST)
    sync(folder)
    remove_other_arrays(folder, manifest)


def remove_other_arrays(folder: Path, manifest: Manifest) -> None:
    for path in folder.glob("*"):
        if path.stem in _ALL_TYPES and path.name not in manifest.files.values():
            path.unlink()


def _check_array(folder: Path, manifest: Manifest, name: str) -> None:
    file = manifest.files[name]
    try:
        size = (folder / file).stat().st_size
    except FileNotFoundError as error:
        raise DamagedFeatures(f"{file} is missing.") from error
    if size < _size(manifest, name):
        raise DamagedFeatures(f"{file} is cut short.")


def _size(manifest: Manifest, name: str) -> int:
    return manifest.lengths[name] * np.dtype(_ALL_TYPES[name]).itemsize
