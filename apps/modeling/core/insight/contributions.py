"""What each term of a linear model does: to one document's score, and in general. Figures are in points."""

from collections.abc import Callable
from math import isclose
from typing import NamedTuple

import numpy as np

from apps.modeling.core import weighting
from apps.modeling.core.counting import BLOCKS, METADATA, WORDS
from apps.modeling.core.dense import DENSE, dense_values
from apps.modeling.core.linear import Model
from apps.modeling.core.scale import POINTS
from apps.modeling.core.store import Features

SAMPLED_ROWS = 2000


class Effects(NamedTuple):
    columns: np.ndarray
    points: np.ndarray

    def strongest(self, sign: int, most: int, idf: np.ndarray | None = None) -> "Effects":
        """Those that raise a score, or with -1 lower it, the strongest first.

        Given `idf` by column, they are chosen by the learner's own weights, or misspellings would crowd out the rest.
        """
        places = np.flatnonzero(sign * self.points > 0)
        if len(places) > most:
            weights = self.points[places] / (1 if idf is None else idf[self.columns[places]])
            places = np.sort(places[np.argpartition(-sign * weights, most)[:most]])
        places = places[np.argsort(-sign * self.points[places], kind="stable")]
        return Effects(self.columns[places], self.points[places])


def contributions(features: Features, model: Model, number: int) -> Effects:
    """With the model's intercept, they add up to the document's score."""
    weights, first = _weights_of(model), int(features.rows[number]) * BLOCKS
    parts = []
    for block in range(BLOCKS):
        columns, counts = features.block(number, block)
        parts.append((columns, weights(columns) * features.tf[counts] * features.scales[first + block]))
    if len(dense := model.columns[model.columns >= DENSE]):
        parts.append((dense, weights(dense) * dense_values(features, dense, np.array([number]), model.extra)[0]))
    columns, amounts = map(np.concatenate, zip(*parts, strict=True))
    return Effects(columns[amounts != 0], POINTS * amounts[amounts != 0])


def strengths(features: Features, model: Model) -> tuple[Effects, Effects]:
    """What one occurrence adds to a document of middling length: of each word, and of each item of metadata."""
    counted = model.columns < len(features.vocabulary)
    columns, weights = model.columns[counted], model.weights[counted].astype(np.float64)
    is_bm25 = features.preparation.weighting == weighting.BM25
    once = features.tf[weighting.levels(np.ones(1), 1)[0] if is_bm25 else 1]
    scales = features.scales.reshape(-1, BLOCKS)[:: len(features.numbers) // SAMPLED_ROWS + 1]

    def of(block: int, chosen: np.ndarray) -> Effects:
        filled = scales[:, block][scales[:, block] > 0]
        return Effects(columns[chosen], POINTS * once * (np.median(filled) if len(filled) else 0) * weights[chosen])

    metadata = _have_colons(features, columns)
    return of(WORDS, ~metadata), of(METADATA, metadata)


def rounded_together(parts: list[float], total: float) -> list[float]:
    """In hundredths that add up to the rounded total, by largest remainders. None moves by a hundredth or more."""
    hundredths = np.array(parts) * 100
    whole = np.floor(hundredths)
    short = round(round(total, 2) * 100 - whole.sum())
    if not isclose(sum(parts), total, rel_tol=1e-5, abs_tol=0.004):
        raise ValueError("The parts do not add up to the total.")
    whole[np.argsort(whole - hundredths, kind="stable")[: max(short, 0)]] += 1
    return (whole / 100 + 0.0).tolist()


def _weights_of(model: Model) -> Callable[[np.ndarray], np.ndarray]:
    weights, known = np.r_[model.weights.astype(np.float64), 0], np.r_[model.columns, np.uint32(0)]

    def look_up(columns: np.ndarray) -> np.ndarray:
        places = model.columns.searchsorted(columns)
        return np.where(known[places] == columns, weights[places], 0)

    return look_up


def _have_colons(features: Features, columns: np.ndarray) -> np.ndarray:
    """Only metadata has one, within its first few letters: a model may have too many terms to spell out each."""
    spellings, ends = features.vocabulary.spellings, features.vocabulary.spelling_ends
    starts, lasts = ends[columns], ends[columns + 1] - 1
    found = np.zeros(len(columns), bool)
    for offset in range(len("type"), len("subject") + 1):
        found |= spellings[np.minimum(starts + offset, lasts)] == ord(":")
    return found
