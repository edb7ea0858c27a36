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
from apps.modeling.encoding.making import encode, encode_request
from apps.modeling.encoding.vectors import digest_of
from apps.modeling.models import MODEL, Review
from apps.modeling.scheduling import call_for_rounds

logger = logging.getLogger(__name__)

TASK = "apps.modeling.tasks.encode"
RETRY_SECONDS = 3600
ASKED_SECONDS = 60
MOST_ASKED = 5000
WORTH_A_ROUND = 20  # Fewer documents wait for more to join them.


def ask_for_vectors(review: Review, numbers: np.ndarray) -> None:
    """`numbers` has the most wanted first."""
    if settings.ENCODER == OFF or len(numbers) < WORTH_A_ROUND or review.closed_at or review.order != MODEL:
        return
    if not cache.get_many([_asked(review), _trouble()]):
        cache.set(_asked(review), True, ASKED_SECONDS)
        send_task(TASK, review.pk, numbers[:MOST_ASKED].tolist())


def encode_for_a_turn(review: Review, numbers: list[int]) -> None:
    count, new_request, turn = 0, False, Turn()
    try:
        if turn.is_over() or not (encoder := site_encoder()):
            return
        request = review.request.text
        new_request = encode_request(review.matter, encoder, request)  # Without its vector, a round uses none.
        for made in encode(review.matter, encoder, request, numbers):
            count += made
            if turn.is_over():
                break
    except Refusal as refusal:
        logger.warning("%s", refusal)
        cache.set(_trouble(), str(refusal), RETRY_SECONDS)
    finally:
        cache.delete(_asked(review))
    if new_request or count >= WORTH_A_ROUND:
        call_for_rounds(Review.objects.filter(pk=review.pk))


def encoder_trouble() -> str:
    return str(cache.get(_trouble(), ""))


def _trouble() -> str:
    """Of this source, so that an admin who names another need not wait out the hour."""
    return f"encoder-trouble-{digest_of(settings.ENCODER)}"


def _asked(review: Review) -> str:
    return f"encoding-{review.pk}"
