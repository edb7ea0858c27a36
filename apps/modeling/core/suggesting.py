"""A model for any field: a linear SVM for each value against the rest, whose margins are turned into chances.

Every coded document is predicted by a model that never saw it. That is what the chances are fitted to (Platt, 1999),
and what tells whether a value's suggestions are right often enough to be shown.
"""

import math
import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from apps.modeling.core import ranker
from apps.modeling.core.linear import Model
from apps.modeling.core.store import Features

LIKELY = 0.7  # The chance from which a value is suggested.
LEAST = 10  # Documents with a value, and without it, before it is modelled.
MOST_VALUES, MOST_EXAMPLES = 30, 30_000
FOLDS = 5
Z = 1.645  # One-sided, 95%.


class Evidence(NamedTuple):
    """Of one value, among the coded documents."""

    examples: int
    others: int
    modelled: bool = False
    suggested: int = 0
    right: int = 0

    @property
    def trusted(self) -> bool:
        """Its suggestions are, with confidence, right more often than not and more often than a blind guess."""
        if not (n := self.suggested):
            return False
        share = self.right / n
        wilson = (share + Z**2 / (2 * n) - Z * math.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2))) / (1 + Z**2 / n)
        return wilson > max(0.5, self.examples / (self.examples + self.others))


class Learned(NamedTuple):
    chances: np.ndarray  # A row for each modelled value, a column for each document. NaN where there is no text.
    evidence: list[Evidence]  # For every value.


def learn(
    features: Features,
    numbers: np.ndarray,
    labels: np.ndarray,
    *,
    exclusive: int = 0,
    seed: int,
    between: Callable[[], None] = lambda: None,
) -> Learned:
    """`labels` has a row for each of `numbers`, which ascend, and a column for each value.

    A document has at most one of the first `exclusive` values. `between` is called before each step of the work.
    """
    random = np.random.default_rng(seed)
    usable = np.flatnonzero(numbers < features.count)
    usable = random.permutation(usable[features.rankable[numbers[usable]]])[:MOST_EXAMPLES]
    numbers, labels = numbers[usable], labels[usable]
    counts = labels.sum(axis=0)
    enough = np.flatnonzero((counts >= LEAST) & (len(labels) - counts >= LEAST))
    modelled = np.sort(enough[np.argsort(-counts[enough], kind="stable")[:MOST_VALUES]])
    evidence = [Evidence(count, len(labels) - count) for count in counts.tolist()]
    if not len(modelled):
        return Learned(np.empty((0, features.count), np.float16), evidence)

    labels, rivals = labels[:, modelled], int((modelled < exclusive).sum())
    margins = _margins(features, numbers, labels, seed, between)
    chances = np.empty(margins.shape, np.float16)
    for group in [slice(0, rivals)] * bool(rivals) + [slice(row, row + 1) for row in range(rivals, len(modelled))]:
        between()
        chances[group] = _chances(margins[group], numbers, labels[:, group])
    chances[:, ~features.rankable] = np.nan
    for row, value in enumerate(modelled.tolist()):
        suggested = chances[row, numbers] >= LIKELY
        right = int((suggested & labels[:, row]).sum())
        evidence[value] = evidence[value]._replace(modelled=True, suggested=int(suggested.sum()), right=right)
    return Learned(chances, evidence)


def as_columns(rows: Sequence[np.ndarray], documents: int) -> np.ndarray:
    """Rows of chances as `ranker.fit`'s `extra`."""
    columns = np.zeros((documents, len(rows)), np.float32)
    for place, row in enumerate(rows):
        chances = row[:documents].astype(np.float32)
        # A document with no prediction, as one that was loaded since, stays at the mean.
        columns[: len(chances), place] = np.nan_to_num(chances - np.nanmean(chances))
    return columns


def _margins(
    features: Features, numbers: np.ndarray, labels: np.ndarray, seed: int, between: Callable[[], None]
) -> np.ndarray:
    """Out of fold for `numbers`, and by the mean of the folds' models for all the others."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    from apps.modeling.core.training import examples

    between()
    matrix, columns, factors = examples(features, "", numbers, ranker.Settings().metadata_weight)
    matrix, order = matrix[1:], columns.argsort()
    margins = np.empty((labels.shape[1], features.count), np.float32)
    for row, label in enumerate(labels.T):
        # Dealt class by class, so that every fold trains on both.
        fold_of = np.argsort(np.argsort(label, kind="stable")) % FOLDS
        weights, intercept, unseen = np.zeros(matrix.shape[1]), 0.0, np.empty(len(numbers))
        for fold in range(FOLDS):
            between()
            held = fold_of == fold
            svm = LinearSVC(dual=True, tol=0.01, class_weight="balanced", random_state=seed)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                svm.fit(matrix[~held], label[~held])
            unseen[held] = svm.decision_function(matrix[held])
            weights, intercept = weights + svm.coef_[0] / FOLDS, intercept + svm.intercept_[0] / FOLDS
        between()
        model = Model(features.lineage, columns[order], (weights[1:] * factors)[order].astype(np.float32), intercept)
        margins[row] = np.where(features.rankable, ranker.score(features, model), 0)
        margins[row, numbers] = unseen
    return margins


def _chances(margins: np.ndarray, numbers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Of values that exclude one another, by multinomial logistic regression. Having none is a class too."""
    from sklearn.linear_model import LogisticRegression

    classes = np.where(labels.any(axis=1), labels.argmax(axis=1), len(margins))
    curve = LogisticRegression(C=10, max_iter=1000).fit(margins[:, numbers].T.astype(float), classes)
    spans = (margins[:, start : start + ranker.ROWS_A_TASK] for start in range(0, margins.shape[1], ranker.ROWS_A_TASK))
    return np.hstack([curve.predict_proba(span.T).T[: len(margins)].astype(np.float16) for span in spans])
