"""Threads in a matter: filters, export, scopes, the viewer and the API."""

import io
import json
import re
from datetime import UTC, datetime

import pytest
from django.urls import reverse

from apps.analytics.analyses import analyze
from apps.analytics.threads.reading import carriers_of
from apps.documents.adding import NewDocument, add_documents
from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.documents.exporting import export_documents
from apps.documents.numbers import documents_numbered
from apps.documents.revising import withdraw_documents
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.reviews import create_review
from apps.modeling.scopes import scope_of
from apps.queues.side_queues import open_side_queue
from apps.search.searching import BadQuery, Searcher
from apps.validation.certificates.standing import certificate_status

ASKED = "Shall we buy the <b>turbine</b>?"
ANSWERED = f"Yes.\n\nOn 3/1/21 9:00 AM, ann@x.com wrote:\n> {ASKED}"
HEADING = "-----Original Message-----\nFrom: bo@x.com\nSent: 3/1/2021 10:00 AM\nSubject: Re: Deal\n\n"
API = "/api/v1/matters/acme"


def mail(name, sender, hour, text):
    date, subject = datetime(2021, 3, 1, hour, tzinfo=UTC), "Deal" if hour == 9 else "Re: Deal"
    return NewDocument(
        Content("email", identifier=name, sender=f"{sender}@x.com", date=date, subject=subject, text=text)
    )


def add(matter, *documents):
    with writing(matter, None) as write:
        add_documents(write, documents)
    build_derived(matter, silent)


@pytest.fixture
def unthreaded(matter):
    add(
        matter,
        mail("ask", "ann", 9, ASKED),
        mail("yes", "bo", 10, ANSWERED),
        mail("last", "cy", 11, f"Ordered.\n\n{HEADING}{ANSWERED}"),
        mail("edit", "di", 12, f"Why not?\n\n{HEADING}No."),
        NewDocument(Content("text", identifier="memo", text="A memo.")),
    )
    return matter


@pytest.fixture
def threaded(unthreaded):
    analyze(unthreaded, silent, ["threads"])
    return unthreaded


def ids(matter, numbers):
    return {each.identifier for each in documents_numbered(matter, list(numbers)) if not each.state}


def found(matter, query):
    return ids(matter, Searcher(matter, True).search(query).documents)


def exported(matter):
    export_documents(matter, out := io.StringIO(), format="jsonl")
    return {row["id"]: (row["thread"], row["inclusive"]) for row in map(json.loads, out.getvalue().splitlines())}


def test_before_the_analysis_nothing_pretends_to_know(unthreaded, supervisor, api_as):
    with pytest.raises(BadQuery, match="not been threaded"):
        found(unthreaded, "inclusive:yes")
    assert set(exported(unthreaded).values()) == {(None, None)}
    api, review = api_as(supervisor), create_review(unthreaded, name="R", request="turbine", actor=None)
    assert api.get(f"{API}/threads/ask/").status_code == 409
    refused = api.put(f"{API}/reviews/{review.pk}/scope/", {"search": None, "inclusive": True}, format="json")
    assert refused.status_code == 400 and "not been threaded" in refused.text


@pytest.mark.usefixtures("unconfined")
def test_filters_export_and_api_agree(threaded, reviewer, api_as):
    assert found(threaded, "thread:yes") == found(threaded, "thread:*") == {"ask", "yes", "last", "edit"}
    assert found(threaded, "inclusive:no") == {"ask", "yes"}
    assert found(threaded, "inclusive:yes") == {"last", "edit", "memo"}
    rows = exported(threaded)
    assert (rows["yes"], rows["last"], rows["memo"]) == (("ask", False), ("ask", True), (None, True))
    thread = api_as(reviewer).get(f"{API}/threads/yes/").json()
    assert [each["keeper"] for each in thread["members"]] == ["last", "last", None, None]
    assert thread["members"][2]["reason"] == "No later message quotes it"
    assert thread["carriers"] == ["last", "edit"]
    assert ids(threaded, carriers_of(threaded, 1, unchanged=True)) == {"last"}
    assert api_as(reviewer).get(f"{API}/threads/memo/").status_code == 404


@pytest.mark.usefixtures("unconfined")
def test_an_attachment_that_arrives_later_keeps_its_message(threaded, reviewer, api_as):
    add(threaded, NewDocument(Content("text", text="Terms."), under=documents_numbered(threaded, [0])[0]))
    assert found(threaded, "inclusive:no") == {"yes"}
    analyze(threaded, silent, ["threads"])
    assert "attachment" in api_as(reviewer).get(f"{API}/threads/ask/").json()["members"][0]["reason"]


def test_a_review_of_inclusive_messages_counts_the_rest_and_follows_changes(threaded, supervisor, api_as):
    review = create_review(threaded, name="R", request="turbine", actor=None)
    api_as(supervisor).put(f"{API}/reviews/{review.pk}/scope/", {"search": None, "inclusive": True}, format="json")
    review.refresh_from_db()
    assert ids(threaded, scope_of(review)) == {"last", "edit", "memo"}
    assert "2 suppressed messages" in certificate_status(review).provisos
    assert threaded.audit_entries.get(event="scope.set").details["suppressed"] == 2

    with writing(threaded, None) as write:
        withdraw_documents(write, [2])
    add(threaded, mail("new", "ed", 13, "News."))
    review.refresh_from_db()
    assert ids(threaded, scope_of(review)) == {"yes", "edit", "memo", "new"}
    assert review.scope.suppressed == 1


def test_a_keeper_outside_the_scope_suppresses_nothing(threaded, supervisor, api_as):
    query = {"name": "Some", "query": "inclusive:yes AND NOT ordered"}
    search = api_as(supervisor).post(f"{API}/saved-searches/", query, format="json").json()["id"]
    review = create_review(threaded, name="R", request="turbine", scope=search, actor=None)
    assert ids(threaded, scope_of(review)) == {"yes", "edit", "memo"}
    add(threaded, mail("new", "ed", 13, "News."))
    review.refresh_from_db()
    assert ids(threaded, scope_of(review)) == {"yes", "edit", "memo", "new"}


def folds(html):
    return re.findall(r'<details class="quoted"([^>]*)>', html)


@pytest.mark.usefixtures("unconfined")
def test_the_viewer_folds_quotations_but_no_hit_and_no_change(threaded, reviewer, pages_as):
    client, (last, edit) = pages_as(reviewer), documents_numbered(threaded, [2, 3])
    page = client.get(last.get_absolute_url()).text
    assert "Thread of 4" in page and folds(page) == ["", ""] and "<b>turbine" not in page
    assert folds(client.get(edit.get_absolute_url()).text) == [" open data-changed"]
    assert folds(client.get(reverse("search-result", args=["acme", 2]), {"q": "turbine"}).text) == ["", " open"]


def test_the_review_screen_shows_coding_and_unfolds_what_is_read_nowhere_else(threaded, supervisor, api_as):
    api, review = api_as(supervisor), create_review(threaded, name="R", request="turbine", certify=False, actor=None)
    address = f"{API}/reviews/{review.pk}"
    api.put(f"{address}/scope/", {"search": None, "inclusive": True}, format="json")
    api.post(f"{address}/next/", {}, format="json")
    api.post(f"{address}/decisions/", {"document": "edit", "relevant": True, "key": "k"}, format="json")
    served = api.post(f"{address}/next/", {"html": True}, format="json").json()["documents"]
    html = next(each["html"] for each in served if each["id"] == "last")
    assert folds(html) == [" open", " open"] and "Responsive: Yes" in html


def test_no_coding_is_shown_in_a_thread_with_a_message_to_code_blind(threaded, reviewer, api_as):
    api, review = api_as(reviewer), create_review(threaded, name="R", request="turbine", certify=False, actor=None)
    api.post(f"{API}/reviews/{review.pk}/next/", {}, format="json")
    api.post(f"{API}/reviews/{review.pk}/decisions/", {"document": "last", "relevant": True, "key": "k"}, format="json")
    assert api.get(f"{API}/threads/yes/").json()["members"][2]["values"] == {"Responsive": True}
    with writing(threaded, None) as write:
        open_side_queue(write, review, name="Again", numbers=[0], purpose="blind", members=[reviewer])
    assert not any(each["values"] for each in api.get(f"{API}/threads/yes/").json()["members"])
