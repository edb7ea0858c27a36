"""What a reviewer reaches, who may open a review, and what becomes of one who is removed."""

from datetime import timedelta

import pytest
from django.http import Http404
from django.utils import timezone

from apps.analytics.analyses import analyze
from apps.documents.models import Document
from apps.documents.reach import within_reach
from apps.ingest.loads import load_paths
from apps.matters.access import access_matter
from apps.matters.members import set_role
from apps.matters.models import Role
from apps.matters.progress import silent
from apps.modeling.reviews import create_review
from apps.productions.privilege.readers import set_readers
from apps.queues.models import Assignment
from apps.queues.refill import lease_documents
from tests.access.table import plain, rows
from tests.crawling import crawl, holding
from tests.desk import Desk
from tests.ingest.samples import mail, put

API, PAGES = "/api/v1/matters/acme/", "/matters/acme/"
REPORT = "The pipeline leaks at the weld seam near the river crossing, and the crew asks for another week to mend it."
SECRETS = ("zanzibar", "pipewombat", "quokka", "numbat")


@pytest.fixture
def case(matter, tmp_path, reviewer, supervisor, api_as):
    """Rae's queue gave her `given`. The reply has a message attached, which has a thread of its own."""
    inner = mail("Tender", "The tender is due on Monday, with all its schedules.", Message_ID="<inner@x>")
    secret = {"From": "quokka@numbat.example", "Date": "Mon, 05 Mar 1990 09:30:00 -0500"}
    ours = {
        "a.eml": mail("Leak", REPORT, {"chart.txt": b"Pressure chart"}, Message_ID="<a@x>"),
        "b.eml": mail("Re: Leak", f"Agreed.\n\n> {REPORT}", {"tender.eml": inner}, In_Reply_To="<a@x>"),
    }
    theirs = {
        "c.eml": mail("Re: Tender", "The zanzibar bid is pipewombat.", In_Reply_To="<inner@x>", **secret),
        "zanzibar.txt": f"Leak {REPORT}".encode(),
        **{f"{n}.txt": f"lunch menu with soup {'z' * n}".encode() for n in range(1, 9)},
    }
    load_paths(matter, [put(tmp_path / "ours", ours).parent], custodian="ann")
    load_paths(matter, [put(tmp_path / "theirs", theirs).parent], custodian="quokka")
    analyze(matter, silent)
    documents = list(Document.objects.of(matter))
    review = create_review(matter, name="Charts", request="pressure chart", families=False, certify=False, actor=None)
    desk = Desk(api_as(reviewer), review)
    desk.documents, desk.review, desk.senior = documents, review, Desk(api_as(supervisor), review)
    return desk


def test_a_reviewer_reaches_what_a_queue_gave_with_its_family_and_thread_and_no_trace_of_the_rest(
    case, matter, reviewer, supervisor, pages_as
):
    api, pages, senior = case.client, pages_as(reviewer), case.senior.client
    letter, chart, _, inner, *hidden = case.documents
    answer, twin = (next(d for d in hidden if word in d.title) for word in ("Tender", "zanzibar"))

    def found(q=""):
        return api.get(API + "search/", {"q": q, "families": True}).json()

    assert found("pipeline")["count"] == 0 and "none yet" in found()["caveats"][0]
    assert "Nothing to search yet" in pages.get(PAGES + "search/").text
    assert case.next(1) == [chart.identifier]
    ours = [each.identifier for each in case.documents[:4]]
    assert [row["id"] for row in api.get(API + "documents/").json()["results"]] == ours
    assert [row["id"] for row in found()["results"]] == ours and found("NOT pressure")["hits"] == 3
    # One at a time is traced backwards, and many forwards.
    access = access_matter(reviewer, "acme")
    assert [each.number for each in case.documents if within_reach(access, [each.number])] == [0, 1, 2, 3]
    assert found("pipe*")["expansions"] == [{"pattern": "pipe*", "total": 1, "words": {"pipeline": 2}}]

    case.senior.post("questions/", 201, document=answer.identifier, text="Is the numbat ours?")
    case.senior.decide(twin.identifier, values={"Privilege": "Redact", "Basis": ["Attorney-client"]})
    senior.post(API + "saved-searches/", {"name": "Everything", "query": "pipe*"})
    shown, asked = [letter, inner, answer, twin], {"q": "pipe*", "text": "pipeline weld tender", "show": "waiting"}
    visits = crawl(reviewer, matter, documents=shown, query=asked, only=_is_for_reviewers())
    assert holding(visits, *SECRETS, "1990") == []
    assert holding(visits, "river crossing")  # Nor is that for want of pages.
    # All of it is there for a supervisor.
    theirs = [senior.get(API + path, asked).text for path in ("search/", "questions/", "redactions/")]
    theirs += [
        senior.get(f"{API}threads/{inner.identifier}/").text,
        senior.get(f"{API}documents/{letter}/duplicates/").text,
    ]
    assert [("quokka" in text, "numbat" in text, twin.identifier in text) for text in theirs] == [
        (True, True, True),
        (False, True, False),
        (False, False, True),
        (True, True, False),
        (False, False, True),
    ]

    set_readers(matter, ["rae"], actor=None)
    for ask in [
        lambda name: api.get(f"{API}documents/{name}/"),
        lambda name: api.post(f"{API}documents/{name}/coding/", {"values": {"Responsive": True}, "key": "k"}),
        lambda name: api.post(case.url + "decisions/", {"document": name, "relevant": True, "key": "k"}),
        lambda name: api.post(case.url + "skips/", {"document": name}),
        lambda name: api.post(API + "privilege/skips/", {"document": name}),
        lambda name: api.get(API + "difference/", {"left": letter.identifier, "right": name}),
        lambda name: api.get(API + "concepts/", {"like": name}),
        lambda name: api.post(API + "saved-searches/", {"name": "Probe", "query": f"thread:{name}"}),
        *(
            lambda name, field=field: api.get(API + "search/", {"q": f"{field}:{name}"})
            for field in ("id", "thread", "like", "duplicateof", "neargroup", "custodian", "correspondent")
        ),
    ]:
        absent = answer.identifier[:-2] + "99"
        said = [
            (each.status_code, each.text.replace(name, "ID"))
            for name in (answer.identifier, absent)
            for each in [ask(name)]
        ]
        assert said[0] == said[1]
    for queue in ("all:zanzibar", f"document:{answer.number}:999"):
        assert api.post(API + "privilege/next/", {"queue": queue}).json()["order"] == []
    senior.post(API + "privilege/", {"terms": "zanzibar"})
    assert answer.identifier in api.post(API + "privilege/next/", {"queue": "hits:bid"}).json()["order"]
    assert api.get(f"{API}documents/{answer}/").status_code == 200

    # Each allowance opens its own door, for one or for all, by API or on the People page.
    def doors():
        native, export = (
            api.get(f"{API}documents/{letter}/native/"),
            api.post(API + "search/exports/", {"format": "csv"}),
        )
        assert (native.status_code == 200) == ("Original file" in pages.get(letter.get_absolute_url()).text)
        rows = len(export.getvalue().splitlines()) - 1 if export.status_code == 200 else None
        return api.get(f"{API}documents/{hidden[0]}/").status_code, native.status_code, rows

    (rae,), people = senior.get(API + "reviewers/").json()["results"], pages_as(supervisor)
    assert doors() == (404, 404, None)
    senior.patch(f"{API}reviewers/{rae['id']}/", {"downloads": True})
    assert doors() == (404, 200, found()["count"])
    people.post(f"{PAGES}people/{rae['id']}/access/", {"sees_all": "on"})
    assert doors() == (200, 404, None)
    people.post(f"{PAGES}people/{rae['id']}/access/", {})
    people.post(PAGES + "people/access/", {"sees_all": "on"})
    assert senior.patch(API + "reviewers/access/", {"downloads": True}).json() == {"sees_all": True, "downloads": True}
    assert doors() == (200, 200, len(case.documents))
    case.decide(twin.identifier)
    people.post(PAGES + "people/access/", {})
    assert doors() == (404, 404, None) and api.get(API + "decisions/").json()["results"] == []
    assert matter.audit_entries.filter(event__endswith=".access_changed", actor="sam").count() == 6


def _is_for_reviewers():
    table, closed = rows(), ("supervisor", "admin", "site-admin", "guests", "anyone", "signed-in", "nobody")
    return lambda route: table.get(plain(route), {}).get("GET", "admin") not in closed


def test_a_large_reach_is_worked_out_as_a_small_one_is(case, reviewer, monkeypatch):
    case.next(1)
    access, every = access_matter(reviewer, "acme"), [each.number for each in case.documents]
    monkeypatch.setattr("apps.documents.reach.MANY", 0)
    monkeypatch.setattr("apps.documents.reach.AT_ONCE", 1)
    for quicker in (1, 100):  # With too many attachments to read, and with few enough.
        monkeypatch.setattr("apps.documents.reach.QUICKER", quicker)
        assert list(within_reach(access, every)) == [0, 1, 2, 3]
        assert [number for number in every if within_reach(access, [number])] == [0, 1, 2, 3]


def test_a_late_decision_is_kept_though_the_document_went_to_someone_else(desk, reviewer, member):
    slow, quick = desk(reviewer), desk(member("quinn"))
    (document,) = slow.next(1)
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert quick.next(1) == [document]
    slow.decide(document)
    assert slow.coding(document)["values"] == {"Responsive": True}
    slow.decide("golf0", status=404)


def test_an_assigned_review_is_closed_to_other_reviewers(desk, review, reviewer, supervisor, member, pages_as):
    rae, quinn, sam = desk(reviewer), desk(member("quinn")), desk(supervisor)
    held = rae.next(2)
    rae.post("questions/", 201, document=held[0], text="A quokka?")
    assert "does not work" in sam.client.put(sam.url + "assignees/", {"members": ["nobody"]}).text
    assert sam.client.put(sam.url + "assignees/", {"members": ["QUINN"]}).json() == {"members": ["quinn"]}

    rae.post("next/", 404)
    document = Document.objects.get(identifier=held[0])
    visits = crawl(reviewer, review.matter, documents=[document], only=_is_for_reviewers())
    assert holding(visits, "Leaks", "quokka", ">pipeline leak<", '"pipeline leak"') == []
    assert quinn.next(2) == held and "Leaks" in quinn.client.get(API + "reviews/").text
    quinn.decide(held[0])
    asked = sam.client.post(sam.url + "agreement/samples/", {"size": 1, "to": f"reviewer:{reviewer.pk}"})
    assert "not assigned to rae" in asked.text

    # It does not open to everyone when its last assignee leaves.
    pages_as(member("ada", Role.ADMIN)).post(
        f"{PAGES}people/{review.assignees.get().memberships.get().pk}/", {"remove": ""}
    )
    assert sam.get("assignees/") == {"members": []} and rae.post("next/", 404)
    pages_as(supervisor).post(f"{PAGES}reviews/{review.pk}/assignees/", {"everyone": ""})
    assert rae.next(1)


@pytest.mark.parametrize("change", [{"remove": ""}, {"role": "guest"}])
def test_one_who_leaves_the_staff_is_out_at_once_and_holds_nothing(
    desk, review, reviewer, admin, member, pages_as, change
):
    matter, rae, pages, quinn = review.matter, desk(reviewer), pages_as(reviewer), desk(member("quinn"))
    held = rae.next(3)
    rae.post("questions/", 201, document=held[0], text="Is this ours?")
    desk(admin).client.post(API + "privilege/", {"terms": "golf"})
    set_readers(matter, ["rae"], actor=None)
    assert rae.client.post(API + "privilege/next/", {"queue": "hits:golf"}).json()["order"]

    pages_as(admin).post(f"{PAGES}people/{reviewer.memberships.get().pk}/", change)
    assert pages.get(PAGES).status_code == 404 and rae.decide(held[1], status=404)
    with pytest.raises(Http404):  # A call that had passed the door, and was waiting for the lock.
        lease_documents(review, review.rounds.last(), reviewer, count=1, queue="ranked", side=None)
    assert quinn.next(3) == held and not matter.privilege_leases.exists()

    set_role(matter, reviewer, Role.REVIEWER, actor=None)
    assert rae.client.get(API + "documents/").json()["count"] == 0
