"""The head of a ranking: the best unread documents in scope, in the order in which queues take them."""

import numpy as np

from apps.modeling.core import ranker
from apps.modeling.core.shortlist import Looked, second_look
from apps.modeling.core.store import Features
from apps.modeling.inputs import Inputs
from apps.modeling.scopes import places_in


def head_within(scores: np.ndarray, scope: np.ndarray | None, excluded: np.ndarray, size: int) -> np.ndarray:
    """Every document is scored, so that the culled can be searched by score. Only those in scope make the head."""
    if scope is None:
        return ranker.head(scores, excluded, size)
    scope = scope[: scope.searchsorted(len(scores))]
    places = places_in(scope, excluded)
    return scope[ranker.head(scores.take(scope), places[places >= 0], size)]


def head_of(features: Features, scores: np.ndarray, scope: np.ndarray | None, inputs: Inputs, size: int) -> Looked:
    length = inputs.look.length(len(inputs.numbers)) if inputs.look else 0
    best = head_within(scores, scope, inputs.settled, max(size, length))
    taught, seed = (inputs.request, inputs.numbers, inputs.relevant), inputs.options["seed"]
    looked = second_look(features, scores, best, *taught, seed=seed, look=inputs.look, vectors=inputs.vectors)
    return looked._replace(order=looked.order[:size].astype("<u4"))
