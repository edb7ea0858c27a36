"""An idle job worker encodes what rounds have asked for, a turn at a time. Nothing waits for it.

Nothing is owed either: if a message is lost or a worker dies, the next round asks again.
"""

import logging

import numpy as np
from django.conf import settings
from django.core.cache import cache

from apps.matters.errors import Refusal
from apps.matters.helping import Turn
from apps.matters.workers import send_task
from apps.modeling.encoding.choice import OFF, site_encoder
from apps.modeling.encoding.making import encode
from apps.modeling.models import MODEL, Review
from apps.modeling.scheduling import call_for_rounds

logger = logging.getLogger(__name__)

TASK = "apps.modeling.tasks.encode"
TROUBLE, RETRY_SECONDS = "encoder-trouble", 3600
ASKED_SECONDS = 60
MOST_ASKED = 5000
WORTH_A_ROUND = 20  # Fewer documents wait for more to join them.


def ask_for_vectors(review: Review, numbers: np.ndarray) -> None:
    """`numbers` has the most wanted first."""
    if settings.ENCODER == OFF or len(numbers) < WORTH_A_ROUND or review.closed_at or review.order != MODEL:
        return
    if not cache.get_many([_asked(review), TROUBLE]):
        cache.set(_asked(review), True, ASKED_SECONDS)
        send_task(TASK, review.pk, numbers[:MOST_ASKED].tolist())


def encode_for_a_turn(review: Review, numbers: list[int]) -> None:
    count, turn = 0, Turn()
    try:
        if turn.is_over() or not (encoder := site_encoder()):
            return
        for made in encode(review.matter, encoder, review.request.text, numbers):
            count += made
            if turn.is_over():
                break
    except Refusal as refusal:
        logger.warning("%s", refusal)
        cache.set(TROUBLE, str(refusal), RETRY_SECONDS)
    finally:
        cache.delete(_asked(review))
    if count >= WORTH_A_ROUND:
        call_for_rounds(Review.objects.filter(pk=review.pk))


def encoder_trouble() -> str:
    return str(cache.get(TROUBLE, ""))


def _asked(review: Review) -> str:
    return f"encoding-{review.pk}"
