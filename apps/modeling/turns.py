"""Whose round is next. A message names a review, but those that have waited longer for a round go first.

So a busy review gets one round, and not a string of them, between two of any other's, however many messages it sends.
"""

from datetime import UTC, datetime

from django.db.models import F, OuterRef, Q, Subquery
from django.utils import timezone

from apps.modeling.models import Review, Round

NEVER = datetime.min.replace(tzinfo=UTC)

_tried_at: dict[int, datetime] = {}


def turns_up_to(review_id: int) -> list[Review]:
    """It, after the reviews that are owed a round and had their last one earlier."""
    last = Subquery(Round.objects.filter(review=OuterRef("pk")).order_by("-number").values("finished_at")[:1])
    owed = Q(calls__gt=F("calls_answered"), matter__away=False)
    reviews = Review.objects.filter(owed | Q(pk=review_id)).annotate(last=last).select_related("matter")
    in_turn = sorted(reviews, key=lambda each: max(each.last or NEVER, _tried_at.get(each.pk, NEVER)))
    for place, review in enumerate(in_turn):
        if review.pk == review_id:
            return list(in_turn[: place + 1] if review.calls > review.calls_answered else [review])
    return []


def note_failure(review: Review) -> None:
    """A round that fails has had its turn too."""
    _tried_at[review.pk] = timezone.now()
