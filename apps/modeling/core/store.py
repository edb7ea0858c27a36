"""Reading a matter's features. docs/ranking.md describes the files."""

from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from apps.modeling.core.arrays import MANIFEST, TYPES, DamagedFeatures, Manifest, check_arrays, map_array
from apps.modeling.core.counting import BLOCKS, Source
from apps.modeling.core.vocabulary import Vocabulary

__all__ = ["DamagedFeatures", "Features", "Source", "open_features"]


class Features:
    """One version of the term counts of documents 0 to `count`, exclusive. It never changes.

    Rows are stored in the order written. A document whose text changed has several, and the last one holds.
    """

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.manifest = manifest
        self.count, self.version, self.lineage = manifest.count, manifest.version, manifest.lineage
        arrays = {name: map_array(folder, manifest, name) for name in TYPES}
        self.numbers = arrays.pop("numbers")
        self.block_ends = arrays.pop("block_ends")
        self.columns = arrays.pop("columns")
        self.counts = arrays.pop("counts")
        self.idf = arrays.pop("idf")
        self.scales = arrays.pop("scales")
        self.vocabulary = Vocabulary(**arrays)

    @cached_property
    def rows(self) -> np.ndarray:
        """The stored row that holds for each document."""
        if len(self.numbers) == self.count:
            return self.numbers
        rows = np.zeros(self.count, np.uint32)
        np.maximum.at(rows, self.numbers, np.arange(len(self.numbers), dtype=np.uint32))
        rows.flags.writeable = False
        return rows

    @cached_property
    def rankable(self) -> np.ndarray:
        rankable = (np.diff(self.block_ends[::BLOCKS]) > 0)[self.rows]
        rankable.flags.writeable = False
        return rankable

    def block(self, number: int, block: int) -> tuple[np.ndarray, np.ndarray]:
        """The columns and counts in one block of a document."""
        place = int(self.rows[number]) * BLOCKS + block
        start, stop = self.block_ends[place : place + 2]
        return self.columns[start:stop], self.counts[start:stop]


def open_features(folder: Path) -> Features | None:
    """The published version, or None if there is none yet."""
    while (content := _read_manifest(folder)) is not None:
        try:
            features = _mapped(folder, content)
            # Also when cached: touching the lost part of a mapped file would kill the process.
            check_arrays(folder, features.manifest)
        except DamagedFeatures:
            # A writer may have published, and cleared old files away, since the manifest was read.
            if _read_manifest(folder) == content:
                raise
        else:
            return features
    return None


def _read_manifest(folder: Path) -> bytes | None:
    try:
        return (folder / MANIFEST).read_bytes()
    except FileNotFoundError:
        return None


@lru_cache(maxsize=8)
def _mapped(folder: Path, content: bytes) -> Features:
    return Features(folder, Manifest.parse(content))
