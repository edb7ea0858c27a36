import csv
import io
from dataclasses import replace
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from apps.analytics.analyses import analyze
from apps.analytics.duplicates.finding import duplicates_of
from apps.coding import ledger
from apps.coding.decisions import VIEWER, code_document
from apps.coding.models import Decision
from apps.documents.adding import NewDocument, add_documents
from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.documents.models import Document
from apps.documents.revising import content_of, revise_document
from apps.matters.jobs import run_job
from apps.matters.models import Job
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.judgments import judgments_of
from apps.modeling.reviews import create_review
from apps.queues.side_queues import open_side_queue
from apps.search.searching import BadQuery, Searcher
from apps.validation.certificates.reading import counters_of, reader_of
from tests.desk import Desk

API, PAGES = "/api/v1/matters/acme/", "/matters/acme/"
LETTER = " ".join(f"clause{n}" for n in range(60))
ASKING = "Could you send me the welding report for the north line before the inspectors come on Friday?"


def mail(name, text, day=1, **changes):
    facts = {
        "subject": "Terms",
        "sender": "ann@acme.com",
        "to": "bob@acme.com",
        "date": datetime(2001, 5, day, tzinfo=UTC),
    }
    return NewDocument(Content("email", name, text=text, **facts | changes))


class Case:
    def __init__(self, matter, api, reviewer):
        self.matter, self.api, self.reviewer = matter, api, reviewer

    def analyze(self):
        analyze(self.matter, silent, ["threads", "duplicates"])

    def number(self, name):
        return Document.objects.get(identifier=name).number

    def find(self, query):
        numbers = list(Searcher(self.matter, True).search(query).documents)
        return set(Document.objects.numbered(self.matter, numbers).values_list("identifier", flat=True))

    def read(self, name, **values):
        document = Document.objects.get(identifier=name)
        code_document(self.matter, document, values, key=uuid4().hex, origin=VIEWER, actor=self.reviewer)

    def post(self, path, status, **body):
        answer = self.api.post(API + path, body)
        assert answer.status_code == status, answer.content
        return answer.json()

    def finish(self, action, step="start", **body):
        run_job(Job.objects.get(pk=self.post(f"bulk-actions/{action['id']}/{step}/", 202, **body)["job"]["id"]))

    def review(self):
        return create_review(self.matter, name="Terms", request="clause1", certify=False, actor=None)


@pytest.fixture
def case(matter, supervisor, reviewer, api_as):
    quoted = f"It is ready.\n\nOn 1 May 2001, ann@acme.com wrote:\n> {ASKING}"
    documents = [
        mail("letter", LETTER),
        mail("again", LETTER.upper().replace(" ", ",\n"), 2, to="Bob <BOB@acme.com>", subject="FW: Terms"),
        mail("third", LETTER, 3),
        mail("leaked", LETTER, 4, to="bob@acme.com, press@news.com"),
        mail("laden", LETTER, 5),
        NewDocument(Content("text", "annex", text="The prices"), parent=4, sha256="a" * 64),
        mail("draft", LETTER.replace("clause30", "<script>"), 6, subject="=1+1 <script>"),
        mail("asking", ASKING, subject="Report"),
        mail("reply", quoted, 2, subject="Re: Report", sender="bob@acme.com", to="ann@acme.com"),
        mail("blank", ""),
        mail("blank2", ""),
    ]
    with writing(matter, None) as write:
        add_documents(write, documents)
    build_derived(matter, silent, "update")
    return Case(matter, api_as(supervisor), reviewer)


COPIES = {"letter", "again", "third", "leaked", "laden"}


@pytest.mark.usefixtures("unconfined")
def test_filters_find_duplicates_and_leave_out_nothing_that_is_not_known(case, add_texts, pages_as, reviewer):
    assert case.find("duplicate:later") == set()
    assert len(duplicates_of(case.matter, 0).unchecked) == 10
    with pytest.raises(BadQuery, match="not been analysed"):
        case.find("duplicate:near")
    case.analyze()
    assert case.find("duplicate:textual") == case.find("duplicateof:third") == COPIES
    assert case.find("duplicate:later") == COPIES - {"letter"}
    for query in ("duplicate:near", "nearduplicateof:again", "neargroup:draft"):
        assert case.find(query) == COPIES | {"draft"}
    assert case.api.get(f"{API}duplicates/").json()["results"] == [{"document": "letter", "size": 6}]
    assert "neargroup%3Aletter" in pages_as(reviewer).get(f"{PAGES}duplicates/").text

    letter = Document.objects.get(identifier="letter")
    with writing(case.matter, None) as write:
        revise_document(write, letter, replace(content_of(letter), text="other words now"), why="test")
    add_texts(late=LETTER)
    assert case.find("duplicate:later") == set()
    assert case.find("duplicate:unchecked") == {"letter", "late"}
    found = duplicates_of(case.matter, case.number("draft"))
    assert {case.number(name) for name in COPIES | {"late"}} == set(found.documents | found.unchecked)
    assert set(duplicates_of(case.matter, case.number("late")).documents) == {1, 2, 3, 4, 6}
    case.analyze()
    assert case.find("nearduplicateof:draft") == COPIES - {"letter"} | {"late", "draft"}
    assert not duplicates_of(case.matter, 1).unchecked


@pytest.mark.usefixtures("unconfined")
def test_the_panel_and_the_difference_keep_text_as_text_and_blind_coding_hidden(case, pages_as, reviewer):
    case.analyze()
    case.read("draft", Hot=True)
    client = pages_as(reviewer)
    panel, compared = (client.get(f"{PAGES}documents/0/{path}").text for path in ("", "difference/6/"))
    assert all(words in panel for words in ("4 with the same words", "90% alike", "Hot: Yes", "With other people"))
    assert "<del>clause30 </del>" in compared
    assert "<ins>&lt;script&gt; </ins>" in compared
    assert "<script>" not in panel + compared
    assert case.api.get(f"{API}difference/?left=letter&right=draft").json()["changes"] == 1
    assert client.get(f"{PAGES}documents/0/propagate/").status_code == 404

    review = case.review()
    with writing(case.matter, None) as write:
        open_side_queue(write, review, name="Blind", numbers=[2], blind=True, members=[reviewer])
    case.read("third", Confidentiality="Confidential")
    assert "Confidentiality: Confidential" not in client.get(f"{PAGES}documents/0/").text
    assert "Hot: Yes" not in client.get(f"{PAGES}documents/2/").text
    shown = case.api.get(f"{API}documents/letter/duplicates/").json()["documents"]
    assert {each["id"]: each["values"] for each in shown}["third"] == {"Confidentiality": "Confidential"}


def test_unlike_texts_are_compared_by_what_they_share(matter, add_texts, pages_as, supervisor):
    footer = "To reply to our administrator, write to postmaster"
    add_texts(**{name: " ".join(f"{name}{n}" for n in range(40)) + f". {footer}" for name in ("advice", "lunch")})
    page = pages_as(supervisor).get(f"{PAGES}documents/0/difference/1/").text
    assert f'<p class="shared" dir="auto">{footer}</p>' in page


def test_a_propagated_decision_spares_readers_and_unlike_copies_teaches_nothing_and_is_undone(case):
    case.analyze()
    review, asked = case.review(), {"document": "letter", "fields": ["responsive"]}
    assert "Nobody has decided" in case.post("propagations/", 400, **asked)["detail"]
    case.read("letter", Responsive=True)
    case.read("third", Responsive=False)
    action = case.post("propagations/", 201, **asked)
    assert (action["counts"]["will_change"], action["counts"]["read"], action["propagation"]["unlike"]) == (1, 1, 2)
    case.finish(action)
    assert (case.find("Responsive:yes"), case.find("propagated:*")) == ({"letter", "again"}, {"again"})
    assert "Nobody has decided" in case.post("propagations/", 400, **asked | {"document": "again"})["detail"]

    wider = case.post("propagations/", 201, **asked, unlike=True)
    case.finish(wider, allow=["read"])
    assert case.find("Responsive:yes") == COPIES
    assert {int(row["number"]): bool(row["relevant"]) for row in judgments_of(review).training} == {0: True, 2: False}
    with reader_of(review, None, 1).at(counters_of(review)[0]) as evidence:
        assert set(evidence.relevant) == {0}
    case.finish(wider, "undo")
    assert case.find("Responsive:yes") == {"letter", "again"}
    assert list(ledger.ledger_faults(case.matter)) == []

    stale = case.post("propagations/", 201, **asked, unlike=True)
    case.read("letter", Responsive=False)
    assert "changed since" in case.post(f"bulk-actions/{stale['id']}/start/", 409)["detail"]


def test_a_decision_goes_to_a_thread_from_the_pages(case, pages_as, supervisor):
    case.analyze()
    case.read("reply", Hot=True, Notes="mine")
    client, address = pages_as(supervisor), f"{PAGES}documents/8/propagate/?to=thread"
    assert "1 other document," in client.get(address).text
    preview = client.post(address, {"fields": ["Hot"]}).url
    assert "Will change" in client.get(preview).text
    assert case.find("Hot:yes") == {"reply"}
    assert "Propagated" in client.post(preview, follow=True).text
    run_job(case.matter.bulk_actions.get().job)
    assert list(Decision.objects.filter(number=7).values_list("value", "how")) == [(True, "propagated")]


def test_groups_that_differ_are_reported_downloaded_and_read_at_second_level(case, pages_as, supervisor, reviewer):
    case.analyze()
    review = case.review()
    case.read("letter", Responsive=True, Privilege="Withhold", Basis=["Work product"])
    case.read("laden", Responsive=True)
    for name, value in {"draft": False, "annex": False, "asking": True, "reply": False}.items():
        case.read(name, Responsive=value)
    counts = {(row["field"], row["kind"]): row["documents"] for row in case.api.get(f"{API}inconsistencies/").json()}
    assert [counts["Responsive", kind] for kind in ("textual", "near", "family")] == [0, 3, 2]
    assert case.find('inconsistent:"thread/Responsive"') >= {"asking", "reply"}
    # Read and left without a privilege call is a difference. Not read at all is none.
    assert case.find('inconsistent:"textual/Privilege"') == {"letter", "laden"}
    assert case.find("inconsistent:Hot") == set()

    client = pages_as(supervisor)
    page = client.get(f"{PAGES}duplicates/inconsistent/?field=Responsive&kind=near").text
    assert "=1+1 &lt;script&gt;" in page
    assert pages_as(reviewer).get(f"{PAGES}duplicates/inconsistent/").status_code == 404
    table = b"".join(case.api.get(f"{API}inconsistencies/table/?field=Responsive&kind=near").streaming_content)
    rows = list(csv.DictReader(io.StringIO(table.decode("utf-8-sig"))))
    assert [(row["Document"], row["Value"]) for row in rows] == [("letter", "Yes"), ("laden", "Yes"), ("draft", "No")]
    assert not rows[2]["Title"].startswith("=")

    asked = {"review": review.pk, "field": "Privilege", "kind": "textual"}
    queue, desk = case.post("inconsistencies/queues/", 201, **asked)["queue"], Desk(case.api, review)
    assert "already" in client.post(f"{PAGES}duplicates/inconsistent/queue/", asked, follow=True).text
    assert desk.next(queue=queue) == ["letter", "laden"]
    for name in ("letter", "laden"):
        desk.decide(name, queue=queue)
    assert Decision.objects.filter(level=2).count() == 2
    assert "Nothing to queue" in case.post("inconsistencies/queues/", 400, **asked)["detail"]
