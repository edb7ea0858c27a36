"""How alike documents are to a text: by its concepts, and among the nearest of those by its very words too.

Concepts alone find what lacks the words, but blur a name or a rare term and cannot tell a copy from a neighbour.
"""

import numpy as np

from apps.analytics.core.concepts import Concepts, Terms, word_entries, word_spans
from apps.modeling.core import weighting
from apps.search.core.ordering import stretch

WORDS_SHARE = 0.5
NEAREST, HOLDERS = 3000, 1500  # How many documents of each kind have their words compared,
MOST_ENTRIES = 750_000  # unless they have more words than this.
USUAL_CUT = 0.2


def likeness(concepts: Concepts, terms: Terms, cosines: np.ndarray, holders: np.ndarray) -> np.ndarray:
    """From 0 to 1, by number. `cosines` are of the concepts, and `holders` have the text's rarest words, best first."""
    scores = cosines.clip(min=0) * np.float32(1 - WORDS_SHARE)
    for candidates in (holders[:HOLDERS], np.setdiff1d(nearest(cosines, NEAREST), holders[:HOLDERS], True)):
        starts, stops = word_spans(concepts.features, concepts.features.rows[candidates])
        compared = candidates[: (stops - starts).cumsum().searchsorted(MOST_ENTRIES) + 1]
        scores[compared] += WORDS_SHARE * word_cosines(concepts, terms, compared)
    return scores.clip(max=1)


def nearest(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest, best first."""
    return stretch(-scores, 0, count)


def word_cosines(concepts: Concepts, terms: Terms, numbers: np.ndarray) -> np.ndarray:
    features = concepts.features
    lengths, entries = word_entries(features, features.rows[numbers])
    columns = features.columns.take(entries)
    weights = weighting.TF.take(features.occurrences.take(entries)) * concepts.idf.take(columns)
    asked = np.zeros(len(concepts.idf), np.float32)
    asked[terms.columns] = terms.weights
    norms = np.sqrt(weighting.totals(lengths, np.square(weights))).clip(min=1e-9)
    return (weighting.totals(lengths, weights * asked.take(columns)) / norms).astype(np.float32)


def usual_cut(scores: np.ndarray) -> float:
    """Where a search stops unless told. It is lower when even the best match is weak, as for a rare name."""
    return min(USUAL_CUT, float(scores.max(initial=0)) / 2)
