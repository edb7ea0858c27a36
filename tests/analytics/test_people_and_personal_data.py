"""The pages, routes and filters of correspondents and of personal data."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from html import unescape
from urllib.parse import unquote

import pytest

from apps.analytics import unanalysed
from apps.analytics.analyses import analytics_folder, analyze, edition_of
from apps.analytics.core.correspondence import identities_in
from apps.coding.fields import create_field
from apps.documents.adding import NewDocument, add_documents
from apps.documents.core.content import Content
from apps.documents.models import Document
from apps.documents.revising import content_of, revise_document, withdraw_documents
from apps.matters.models import AuditEntry
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.search.highlights.lists import save_list
from apps.search.indexing import update_index
from apps.search.searching import BadQuery, Searcher

PAGES, API = "/matters/acme/", "/api/v1/matters/acme/"
ANN, BO, SSN = "Ann Lee <alee@acme.com>", "Bo Roe <bo@brill.com>", "321-54-9876"


def mail(sender, to, month=5, text="Hello", kind="email", **more):
    return Content(kind, sender=sender, to=to, text=text, date=month and datetime(2001, month, 9, tzinfo=UTC), **more)


def add(matter, *contents, analysed=True):
    with writing(matter, None) as write:
        add_documents(write, list(map(NewDocument, contents)))
    update_index(matter, silent)
    if analysed:
        analyze(matter, silent, ["people", "personal"])


def finds(matter, query):
    return list(Searcher(matter, supervises=False).search(query).documents)


@pytest.fixture
def mailbox(matter):
    add(
        matter,
        mail(ANN, BO, text=f"O'Neil & co: my number is {SSN}, call 713-555-0142"),
        mail("Lee, Ann </O=ACME/CN=RECIPIENTS/CN=ALEE>", f"{BO}, bo@brill.com", 7, cc='"=<b>Cy</b>" <cy@brill.com>'),
        mail(BO, "ann.lee@acme.com", None, subject="Visa 4111 1111 1111 1111"),
        mail("Ann Lee <annie@gmail.com>", BO, cc="Lee, Ann"),
        mail(f"{ANN}, {BO}", f"{ANN}, {BO}", kind="chat"),
        mail("Ann Lee", "", text="Staff\nName\tDOB\nAnn\t3/4/1961", kind="spreadsheet"),
    )


def test_every_figure_opens_as_many_documents_as_it_says(matter, mailbox, pages_as, supervisor):
    create_field(matter, name="Personal", kind="yes_no", actor=None)
    client = pages_as(supervisor)
    for path in ("correspondents/?", "correspondents/person/?address=ALEE@acme.com&", "personal-data/?"):
        page = client.get(f"{PAGES}{path}q=NOT+from:annie").text
        links = set(re.findall(r'href="[^"]*/search/\?q=([^"]+)"[^>]*>(\d+)<', page))
        assert len(links) > 5 and "<b>Cy" not in page and SSN not in page
        for query, count in links:
            assert len(finds(matter, unquote(unescape(query)))) == int(count), query
    assert finds(matter, "sentby:ann.lee@acme.com") == [0, 1, 4]
    assert finds(matter, 'sentto:"(ann lee)"') == [3]
    assert finds(matter, 'sentto:"Roe, Bo"') == [0, 1, 3, 4]
    assert [finds(matter, f"personal:{kind}") for kind in ("SSN", "dob", "bank", "*")] == [[0], [5], [], [0, 2, 5]]
    for query, reason in [
        ('sentby:"Ann Lee"', "3 correspondents"),
        ("sentto:x@y.com", "No corr"),
        ("personal:x", "ssn"),
    ]:
        with pytest.raises(BadQuery, match=reason):
            finds(matter, query)


def test_merges_and_splits_are_on_record_and_outlive_the_analysis(matter, mailbox, pages_as, api_as, supervisor):
    pages, api = pages_as(supervisor), api_as(supervisor)
    assert (
        api.get(f"{API}correspondents/person/?address=alee@acme.com").json()["lookalikes"][0]["address"]
        == "annie@gmail.com"
    )
    merged = pages.post(
        f"{PAGES}correspondents/merge/", {"address": ["alee@acme.com", "annie@gmail.com", ""]}, follow=True
    )
    assert "sam merged" in merged.text
    for action, addresses, status in [
        ("split", ["ann.lee@acme.com"], 201),
        ("split", ["ann.lee@acme.com"], 400),
        ("split", ["alee@acme.com", "bo@brill.com"], 400),
        ("merge", ["alee@acme.com", "annie@gmail.com"], 400),
    ]:
        answer = api.post(f"{API}correspondents/rulings/", {"action": action, "addresses": addresses}, format="json")
        assert answer.status_code == status
    analyze(matter, silent, ["people"], afresh=True)
    assert (finds(matter, "correspondent:annie@gmail.com"), finds(matter, "sentto:ann.lee@acme.com")) == (
        [0, 1, 3, 4],
        [2],
    )
    assert AuditEntry.objects.filter(event__startswith="correspondents.").count() == 2
    assert len(api.get(f"{API}correspondents/rulings/").json()["results"]) == 2


def test_filters_never_miss_what_is_newer_than_the_analysis(matter, mailbox, monkeypatch):
    with writing(matter, None) as write:
        first = Document.objects.get(number=0)
        revise_document(write, first, replace(content_of(first), sender=BO, text="Nothing"), why="test")
        withdraw_documents(write, [3])
    add(matter, mail("ann.lee@acme.com", BO, text=f"SSN {SSN}"), analysed=False)
    expected = {"sentby:alee@acme.com": [1, 4, 6], "personal:ssn": [6]}
    assert {query: finds(matter, query) for query in expected} == expected
    monkeypatch.setattr(unanalysed, "MOST", 0)
    for query in expected:
        with pytest.raises(BadQuery, match="3 documents have not been analysed"):
            finds(matter, query)
    analyze(matter, silent, ["people", "personal"])
    assert {query: finds(matter, query) for query in expected} == expected
    assert "annie@gmail.com" not in identities_in(edition_of(matter, "people").arrays).handles
    kept = b"".join(file.read_bytes() for file in (analytics_folder(matter) / "personal").rglob("*.*"))
    assert kept and SSN.encode() not in kept


@pytest.mark.usefixtures("unconfined")
def test_values_are_marked_among_other_marks_and_in_tables(matter, mailbox, pages_as, api_as, reviewer, supervisor):
    save_list(matter, name="Calls", colour="red", terms="call", actor=supervisor)
    client = pages_as(reviewer)

    def marked(path, name):
        page = client.get(PAGES + path).text
        return "".join(re.findall(rf'<mark class="listed[^>]*title="{name}"[^>]*>([^<]*)', page))

    assert [marked("documents/0/", name) for name in ("Personal data", "Phone numbers", "Calls")] == [
        SSN,
        "713-555-0142",
        "call",
    ]
    assert marked("search/results/0/?q=54", "Personal data") == SSN
    assert marked("documents/5/", "Personal data") == "3/4/1961"
    spans = api_as(reviewer).get(f"{API}documents/{Document.objects.get(number=2).identifier}/personal-data/").json()
    assert spans == {"subject": [{"kind": "card", "start": 5, "end": 24}], "name": [], "text": []}


def test_tables_are_for_supervisors(mailbox, pages_as, api_as, reviewer, supervisor):
    paths = ["correspondents/", "correspondents/person/?address=bo@brill.com", "personal-data/"]
    paths += ["correspondents/download/", "correspondents/download/?address=bo@brill.com", "personal-data/download/"]
    api, others = api_as(supervisor), {PAGES: pages_as(reviewer), API: api_as(reviewer)}
    assert {api.get(API + path).status_code for path in paths} == {200}
    assert {client.get(root + path).status_code for root, client in others.items() for path in paths} == {404}
    pairs = api.get(f"{API}correspondents/download/?table=pairs&as=csv").getvalue().decode().splitlines()
    assert pairs[1] == '"Ann Lee","alee@acme.com","Bo Roe","bo@brill.com","3"'
    rows = api.get(f"{API}personal-data/download/?as=csv").getvalue().decode().splitlines()
    assert len(rows) == 4 and rows[1].endswith('"1","0","0","0","0","0","1"')


def test_pages_say_when_nothing_is_analysed(matter, pages_as, supervisor):
    add(matter, mail(ANN, BO), analysed=False)
    client = pages_as(supervisor)
    assert all("not analysed yet" in client.get(PAGES + path).text for path in ("correspondents/", "personal-data/"))


def test_a_query_that_finds_nothing_shows_nobody(mailbox, pages_as, supervisor):
    assert pages_as(supervisor).get(f"{PAGES}correspondents/?q=zebra").status_code == 200
