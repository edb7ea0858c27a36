import pytest

from apps.documents.models import Document
from apps.matters.writes import writing
from apps.queues.models import SideQueue
from apps.validation.audits.adjudication import adjudicate
from apps.validation.audits.checking import audit_faults
from apps.validation.audits.findings import latest_audit
from apps.validation.models import AuditResult, BlindAudit

RELEVANT = {"pipe0", "pipe1", "pipe2", "pipe3"}


def code_all(desk, queue):
    keys = {name: desk.decide(name, name in RELEVANT, queue=queue)["key"] for name in desk.next(100, queue=queue)}
    assert keys
    return keys


@pytest.mark.usefixtures("unconfined")
def test_an_audit_from_the_draw_to_its_adjudication(coded, supervisor, auditor, reviewer, desk, pages_as):
    sam, aud, pages = desk(supervisor), desk(auditor), pages_as(supervisor)
    drawn = sam.post("audits/", 201, auditors=["AUD"], unread=3)
    audit, queue = BlindAudit.objects.get(), drawn["queue"]
    assert [(s["frame_size"], s["sample_size"]) for s in drawn["strata"]] == [(4, 4), (2, 2), (54, 3)]
    desk(reviewer).post("next/", 404, queue=queue)

    aud.decide("pipe3", True, queue=queue)
    partial, page = sam.get("audits/1/"), pages.get(audit.get_absolute_url()).text
    assert (partial["left"], partial["results"], partial["seed"], partial["disagreements"]) == (8, [], None, None)
    assert "1 of 9 coded" in page
    assert audit.seed not in page + sam.client.get(f"{sam.matter_url}audit/").text
    assert sam.get("audits/1/documents/")["results"] == []
    assert sam.client.get(f"{sam.url}audits/1/download/").status_code == 409
    assert "Left to code: 8" in sam.post("audits/1/finish/", 409)["detail"]
    assert latest_audit(coded).sentence == "Audit 1 is unfinished, and has no result."

    keys = code_all(aud, queue)
    sam.post("audits/1/abandon/", 409, reason="I fear the result")
    [blind] = sam.post("audits/1/finish/", 200)["results"]
    assert (blind["recall"]["estimate"], blind["precision"]["estimate"], blind["own_work"]) == (0.75, 0.75, 0)
    assert blind["recall"]["low"] < 0.1
    assert [row["id"] for row in sam.get("audits/1/documents/")["results"]] == ["pipe3"]
    assert sam.coding("pipe3")["values"] == {coded.field.name: False}
    aud.post("undo/", 409, key=keys["lunch0"], queue=queue)
    aud.decide("lunch0", True, 409, queue=queue)

    ruling = sam.post("audits/1/adjudication/", 200)["adjudication_queue"]
    aud.decide("pipe3", True, 404, queue=ruling)
    served = {each["id"]: each["decisions"] for each in sam.post("next/", 200, queue=ruling)["documents"]}
    assert set(served) == {"pipe3", "lunch0"}
    said = [(d["author"], d["relevant"], d["purpose"]) for d in served["pipe3"]]
    assert said == [("rae", False, "review"), ("aud", True, "blind")]
    key = sam.decide("pipe3", True, queue=ruling)["key"]
    sam.post("audits/1/adjudication/finish/", 409)
    sam.decide("lunch0", True, queue=ruling)
    before, after = sam.post("audits/1/adjudication/finish/", 200)["results"]
    assert (before, after["recall"]["estimate"], after["precision"]["estimate"]) == (blind, 0.8, 1)
    assert sam.coding("pipe3")["values"] == {coded.field.name: True}
    sam.decide("pipe3", False, 409, queue=ruling)
    sam.post("undo/", 409, key=key, queue=ruling)
    sam.decide("pipe3", True, queue=ruling, key=key)

    sentence = latest_audit(coded).sentence
    assert "before adjudication, estimated recall is 75% (" in sentence
    assert "After adjudication, which favours the review, estimated recall is 80% (" in sentence
    assert audit.seed in pages.get(audit.get_absolute_url()).text
    misses = b"".join(pages.get(f"{audit.get_absolute_url()}misses.csv").streaming_content).decode()
    assert misses.splitlines()[1].endswith('"Coded not relevant","aud","yes","yes","sam","yes"')
    figures = b"".join(sam.client.get(f"{sam.url}audits/1/download/").streaming_content).decode()
    assert '"After adjudication","Precision","1.0","1.0","1.0"' in figures
    assert list(audit_faults(coded.matter)) == []


def test_an_audit_cannot_be_quietly_drawn_again(coded, supervisor, auditor, desk, pages_as):
    sam, pages = desk(supervisor), pages_as(supervisor)
    listing = f"/matters/acme/reviews/{coded.pk}/audits/"
    for bad in ({"auditors": []}, {"auditors": ["nobody"]}, {"unread": 0}, {"confidence": 95}):
        sam.post("audits/", 400, **{"auditors": ["aud"], **bad})
    first = sam.post("audits/", 201, auditors=["aud"])
    sam.post("audits/", 409, auditors=["aud"])
    pages.post(f"{listing}1/abandon/", {"reason": " "})
    assert sam.get("audits/1/")["state"] == "coding"
    pages.post(f"{listing}1/abandon/", {"reason": "<b>Too early</b>"})
    assert desk(auditor).next(queue=first["queue"]) == []
    sam.post("audits/1/finish/", 409)
    sam.post("audits/", 201, auditors=["aud"])
    assert [(a["state"], a["seed"] is None) for a in sam.get("audits/")["results"]] == [
        ("abandoned", False),
        ("coding", True),
    ]
    assert "&lt;b&gt;Too early" in pages.get(listing).text
    assert "one of 2 audits" in latest_audit(coded).sentence
    assert (
        pages_as(auditor).get(listing).status_code == desk(auditor).client.get(f"{sam.url}audits/").status_code == 404
    )


def test_the_form_says_how_much_reading_its_usual_sizes_ask_for(coded, supervisor, pages_as):
    page = pages_as(supervisor).get(f"/matters/acme/reviews/{coded.pk}/audits/new/").text
    assert "the auditors read 60 documents" in page


def test_nothing_is_audited_before_anything_is_coded_relevant(review, supervisor, desk):
    assert "Nothing in scope is coded" in desk(supervisor).post("audits/", 400, auditors=["sam"])["detail"]
    assert latest_audit(review) is None


def test_new_auditors_take_over_and_weaknesses_are_counted(draw, supervisor, auditor, reviewer, desk):
    audit, sam = draw(auditor), desk(supervisor)
    assert len(desk(auditor).next(queue=audit.queue.key)) == 8
    assert sam.client.put(f"{sam.url}audits/1/auditors/", {"auditors": ["rae"]}).status_code == 200
    Document.objects.filter(number=audit.strata.last().drawn[0]).update(state=Document.State.SET_ASIDE)
    assert len(code_all(desk(reviewer), audit.queue.key)) == 7
    [result] = sam.post("audits/1/finish/", 200)["results"]
    assert (result["own_work"], result["unjudged"]) == (6, 1)


def test_verify_finds_a_changed_draw_seed_or_result(draw, matter, supervisor, auditor, desk):
    audit = draw(auditor)
    code_all(desk(auditor), audit.queue.key)
    desk(supervisor).post("audits/1/finish/", 200)
    figures = audit.results.get().figures
    for rows, name, value, fault in [
        (SideQueue.objects, "drawn", audit.queue.drawn[::-1], "documents that its seed draws"),
        (BlindAudit.objects, "seed", "chosen", "audit log recorded"),
        (AuditResult.objects, "figures", figures | {"recall": [0.9, 0.95, 1]}, "does not follow from the ledger"),
    ]:
        was = getattr(rows.get(), name)
        rows.update(**{name: value})
        assert [fault in each for each in audit_faults(matter)] == [True]
        rows.update(**{name: was})
    audit.delete()
    assert [each.endswith("was deleted.") for each in audit_faults(matter)] == [True, True]


def test_an_adjudication_queue_grows_and_is_for_those_named(coded, supervisor, auditor, desk):
    with writing(coded.matter, supervisor) as write:
        queues = [adjudicate(write, coded, numbers, members=[auditor]) for numbers in ([0, 1], [1, 2])]
        assert adjudicate(write, coded, [3]) != queues[0] == queues[1]
    assert desk(auditor).next(queue=queues[0].key) == ["pipe0", "pipe1", "pipe2"]
    desk(supervisor).decide("pipe0", False, 404, queue=queues[0].key)
