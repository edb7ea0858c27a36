import json
import re
from datetime import timedelta
from itertools import pairwise

import pytest
from django.db import transaction
from django.utils import timezone

from apps.documents.models import Document, document_key
from apps.matters.writes import writing
from apps.queues.models import Assignment
from apps.queues.side_queues import open_side_queue
from apps.validation.certificates import planning, reading
from apps.validation.certificates.standing import certificate_status
from apps.validation.models import Decoy, Draw, Seed

CHANGING = re.compile(r'value="\w{64}"')  # The token against forged requests.


def forget():
    """As in a new process."""
    planning._memory.cache_clear()
    reading._memory.cache_clear()


def draws():
    return [f"d{number}" for number in Draw.objects.order_by("turn").values_list("number", flat=True)]


def test_nothing_that_can_be_fetched_depends_on_which_documents_are_draws(
    review, reviewer, supervisor, desk, pages_as, draw_at
):
    draw_at(0.5)
    held = desk(reviewer).next(40)
    drawn = [id_ for id_ in held if id_ in draws()]
    places = [held.index(id_) for id_ in drawn]
    assert 10 < len(drawn) < 30
    assert len({later - earlier for earlier, later in pairwise(places)}) > 2

    audit = list(review.matter.audit_entries.order_by("position").values_list("event", "details_json"))
    assert [event for event, _ in audit[-3:]] == ["certificate.begun", "certificate.seeded", "documents.leased"]
    assert json.loads(audit[-1][1]) == {"review": review.pk, "numbers": [int(id_[1:]) for id_ in held]}

    def fetched(user):
        at_desk, pages = desk(user), pages_as(user)
        pages.cookies["csrftoken"] = "a" * 32
        api, matter = at_desk.matter_url, review.matter.get_absolute_url()
        answers = [at_desk.client.post(at_desk.url + "next/", {"count": 40, "html": True})] * (user == reviewer)
        calls = ["", "remaining/", "certificate/", "certificate/1/draws.csv"]
        calls = [*(at_desk.url + call for call in calls), api + "search/?q=note*"]
        calls += [f"{api}documents/{drawn[0]}/", f"{api}documents/{drawn[0]}/coding/"]
        answers += [at_desk.client.get(call) for call in calls]
        addresses = [f"reviews/{review.pk}/{page}" for page in ("code/", "code/empty/", "certificate/")]
        answers += [pages.get(matter + page) for page in (*addresses, f"documents/{drawn[0][1:]}/", "search/?q=lunch")]
        assert {answer.status_code for answer in answers} == ({200, 404} if user == reviewer else {200})
        return [CHANGING.sub("", answer.getvalue().decode()) for answer in answers]

    seen, secret = [fetched(reviewer), fetched(supervisor)], Seed.objects.get().secret
    assert secret not in json.dumps([seen, audit])
    # Now the very same documents are held, but others of them are the draws.
    others = [int(id_[1:]) for id_ in held if id_ not in draws()][:5]
    Draw.objects.filter(turn__gt=5).delete()
    for turn, number in enumerate(others, 1):
        Draw.objects.filter(turn=turn).update(number=number)
    forget()
    for user, before in zip((reviewer, supervisor), seen, strict=True):
        for answer, earlier in zip(fetched(user), before, strict=True):
            assert answer == earlier


def test_a_draw_comes_with_its_family_and_its_highlights(review, reviewer, desk, draw_at):
    for number in range(0, 300, 2):
        head = document_key(review.matter_id, number)
        Document.objects.filter(pk=head + 1).update(parent=head, head=head)
    draw_at(1)
    served = desk(reviewer).post("next/", 200, count=60)["documents"]
    numbers = [int(document["id"][1:]) for document in served]
    assert all(
        f"d{first}" in draws() and first ^ 1 == second
        for first, second in zip(numbers[::2], numbers[1::2], strict=True)
    )
    assert {"pipeline" in each["highlights"] for n, each in zip(numbers, served, strict=True) if n < 40} == {True}


@pytest.mark.parametrize("kind", ["bulk", "no text"])
def test_draws_that_the_ranking_would_never_serve_come_among_as_many_decoys(review, member, desk, code, draw_at, kind):
    desk(member("early")).post("next/", 200, count=1)
    if kind == "bulk":
        code(range(150, 300), False, how="bulk")
    else:
        Document.objects.of(review.matter, 150).update(rankable=False)
    forget()
    draw_at(0.3)
    ann = desk(member("ann"))
    odd = {id_ for id_ in ann.next(100) if int(id_[1:]) >= 150}
    decoys = {f"d{number}" for number in Decoy.objects.values_list("number", flat=True)}
    assert len(odd & set(draws())) > 6
    assert len(decoys - set(draws())) > 6

    ann.post("release/")
    assert decoys | (odd & set(draws())) <= set(ann.next(100))


def test_in_plain_order_a_jump_is_no_sign_of_a_draw(review, supervisor, reviewer, desk, draw_at):
    assert desk(supervisor).client.patch(desk(supervisor).url, {"order": "plain"}).status_code == 200
    draw_at(0.3)
    jumps = {id_ for id_ in desk(reviewer).next(100) if int(id_[1:]) >= 100}
    assert 0.25 < len(jumps & set(draws())) / len(jumps) < 0.75


def test_a_review_whose_remainder_was_coded_in_bulk_can_still_be_certified(review, reviewer, desk, code):
    code(range(40), True)
    code(range(40, 300), False, how="bulk")
    at_desk = desk(reviewer)
    while served := at_desk.next(20):
        code([int(id_[1:]) for id_ in served], False)
    status = certificate_status(review)
    assert status.may_stop
    assert 0.8 <= status.bound < 1
    assert status.unread > 130


def test_a_skipped_or_expired_draw_goes_to_someone_else_first(review, member, desk, draw_at):
    draw_at(1)
    ann, bob = desk(member("ann")), desk(member("bob"))
    skipped, expired = ann.next(2)
    draw_at(0)
    forget()
    ann.post("skips/", document=skipped)
    assert skipped not in ann.next(3)
    assert "was skipped, and nobody else has taken it" in certificate_status(review).waiting
    assert bob.next(1) == [skipped]

    bob.decide(skipped, False)
    Assignment.objects.update(expires_at=timezone.now())
    assert "lease ran out" in certificate_status(review).waiting
    assert bob.next(1) == [expired]


def test_a_question_that_outlasts_its_lease_goes_to_someone_else_draw_or_not(review, member, desk, draw_at):
    draw_at(1)
    ann, bob = desk(member("ann")), desk(member("bob"))
    ann.next(1)
    draw_at(0)
    forget()
    asked = ann.next(2)
    for id_ in asked:
        ann.post("questions/", 201, document=id_, text="Is this one?")
    assert "a supervisor's answer" in certificate_status(review).waiting
    assert not set(bob.next(2)) & set(asked)

    Assignment.objects.filter(state="asked").update(expires_at=timezone.now() - timedelta(seconds=1))
    forget()
    assert not set(ann.next(2)) & set(asked)
    assert set(bob.next(4)[2:]) == set(asked)


@pytest.mark.usefixtures("unconfined")
def test_a_draw_that_a_blind_sample_holds_stays_there_and_counts_once_coded(
    review, supervisor, reviewer, desk, draw_at
):
    with writing(review.matter, supervisor) as write:
        side = open_side_queue(write, review, name="Sample", numbers=range(298), blind=True)
    draw_at(1)
    at_desk = desk(reviewer)
    assert at_desk.next(1)[0] in ("d298", "d299")
    assert "open sample" in certificate_status(review).waiting

    at_desk.decide(draws()[0], True, queue=side.key)
    assert certificate_status(review).hits == 1


def test_a_draw_that_nobody_can_open_is_a_miss_until_someone_reads_it(review, supervisor, reviewer, desk, draw_at):
    draw_at(1)
    at_desk, boss = desk(reviewer), desk(supervisor)
    locked, plain = at_desk.next(2)
    at_desk.decide(plain, False)
    at_desk.post("release/")
    assert boss.get("certificate/")["draws"] == 0

    boss.post("certificate/unopenable/", document=locked, reason="No password.")
    assert [boss.get("certificate/")[name] for name in ("draws", "hits", "unopenable_draws")] == [2, 0, 1]
    rows = boss.client.get(boss.url + "certificate/1/draws.csv").getvalue().decode().splitlines()
    assert rows[1:] == ['"1","","0","no","300","0","0","yes"', f'"2","{plain}","0","no","299","0","0","no"']
    assert locked not in at_desk.next(200)

    boss.post("certificate/unopenable/undo/", document=locked)
    at_desk.post("release/")
    assert locked in at_desk.next(200)
    at_desk.decide(locked, True)
    assert [boss.get("certificate/")[name] for name in ("hits", "unopenable_draws")] == [1, 0]


def test_a_refill_that_is_rolled_back_leaves_no_draw_in_memory(review, reviewer, desk, draw_at):
    draw_at(1)
    at_desk = desk(reviewer)
    at_desk.next(1)
    with transaction.atomic():
        at_desk.next(5)
        transaction.set_rollback(True)
    assert at_desk.next(3) == draws()
