"""A round: fit a learner to the decisions, score every document, and take the head of the ranking.

scikit-learn and numba are imported where they are used: they take a second, and web processes need neither.
"""

import os
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from apps.modeling.core.classifier import Classifier
from apps.modeling.core.counting import BLOCKS
from apps.modeling.core.dense import DENSE, dense_reader
from apps.modeling.core.learners import DEFAULT, LEARNERS, Lesson, Plane
from apps.modeling.core.linear import Model
from apps.modeling.core.preparation import NONE, Preparation
from apps.modeling.core.requests import substance
from apps.modeling.core.store import Features

ROWS_A_TASK = 32_768

Fitted = Model | Classifier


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
    learner: str = DEFAULT  # A key of LEARNERS.
    selection: int = 0  # How many of the most informative terms to keep, or 0 for all.
    latent: str = NONE  # Or one of `latent.KINDS`.
    latent_dimensions: int = 100
    latent_weight: float = 0.5  # The length of a document's latent vector.
    extra_weight: float = 0.25  # What other fields' predictions are multiplied by.
    prior_weight: float = 300.0  # A prior model counts as so many decisions.

    def prepared(self, preparation: Preparation) -> "Settings":
        """With the options of a matter's text preparation that are read when a model is fitted."""
        dimensions = preparation.latent_dimensions
        return replace(self, selection=preparation.selection, latent=preparation.latent, latent_dimensions=dimensions)


def fit(
    features: Features,
    request: str,
    numbers: np.ndarray,
    relevant: np.ndarray,
    *,
    settings: Settings,
    seed: int,
    held_out: Sequence[int] = (),
    texts: Sequence[tuple[str, bool]] = (),
    prior: Model | None = None,
    extra: np.ndarray | None = None,
) -> Fitted:
    """The request stands as a relevant document, and a fixed random sample as faintly irrelevant ones.

    Decisions on documents that have no terms, or no row yet, are left out. The sample has none of `held_out`.
    `texts` count as coded documents. `prior`, in these features' columns, has a share of the score that falls as
    decisions come. `extra` has a row for each document, of values within about 1 of a neutral 0.
    A linear learner gives a `Model`.
    """
    if prior and prior.lineage != features.lineage:
        raise ValueError("The prior model is of other features.")
    numbers, relevant = np.asarray(numbers, np.int64), np.asarray(relevant, bool)
    usable = np.flatnonzero(numbers < features.count)
    usable = usable[features.rankable[numbers[usable]]]
    usable = usable[numbers[usable].argsort(kind="stable")]
    numbers, relevant = numbers[usable], relevant[usable]
    sample = np.random.default_rng(seed).choice(features.count, min(features.count, settings.background_size), False)
    background = sample[features.rankable[sample] & ~np.isin(sample, numbers[relevant]) & ~np.isin(sample, held_out)]
    coded = np.r_[np.array([label for _, label in texts], bool), relevant]
    labels = np.r_[True, coded, np.zeros(len(background), bool)]
    if labels.all():
        return prior or Model(features.lineage, np.empty(0, np.uint32), np.empty(0, np.float32), 0.0)

    importance = np.r_[
        settings.request_weight,
        np.where(coded, settings.relevant_weight, 1),
        np.full(len(background), settings.background_weight / settings.background_size),
    ]
    written = [substance(request), *(text for text, _ in texts)]
    fitted = _learn(features, written, np.r_[numbers, background], labels, importance, settings, seed, extra)
    if prior is None:
        return fitted
    share = settings.prior_weight / (settings.prior_weight + settings.request_weight + len(coded))
    return fitted.blend(prior, share) if isinstance(fitted, Model) else replace(fitted, prior=prior, share=share)


def _learn(
    features: Features,
    texts: list[str],
    numbers: np.ndarray,
    labels: np.ndarray,
    importance: np.ndarray,
    settings: Settings,
    seed: int,
    extra: np.ndarray | None,
) -> Fitted:
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    from apps.modeling.core.layout import lay_out

    learner = LEARNERS[settings.learner]
    matrix, layout = lay_out(features, texts, numbers, labels, settings, extra)
    with config_context(assume_finite=True), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        rule = learner.learn(Lesson(matrix, labels, importance, seed % 2**32, settings.cost, settings.tolerance))
    if not isinstance(rule, Plane):
        return Classifier(features.lineage, layout, rule, len(labels) if learner.pace.compare else 1)
    weights = (rule.weights[1:] * layout.stretches * layout.factors).astype(np.float32)
    kept = np.flatnonzero(weights)
    kept = kept[layout.columns[kept].argsort()]
    return Model(features.lineage, layout.columns[kept], weights[kept], rule.intercept, extra)


def score(features: Features, fitted: Fitted) -> np.ndarray:
    """Each document's score by number: above 0 is classed as relevant, and -inf cannot be ranked.

    A model that was loaded from its file needs its `extra` put back, if it had any.
    """
    if fitted.lineage != features.lineage:
        raise ValueError("The model was fitted before the features were rebuilt.")
    if isinstance(fitted, Classifier):
        scores = np.full(features.count, -np.inf, np.float32)
        scores[features.rankable] = fitted.scores(features, np.flatnonzero(features.rankable))
        if fitted.prior:
            scores = (1 - fitted.share) * scores + fitted.share * score(features, fitted.prior)
        return scores
    scores, terms = _score_terms(features, fitted), fitted.columns.searchsorted(np.uint32(DENSE))
    if terms < len(fitted.columns):
        read = dense_reader(features, fitted.columns[terms:], fitted.extra)
        for start in range(0, features.count, ROWS_A_TASK):
            numbers = np.arange(start, min(start + ROWS_A_TASK, features.count))
            scores[numbers] += np.einsum("ij,j", read(numbers), fitted.weights[terms:])
    return scores


def _score_terms(features: Features, model: Model) -> np.ndarray:
    from apps.modeling.core.kernels import score_rows

    weights = np.zeros(len(features.vocabulary), np.float32)
    known = model.columns < len(weights)
    weights[model.columns[known]] = model.weights[known]
    rows, scores = features.rows, np.empty(features.count, np.float32)
    stored = (features.block_ends, features.columns, features.counts, features.scales)

    def score_from(start: int) -> None:
        span = slice(start, start + ROWS_A_TASK)
        score_rows(rows[span], *stored, features.tf, weights, BLOCKS, model.intercept, scores[span])

    if features.count <= ROWS_A_TASK:
        score_from(0)
    else:
        # Many small tasks, so that a core busy with web requests holds nothing up.
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            list(pool.map(score_from, range(0, features.count, ROWS_A_TASK)))
    return scores


def head(scores: np.ndarray, excluded: np.ndarray, size: int) -> np.ndarray:
    """The numbers of the `size` best documents, best first, ties by number. `excluded` is numbers, or a mask."""
    open_scores = scores.copy()
    open_scores[~np.isfinite(scores)] = -np.inf
    excluded = np.asarray(excluded)
    excluded = np.flatnonzero(excluded) if excluded.dtype == bool else excluded.astype(np.int64)
    open_scores[excluded[excluded < len(scores)]] = -np.inf
    size = min(size, len(scores))
    if size <= 0:
        return np.empty(0, np.int64)
    # The best of all are no worse than the best of a sample, which is quicker to rank.
    floor = np.partition(open_scores[:: min(len(scores) // size, 16)], -size)[-size]
    numbers = np.flatnonzero(open_scores >= floor if floor > -np.inf else open_scores > floor)
    if len(numbers) > size:
        least = np.partition(left := open_scores[numbers], -size)[-size]
        numbers = np.r_[numbers[left > least], numbers[left == least]][:size]
    return numbers[np.argsort(-open_scores[numbers], kind="stable")]
