import re
from html import escape
from pathlib import Path

import pytest
from django.conf import settings
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from apps.documents.adding import NewDocument, add_documents
from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.search.core.marking import Marker, Style, Term
from apps.search.core.parsing import parse
from apps.search.core.words import composed
from apps.search.highlights.lists import marker_of
from apps.search.models import HighlightList
from tests.search.hits import hits_in

API = "/api/v1/matters/acme/highlight-lists/"
QUERIES = ["amp", "leak*", "le*", "cafe", "b&w", "leak w/2 mark", "(leak OR b) amp", "leak NOT w/1 b", "leak~", "法"]
WORDS = ["leak", "Leaks", "amp", "&amp;", "<mark>", "b", "w", "&", "'", "cafe\u0301", "\u0338", "法律", "<!--/zone-->"]


@given(st.lists(st.sampled_from(WORDS), max_size=12), st.lists(st.sampled_from(QUERIES), min_size=1, max_size=3))
def test_marks_are_the_indexs_hits_and_the_text_stays_as_it_was(words, queries):
    text, searches = " ".join(words), [parse(query, None) for query in queries]
    marker = Marker([Term(Style('"><b>', f"c{n}", "X"), "<i>", search) for n, search in enumerate(searches)])
    page = LexborHTMLParser(marker(f"<!--zone text--><p>{escape(text)}</p><!--/zone--><div>leak</div>"))
    assert page.css_first("p").text() == composed(text)
    assert not page.css("b, i, div mark")
    for n, search in enumerate(searches):
        hits = [composed(text)[start:end] for start, end in hits_in(composed(text), [search.span])]
        assert len(page.css(f".c{n}[data-term]")) == len(page.css(f".c{n}[data-tag]")) == len(hits)
        assert "".join(mark.text() for mark in page.css(f".c{n}")).replace(" ", "") == "".join(hits).replace(" ", "")


@pytest.mark.usefixtures("unconfined")
def test_lists_are_marked_wherever_a_document_is_shown(matter, review, supervisor, reviewer, api_as, pages_as, desk):
    mail = Content(kind="email", identifier="m", sender="Jane Doe", to="Al Roe", text="Roe on the legal\nadvice, Doe")
    with writing(matter, None) as write:
        add_documents(write, [NewDocument(mail)])
    build_derived(matter, silent, "update")
    api, pages = api_as(supervisor), pages_as(reviewer)
    made = api.post(API, {"name": "Privilege", "colour": "red", "terms": "from:doe\n\nto:roe\nlegal advice\nweld"})

    def marked(html):
        return [mark.attributes["data-term"] for mark in LexborHTMLParser(html).css("mark[data-term]")]

    assert marked(pages.get("/matters/acme/documents/60/").text) == ["from:doe", "to:roe", "legal advice"]
    both = pages.get("/matters/acme/search/results/60/?q=advice").text
    assert marked(both) == ["from:doe", "to:roe", "legal advice"]
    assert LexborHTMLParser(both).css_first("mark[data-hit] > mark.listed").text() == "advice"
    assert marked(desk(reviewer).post("next/", 200, count=1, html=True)["documents"][0]["html"]) == ["weld"]

    api.patch(f"{API}{made.json()['id']}/", {"terms": "roe"})
    assert marked(pages.get("/matters/acme/documents/60/").text) == ["roe", "roe"]
    assert api_as(reviewer).delete(f"{API}{made.json()['id']}/").status_code == 404
    assert "roe" in pages_as(supervisor).get("/matters/acme/highlight-lists/").text
    pages_as(supervisor).post(f"/matters/acme/highlight-lists/{made.json()['id']}/", {"delete": ""})
    assert marked(pages.get("/matters/acme/documents/60/").text) == []


def test_a_bad_line_is_named_and_the_marker_costs_one_query(matter, supervisor, api_as, django_assert_num_queries):
    api = api_as(supervisor)
    refusal = api.post(API, {"name": "Key", "colour": "blue", "terms": "fine\n\n(open\ndate:2001\nNOT this"}).json()
    assert re.findall(r"Line (\d)", refusal["detail"]) == ["3", "4", "5"]
    with django_assert_num_queries(1):
        assert marker_of(matter) is None
    api.post(API, {"name": "Key", "colour": "blue", "terms": "fine"})
    assert api.post(API, {"name": "KEY", "colour": "red", "terms": "fine"}).status_code == 400
    first = marker_of(matter)
    with django_assert_num_queries(1):
        assert marker_of(matter) is first


@pytest.mark.parametrize("theme", [1, 2])
def test_every_colour_meets_wcag_aa(theme):
    def luminance(file, before):
        css = (Path(settings.STATICFILES_DIRS[0]) / file).read_text()
        colour = re.search(before + r"light-dark\(#(\w{6}), #(\w{6})\)", css)[theme]
        parts = [byte / 255 for byte in bytes.fromhex(colour)]
        red, green, blue = (v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in parts)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    for name in HighlightList.Colour.values:
        pair = luminance("app.css", "--ink: "), luminance("documents/lists.css", rf"listed\.{name},.*")
        assert max(pair) / min(pair) >= 4.5, name
