import hashlib

import pytest

from apps.documents.revising import withdraw_documents
from apps.matters.writes import writing
from apps.modeling.models import Review
from apps.queues.side_queues import open_side_queue
from apps.validation.certificates.checking import certificate_faults
from apps.validation.certificates.standing import certificate_status
from apps.validation.models import Draw, Seed


def change(desk, status=200, **body):
    answer = desk.client.patch(desk.url + "certificate/", body)
    assert answer.status_code == status, answer.content
    return answer.json()


def page(review):
    return f"{review.matter.get_absolute_url()}reviews/{review.pk}/certificate/"


def test_a_review_is_read_until_it_may_stop_and_is_then_closed_and_reopened(
    review, supervisor, reviewer, desk, code, pages_as
):
    boss, at_desk, pages = desk(supervisor), desk(reviewer), pages_as(supervisor)
    first = boss.get("certificate/")
    assert (first["stage"], first["target"], first["confidence"]) == ("no evidence", 0.8, 0.95)
    assert [first[name] for name in ("bound", "estimate", "richness", "left", "series")] == [None] * 4 + [[]]
    while not certificate_status(review).may_stop:
        numbers = [int(id_[1:]) for id_ in at_desk.next(10)]
        for value in {n < 40 for n in numbers}:
            code([n for n in numbers if (n < 40) == value], value)
    done = boss.get("certificate/")
    assert (done["stage"], done["found"], done["draws_needed"]) == ("certified", 40, 0)
    assert done["draws"] > 30
    assert done["unread"] > 50
    assert done["series"][-1] == {"read": done["read"], "low": done["bound"], "estimate": 1, "high": 1}
    assert done["left"] == {"low": 0, "estimate": 0, "high": done["most_relevant"] - 40}

    late, secret = at_desk.next(1)[0], Seed.objects.get().secret
    log = review.matter.audit_entries
    assert log.filter(details_json__contains=hashlib.sha256(secret.encode()).hexdigest())
    assert not log.filter(details_json__contains=secret)
    assert "is met" in pages.get(page(review).replace("certificate/", "close/")).text
    pages.post(page(review).replace("certificate/", "close/"))
    boss.post("close/", 409)
    assert log.get(details_json__contains=secret).event == "review.closed"
    assert secret in pages.get(page(review)).text

    for queue in ("ranked", "no-text"):
        answer = at_desk.post("next/", 200, queue=queue)
        assert (answer["documents"], answer["closed"]) == ([], True)
    assert "This review is closed" in pages.get(page(review).replace("certificate/", "code/empty/")).text
    at_desk.decide(late, True)
    unread = min(set(range(300)) - set(review.field.codings.values_list("number", flat=True)))
    with writing(review.matter, supervisor) as write:
        side = open_side_queue(write, review, name="Sample", numbers=[unread])
    assert at_desk.next(queue=side.key) == [f"d{unread}"]
    closed = boss.get("certificate/")
    assert {name for name in done if closed[name] != done[name]} == {"stage", "closed_at", "certificates"}
    change(boss, 409, certify=False)

    reopened = boss.post("reopen/", 200)
    assert reopened["found"] == 41
    assert [seed["seed"] for seed in reopened["certificates"][0]["seeds"]] == [secret, None]
    assert at_desk.next(1)


def test_draws_after_a_reopening_come_from_the_new_seed(review, supervisor, reviewer, desk, draw_at):
    draw_at(1)
    desk(reviewer).next(3)
    desk(supervisor).post("close/", 200)
    desk(supervisor).post("reopen/", 200)
    desk(reviewer).next(6)
    assert (Draw.objects.count(), [seed.first_turn for seed in Seed.objects.all()]) == (6, [1, 4])
    assert not list(certificate_faults(review.matter))


def test_the_goal_can_be_changed_only_before_the_first_draw(review, supervisor, reviewer, desk, draw_at, pages_as):
    boss, form = desk(supervisor), {"certify": "on", "complete": "on", "target": "85", "confidence": "99.9"}
    draw_at(0)
    desk(reviewer).next(1)
    assert pages_as(supervisor).post(page(review) + "settings/", form).status_code == 302
    assert [boss.get("certificate/")[name] for name in ("target", "confidence")] == [0.85, 0.999]
    draw_at(1)
    desk(reviewer).next(2)
    change(boss, 409, target=0.7)
    assert (
        "can no longer be changed" in pages_as(supervisor).post(page(review) + "settings/", form | {"target": 70}).text
    )

    assert change(boss, certify=False)["stage"] == "off"
    desk(reviewer).next(20)
    assert Draw.objects.count() == 1
    assert desk(reviewer).client.get(boss.url + "certificate/").status_code == 404
    desk(reviewer).post("close/", 404)


@pytest.mark.parametrize("target", [80, 1, 0, "NaN"])
def test_a_new_review_takes_a_goal_that_is_a_share(matter, supervisor, api_as, target):
    def create(**more):
        return api_as(supervisor).post("/api/v1/matters/acme/reviews/", {"name": "A", "request": "leak", **more})

    assert create(target=target).status_code == 400
    assert create(target=0.9, confidence=0.99).status_code == 201
    assert list(Review.objects.values_list("certify", "target", "confidence")) == [(True, 0.9, 0.99)]


def test_a_load_or_a_withdrawal_starts_a_new_certificate(
    review, supervisor, reviewer, desk, add_texts, draw_at, pages_as
):
    draw_at(1)
    boss, at_desk = desk(supervisor), desk(reviewer)
    at_desk.decide(at_desk.next(1)[0], True)
    add_texts(late="pipeline leak")
    lapsed = boss.get("certificate/")
    assert (lapsed["complete"], lapsed["bound"], lapsed["found"], lapsed["number"]) == (False, None, 1, None)
    assert "A new certificate begins" in pages_as(supervisor).get(page(review)).text

    at_desk.next(1)
    assert Draw.objects.get(certificate__number=2).frame == 300
    with writing(review.matter, supervisor) as write:
        withdraw_documents(write, [300])
    change(boss, complete=True)
    at_desk.next(2)
    listed = boss.get("certificate/")["certificates"]
    assert [(each["figures"]["documents"], each["in_force"]) for each in listed] == [(300, 0), (301, 0), (300, 1)]
    assert "at most 15%" in pages_as(supervisor).get(page(review)).text
    assert not list(certificate_faults(review.matter))


def test_only_a_pilot_is_drawn_until_the_collection_is_complete(review, supervisor, reviewer, desk, code):
    code(range(40), True)
    code(range(40, 100), False)
    assert "collection is complete" in change(desk(supervisor), complete=False)["waiting"]
    desk(reviewer).next(60)
    assert Draw.objects.count() < 12
    assert not Draw.objects.filter(pilot=False)

    change(desk(supervisor), complete=True)
    desk(reviewer).next(90)
    assert Draw.objects.filter(pilot=False).count() > 15


def test_few_relevant_documents_bring_an_early_warning(review, supervisor, code, pages_as):
    code(range(3), True)
    code(range(3, 60), False)
    assert certificate_status(review).costly[:2] == (3, 0.01)
    assert "of the 240 unread" in pages_as(supervisor).get(page(review)).text
    code(range(60, 100), True)
    assert certificate_status(review).costly is None
