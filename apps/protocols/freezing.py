"""Freezing the model, cutting its ranking off, and applying both to documents that come later."""

from typing import Any

import numpy as np
from django.db.models import Max
from django.utils import timezone

from apps.documents.core.bitmaps import numbers_in
from apps.documents.sets import store_set
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import User
from apps.matters.progress import silent
from apps.matters.writes import Write, writing
from apps.modeling.core import ranker
from apps.modeling.features import current_features, update_features
from apps.modeling.inputs import gather, recipe_of
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review, Round
from apps.modeling.replay.ledger import judgments_at
from apps.protocols.choosing import check_free, recall_leases
from apps.protocols.core.cutting import agreement, classes_at, extended
from apps.protocols.core.nearness import nearness
from apps.protocols.core.protocol import SIMILARITY
from apps.protocols.models import Cut, Freeze
from apps.protocols.records import CUT, FROZEN, cut_record, digest_of, freeze_record, sets_of
from apps.protocols.state import State, frozen_scores
from apps.protocols.training import check_training, measured_round
from apps.validation.core.control import DEPTHS

MOST_SEEDS = 5000  # Every document is compared with each.


def check_freeze(state: State) -> None:
    check_training(state)
    if not state.trained_rounds:
        raise Conflict("The seed set comes first.")
    if state.protocol.kind == SIMILARITY and (seeds := len(judgments_of(state.review).training)) > MOST_SEEDS:
        raise Refusal(f"Similarity takes at most {MOST_SEEDS:,} seeds, and {seeds:,} documents are coded.")


def freeze_model(review: Review, *, actor: User) -> None:
    """An open round ends unmeasured. What was read of it has trained the model."""
    round_, scores, look = measured_round(State(review), actor)
    scores = scored_again(review, round_) if review.protocol == SIMILARITY else scores
    record = {"round": round_.number, "request_version": round_.request_version, "trained_on": round_.trained_on}
    with writing(review.matter, actor) as write:
        review.training_rounds.filter(ended_at=None).update(ended_at=timezone.now())
        _add_freeze(write, review, scores, look=look, **record)


def scored_again(review: Review, round_: Round) -> np.ndarray:
    """Today's documents and features, by what that round learned from, less whatever has been held out since."""
    update_features(review.matter, silent)
    if (features := current_features(review.matter)) is None:
        raise Refusal("This matter has no documents to rank yet.")
    request = review.requests.get(version=round_.request_version).text
    recipe = round_.settings | {"hold_outs": recipe_of(review)["hold_outs"]}
    judgments = judgments_at(review, round_.ledger_position, round_.request_version)
    inputs = gather(review, features, recipe, request, judgments)
    if review.protocol == SIMILARITY:
        texts = [(request, True), *inputs.options.get("texts", ())]
        return nearness(features, inputs.numbers, inputs.relevant, texts)
    return ranker.score(features, inputs.fit(features))[None]


def levels_of(freeze: Freeze, depth: float | None, near: tuple[float | None, float | None]) -> list[float]:
    if freeze.look is None:
        levels = [level for level in near if level is not None and 0 < level <= 1]
        if depth is not None or len(levels) != 2:
            raise Refusal("Similarity is cut off at two cosines, each above 0 and at most 1, and at no depth.")
        return levels
    if depth not in DEPTHS or any(near):
        raise Refusal(f"The cut-off is a depth, one of {', '.join(map(str, DEPTHS))} per cent.")
    return [score for at, score, _ in freeze.look.cut_offs if at == depth]


def cut_off(
    review: Review,
    *,
    depth: float | None = None,
    near_relevant: float | None = None,
    near_irrelevant: float | None = None,
    accept: bool,
    actor: User,
) -> None:
    """It takes the place of any earlier cut-off, which stays on record, and needs an elusion test of its own."""
    judgments_of(review)
    with writing(review.matter, actor) as write:
        check_free(review)
        freeze = _frozen(state := State(review))
        levels = levels_of(freeze, depth, (near_relevant, near_irrelevant))
        if state.cut and (state.cut.depth, state.cut.levels, state.cut.accept) == (depth, levels, accept):
            raise Conflict("That cut-off is in force already.")
        _add_cut(write, state, freeze, depth=depth, levels=levels, accept=accept)


def check_extend(state: State) -> None:
    _frozen(state)
    if not state.unclassed:
        raise Conflict("No document has come in since the cut-off.")


def extend_freeze(review: Review, *, actor: User) -> None:
    """The same cut-off then holds for the documents that it had left out, and is validated anew."""
    state = State(review)
    old, cut = _frozen(state), Cut.objects.filter(freeze=state.freeze).latest("pk")
    frozen, again = frozen_scores(old), scored_again(review, review.rounds.get(number=old.round))
    record = {name: getattr(old, name) for name in ("round", "request_version", "trained_on", "look")}
    scores, alike = extended(frozen, again), agreement(frozen, again, cut.levels)
    judgments_of(review)
    with writing(review.matter, actor) as write:
        review.freezes.filter(pk=old.pk).update(ended_at=timezone.now())
        new = _add_freeze(write, review, scores, extends=old, agreement=alike, **record)
        _add_cut(write, State(review), new, depth=cut.depth, levels=cut.levels, accept=cut.accept)


def unfreeze(review: Review, *, reason: str, actor: User) -> None:
    """Its cut-off and predictions stay on record, and are no longer in force."""
    if not reason.strip():
        raise Refusal("Say why training is taken up again.")
    with writing(review.matter, actor) as write:
        check_free(review)
        if not review.freezes.filter(ended_at=None).update(ended_at=timezone.now()):
            raise Conflict("The model is not frozen.")
        write.audit("protocol.unfrozen", review=review.pk, reason=reason.strip())
        recall_leases(write, review)


def _frozen(state: State) -> Freeze:
    if not state.freeze:
        raise Conflict("The model is not frozen.")
    if state.overtaken:
        raise Conflict("The request's meaning has changed since the model was frozen. Take up training again.")
    return state.freeze


def _add_freeze(write: Write, review: Review, scores: np.ndarray, **record: Any) -> Freeze:
    packed = scores.astype("<f4").tobytes()
    freeze = review.freezes.create(scores=packed, digest=digest_of(packed), created_by=write.actor, **record)
    write.audit(FROZEN, **freeze_record(freeze))
    recall_leases(write, review)
    return freeze


def _add_cut(
    write: Write, state: State, freeze: Freeze, *, depth: float | None, levels: list[float], accept: bool
) -> None:
    review, classes = state.review, classes_at(frozen_scores(freeze), numbers_in(state.uncoded), levels)
    cut = Cut(freeze=freeze, depth=depth, levels=levels, accept=accept, created_by=write.actor)
    cut.to_review_id, cut.accepted_id, cut.rejected_id = (
        store_set(review.matter, numbers) for numbers in sets_of(classes, accept=accept)
    )
    cut.last_sample = review.samples.aggregate(last=Max("pk"))["last"] or 0
    cut.save()
    write.audit(CUT, **cut_record(cut))
    recall_leases(write, review)
