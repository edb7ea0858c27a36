"""Adding documents to a matter's features. The caller sees to it that a folder has one writer at a time."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

import numpy as np

from apps.modeling.core import weighting
from apps.modeling.core.arrays import TYPES, Manifest, extend_array, publish_arrays, start_array
from apps.modeling.core.counting import BLOCKS, Source, TermCounter
from apps.modeling.core.store import DamagedFeatures, Features, open_features
from apps.modeling.core.vocabulary import UNKNOWN, hash_spellings, spell

# Working out idf reads every row, so it waits until the rows have grown by this factor.
REWEIGH_GROWTH = 1.1
MOST_REMEMBERED = 300_000
ROWS_AT_ONCE = 8192


class FeatureWriter:
    """Appends a segment to the published features, or with `afresh` replaces them. Nothing shows until `publish`."""

    def __init__(self, folder: Path, *, afresh: bool = False) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        published = None if afresh else open_features(folder)
        self._manifest = deepcopy(published.manifest) if published else self._begin()
        self._forget()

    @property
    def count(self) -> int:
        return self._manifest.count

    @property
    def revised(self) -> int:
        return self._manifest.revised

    @revised.setter
    def revised(self, mark: int) -> None:
        self._manifest.revised = mark

    def append(self, sources: Sequence[Source]) -> None:
        """Add the next documents."""
        self._write(range(self.count, self.count + len(sources)), sources)
        self._manifest.count += len(sources)

    def override(self, sources: dict[int, Source]) -> None:
        """Replace what is known of documents, by number."""
        if not all(0 <= number < self.count for number in sources):
            raise ValueError("Only a document that has been added can be overridden.")
        self._write(list(sources), list(sources.values()))

    def publish(self) -> None:
        manifest = self._manifest
        if len(self._view().numbers) > manifest.weighed * REWEIGH_GROWTH:
            self._sort_vocabulary()
            self._start("idf", "scales")
            manifest.weighed = manifest.lengths["numbers"]
        self._weigh()
        manifest.version += 1
        publish_arrays(self._folder, manifest)

    def _begin(self) -> Manifest:
        self._manifest = Manifest()
        with suppress(DamagedFeatures):
            if published := open_features(self._folder):
                self._manifest.version = published.version
        self._start(*TYPES)
        self._extend(block_ends=np.zeros(1), spelling_ends=np.zeros(1))
        return self._manifest

    def _forget(self) -> None:
        self._vocabulary = self._view().vocabulary
        self._counter = TermCounter(self._place)

    def _write(self, numbers: Sequence[int], sources: Sequence[Source]) -> None:
        if self._counter.remembered > MOST_REMEMBERED:
            self._forget()
            gc.collect()  # The old counter refers to itself, and would linger beside the new one.
        lengths, columns, counts = self._counter.count(sources)
        block_ends = self._manifest.lengths["columns"] + lengths.cumsum()
        self._extend(numbers=np.array(numbers), block_ends=block_ends, columns=columns, counts=counts)

    def _place(self, terms: list[str]) -> np.ndarray:
        """New terms take the next columns, so common ones lie together at the start, where the CPU caches them."""
        spellings = spell(terms)
        hashes = hash_spellings(spellings)
        columns = self._vocabulary.find(hashes)
        new = np.flatnonzero(columns == UNKNOWN)
        columns[new] = self._manifest.lengths["hashes"] + np.arange(len(new))
        spellings = [spellings[place] for place in new.tolist()]
        self._extend(
            spelling_ends=self._manifest.lengths["spellings"] + np.cumsum(list(map(len, spellings))),
            spellings=np.frombuffer(b"".join(spellings), np.uint8),
            hashes=hashes[new],
        )
        return columns

    def _sort_vocabulary(self) -> None:
        hashes = self._view().vocabulary.hashes
        columns = hashes.argsort()
        self._start("sorted_hashes", "sorted_columns")
        self._extend(sorted_hashes=hashes[columns], sorted_columns=columns)

    def _weigh(self) -> None:
        """Give idf to the terms, and scales to the rows, that have none. Such terms occur only in such rows."""
        features = self._view()
        known = len(features.idf)
        frequencies = np.zeros(len(features.vocabulary), np.int64)
        for ends, holds in _unscaled(features):
            columns = features.columns[ends[0] : ends[-1]]
            np.add.at(frequencies, columns if holds.all() else columns[holds.repeat(np.diff(ends[::BLOCKS]))], 1)
        self._extend(idf=weighting.idf(frequencies[known:], features.count))
        idf = self._view().idf
        for ends, _ in _unscaled(features):
            span = slice(ends[0], ends[-1])
            weights = weighting.TF.take(features.counts[span]) * idf.take(features.columns[span])
            self._extend(scales=weighting.scales(np.diff(ends), weights))

    def _view(self) -> Features:
        return Features(self._folder, self._manifest)

    def _start(self, *names: str) -> None:
        for name in names:
            start_array(self._folder, self._manifest, name)

    def _extend(self, **arrays: np.ndarray) -> None:
        for name, values in arrays.items():
            extend_array(self._folder, self._manifest, name, values)


def _unscaled(features: Features) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Runs of the rows without scales: where their blocks begin and end, and which rows are not overridden."""
    for start in range(len(features.scales) // BLOCKS, len(features.numbers), ROWS_AT_ONCE):
        stop = min(start + ROWS_AT_ONCE, len(features.numbers))
        holds = features.rows[features.numbers[start:stop]] == np.arange(start, stop)
        yield features.block_ends[start * BLOCKS : stop * BLOCKS + 1], holds
