"""Reading a matter's features. docs/ranking.md describes the files."""

from collections import Counter
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from apps.modeling.core import weighting
from apps.modeling.core.arrays import MANIFEST, DamagedFeatures, Manifest, check_arrays, map_array
from apps.modeling.core.counting import BLOCKS, MOST, WORDS, Source
from apps.modeling.core.preparation import Preparation
from apps.modeling.core.text.tokeniser import Tokeniser
from apps.modeling.core.vocabulary import UNKNOWN, Vocabulary, hash_spellings, spell

__all__ = ["DamagedFeatures", "Features", "Source", "open_features"]


class Features:
    """One version of the term counts of documents 0 to `count`, exclusive. It never changes.

    Rows are stored in the order written. A document whose text changed has several, and the last one holds.
    Under every weighting, an entry's weight is `tf[counts[entry]] * idf[columns[entry]] * scales[block]`.
    """

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.manifest = manifest
        self.count, self.version, self.lineage = manifest.count, manifest.version, manifest.lineage
        self.folder = folder
        self.preparation = Preparation.of(manifest.preparation)
        self.tf = weighting.TABLES[self.preparation.weighting]
        arrays = {name: map_array(folder, manifest, name) for name in manifest.files}
        self.numbers = arrays.pop("numbers")
        self.block_ends = arrays.pop("block_ends")
        self.columns = arrays.pop("columns")
        self.occurrences = arrays.pop("counts")
        self.counts = arrays.pop("levels", self.occurrences)  # Places in `tf`: the occurrences, but for BM25.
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

    @cached_property
    def tokeniser(self) -> Tokeniser:
        return Tokeniser(self.preparation, self.manifest.passages)

    def terms_of(self, text: str) -> list[str]:
        """Every term of a text, as a document's words are counted."""
        return self.tokeniser.terms(text)

    def row_of(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """The columns of the text's terms that some document has, and their weights, of length 1 in all."""
        counted = Counter(self.terms_of(text))
        columns = self.vocabulary.find(hash_spellings(spell(list(counted))))
        known = columns != UNKNOWN
        counts = np.fromiter(counted.values(), int).clip(max=MOST)
        if self.preparation.weighting == weighting.BM25:
            counts = weighting.levels(counts, counts.sum() / self.manifest.mean_lengths[WORDS])
        weights = self.tf[counts[known]] * self.idf[columns[known]]
        return columns[known], weights * weighting.scales(np.array([len(weights)]), weights)

    def block(self, number: int, block: int) -> tuple[np.ndarray, np.ndarray]:
        """The columns, and the places in `tf`, in one block of a document."""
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
