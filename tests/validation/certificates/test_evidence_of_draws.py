import random
from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from apps.coding.importing import run_import, start_import
from apps.coding.models import Level
from apps.documents.models import Document
from apps.matters.models import Job
from apps.matters.progress import silent
from apps.modeling.ranking import round_to_serve
from apps.modeling.reviews import revise_request
from apps.queues import leases, reviewing
from apps.queues.models import Assignment
from apps.queues.refill import lease_documents
from apps.validation.audits.auditing import frames_of
from apps.validation.certificates import reading
from apps.validation.certificates.checking import certificate_faults
from apps.validation.certificates.standing import certificate_status
from apps.validation.core.drawing import chance
from apps.validation.models import Draw, Seed


def triples(status):
    return list(zip(*(c.tolist() for c in (status.draws.frame, status.draws.known, status.draws.hit)), strict=True))


def by_brute_force(review, documents):
    """The found, and U, F and X of each usable draw, with no bookkeeping at all."""
    ledger = list(review.field.decisions.order_by("position"))
    histories = {n: [d for d in ledger if d.number == n] for n in range(documents)}

    def standing(number, position):
        made = [d for d in histories[number] if d.position <= position and d.purpose != "blind"]
        return [d for d in made if d.undoes is None and all(other.undoes != d.position for other in made)]

    def top(decisions):
        return max(decisions, key=lambda d: (d.level, d.position)).value if decisions else None

    def as_read(decisions):
        return top([d for d in decisions if d.how == "read"])

    def value(number, position):
        decisions = standing(number, position)
        return None if as_read(decisions) is None else top(decisions) and as_read(decisions)

    end, rows, earlier = ledger[-1].position, [], set()
    now, secret = {n: value(n, end) for n in histories}, Seed.objects.get().secret
    for draw in Draw.objects.order_by("turn"):
        frame = [n for n in histories if n not in earlier and value(n, draw.ledger_position) is None]
        assert draw.number == frame[chance(secret, draw.turn) % len(frame)]
        if now[draw.number] is None:
            break
        since = [d for d in standing(draw.number, end) if d.position > draw.ledger_position and d.how == "read"]
        since = [d for d in since if d.value is not None]
        hit = as_read(standing(draw.number, end)) or any(d.value for d in since if d.author_id == since[0].author_id)
        rows.append((len(frame), sum(now[n] is not False for n in histories.keys() - set(frame)), hit))
        earlier.add(draw.number)
    return sum(value is True for value in now.values()), rows


def test_twenty_unruly_reviewers_leave_the_evidence_that_the_ledger_shows(review, member, code, draw_at):
    draw_at(0.5)
    rng, people, saves = random.Random(1), [member(f"r{n}") for n in range(20)], []
    documents, round_ = list(Document.objects.of(review.matter)), round_to_serve(review)

    def held(person, count):
        return lease_documents(review, round_, person, count=count, queue="ranked", side=None)

    def decide(person, number):
        saves.append((person, key := uuid4().hex, number))
        reviewing.decide(review, documents[number], person, relevant=rng.random() < 0.3, key=key)

    for step in range(170):
        person, luck = rng.choice(people), rng.random()
        number = rng.choice(held(person, 3))
        if luck < 0.07:
            leases.skip(review, documents[number], person)
        elif luck < 0.12:
            Assignment.objects.filter(holder=person).update(expires_at=timezone.now() - timedelta(seconds=1))
        elif luck < 0.2 and saves:
            author, key, _ = rng.choice(saves)
            reviewing.undo(review, author, key=key)
        elif luck < 0.3 and saves:
            code([rng.choice(saves)[2]], rng.random() < 0.4, level=Level.SECOND)
        elif luck < 0.34 and saves:
            code([rng.choice(saves)[2]], None)
        elif luck < 0.38:
            code(rng.sample(range(300), 5), rng.random() < 0.5, how="bulk")
        elif luck < 0.41:
            code([number], True, purpose="blind")
        else:
            decide(person, number)
        if step == 110:
            status = certificate_status(review)
            assert (status.found, triples(status)) == by_brute_force(review, 300)
    unread = set(Draw.objects.values_list("number", flat=True)) - {n for _, _, n in saves}
    code(unread | set(reading.reader_of(review, review.certificates.get(), 1).evidence.waiting), False, actor=people[0])

    status = certificate_status(review)
    assert len(status.draws) == Draw.objects.count() > 60
    assert (status.found, triples(status)) == by_brute_force(review, 300)
    reading._memory.cache_clear()
    assert triples(certificate_status(review)) == triples(status)
    assert not list(certificate_faults(review.matter))


@pytest.fixture
def drawn(review, reviewer, desk, code, draw_at):
    """30 are found, and then 40 draws are read. Gives their numbers."""
    code(range(30), True)
    draw_at(1)
    numbers = [int(id_[1:]) for id_ in desk(reviewer).next(40)]
    code(numbers, False, actor=reviewer)
    return numbers


@pytest.mark.parametrize("value", [False, True])
def test_bulk_coding_the_unread_moves_the_bound_not_at_all(review, drawn, code, value):
    before = certificate_status(review)
    code(set(range(30, 300)) - set(drawn), value, how="bulk")

    after = certificate_status(review)
    assert 0.3 < before.bound < 0.8
    assert (after.bound, after.found, after.unread, after.series) == (before.bound, 30, 230, before.series)
    assert triples(after) == triples(before)


def test_bulk_coding_what_readers_rejected_finds_nothing(review, drawn, code):
    code(rejected := set(range(30, 300)) - set(drawn) - set(range(200, 300)), False)
    before = certificate_status(review)
    code(rejected | {drawn[0]}, True, how="bulk")

    after = certificate_status(review)
    assert (after.found, after.bound, after.may_stop, after.hits) == (30, before.bound, False, 0)


def test_a_hit_is_erased_only_by_its_own_reviewers_undo(review, drawn, reviewer, desk, code):
    number, at_desk = drawn[0], desk(reviewer)
    key = at_desk.decide(f"d{number}", True)["key"]
    code([number], False, level=Level.ADJUDICATION)
    overturned = certificate_status(review)
    assert (overturned.found, triples(overturned)[:2]) == (30, [(270, 30, True), (269, 30, False)])

    at_desk.post("undo/", key=key)
    assert certificate_status(review).hits == 0
    assert certificate_status(review).bound > overturned.bound


def test_a_value_that_is_unknown_again_is_counted_against_the_bound(review, drawn, code):
    before = certificate_status(review)
    code([0], None)
    after = certificate_status(review)
    assert (after.found, after.unread, triples(after)) == (29, 231, triples(before))
    assert after.bound < before.bound


@pytest.mark.usefixtures("unconfined")
def test_an_import_is_unread_until_a_supervisor_vouches_for_it(review, supervisor, reviewer, desk, draw_at):
    rows = "id,Responsive\n" + "".join(f"d{n},{'yes' if n < 20 else 'no'}\n" for n in range(100))
    job = start_import(review.matter, SimpleUploadedFile("old.csv", rows.encode()), replace=False, actor=supervisor)
    run_import(job, silent)
    boss, vouching = desk(supervisor), {"job": job.pk, "statement": "Our associates read them."}
    boss.post("certificate/vouchings/", 409, **vouching)
    Job.objects.update(state=Job.State.DONE)
    draw_at(1)
    desk(reviewer).next(2)
    assert boss.get("certificate/")["found"] == 0

    boss.post("certificate/vouchings/", **vouching)
    boss.post("certificate/vouchings/", 409, **vouching)
    desk(reviewer).next(3)
    *first, last = Draw.objects.order_by("turn")
    assert [draw.frame for draw in first] == [300, 299]
    assert last.frame <= 200
    assert [boss.get("certificate/")[name] for name in ("found", "read")] == [20, 100]
    desk(reviewer).decide("d0", True)
    assert certificate_status(review).vouched == 99

    elusion = boss.post("samples/", 201, kind="elusion", size=5)
    sample = review.samples.get(pk=elusion["id"])
    assert (sample.frame_size, sample.found) == (200, 20)
    assert [len(frame) for frame in frames_of(review)] == [20, 80, 200]
    assert not list(certificate_faults(review.matter))


def test_a_wider_request_puts_what_is_in_doubt_back_in_a_new_frame(review, drawn, supervisor, reviewer, desk, code):
    before = certificate_status(review)
    revise_request(review, request="pipeline leaks", change="wording", actor=supervisor)
    assert certificate_status(review).bound == before.bound

    revise_request(review, request="pipeline or lunch", change="widening", actor=supervisor)
    code([drawn[0]], False, how="bulk")
    desk(reviewer).decide(f"d{drawn[1]}", False, request_version=1)
    desk(reviewer).decide(f"d{drawn[2]}", True)
    assert (certificate_status(review).bound, certificate_status(review).unread) == (None, 269)

    desk(reviewer).next(1)
    answer = desk(supervisor).get("certificate/")
    old, new = answer["certificates"]
    assert (old["figures"]["bound"], old["figures"]["hits"], new["cause"]) == (before.bound, 0, "request")
    assert Draw.objects.get(certificate__number=2).frame == 269
    assert "at most 10%" in answer["caution"]
    assert not list(certificate_faults(review.matter))


def test_verify_finds_a_draw_a_seed_or_figures_that_were_changed(review, drawn, supervisor, desk):
    desk(supervisor).post("close/", 200)
    assert not list(certificate_faults(review.matter))

    def faults():
        return " ".join(certificate_faults(review.matter))

    Draw.objects.filter(turn=40).delete()
    assert "draws that do not match the audit log" in faults()
    Draw.objects.filter(turn=7).update(number=0)
    assert "number 7, that does not follow" in faults()
    Seed.objects.update(secret="chosen")
    assert "seed that does not match" in faults()
    review.closings.update(figures=review.closings.get().figures | {"bound": 0.99})
    assert "was closed do not match" in faults()
