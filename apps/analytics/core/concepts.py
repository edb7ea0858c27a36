"""The space of concepts: latent semantic indexing (Deerwester et al., 1990) over a matter's word counts.

Terms are weighted here, and not as the matter's ranker has them. The weights then stay as they were at the fit, and
a choice such as binary weighting does not spoil the concepts.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from apps.documents.core.runs import places_in_runs
from apps.modeling.core import weighting
from apps.modeling.core.counting import BLOCKS, MOST, WORDS
from apps.modeling.core.latent import Themes, sample_of, themes_of, unit_rows
from apps.modeling.core.stopwords import MAIL_WORDS, STOP_WORDS
from apps.modeling.core.store import Features
from apps.modeling.core.vocabulary import UNKNOWN, hash_spellings, spell

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DIMENSIONS = 128
ENTRIES_AT_ONCE = 1_000_000
COPIES, BANDS, HASHES_A_BAND = 3, 6, 5
FIT = ("columns", "loadings", "seen", "weights")


class Terms(NamedTuple):
    """A text's columns in the features, and their weights, of length 1 in all."""

    columns: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Concepts:
    features: Features
    # `columns` have a row each in `loadings`. `seen` are those with a `weights` of their own; its last is for the rest.
    arrays: Mapping[str, np.ndarray]

    @property
    def dimensions(self) -> int:
        return self.arrays["loadings"].shape[1]

    @cached_property
    def idf(self) -> np.ndarray:
        """By column. It is zero for a stop word."""
        idf = np.full(len(self.features.vocabulary), self.arrays["weights"][-1], np.float32)
        idf[self.arrays["seen"]] = self.arrays["weights"][:-1]
        return idf

    def terms_of(self, text: str) -> Terms:
        counted = Counter(self.features.terms_of(text))
        columns = columns_of(self.features, list(counted))
        counts = np.fromiter(counted.values(), int).clip(max=MOST)[columns != UNKNOWN]
        return self._weighted(columns[columns != UNKNOWN], counts)

    def terms_in(self, number: int) -> Terms:
        starts, stops = word_spans(self.features, self.features.rows[[number]])
        span = slice(starts[0], stops[0])
        return self._weighted(self.features.columns[span], self.features.occurrences[span])

    def loadings_of(self, columns: np.ndarray) -> np.ndarray:
        """A row for each term: zeros for one that has no place in the concepts."""
        known = self.arrays["columns"]
        rows, places = np.zeros((len(columns), self.dimensions), np.float32), known.searchsorted(columns)
        placed = places < known.searchsorted(columns, "right")
        rows[placed] = self.arrays["loadings"][places[placed]]
        return rows

    def vector_of(self, terms: Terms) -> np.ndarray:
        return unit_rows(terms.weights @ self.loadings_of(terms.columns))

    def folded_in(self, start: int) -> Iterator[np.ndarray]:
        """The unit vectors of the features' stored rows from this one on, some thousands at a time."""
        themes = Themes("lsa", self.arrays["columns"], self.arrays["loadings"].T)
        ends = self.features.block_ends[::BLOCKS]
        while start < len(ends) - 1:
            stop = min(int(ends.searchsorted(ends[start] + ENTRIES_AT_ONCE)), len(ends) - 1, start + 50_000)
            yield themes.project(_rows(self.features, np.arange(start, stop), self.idf))
            start = stop

    def _weighted(self, columns: np.ndarray, counts: np.ndarray) -> Terms:
        weights = weighting.TF[counts] * self.idf[columns]
        return Terms(columns[weights > 0], unit_rows(weights[weights > 0]))


def fit_concepts(features: Features) -> Concepts:
    sample = _without_copies(features, features.rows[sample_of(features, "lsa")])
    holders = np.bincount(features.columns[word_entries(features, sample)[1]], minlength=len(features.vocabulary))
    idf = np.log((2 + len(sample)) / (1 + holders.clip(min=1))).astype(np.float32)
    stopped = columns_of(features, features.terms_of(" ".join(sorted(STOP_WORDS | MAIL_WORDS))))
    idf[stopped[stopped != UNKNOWN]] = 0
    # Short numbers are mostly times, dates and pieces of telephone numbers, and would make concepts of headers.
    shared = np.flatnonzero(holders > 1)
    idf[[column for column in shared.tolist() if _is_filler(features.vocabulary.term(column))]] = 0
    seen = np.union1d(shared, stopped[stopped != UNKNOWN])
    # With as many concepts as documents, each would be one document, and no word would stand for another.
    dimensions = min(DIMENSIONS, max(round(2 * len(sample) ** 0.5), 2), max(len(sample) // 4, 2))
    themes = themes_of(_rows(features, sample, idf), "lsa", dimensions)
    weights = np.r_[idf[seen], np.log(1 + len(sample) / 2)].astype(np.float32)
    loadings = np.ascontiguousarray(themes.loadings.T)
    return Concepts(features, dict(zip(FIT, (themes.columns, loadings, seen, weights), strict=True)))


def columns_of(features: Features, terms: list[str]) -> np.ndarray:
    return features.vocabulary.find(hash_spellings(spell(terms)))


def word_spans(features: Features, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    blocks = rows.astype(np.int64) * BLOCKS + WORDS
    return features.block_ends[blocks], features.block_ends[blocks + 1]


def word_entries(features: Features, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many words each stored row has, and their places in the features. It needs no numba, for a page's sake."""
    starts, stops = word_spans(features, rows)
    lengths = stops - starts
    return lengths, places_in_runs(starts, lengths)


def _without_copies(features: Features, rows: np.ndarray) -> np.ndarray:
    """A few of each set of near-copies, by MinHash. A thousand form letters would own every word that they use."""
    lengths, entries = word_entries(features, rows)
    rows, starts = rows[lengths > 0], (lengths.cumsum() - lengths)[lengths > 0]
    _, places, holders = np.unique(features.columns.take(entries), return_inverse=True, return_counts=True)
    random, kept = np.random.default_rng(0), np.ones(len(rows), bool)
    for _ in range(BANDS if len(rows) else 0):
        keys = np.zeros(len(rows), np.uint64)
        for hashes in random.integers(2**32, size=(HASHES_A_BAND, len(holders)), dtype=np.uint32):
            hashes[holders <= COPIES] |= np.uint32(0xFF00_0000)  # A signer's name does not make a letter another.
            keys = keys * np.uint64(1_000_003) + np.minimum.reduceat(hashes.take(places), starts)
        order = keys.argsort(kind="stable")
        kept[order[COPIES:][keys[order[COPIES:]] == keys[order[:-COPIES]]]] = False
    return rows[kept]


def _rows(features: Features, rows: np.ndarray, idf: np.ndarray) -> "csr_array":
    from scipy.sparse import csr_array

    lengths, entries = word_entries(features, rows)
    columns = features.columns.take(entries)
    values = weighting.TF.take(features.occurrences.take(entries)) * idf.take(columns)
    values /= np.sqrt(weighting.totals(lengths, np.square(values))).clip(min=1e-9).astype(np.float32).repeat(lengths)
    ends = np.r_[0, lengths.cumsum()].astype(np.int32)
    return csr_array((values, columns.astype(np.int32), ends), shape=(len(rows), max(len(idf), 1)))


def _is_filler(term: str) -> bool:
    return term.isascii() and (len(term) == 1 or (len(term) <= 2 and term.isdigit()))
