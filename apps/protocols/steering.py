"""What a review's ranked queue serves under its protocol. It is the `Steering` that queues ask for."""

from functools import lru_cache

import numpy as np

from apps.documents.core.bitmaps import numbers_in
from apps.documents.sets import stored_set
from apps.modeling.models import Review, Round
from apps.modeling.orders import first_in_order
from apps.modeling.scopes import scope_of
from apps.protocols.core.cutting import ranked_above
from apps.protocols.core.protocol import Stage
from apps.protocols.mixes import mix_of, mixed_source
from apps.protocols.models import Freeze
from apps.protocols.state import State, frozen_scores
from apps.queues.mixers import Source

# Reviewers are not told what a sample is for: whoever knows it to be an elusion test expects nothing relevant.
AWAITED = {
    Stage.CONTROL: "A supervisor has yet to draw a sample, or to read its result.",
    Stage.SEEDS: "A supervisor has yet to choose the first documents to read.",
    Stage.TRAINING: "A supervisor has yet to start the next round of training.",
    Stage.FREEZE: "Training is over. A supervisor has yet to decide which documents are to be read.",
    Stage.CUT_OFF: "Training is over. A supervisor has yet to decide which documents are to be read.",
    Stage.VALIDATION: "A supervisor has yet to draw a sample, or to read its result.",
    Stage.DONE: "All that this review's protocol calls for has been read.",
}


def source_for(review: Review, round_: Round | None) -> tuple[Source, bool] | None:
    if not review.has_stages:
        mix = mix_of(review)
        return (mixed_source(mix, round_), False) if mix and round_ else None
    state = State(review)
    if state.freeze and state.cut:
        order = _order(state.freeze, state.freeze.digest, state.cut.to_review_id)
    else:
        order = np.array(state.open_round.numbers if state.open_round else [], np.int64)
    # A training round is the documents chosen: their families would make it another protocol's.
    return lambda unavailable, count: first_in_order(order, unavailable, count, scope_of(review)), not state.cut


def awaited(review: Review) -> str:
    state = State(review)
    if review.closed_at or state.to_read:
        return ""
    if state.open_round and state.stage != Stage.CONTROL:
        return f"Round {state.open_round.number} of training is read. A supervisor has yet to take the next step."
    return AWAITED.get(state.stage, "")


@lru_cache(maxsize=8)
def _order(freeze: Freeze, digest: str, documents: str) -> np.ndarray:
    return ranked_above(frozen_scores(freeze)[0], numbers_in(stored_set(documents)), -np.inf)
