"""The head of a ranking: the best unread documents in scope, in the order in which queues take them."""

from dataclasses import dataclass

import numpy as np

from apps.modeling.core import ranker
from apps.modeling.core.shortlist import Shortlist
from apps.modeling.core.store import Features
from apps.modeling.inputs import Inputs
from apps.modeling.scopes import places_in


@dataclass(frozen=True)
class Head:
    content: bytes
    to_encode: np.ndarray  # The documents whose vectors it would use, the most needed first,
    lacking: np.ndarray  # and those of them that it did not have.


def head_within(scores: np.ndarray, scope: np.ndarray | None, excluded: np.ndarray, size: int) -> np.ndarray:
    """Every document is scored, so that the culled can be searched by score. Only those in scope make the head."""
    if scope is None:
        return ranker.head(scores, excluded, size)
    scope = scope[: scope.searchsorted(len(scores))]
    places = places_in(scope, excluded)
    return scope[ranker.head(scores.take(scope), places[places >= 0], size)]


def head_of(features: Features, scores: np.ndarray, scope: np.ndarray | None, inputs: Inputs, size: int) -> Head:
    length = inputs.look.length(len(inputs.numbers)) if inputs.look else 0
    best = head_within(scores, scope, inputs.settled, max(size, length))
    wanted = lacking = best[:0]
    if inputs.look and len(best):
        relevant, seed = inputs.numbers[inputs.relevant], inputs.options["seed"]
        shortlist = Shortlist.of(features, inputs.request, best[:length], relevant, seed, inputs.look)
        vectors = inputs.vectors.of(inputs.request, wanted := shortlist.to_encode)
        lacking = wanted if vectors is None else wanted[~vectors[1:].any(axis=1)]
        best[:length] = shortlist.ordered(scores, vectors)
    return Head(best[:size].astype("<u4").tobytes(), wanted, lacking)
