import time

from apps.matters.outages import log_failure
from apps.modeling.encoding.background import encode_for_a_turn
from apps.modeling.lanes import HANDOVER_SECONDS, answer_call
from apps.modeling.models import Review
from apps.modeling.resting import is_resting, rest_if_crowded
from apps.modeling.suggestions.training import catch_up
from apps.modeling.turns import note_failure, turns_up_to
from reviewplatform.celery import app


@app.task
def train(review_id: int) -> None:
    for review in turns_up_to(review_id):
        try:
            _take_turn(review, HANDOVER_SECONDS if review.pk == review_id else 0)
        except Exception as error:
            note_failure(review)
            if review.pk == review_id:
                raise
            log_failure(f"A round of review {review.pk}", error)


def _take_turn(review: Review, patience: float) -> None:
    if not is_resting(review):
        began = time.monotonic()
        answer_call(review, patience)
        rest_if_crowded(review, time.monotonic() - began)


@app.task
def encode(review_id: int, numbers: list[int]) -> None:
    for review in Review.objects.filter(pk=review_id, matter__away=False).select_related("matter"):
        encode_for_a_turn(review, numbers)


@app.task
def suggest(field_id: int) -> None:
    catch_up(field_id)
