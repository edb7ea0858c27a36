"""The columns that a learner sees in one round, and how any document is put into them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array, hstack

from apps.modeling.core.dense import DENSE, dense_reader, latent_columns
from apps.modeling.core.latent import KINDS, latent_space
from apps.modeling.core.learners import LEARNERS
from apps.modeling.core.selection import informative_columns
from apps.modeling.core.store import Features
from apps.modeling.core.training import document_rows, emphasise, examples

if TYPE_CHECKING:
    from collections.abc import Callable

    from apps.modeling.core.ranker import Settings


@dataclass(frozen=True, eq=False)
class Layout:
    """The arrays describe the learner's columns from the second on, as the first is empty: terms, then dense ones."""

    columns: np.ndarray
    factors: np.ndarray  # What scaled tf, or a dense value, is multiplied by.
    stretches: np.ndarray  # And then, for a learner that is emphasised.
    metadata_weight: float
    cosine: bool
    extra: np.ndarray | None

    def reader(self, features: Features) -> "Callable[[np.ndarray], csr_array]":
        """A function from documents' numbers to their rows."""
        dense = self.columns >= DENSE
        read = dense_reader(features, self.columns[dense], self.extra)
        terms, stretches = self.columns[~dense], np.r_[1, self.stretches].astype(np.float32)

        def rows_of(numbers: np.ndarray) -> csr_array:
            whole, values = document_rows(features, numbers, self.metadata_weight), read(numbers) * self.factors[dense]
            rows = whole[:, terms]
            rows = csr_array((rows.data, rows.indices + 1, rows.indptr), shape=(len(numbers), len(terms) + 1))
            rows = _joined(rows, values)
            rows.data *= stretches[rows.indices]
            return _divided(rows, _lengths(whole, values)) if self.cosine else rows

        return rows_of


def lay_out(
    features: Features,
    texts: list[str],
    numbers: np.ndarray,
    labels: np.ndarray,
    settings: "Settings",
    extra: np.ndarray | None,
) -> tuple[csr_array, Layout]:
    """The matrix to train on: the texts, of which the first is the request, then the documents."""
    learner = LEARNERS[settings.learner]
    matrix, columns, factors = examples(features, texts[0], numbers, settings.metadata_weight, texts[1:])
    dense, dense_factors, values = _dense_part(features, texts, numbers, settings, extra)
    lengths = _lengths(matrix, values) if learner.cosine else None
    if count := min(filter(None, (settings.selection, learner.terms)), default=0):
        # The request's terms stay: at the start they are all that is known.
        kept = np.union1d(informative_columns(matrix, labels, count), matrix.indices[: matrix.indptr[1]])
        matrix, columns, factors = matrix[:, np.r_[0, kept].astype(np.int32)], columns[kept - 1], factors[kept - 1]
    stretches = np.ones(matrix.shape[1], np.float32)
    if learner.emphasised:
        stretches = emphasise(matrix, labels, settings.request_boost, settings.evidence_boost)
    matrix = _joined(matrix, values)
    layout = Layout(
        np.r_[columns, dense],
        np.r_[factors, dense_factors],
        np.r_[stretches[1:], np.ones_like(dense_factors)],
        settings.metadata_weight,
        learner.cosine,
        extra,
    )
    return matrix if lengths is None else _divided(matrix, lengths), layout


def _dense_part(
    features: Features, texts: list[str], numbers: np.ndarray, settings: "Settings", extra: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The dense columns, their factors, and the examples' values times those."""
    usable = LEARNERS[settings.learner].dense
    others = np.arange(extra.shape[1] if usable and extra is not None else 0, dtype=np.uint32) + np.uint32(DENSE)
    space = (features, settings.latent, settings.latent_dimensions)
    themes = latent_columns(*space) if usable and settings.latent in KINDS else np.empty(0, np.uint32)
    columns = np.r_[others, themes]
    factors = np.array([settings.extra_weight, settings.latent_weight], np.float32).repeat([len(others), len(themes)])
    written = np.zeros((len(texts), len(columns)), np.float32)
    if len(themes):
        written[:, len(others) :] = latent_space(*space).text_vectors(texts)
    if not len(columns):
        return columns, factors, np.empty((len(texts) + len(numbers), 0), np.float32)
    return columns, factors, np.r_[written, dense_reader(features, columns, extra)(numbers)] * factors


def _joined(rows: csr_array, values: np.ndarray) -> csr_array:
    return hstack([rows, csr_array(values)], format="csr") if values.shape[1] else rows


def _lengths(rows: csr_array, values: np.ndarray) -> np.ndarray:
    squares = csr_array((np.square(rows.data), rows.indices, rows.indptr), shape=rows.shape).sum(axis=1)
    return np.sqrt(squares + np.square(values).sum(axis=1))


def _divided(rows: csr_array, lengths: np.ndarray) -> csr_array:
    rows.data /= lengths.clip(min=1e-9).repeat(np.diff(rows.indptr))
    return rows
