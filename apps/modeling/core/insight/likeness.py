"""Looking through coded documents' rows while a page waits: in numpy alone, as numba takes a second to load."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from apps.modeling.core.counting import BLOCKS, WORDS
from apps.modeling.core.store import Features

ENTRIES_AT_ONCE = 250_000
MOST_ENTRIES, MOST_DOCUMENTS = 2_000_000, 20_000  # For one question.


class Shared(NamedTuple):
    """For each of a run of documents, its entries that are of the columns sought."""

    owners: np.ndarray  # Places in the numbers given.
    entries: np.ndarray


def affordable(features: Features, numbers: np.ndarray) -> np.ndarray:
    """The first of these documents, as many as one question may look through."""
    starts, stops = _spans(features, numbers[:MOST_DOCUMENTS])
    return numbers[: min(int((stops - starts).cumsum().searchsorted(MOST_ENTRIES)) + 1, MOST_DOCUMENTS)]


def cosines(features: Features, number: int, others: np.ndarray) -> np.ndarray:
    """Of the weighted words of one document with each of the others': 1 is the same words, 0 none in common."""
    columns, own = _weighted(features, number)
    weights = np.zeros(len(features.vocabulary), np.float32)
    weights[columns] = own * features.idf[columns]
    products = np.zeros(len(others))
    for owners, entries in _shared(features, others, columns):
        amounts = weights[features.columns[entries]] * features.tf[features.counts[entries]]
        products += np.bincount(owners, amounts, len(others))
    if features.manifest.mean_norms:  # BM25's scales do not give a row the length 1.
        return products / [np.linalg.norm(_weights(features, other)[1]) or 1 for other in others.tolist()]
    return products * features.scales[features.rows[others].astype(np.int64) * BLOCKS + WORDS]


def common_columns(features: Features, number: int, other: int, most: int) -> np.ndarray:
    """The words that did most to make two documents alike."""
    (first, first_weights), (second, second_weights) = _weighted(features, number), _weighted(features, other)
    columns, here, there = np.intersect1d(first, second, assume_unique=True, return_indices=True)
    return columns[np.argsort(-first_weights[here] * second_weights[there], kind="stable")[:most]]


def holders(features: Features, columns: np.ndarray, among: np.ndarray, each: int = 3) -> list[int]:
    """A few of the shortest documents that have each of these words, from the first runs that have any."""
    among, found, left = affordable(features, among), set(), set(columns.tolist())
    starts, stops = _spans(features, among)
    for owners, entries in _shared(features, among, columns):
        met = features.columns[entries]
        for column in left & set(np.unique(met).tolist()):
            places = owners[met == column]
            found.update(among[places[np.argsort((stops - starts)[places], kind="stable")[:each]]].tolist())
            left.remove(column)
        if not left:
            break
    return sorted(found)


def _weights(features: Features, number: int) -> tuple[np.ndarray, np.ndarray]:
    columns, counts = features.block(number, WORDS)
    return columns, features.tf[counts] * features.idf[columns]


def _weighted(features: Features, number: int) -> tuple[np.ndarray, np.ndarray]:
    columns, weights = _weights(features, number)
    return columns, weights / (np.linalg.norm(weights) or 1)


def _spans(features: Features, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    blocks = features.rows[numbers].astype(np.int64) * BLOCKS + WORDS
    return features.block_ends[blocks], features.block_ends[blocks + 1]


def _shared(features: Features, numbers: np.ndarray, columns: np.ndarray) -> Iterator[Shared]:
    sought = np.zeros(len(features.vocabulary), bool)
    sought[columns] = True
    starts, stops = _spans(features, numbers)
    ends, first = np.r_[0, (stops - starts).cumsum()], 0
    while first < len(numbers):
        last = min(int(ends.searchsorted(ends[first] + ENTRIES_AT_ONCE)), len(numbers))
        owners = np.arange(first, last).repeat((stops - starts)[first:last])
        entries = np.arange(ends[first], ends[last]) + (starts - ends[:-1]).take(owners)
        kept = np.flatnonzero(sought.take(features.columns.take(entries)))
        yield Shared(owners.take(kept), entries.take(kept))
        first = last
