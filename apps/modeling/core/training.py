"""Weighted rows of documents and texts: for a learner to train on, and for cosines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from apps.documents.core.runs import places_in_runs
from apps.modeling.core.counting import BLOCKS
from apps.modeling.core.kernels import count_holders, gather_rows, mark_holders, scale_columns
from apps.modeling.core.store import Features

SMOOTHING = 0.5  # Imagined documents of each class that hold a term.
ROWS_A_CHUNK, ENTRIES_A_CHUNK = 8192, 1_000_000


class Examples(NamedTuple):
    """The matrix has only the columns in use, as a learner's time grows with its width."""

    matrix: csr_array
    columns: np.ndarray  # The features' column for each of the matrix's, from its second on; the first is empty.
    factors: np.ndarray  # What scaled tf was multiplied by in each of those.


def examples(
    features: Features, request: str, numbers: np.ndarray, metadata_weight: float, texts: Sequence[str] = ()
) -> Examples:
    """The request's row, then the texts', then the documents'."""
    return _gathered(features, [request, *texts], numbers, metadata_weight)


def document_rows(features: Features, numbers: np.ndarray, metadata_weight: float = 0.5) -> csr_array:
    """A row for each document, in the features' own columns. Ask for many through `chunks`."""
    return _widened(features, _gathered(features, [], np.asarray(numbers, np.int64), metadata_weight))


def text_rows(features: Features, texts: Sequence[str]) -> csr_array:
    """A row for each text, as `document_rows` gives. Terms that no document has are left out."""
    return _widened(features, _gathered(features, texts, np.empty(0, np.int64), 0))


def block_rows(features: Features, numbers: np.ndarray, block: int) -> csr_array:
    """One block of each document, of length 1, in the features' own columns."""
    places = features.rows[numbers].astype(np.int64) * BLOCKS + block
    starts = features.block_ends[places].astype(np.int64)
    lengths = features.block_ends[places + 1] - starts
    ends = np.r_[0, lengths.cumsum()]
    entries = places_in_runs(starts, lengths)
    columns = features.columns[entries]
    values = features.tf[features.counts[entries]] * features.idf[columns] * features.scales[places].repeat(lengths)
    return csr_array((values, columns, ends), shape=(len(numbers), max(len(features.vocabulary), 1)))


def holding(features: Features, numbers: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Whether each document has each of these words."""
    places, held = np.zeros(len(features.vocabulary), np.uint32), np.zeros((len(numbers), len(columns) + 1), bool)
    places[columns] = np.arange(1, len(columns) + 1)
    mark_holders(features.rows[numbers], features.block_ends, features.columns, BLOCKS, places, held)
    return held[:, 1:]


def lengths_of(features: Features, numbers: np.ndarray) -> np.ndarray:
    """How many terms each document has."""
    firsts = features.rows[numbers].astype(np.int64) * BLOCKS
    return features.block_ends[firsts + BLOCKS] - features.block_ends[firsts]


def chunks(features: Features, numbers: np.ndarray, most: int = ROWS_A_CHUNK) -> Iterator[slice]:
    """Spans of `numbers` whose rows take bounded memory, however long the documents are."""
    start = 0
    while start < len(numbers):
        entries = lengths_of(features, numbers[start : start + min(most, ROWS_A_CHUNK)]).cumsum()
        stop = start + max(int(entries.searchsorted(ENTRIES_A_CHUNK)), 1)
        yield slice(start, stop)
        start = stop


def _widened(features: Features, gathered: Examples) -> csr_array:
    matrix, columns = gathered.matrix, np.r_[0, gathered.columns].astype(np.int32)
    shape = (matrix.shape[0], max(len(features.vocabulary), 1))
    return csr_array((matrix.data.astype(np.float32), columns[matrix.indices], matrix.indptr), shape=shape)


def _gathered(features: Features, texts: Sequence[str], numbers: np.ndarray, metadata_weight: float) -> Examples:
    written = [(np.empty(0, np.int64), np.empty(0)), *(features.row_of(text) for text in texts)]
    asked, asked_values = map(np.concatenate, zip(*written, strict=True))
    rows = features.rows[numbers]
    ends = np.cumsum(np.r_[[len(columns) for columns, _ in written], lengths_of(features, numbers)])
    indices, values = np.empty(ends[-1], np.int32), np.empty(ends[-1])
    places = np.zeros(len(features.vocabulary), np.uint32)
    used, factors = np.empty(ends[-1] + 1, np.uint32), np.empty(ends[-1] + 1, np.float32)
    given = gather_rows(
        rows,
        features.block_ends,
        features.columns,
        features.counts,
        features.scales,
        features.tf,
        features.idf,
        np.array([1, metadata_weight], np.float32),
        places,
        used,
        factors,
        indices[len(asked) :],
        values[len(asked) :],
    )
    for column in dict.fromkeys(asked[places[asked] == 0].tolist()):
        given += 1
        places[column], used[given], factors[given] = given, column, features.idf[column]
    indices[: len(asked)], values[: len(asked)] = places[asked], asked_values
    matrix = csr_array((values, indices, ends.astype(np.int32)), shape=(len(ends) - 1, given + 1))
    return Examples(matrix, used[1 : given + 1], factors[1 : given + 1])


def emphasise(matrix: csr_array, labels: np.ndarray, request_boost: float, evidence_boost: float) -> np.ndarray:
    """Stretch the columns of the request's terms, and of terms commoner among the relevant. Returns the stretches.

    A stretched column costs the SVM less to use, so it leans on a few telling terms and not on many accidental ones.
    The evidence is the log-count ratio of Wang and Manning's NBSVM (2012), kept only where it speaks for relevance.
    """
    holders = np.zeros((2, matrix.shape[1]), np.float32)
    count_holders(matrix.indptr, matrix.indices, labels, holders)
    sizes = np.bincount(labels, minlength=2).astype(np.float32)[:, None]
    # Each class's share is drawn towards the share in both, or every rare term would favour the smaller class.
    overall = (holders.sum(axis=0) + 1) / len(labels)
    irrelevant, relevant = (holders + SMOOTHING) / (sizes + SMOOTHING / overall)
    stretches: np.ndarray = 1 + evidence_boost * np.log(relevant / irrelevant).clip(min=0)
    stretches[matrix.indices[: matrix.indptr[1]]] *= request_boost
    scale_columns(matrix.indices, matrix.data, stretches)
    return stretches
