"""The training worker's two lanes. Slow rounds take turns in one of their own, so that no quick round waits."""

import logging
from contextlib import suppress
from threading import Lock, Thread

from django.db import connection
from filelock import Timeout

from apps.matters.mending import call_for_mending
from apps.modeling.core.estimates import Size, round_seconds
from apps.modeling.core.learners import LEARNERS
from apps.modeling.core.store import DamagedFeatures
from apps.modeling.features import current_features
from apps.modeling.inputs import settings_for
from apps.modeling.models import Review
from apps.modeling.rounds import run_first_round, run_round, run_slow_round

logger = logging.getLogger(__name__)

QUICK_SECONDS = 1
HANDOVER_SECONDS = 0.1  # A round's message goes out a moment before the round before lets go of the review.

_slow_lane = Lock()
_waiting: set[int] = set()


def answer_call(review: Review, patience: float = 0) -> Thread | None:
    """Returns the thread, if it starts one. A round that is not run stays owed, and the sweeper asks again."""
    if _has_lost_features(review):
        call_for_mending(review.matter, "features")  # It may take minutes, for which other matters must not wait.
        return None
    if not _is_slow(review):
        with suppress(Timeout):  # Another worker is at it, and sends for the next round when it is done.
            run_round(review, only_if_called=True, patience=patience)
        return None
    with suppress(Timeout):
        run_first_round(review, patience=0)
    if review.pk in _waiting:
        return None
    _waiting.add(review.pk)
    (thread := Thread(target=_take_turn, args=[review], daemon=True)).start()
    return thread


def _has_lost_features(review: Review) -> bool:
    with suppress(DamagedFeatures):
        return current_features(review.matter) is None and review.rounds.exists()
    return True


def _is_slow(review: Review) -> bool:
    if LEARNERS[review.learner].linear:
        return False
    decisions = review.rounds.order_by("-number").values_list("trained_on", flat=True).first() or 0
    with suppress(DamagedFeatures):
        return round_seconds(Size.of(current_features(review.matter)), settings_for(review), decisions) > QUICK_SECONDS
    return False


def _take_turn(review: Review) -> None:
    with _slow_lane:
        _waiting.discard(review.pk)
        try:
            run_slow_round(review, patience=HANDOVER_SECONDS)
        except Timeout:
            pass
        except Exception:
            logger.exception("A round of review %s failed", review.pk)
        finally:
            connection.close()
