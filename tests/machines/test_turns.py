"""Reviews share the training workers."""

from datetime import timedelta

import pytest
from django.utils import timezone
from filelock import FileLock

from apps.modeling import tasks, turns
from apps.modeling.models import Review, Round
from apps.modeling.reviews import create_review
from apps.modeling.rounds import run_round
from apps.modeling.scheduling import call_for_rounds


@pytest.fixture
def reviews(review, monkeypatch):
    """Three that are owed a round. The first had one last."""
    monkeypatch.setattr(turns, "_tried_at", {})
    others = [create_review(review.matter, name=name, request=name, actor=None) for name in ("golf", "tax")]
    for each in (*others, review):
        run_round(each)
    call_for_rounds(Review.objects.all())
    return [review, *others]


def rounds_after(messages):
    last = Round.objects.latest("pk").pk
    for review in messages:
        tasks.train(review.pk)
        call_for_rounds(Review.objects.filter(pk=review.pk))  # Its reviewers never pause.
    return list(Round.objects.filter(pk__gt=last).order_by("pk").values_list("review__name", flat=True))


def test_a_busy_reviews_messages_serve_those_that_have_waited_longer_first(reviews):
    busy, golf, _ = reviews
    assert rounds_after([busy, busy]) == ["golf", "tax", "Leaks", "Leaks"]
    call_for_rounds(Review.objects.filter(pk=golf.pk))
    assert rounds_after([busy, busy]) == ["golf", "Leaks", "Leaks"]


def test_a_worker_passes_over_a_review_that_another_holds(reviews):
    busy, golf, _ = reviews
    with FileLock(golf.folder / "round.lock"):
        assert rounds_after([golf, busy]) == ["tax", "Leaks"]
    assert rounds_after([golf]) == ["golf"]


def test_a_review_whose_rounds_fail_holds_up_no_other(reviews, monkeypatch):
    busy, golf, _ = reviews
    answer = tasks.answer_call
    monkeypatch.setattr(tasks, "answer_call", lambda review, _: 1 / 0 if review == golf else answer(review))
    assert rounds_after([busy]) == ["tax", "Leaks"]


def test_scores_that_another_machine_may_have_mapped_stay_a_while(review, settings):
    def kept():
        return [each.number for each in review.rounds.order_by("number") if each.scores_path.exists()]

    settings.KEEP_SCORES_SECONDS = 3600
    for _ in range(4):
        run_round(review)
    assert kept() == [0, 1, 2, 3]
    review.rounds.filter(number__lte=1).update(finished_at=timezone.now() - timedelta(hours=2))
    run_round(review)
    assert kept() == [1, 2, 3, 4]
