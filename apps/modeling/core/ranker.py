"""A round: fit a linear model to the decisions, score every document, and take the head of the ranking.

scikit-learn and numba are imported where they are used: they take a second, and web processes need neither.
"""

import os
import struct
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from apps.modeling.core.counting import BLOCKS
from apps.modeling.core.store import Features
from apps.modeling.core.weighting import TF

ROWS_A_TASK = 32_768
_HEADER = struct.Struct("<8s32sdq")
_MAGIC = b"linear\x00\x01"


@dataclass(frozen=True)
class Settings:
    """Weights are in units of one document coded not relevant."""

    cost: float = 0.1  # The SVM's C.
    relevant_weight: float = 5.0
    request_weight: float = 20.0
    background_size: int = 1000
    background_weight: float = 30.0  # Of the whole sample.
    metadata_weight: float = 0.5  # The length of a document's metadata block, where that of its words is 1.
    request_boost: float = 1.4  # How much more a term counts, in every document, for being in the request.
    evidence_boost: float = 0.4  # And for each factor of e by which it is commoner among the relevant.
    tolerance: float = 0.01


@dataclass(frozen=True, eq=False)
class Model:
    """A weight for each of some columns, in ascending order. It multiplies scaled tf: idf is already in it."""

    lineage: str
    columns: np.ndarray
    weights: np.ndarray
    intercept: float

    def save(self, path: Path) -> None:
        draft = path.with_name(f"{path.name}.draft")
        with draft.open("wb") as file:
            file.write(_HEADER.pack(_MAGIC, self.lineage.encode(), self.intercept, len(self.columns)))
            file.write(self.columns.astype("<u4").data)
            file.write(self.weights.astype("<f4").data)
        draft.replace(path)

    @classmethod
    def load(cls, path: Path) -> "Model":
        """Raises ValueError if the file is not a whole model."""
        content = path.read_bytes()
        if not content.startswith(_MAGIC) or len(content) < _HEADER.size:
            raise ValueError(f"{path.name} is not a model.")
        _, lineage, intercept, size = _HEADER.unpack_from(content)
        columns = np.frombuffer(content, "<u4", size, _HEADER.size)
        weights = np.frombuffer(content, "<f4", size, _HEADER.size + columns.nbytes)
        return cls(lineage.decode(), columns, weights, intercept)


def fit(
    features: Features,
    request: str,
    numbers: np.ndarray,
    relevant: np.ndarray,
    *,
    settings: Settings,
    seed: int,
    held_out: Sequence[int] = (),
) -> Model:
    """The request stands as a relevant document, and a fixed random sample as faintly irrelevant ones.

    Decisions on documents that have no terms, or no row yet, are left out. The sample has none of `held_out`.
    """
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    from apps.modeling.core.training import emphasise, examples

    numbers, relevant = np.asarray(numbers, np.int64), np.asarray(relevant, bool)
    usable = np.flatnonzero(numbers < features.count)
    usable = usable[features.rankable[numbers[usable]]]
    usable = usable[numbers[usable].argsort(kind="stable")]
    numbers, relevant = numbers[usable], relevant[usable]
    sample = np.random.default_rng(seed).choice(features.count, min(features.count, settings.background_size), False)
    background = sample[features.rankable[sample] & ~np.isin(sample, numbers[relevant]) & ~np.isin(sample, held_out)]
    if relevant.all() and not len(background):
        return Model(features.lineage, np.empty(0, np.uint32), np.empty(0, np.float32), 0.0)

    matrix, columns, factors = examples(features, request, np.r_[numbers, background], settings.metadata_weight)
    labels = np.r_[True, relevant, np.zeros(len(background), bool)]
    stretches = emphasise(matrix, labels, settings.request_boost, settings.evidence_boost)
    importance = np.r_[
        settings.request_weight,
        np.where(relevant, settings.relevant_weight, 1),
        np.full(len(background), settings.background_weight / settings.background_size),
    ]
    svm = LinearSVC(C=settings.cost, dual=True, tol=settings.tolerance, random_state=seed % 2**32)
    with config_context(assume_finite=True), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm.fit(matrix, labels, sample_weight=importance)
    weights = (svm.coef_[0, 1:] * stretches[1:] * factors).astype(np.float32)
    kept = np.flatnonzero(weights)
    kept = kept[columns[kept].argsort()]
    return Model(features.lineage, columns[kept], weights[kept], float(svm.intercept_[0]))


def score(features: Features, model: Model) -> np.ndarray:
    """Each document's score by number: higher is likelier to be relevant, and -inf cannot be ranked."""
    from apps.modeling.core.kernels import score_rows

    if model.lineage != features.lineage:
        raise ValueError("The model was fitted before the features were rebuilt.")
    weights = np.zeros(len(features.vocabulary), np.float32)
    known = model.columns < len(weights)
    weights[model.columns[known]] = model.weights[known]
    rows, scores = features.rows, np.empty(features.count, np.float32)
    stored = (features.block_ends, features.columns, features.counts, features.scales)

    def score_from(start: int) -> None:
        span = slice(start, start + ROWS_A_TASK)
        score_rows(rows[span], *stored, TF, weights, BLOCKS, model.intercept, scores[span])

    if features.count <= ROWS_A_TASK:
        score_from(0)
    else:
        # Many small tasks, so that a core busy with web requests holds nothing up.
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            list(pool.map(score_from, range(0, features.count, ROWS_A_TASK)))
    return scores


def head(scores: np.ndarray, excluded: np.ndarray, size: int) -> np.ndarray:
    """The numbers of the `size` best documents, best first, ties by number. `excluded` is numbers, or a mask."""
    open_scores = np.where(np.isfinite(scores), scores, -np.inf)
    excluded = np.asarray(excluded)
    excluded = np.flatnonzero(excluded) if excluded.dtype == bool else excluded.astype(np.int64)
    open_scores[excluded[excluded < len(scores)]] = -np.inf
    size = min(size, len(scores))
    if size <= 0:
        return np.empty(0, np.int64)
    least = np.partition(open_scores, -size)[-size]
    better = np.flatnonzero(open_scores > least)
    tied = np.flatnonzero(open_scores == least)[: size - len(better) if least > -np.inf else 0]
    return np.r_[better[np.argsort(-open_scores[better], kind="stable")], tied]
