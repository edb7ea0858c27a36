import re

import pytest

from apps.coding.blindness import blind_to
from apps.coding.models import Decision
from apps.documents.models import Document
from apps.matters.writes import writing
from apps.queues import questions
from apps.queues.side_queues import open_side_queue
from apps.validation.audits.adjudication import adjudicate
from apps.validation.audits.auditing import abandon_audit


def told_of_pipe0(review, desk, pages, adjudication):
    """For each place, whether it tells anything of pipe0's coding or score."""
    api, field = desk.client, review.field.name

    def search(q, **more):
        return api.get(f"{desk.matter_url}search/", {"q": q, **more}).json()

    page = pages.get(Document.objects.get(identifier="pipe0").get_absolute_url()).text
    listed = search("pipexnone OR id:pipe0", columns=[f"score{review.pk}", f"coding:{field}"])
    [served] = desk.post("next/", 200, queue=adjudication.key)["documents"]
    return {
        "viewer's values": "data-values" in page,
        "viewer's history": "<strong>rae</strong>" in page,
        "viewer's score": bool(re.search(r"rank \d", page)),
        "viewer's questions": "Plainly so" in page,
        "questions": "Plainly so" in pages.get("/matters/acme/questions/").text,
        "questions' API": "Plainly so" in api.get(f"{desk.matter_url}questions/").text,
        "coding's API": "values" in desk.coding("pipe0"),
        "scores' API": api.get(f"{desk.matter_url}documents/pipe0/scores/").status_code == 200,
        "own history": "pipe0" in pages.get("/matters/acme/history/").text,
        "own history's API": "pipe0" in api.get(f"{desk.matter_url}decisions/").text,
        "row": bool(listed["results"][0]["coding"]),
        **{column: value is not None for column, value in listed["results"][0]["values"].items()},
        "facet": field in [facet["name"] for facet in listed["facets"]],
        **{q: search(f"id:pipe0 AND {q}")["count"] == 1 for q in (f'"{field}":yes', "codedby:*", "score:>-99")},
        "negation": search(f'id:pipe0 AND NOT "{field}":yes')["count"] == 0,
        "export": api.post(f"{desk.matter_url}search/exports/", {"q": "", "format": "csv"}).status_code == 200,
        "another queue's values": bool(served["values"]),
        "another queue's decisions": bool(served["decisions"]),
        "another queue's questions": bool(served["questions"]),
    }


@pytest.mark.usefixtures("unconfined")
def test_an_auditor_is_told_nothing_anywhere_until_the_audit_ends(coded, draw, supervisor, reviewer, desk, pages_as):
    sam, pages = desk(supervisor), pages_as(supervisor)
    sam.next(1)
    sam.decide("pipe0", True)
    asked = questions.ask(coded, Document.objects.get(identifier="pipe0"), reviewer, text="Is it?")
    questions.answer(asked, text="Plainly so", actor=supervisor)
    with writing(coded.matter, supervisor) as write:
        adjudication = adjudicate(write, coded, [0])

    audit = draw(supervisor)
    sam.decide("pipe0", True, queue=audit.queue.key)
    assert [place for place, told in told_of_pipe0(coded, sam, pages, adjudication).items() if told] == []
    served = sam.post("next/", 200, queue=audit.queue.key)
    assert not any(served["values"].values())
    assert not any(each["highlights"] or each["decisions"] or each["questions"] for each in served["documents"])
    assert desk(reviewer).coding("pipe0")["values"]

    abandon_audit(audit, reason="A test", actor=supervisor)
    assert [place for place, told in told_of_pipe0(coded, sam, pages, adjudication).items() if not told] == []


@pytest.mark.usefixtures("unconfined")
def test_other_blind_queues_hide_what_waits_for_a_person(coded, auditor, reviewer, supervisor, desk):
    terms = {"name": "Again", "purpose": Decision.Purpose.BLIND, "fresh_eyes": True}
    with writing(coded.matter, supervisor) as write:
        named = open_side_queue(write, coded, numbers=[0, 1], members=[auditor, reviewer], **terms)
        for_anyone = open_side_queue(write, coded, numbers=[2, 3], **terms)

    def hidden():
        return [list(blind_to(coded.matter, user)) for user in (auditor, reviewer, supervisor)]

    assert hidden() == [[0, 1], [], []]
    desk(auditor).decide("pipe0", queue=named.key)
    desk(supervisor).next(1, queue=for_anyone.key)
    assert hidden() == [[1], [], [2]]


@pytest.mark.usefixtures("unconfined")
def test_a_stale_save_tells_a_blind_coder_nothing(coded, draw, auditor, reviewer, desk):
    audit, guess = draw(auditor), {"relevant": False, "seen": {coded.field.name: False}}
    assert "changed meanwhile" in desk(reviewer).post("decisions/", 409, document="pipe0", **guess)["detail"]
    for queue in (audit.queue.key, "ranked"):
        desk(auditor).post("decisions/", 201, document="pipe0", queue=queue, **guess)
