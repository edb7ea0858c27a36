"""Out-of-fold scores: each coded document is scored by a model that never saw its decision."""

from collections.abc import Callable, Sequence

import numpy as np

from apps.modeling.core.ranker import Model, Settings, fit, score
from apps.modeling.core.store import Features

FOLDS = 10


def out_of_fold_scores(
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
    folds: int = FOLDS,
    fitted: Callable[[int, int], object] = lambda done, total: None,
) -> np.ndarray:
    """Every document's score by number, as `score` gives them. One that is not in `numbers` gets the folds' mean.

    Folds are dealt without looking at the decisions, so nothing in a document's score depends on its own.
    """
    order = np.argsort(numbers)
    numbers, relevant = np.asarray(numbers, np.int64)[order], np.asarray(relevant, bool)[order]
    folds = max(min(folds, len(numbers)), 1)
    fold_of = np.random.default_rng(seed).permutation(len(numbers)) % folds
    featured = numbers < features.count
    scores, unseen = np.zeros(features.count, np.float32), np.empty(len(numbers), np.float32)
    for fold in range(folds):
        held = fold_of == fold
        model = fit(
            features,
            request,
            numbers[~held],
            relevant[~held],
            settings=settings,
            seed=seed,
            held_out=held_out,
            texts=texts,
            prior=prior,
            extra=extra,
        )
        fold_scores = score(features, model)
        unseen[held & featured] = fold_scores[numbers[held & featured]]
        scores += fold_scores / folds
        fitted(fold + 1, folds)
    scores[numbers[featured]] = unseen[featured]
    return scores
