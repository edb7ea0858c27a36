"""Leaving the cores to requests. While a team codes, a large review's rounds would otherwise run back to back."""

import time
from threading import Timer

from apps.matters.workers import send_task
from apps.modeling.models import Review

LONG_ROUND_SECONDS = 0.3
CROWD = 4  # Calls during one round, and one more for each of its seconds. One reviewer makes fewer, and never waits.
REST_FOR_WORK = 3
# A decision that just misses a round waits for that round, the rest and the next round.
AIMED_LAG_SECONDS = 5

_until: dict[int, float] = {}


def rest_after(seconds: float, calls: int) -> float:
    """After a round that took so long, during which so many calls came."""
    if seconds < LONG_ROUND_SECONDS or calls < CROWD + seconds:
        return 0
    return max(min(REST_FOR_WORK * seconds, AIMED_LAG_SECONDS - 2 * seconds), 0)


def rest_if_crowded(review: Review, seconds: float) -> None:
    """The worker is free for other reviews meanwhile. The round stays owed, so a lost timer is only a delay."""
    if seconds < LONG_ROUND_SECONDS:
        return
    for calls, answered in Review.objects.filter(pk=review.pk).values_list("calls", "calls_answered"):
        if rest := rest_after(seconds, calls - answered):
            _until[review.pk] = time.monotonic() + rest
            timer = Timer(rest, send_task, ["apps.modeling.tasks.train", review.pk])
            timer.daemon = True
            timer.start()


def is_resting(review: Review) -> bool:
    return time.monotonic() < _until.get(review.pk, 0)
