from datetime import UTC, date, datetime
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from apps.documents.adding import NewDocument, add_documents
from apps.documents.core.content import Content
from apps.documents.models import Copy, Document
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.search.core.months import calendar_of, gaps_in
from apps.search.indexing import update_index
from apps.search.searching import Searcher

API = "/api/v1/matters/acme/overview/"
MAIL = [
    ("1979-11-10", ["Lay"]),
    ("1980-01-01", ["Lay"]),  # A zip file's date for "never set".
    ("1980-02-01T03:00", ["Lay", "lay"]),  # Still January in Chicago.
    ("1980-02-15", ['=O"Neil <b>', "Lay"]),
    ("1980-05-15", ['=O"Neil <b>']),
    ("1980-03-15", []),
    ("2999-01-01", ["Lay"]),
    (None, ["Lay"]),
]


@pytest.fixture
def collection(matter):
    matter.time_zone = "America/Chicago"
    matter.save()
    with writing(matter, None) as write:
        for n, (day, custodians) in enumerate(MAIL):
            sent = day and datetime.fromisoformat(day).replace(tzinfo=UTC)
            sender, text = f"a@{'mail.' * (n % 2)}acme.com", "odd" if n % 2 else "even"
            add_documents(write, [NewDocument(Content(kind="email", date=sent, sender=sender, text=text))])
            document = Document.objects.get(number=n)
            Copy.objects.bulk_create(Copy(document=document, custodian=name, source=name) for name in custodians)
    update_index(matter, silent)


def test_months_are_the_matters_and_gaps_are_named(collection, supervisor, api_as):
    figures = api_as(supervisor).get(API).json()
    assert [month["documents"] for month in figures["months"]] == [1, 0, 1, 1, 1, 0, 1]
    assert (figures["undated"]["documents"], figures["implausible"]["documents"]) == (1, 2)
    assert [custodian["documents"] for custodian in figures["custodians"]] == [6, 2, 1]
    assert [(gap["custodian"], gap["words"]) for gap in figures["gaps"]] == [
        (None, "nothing in December 1979"),
        (None, "nothing in April 1980"),
        ("Lay", "nothing in December 1979"),
        ('=O"Neil <b>', "nothing from March 1980 to April 1980 (2 months)"),
    ]


@pytest.mark.parametrize("query", ["", "odd OR nothing", "NOT date:*"])
def test_each_figure_links_to_a_search_that_finds_as_many(collection, matter, supervisor, pages_as, query):
    page = LexborHTMLParser(pages_as(supervisor).get("/matters/acme/overview/", {"q": query}).text)
    links = page.css('main a[href^="/matters/acme/search/"]')
    assert len(links) > 5 and not page.css("main b")
    for link in links:
        (asked,) = parse_qs(urlsplit(link.attributes["href"]).query, keep_blank_values=True)["q"]
        shown = link.attributes.get("title", link.text()).rpartition(" ")[2]
        assert len(Searcher(matter, True).search(asked).documents) == int(shown), asked


def test_downloads_mistakes_and_access(collection, supervisor, reviewer, api_as, pages_as):
    api, pages = api_as(supervisor), pages_as(supervisor)
    grid = b"".join(api.get(f"{API}download/?table=grid&as=csv").streaming_content).decode().splitlines()
    assert grid[1] == '"Lay","1","0","1","1","0","0","0","2","1"'
    assert not grid[2].startswith('"=')
    assert b"".join(pages.get("/matters/acme/overview/download/").streaming_content).startswith(b"PK")
    assert api.get(f"{API}download/?table=other").status_code == 400
    assert "At character" in pages.get("/matters/acme/overview/?q=(odd").text
    assert "No document matches" in pages.get("/matters/acme/overview/?q=nothing").text
    assert api_as(reviewer).get(API).status_code == pages_as(reviewer).get("/matters/acme/overview/").status_code == 404


def test_an_empty_matter_has_an_overview(supervisor, api_as, pages_as):
    assert api_as(supervisor).get(API).json()["custodians"] == []
    assert "No documents yet" in pages_as(supervisor).get("/matters/acme/overview/").text


@pytest.mark.parametrize(("old", "first"), [(2, date(2001, 6, 1)), (20, date(1955, 6, 1))])
def test_a_few_far_dates_are_strays_but_an_old_archive_is_not(old, first):
    seconds = [datetime(year, 6, 5, tzinfo=UTC).timestamp() for year in [1955] * old + [2001] * 1000 + [2020]]
    months = calendar_of(np.array(seconds, np.int64), UTC, date(2025, 1, 1)).months
    assert (months[0], months[-1]) == (first, date(2001, 6, 1))


@given(st.lists(st.integers(0, 2)))
def test_gaps_are_the_empty_months_between_others(counts):
    empty = [place for first, last in gaps_in(np.array(counts)) for place in range(first, last + 1)]
    assert empty == [n for n, count in enumerate(counts) if not count and any(counts[:n]) and any(counts[n:])]
