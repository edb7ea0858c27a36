"""Cosines between documents: for classing them with seeds, and for finding those unlike what has been read."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from apps.modeling.core.store import Features

CELLS_AT_ONCE = 4_000_000
DIVERSE_POOL = 500


class Classes(NamedTuple):
    """Each in the order in which to read it."""

    relevant: np.ndarray
    grey: np.ndarray
    irrelevant: np.ndarray


def nearness(
    features: Features, numbers: np.ndarray, relevant: np.ndarray, texts: Sequence[tuple[str, bool]] = ()
) -> np.ndarray:
    """Two rows, by number: the cosine to the nearest relevant seed, and irrelevant one. -inf cannot be ranked."""
    from apps.modeling.core.training import chunks

    usable = np.flatnonzero(numbers < features.count)
    labels = np.r_[np.array([label for _, label in texts], bool), relevant[usable]]
    seeds = _rows(features, numbers[usable], [text for text, _ in texts]).T.tocsr()
    near, rankable = np.full((2, features.count), -np.inf, np.float32), np.flatnonzero(features.rankable)
    for span in chunks(features, rankable, CELLS_AT_ONCE // max(len(labels), 1)):
        cosines = (_rows(features, rankable[span]) @ seeds).toarray()
        near[:, rankable[span]] = [cosines[:, side].max(axis=1, initial=0) for side in (labels, ~labels)]
    return near


def classed(near: np.ndarray, among: np.ndarray, near_relevant: float, near_irrelevant: float) -> Classes:
    """A document near enough to seeds of both kinds is grey, like one near to neither. None is without text."""
    among = among[among < near.shape[1]]
    among = among[np.isfinite(near[0, among])]
    among = among[np.argsort(-near[0, among], kind="stable")]
    yes, no = near[0, among] >= near_relevant, near[1, among] >= near_irrelevant
    return Classes(among[yes & ~no], among[yes == no], among[no & ~yes])


def diverse(features: Features, read: np.ndarray, among: np.ndarray, count: int, seed: int) -> np.ndarray:
    """From a random pool, each time the document that does most to bring the pool near to something read.

    Taking the farthest from what has been read would find only oddities, which teach nothing about the rest.
    """
    random = np.random.default_rng([seed, len(read)])
    pool = random.choice(among, min(len(among), max(DIVERSE_POOL, min(2 * count, 2000))), replace=False)
    if not len(pool):
        return pool
    read = np.sort(read[read < features.count])
    read = random.choice(read, min(len(read), 2 * DIVERSE_POOL), replace=False)
    rows = _rows(features, np.r_[pool, read])
    cosines = (rows[: len(pool)] @ rows.T).toarray().astype(np.float32)
    within, covered = cosines[:, : len(pool)], cosines[:, len(pool) :].max(axis=1, initial=0)
    gains, chosen = (within - covered).clip(min=0).sum(axis=1), []
    for _ in range(min(count, len(pool))):
        chosen.append(best := int(gains.argmax()))
        nearer = np.flatnonzero(within[best] > covered)
        before, after = covered[nearer], within[best, nearer]
        gains -= (within[:, nearer].clip(before, after) - before).sum(axis=1)
        covered[nearer], gains[best] = after, -np.inf
    return pool[chosen]


def _rows(features: Features, numbers: np.ndarray, texts: Sequence[str] = ()) -> Any:
    """The texts' and then the documents', each of length 1."""
    from scipy.sparse import vstack
    from sklearn.preprocessing import normalize

    from apps.modeling.core.training import document_rows, text_rows

    rows = document_rows(features, numbers)
    rows = vstack([text_rows(features, texts), rows], format="csr") if texts else rows
    return normalize(rows) if rows.shape[0] else rows
