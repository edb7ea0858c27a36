from queue import SimpleQueue

from apps.modeling import resting
from apps.modeling.tasks import train


def test_only_a_crowded_review_rests_and_never_beyond_the_aimed_lag():
    assert resting.rest_after(1, calls=11) == 3
    assert resting.rest_after(2, calls=22) == 1
    assert resting.rest_after(3, calls=33) == 0
    assert resting.rest_after(1, calls=2) == resting.rest_after(0.1, calls=50) == 0


def test_a_round_stays_owed_during_a_rest_and_is_sent_for_after_it(review, desk, reviewer, monkeypatch):
    sent = SimpleQueue()
    monkeypatch.setattr(resting, "_until", {})
    monkeypatch.setattr(resting, "send_task", lambda *message: sent.put(message))
    monkeypatch.setattr(resting, "AIMED_LAG_SECONDS", 2.01)
    for document in desk(reviewer).next(5):
        desk(reviewer).decide(document)

    resting.rest_if_crowded(review, 1)
    assert sent.get(timeout=60) == ("apps.modeling.tasks.train", review.pk)
    assert not resting.is_resting(review)

    resting._until[review.pk] += 3600
    train(review.pk)
    assert desk(reviewer).get()["trained_on"] == 0
    resting._until.clear()
    train(review.pk)
    assert desk(reviewer).get()["trained_on"] == 5
