"""When rounds run. They coalesce: one runs, at most one waits, and it takes all that was coded meanwhile."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from apps.coding.models import Coding
from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.matters.recurring import recurring
from apps.matters.workers import send_task
from apps.modeling.models import Review

RESEND_AFTER = timedelta(seconds=3)


@transaction.atomic(savepoint=False)
def call_for_rounds(reviews: QuerySet[Review]) -> None:
    for review in reviews.select_for_update():
        _call(review)


def answer_calls(review: Review, calls: int) -> None:
    """In the transaction that stores a round: `calls` is the count that the round saw as it began."""
    current = Review.objects.select_for_update().get(pk=review.pk)
    current.calls_answered = calls
    if current.calls > calls:
        _send(current)  # To the back of the queue, so that other reviews get their turn.
    current.save(update_fields=["calls_answered", "sent_at"])


@transaction.atomic(savepoint=False)
def train_on(codings: Sequence[Coding]) -> None:
    for review in _locked_reviews({coding.field_id for coding in codings}):
        if _batch_is_full(review):
            _call(review)


def rank_new_documents(matter: Matter, progress: Progress) -> None:
    call_for_rounds(matter.reviews.all())


def resend_lapsed_rounds() -> None:
    lapsed = Review.objects.filter(calls__gt=F("calls_answered"), sent_at__lt=timezone.now() - RESEND_AFTER)
    for review in lapsed.filter(matter__away=False):
        if lapsed.filter(pk=review.pk).update(sent_at=timezone.now()):
            _send(review)


def owed_rounds(queue: str, **_: object) -> list[tuple[str, int]]:
    owed = Review.objects.filter(calls__gt=F("calls_answered"), matter__away=False).values_list("pk", flat=True)
    return [("apps.modeling.tasks.train", pk) for pk in owed] if queue == "training" else []


@recurring
def _locked_reviews(fields: set[int]) -> QuerySet[Review]:
    return (
        Review.objects.filter(field__in=fields)
        .only("batch", "field", "calls", "calls_answered", "sent_at")
        .select_for_update()
    )


def _call(review: Review) -> None:
    if review.calls == review.calls_answered:
        _send(review)
    review.calls += 1
    review.save(update_fields=["calls", "sent_at"])


def _batch_is_full(review: Review) -> bool:
    if review.batch == 1:
        return True
    seen = review.rounds.order_by("-number").values_list("ledger_position", flat=True).first() or 0
    return Coding.objects.filter(field=review.field_id, changed__gt=seen).count() >= review.batch


def _send(review: Review) -> None:
    review.sent_at = timezone.now()
    transaction.on_commit(partial(send_task, "apps.modeling.tasks.train", review.pk))
