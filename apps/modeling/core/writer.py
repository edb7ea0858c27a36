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
from apps.modeling.core.preparation import DEFAULT, Preparation
from apps.modeling.core.store import DamagedFeatures, Features, open_features
from apps.modeling.core.vocabulary import UNKNOWN, GrowingIndex, hash_spellings, spell

# Working out idf reads every row, so it waits until the rows have grown by this factor.
REWEIGH_GROWTH = 1.1
MOST_REMEMBERED = 300_000
ROWS_AT_ONCE = 8192


class FeatureWriter:
    """Appends a segment to the published features, or with `afresh` replaces them. Nothing shows until `publish`.

    The preparation, its version and its boilerplate passages are for new features: published ones keep their own.
    """

    def __init__(
        self,
        folder: Path,
        *,
        afresh: bool = False,
        preparation: Preparation = DEFAULT,
        preparation_version: int = 0,
        passages: Sequence[str] = (),
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        if published := None if afresh else open_features(folder):
            self._manifest = deepcopy(published.manifest)
        else:
            options = preparation.changes_from(DEFAULT)
            self._manifest = Manifest(
                preparation=options, preparation_version=preparation_version, passages=[*passages]
            )
            self._begin(preparation)
        features = self._view()
        self._weighting, self._tokeniser = features.preparation.weighting, features.tokeniser
        self._vocabulary = GrowingIndex(features.vocabulary)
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
        self._manifest.batches.append(self.count)

    def override(self, sources: dict[int, Source]) -> None:
        """Replace what is known of documents, by number."""
        if not all(0 <= number < self.count for number in sources):
            raise ValueError("Only a document that has been added can be overridden.")
        self._write(list(sources), list(sources.values()))

    def publish(self) -> None:
        self.weighed()
        self._manifest.version += 1
        publish_arrays(self._folder, self._manifest)

    def weighed(self) -> Features:
        """All that is written so far, for the caller's eyes only."""
        manifest = self._manifest
        if len(self._view().numbers) > manifest.weighed * REWEIGH_GROWTH:
            self._sort_vocabulary()
            self._start("idf", "scales", *["levels"] * (self._weighting == weighting.BM25))
            manifest.mean_lengths, manifest.mean_norms = [], []
            manifest.weighed, manifest.editions = manifest.lengths["numbers"], []
        if manifest.lengths["scales"] < manifest.lengths["numbers"] * BLOCKS or not manifest.weighed:
            self._weigh()
            manifest.editions.append([manifest.lengths["numbers"], manifest.count, manifest.lengths["hashes"]])
        return Features(self._folder, deepcopy(manifest))

    def _begin(self, preparation: Preparation) -> None:
        with suppress(DamagedFeatures):
            if published := open_features(self._folder):
                self._manifest.version = published.version
        self._start(*TYPES, *["levels"] * (preparation.weighting == weighting.BM25))
        self._extend(block_ends=np.zeros(1), spelling_ends=np.zeros(1))

    def _forget(self) -> None:
        self._vocabulary.catch_up(self._view().vocabulary)
        self._counter = TermCounter(self._place, self._tokeniser)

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
        self._extend(idf=weighting.idf(frequencies[known:], features.count, self._weighting))
        if self._weighting == weighting.BM25:
            self._saturate()
            return
        idf = self._view().idf
        for ends, _ in _unscaled(features):
            span = slice(ends[0], ends[-1])
            weights = features.tf.take(features.counts[span]) * idf.take(features.columns[span])
            self._extend(scales=weighting.scales(np.diff(ends), weights))

    def _saturate(self) -> None:
        """BM25 allows for length itself, so all blocks of a kind have one scale, which makes their mean norm 1."""
        features, manifest = self._view(), self._manifest
        lengths = [
            weighting.totals(np.diff(ends), features.occurrences[ends[0] : ends[-1]]).reshape(-1, BLOCKS)
            for ends, _ in _unscaled(features)
        ]
        holding = [holds for _, holds in _unscaled(features)]
        manifest.mean_lengths = manifest.mean_lengths or _means(lengths, holding)
        norms = []
        for (ends, _), length in zip(_unscaled(features), lengths, strict=True):
            span, sizes = slice(ends[0], ends[-1]), np.diff(ends)
            levels = weighting.levels(
                features.occurrences[span], (length / manifest.mean_lengths).ravel().repeat(sizes)
            )
            self._extend(levels=levels)
            weights = features.tf.take(levels) * features.idf.take(features.columns[span])
            norms.append(np.sqrt(weighting.totals(sizes, np.square(weights))).reshape(-1, BLOCKS))
        manifest.mean_norms = manifest.mean_norms or _means(norms, holding)
        for length in lengths:
            self._extend(scales=((length > 0) / manifest.mean_norms).ravel())

    def _view(self) -> Features:
        return Features(self._folder, self._manifest)

    def _start(self, *names: str) -> None:
        for name in names:
            start_array(self._folder, self._manifest, name)

    def _extend(self, **arrays: np.ndarray) -> None:
        for name, values in arrays.items():
            extend_array(self._folder, self._manifest, name, values)


def _means(runs: list[np.ndarray], holding: list[np.ndarray]) -> list[float]:
    """For each kind of block, the mean of the rows that hold and have something in it; 1 if none has."""
    values = np.concatenate([np.zeros((0, BLOCKS)), *(run[holds] for run, holds in zip(runs, holding, strict=True))])
    return [float(column[column > 0].mean()) if column.any() else 1.0 for column in values.T]


def _unscaled(features: Features) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Runs of the rows without scales: where their blocks begin and end, and which rows are not overridden."""
    for start in range(len(features.scales) // BLOCKS, len(features.numbers), ROWS_AT_ONCE):
        stop = min(start + ROWS_AT_ONCE, len(features.numbers))
        holds = features.rows[features.numbers[start:stop]] == np.arange(start, stop)
        yield features.block_ends[start * BLOCKS : stop * BLOCKS + 1], holds
