"""The matrix that a learner trains on: the request, then documents."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from apps.modeling.core import weighting
from apps.modeling.core.counting import BLOCKS, MOST
from apps.modeling.core.kernels import count_holders, gather_rows, scale_columns
from apps.modeling.core.store import Features
from apps.modeling.core.vocabulary import UNKNOWN, hash_spellings, spell
from apps.modeling.core.words import text_terms

SMOOTHING = 0.5  # Imagined documents of each class that hold a term.


class Examples(NamedTuple):
    """The matrix has only the columns in use, as a learner's time grows with its width."""

    matrix: csr_array
    columns: np.ndarray  # The features' column for each of the matrix's, from its second on; the first is empty.
    factors: np.ndarray  # What scaled tf was multiplied by in each of those.


def examples(features: Features, request: str, numbers: np.ndarray, metadata_weight: float) -> Examples:
    asked, asked_values = _request_row(features, request)
    rows = features.rows[numbers]
    firsts = rows.astype(np.int64) * BLOCKS
    ends = np.cumsum(np.r_[0, len(asked), features.block_ends[firsts + BLOCKS] - features.block_ends[firsts]])
    indices, values = np.empty(ends[-1], np.int32), np.empty(ends[-1])
    places = np.zeros(len(features.vocabulary), np.uint32)
    used, factors = np.empty(ends[-1] + 1, np.uint32), np.empty(ends[-1] + 1, np.float32)
    given = gather_rows(
        rows,
        features.block_ends,
        features.columns,
        features.counts,
        features.scales,
        weighting.TF,
        features.idf,
        np.array([1, metadata_weight], np.float32),
        places,
        used,
        factors,
        indices[len(asked) :],
        values[len(asked) :],
    )
    for column in asked[places[asked] == 0]:
        given += 1
        places[column], used[given], factors[given] = given, column, features.idf[column]
    indices[: len(asked)], values[: len(asked)] = places[asked], asked_values
    matrix = csr_array((values, indices, ends.astype(np.int32)), shape=(len(numbers) + 1, given + 1))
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


def _request_row(features: Features, request: str) -> tuple[np.ndarray, np.ndarray]:
    counts = Counter(text_terms(request))
    columns = features.vocabulary.find(hash_spellings(spell(list(counts))))
    known = columns != UNKNOWN
    weights = weighting.TF[np.fromiter(counts.values(), int).clip(max=MOST)[known]] * features.idf[columns[known]]
    return columns[known], weights * weighting.scales(np.array([len(weights)]), weights)
