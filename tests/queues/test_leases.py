import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.matters.members import remove_member
from apps.modeling import rounds
from apps.modeling.reviews import create_review
from apps.queues.models import Assignment, Skip

PIPES = {f"pipe{n}" for n in range(10)}


@pytest.fixture
def rae(desk, reviewer):
    return desk(reviewer)


@pytest.fixture
def bob(desk, member):
    return desk(member("bob"))


def let_leases_expire():
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def test_the_first_documents_come_from_the_request_alone(rae):
    assert set(rae.next(10)) == PIPES


def test_asking_again_gives_the_same_leases_topped_up(rae):
    first = rae.next(3)
    rae.decide(first[0])
    again = rae.next(3)
    assert again[:2] == first[1:]
    assert again[2] not in first


def test_documents_that_the_caller_has_are_not_sent_again(rae):
    first = rae.next(3)
    answer = rae.post("next/", 200, count=4, have=first)
    assert answer["order"][:3] == first
    assert [document["id"] for document in answer["documents"]] == answer["order"][3:]


def test_nobody_gets_a_document_that_another_holds(rae, bob):
    held, rest = rae.next(25), bob.next(200)
    assert len(held) + len(rest) == len({*held, *rest}) == 60


def test_reviews_of_one_field_share_leases_and_reviews_of_two_do_not(matter, review, rae, desk, supervisor):
    held = set(rae.next(10))
    same = create_review(matter, name="Same", request="pipeline leak", field=review.field, actor=None)
    other = create_review(matter, name="Other", request="pipeline leak", certify=False, actor=None)
    assert not held & set(desk(supervisor, same).next(10))
    assert held == set(desk(supervisor, other).next(10))


def test_an_expired_lease_returns_to_the_pool_and_a_late_decision_is_kept(rae, bob):
    (lapsed,) = rae.next(1)
    let_leases_expire()
    assert bob.next(1) == [lapsed]
    assert rae.next(1) != [lapsed]
    rae.decide(lapsed)
    assert rae.coding(lapsed)["values"] == {"Responsive": True}
    assert lapsed not in bob.next(5)


def test_asking_renews_a_lease_that_nobody_took(rae, bob):
    held = rae.next(2)
    let_leases_expire()
    assert rae.next(2) == held
    assert not set(held) & set(bob.next(60))


def test_released_documents_go_to_others(rae, bob):
    held = rae.next(3)
    rae.post("release/")
    assert bob.next(3) == held


def test_removing_a_member_frees_what_they_held(matter, reviewer, admin, rae, bob):
    held = rae.next(3)
    remove_member(matter, reviewer, actor=admin)
    assert bob.next(3) == held


def test_a_skipped_document_goes_to_others_and_not_straight_back(rae, bob):
    (skipped,) = rae.next(1)
    rae.post("skips/", document=skipped)
    assert skipped not in rae.next(5)
    assert bob.next(1) == [skipped]


@pytest.mark.parametrize("how", ["undone", "forgotten", "lapsed"])
def test_a_skipped_document_is_never_lost_to_a_lone_reviewer(rae, how):
    (skipped,) = rae.next(1)
    rae.post("skips/", document=skipped)
    assert rae.get("remaining/")["skipped_by_you"] == 1
    if how == "undone":
        rae.post("skips/undo/", document=skipped)
    elif how == "forgotten":
        rae.client.delete(rae.url + "skips/")
    else:
        Skip.objects.update(until=timezone.now())
    assert rae.next(1) == [skipped]


def test_undoing_a_skip_does_not_take_the_document_from_a_colleague(rae, bob):
    (skipped,) = rae.next(1)
    rae.post("skips/", document=skipped)
    assert bob.next(1) == [skipped]
    rae.post("skips/undo/", document=skipped)
    assert skipped not in rae.next(5)


def test_undo_puts_the_document_first_again(rae):
    first, *_ = rae.next(3)
    rae.decide(first, key="k", values={"Hot": True})
    rae.next(3)
    for _ in range(2):
        rae.post("undo/", key="k")
    assert rae.next(3)[0] == first
    assert rae.coding(first)["values"] == {}
    assert rae.get()["coded"] == 0


@pytest.mark.usefixtures("unconfined")
def test_nobody_undoes_anothers_decision(rae, bob):
    rae.decide("pipe0", key="k")
    assert "no decision" in bob.post("undo/", 400, key="k")["detail"]


@pytest.mark.usefixtures("unconfined")
def test_a_question_holds_its_document_until_the_answer_brings_it_back(rae, bob, supervisor, api_as):
    (asked,) = rae.next(1)
    question = rae.post("questions/", 201, document=asked, text="Is a drip a leak?")
    assert rae.post("questions/", 201, document=asked, text="Is a drip a leak?")["id"] == question["id"]
    let_leases_expire()
    assert asked not in rae.next(5) + bob.next(60)

    answering = f"{rae.matter_url}questions/{question['id']}/answer/"
    assert bob.client.put(answering, {"text": "No"}).status_code == 404
    assert api_as(supervisor).put(answering, {"text": "Yes"}).status_code == 200
    returned = rae.post("next/", 200, count=5)["documents"][0]
    assert (returned["id"], returned["questions"][0]["answer"]) == (asked, "Yes")
    (listed,) = bob.client.get(f"{bob.matter_url}questions/").json()["results"]
    assert (listed["document"], listed["answer"]) == (asked, "Yes")


def test_documents_without_text_have_a_queue_of_their_own(review, add_texts, rae):
    add_texts(blank="", marks=" -- \n")
    rounds.run_round(review)
    assert len(rae.next(200)) == 60
    assert rae.get("remaining/")["without_text"] == 2
    assert rae.next(queue="no-text") == ["blank", "marks"]


def test_with_no_worker_review_goes_on_past_the_stored_head(rae, monkeypatch):
    monkeypatch.setattr(rounds, "HEAD_SIZE", 7)
    read = []
    while batch := rae.next(9):
        read += [rae.decide(document, False)["document"] for document in batch]
    assert len(read) == len(set(read)) == 60
    assert rae.get()["rounds"] == 1


def test_a_reviewer_is_given_the_driving_words_but_no_score(rae):
    answer = rae.client.post(rae.url + "next/", {"count": 1, "html": True})
    assert {"pipeline", "leak"} <= set(answer.json()["documents"][0]["highlights"])
    assert b"score" not in answer.content


def test_the_cost_of_next_does_not_grow_with_the_count(rae, bob, desk, supervisor):
    desk(supervisor).next(1)
    costs = []
    for person, count in [(rae, 2), (bob, 40)]:
        with CaptureQueriesContext(connection) as queries:
            person.next(count, html=True)
        costs.append(len(queries))
    assert costs[0] == costs[1]


def test_a_document_whose_value_is_cleared_is_served_before_the_next_round(review, rae):
    for document in rae.next(60):
        rae.decide(document, False)
    rounds.run_round(review)
    rae.client.post(f"{rae.matter_url}documents/tax1/coding/", {"values": {"Responsive": None}})
    assert rae.next() == ["tax1"]


def test_finishing_keeps_a_document_that_came_back_with_its_answer(rae, bob, supervisor, api_as):
    (asked,) = rae.next(1)
    question = rae.post("questions/", 201, document=asked, text="Well?")
    api_as(supervisor).put(f"{rae.matter_url}questions/{question['id']}/answer/", {"text": "Yes"})
    rae.post("release/")
    assert asked not in bob.next(60)
    assert rae.post("questions/", 201, document=asked, text="Well?")["id"] != question["id"]


def test_filling_a_queue_reads_no_closed_assignment(rae):
    with CaptureQueriesContext(connection) as captured:
        rae.next(3)
    reads = [each["sql"] for each in captured if each["sql"].startswith('SELECT "queues_assignment"')]
    assert len(reads) >= 2 and all(re.search(r'"(state|number)" (=|IN)', sql) for sql in reads), reads
    if connection.vendor == "sqlite":  # PostgreSQL chooses its plans by its statistics.
        plans = [connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}").fetchone()[-1] for sql in reads]
        assert all("state=?" in plan or "number=?" in plan for plan in plans), plans
