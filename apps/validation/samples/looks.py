"""Holding a review's newest ranking against a control set."""

import numpy as np

from apps.coding.holding_out import held_out
from apps.documents.core.bitmaps import numbers_in
from apps.documents.sets import stored_set
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.models import Review
from apps.modeling.ranking import newest_round
from apps.modeling.scheduling import call_for_rounds
from apps.validation.core.control import CutOff, Measured, cut_offs, measure
from apps.validation.models import Look, Sample
from apps.validation.samples.records import look_record, meaning_changed

NOT_READY = "The model is being trained again, without the control set. Try again in a moment."


def take_look(sample: Sample, *, actor: User) -> Look:
    """A round that was looked at before gives that same look."""
    review = sample.review
    if sample.kind != Sample.Kind.CONTROL:
        raise Refusal("Only a control set can measure the ranking: other samples train the model.")
    if sample.counted_frame_id is None:
        raise Conflict(f"{sample} is not finished, so it cannot measure the ranking.")
    if meaning_changed(sample):
        raise Conflict(f"The request's meaning has changed since {sample} was coded. Draw another.")
    round_ = newest_round(review)
    try:
        if round_ is None or round_.settings.get("held_out", 0) < len(held_out(review.field_id)):
            raise FileNotFoundError
        scores = np.load(round_.scores_path)
    except (OSError, EOFError, ValueError) as error:
        call_for_rounds(Review.objects.filter(pk=review.pk))
        raise Conflict(NOT_READY) from error
    frame = numbers_in(stored_set(sample.counted_frame_id))
    scores = np.pad(scores, (0, max(int(frame[-1]) + 1 - len(scores), 0)), constant_values=-np.inf)
    if not (cuts := cut_offs(scores[frame])):
        raise Refusal("None of the documents that it was drawn from can be ranked.")
    own = [float(scores[number]) if np.isfinite(scores[number]) else None for number, *_ in sample.answers or []]
    record = {"trained_on": round_.trained_on, "cut_offs": cuts, "scores": own, "created_by": actor}
    with writing(review.matter, actor) as write:
        look, new = sample.looks.get_or_create(round=round_.number, defaults=record)
        if new:
            write.audit("sample.looked_at", **look_record(look))
    return look


def measured(look: Look) -> list[Measured]:
    relevant = [answer for _, answer, _ in look.sample.answers or []]
    return measure([CutOff(*cut) for cut in look.cut_offs], look.scores, relevant, look.sample.confidence)
