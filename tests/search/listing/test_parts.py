import csv
import io
import zipfile
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from apps.documents import spreadsheets
from apps.search.core.nodes import Match, Near, Phrase, Word, Words
from apps.search.core.places import NOWHERE, characters_of, places_in, seek, word_count
from apps.search.core.segments import Entry, SegmentBuilder
from apps.search.core.snippets import snippet
from apps.search.core.words import composed
from apps.search.listing.orders import Order
from tests.search.hits import hits_in

SPANS = [Word("gas"), Phrase((Word("gas"), Word("cafe"))), Near(Word("ca*", Match.WILDCARD), Word("油"), 3)]
PIECES = ["gas", "GAS,", "cafe\u0301", "café", "cap", "石油", "-----", "\n", "x" * 70, "😀"]
texts = st.lists(st.sampled_from(PIECES), max_size=60).map(" ".join)
pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")


def places(text, span):
    builder = SegmentBuilder()
    builder.add(Entry(3, [("text", "gas cafe cap 油")]))
    builder.add(Entry(7, [("subject", "gas"), ("text", text)]))
    return places_in(builder.finish(), [Words(span, "text")], [7]).get(7, {"text": NOWHERE})


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=1, max_size=40), st.integers(0, 40))
def test_pages_and_neighbours_are_those_of_a_full_sort(documents, start):
    keys = np.array([key for key, _ in documents])
    numbers = np.flatnonzero([is_result for _, is_result in documents])
    order, whole = Order("", numbers, keys), sorted(numbers.tolist(), key=keys.__getitem__)
    assert order.between(start, start + 5).tolist() == whole[start : start + 5]
    number = start % len(keys)
    line = [None, *sorted({*whole, number}, key=lambda each: (keys[each], each)), None]
    at = line.index(number)
    assert order.around(number) == (line[at - 1], line[at + 1], at - 1, number in whole)


@given(texts, st.sampled_from(SPANS))
def test_places_lead_to_the_characters_that_were_hit(text, span):
    found, text = places(text, span), composed(text)
    assert list(found) == ["text"]
    assert [(start, end) for _, start, end in characters_of(text, found["text"])] == hits_in(text, [span])


@given(texts, st.integers(0, 3000))
def test_seeking_keeps_count_wherever_it_cuts_a_word(text, word):
    text *= 100
    offset, place = seek(text, word)
    assert place == word_count(text) - word_count(text[offset:]) <= word


@given(texts)
def test_a_snippet_marks_hits_and_nothing_else(text):
    text = f"{'filler ' * 300}{text.replace('x' * 70, 'x')} gas"
    shown = snippet(text, places(text, SPANS[0])["text"])
    assert {shown.text[start:end].lower() for start, end in shown.hits} == {"gas"}


def content(sheets, format):
    return b"".join(spreadsheets.table_response("Report", sheets, format).streaming_content)


@pytest.mark.parametrize("text", ["=1+1", "{=A1}", "@A1", "007", "a\x01b", "_x0041_", "<r><f>1</f></r>", "http://a.b"])
def test_text_stays_text_in_a_workbook(text):
    data = content([["Subject"], [text]], "xlsx")
    assert CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0).to_python()[1][0].strip() == text
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")


def test_what_excel_cannot_hold_is_said_or_goes_on_in_another_sheet(monkeypatch):
    monkeypatch.setattr(spreadsheets, "EXCEL_ROWS", 3)
    rows = [["Cell"], ["😀" * 20_000], [datetime(1601, 1, 1, tzinfo=UTC)], [-1.5]]
    book = CalamineWorkbook.from_filelike(io.BytesIO(content({"A/B": rows}, "xlsx")))
    first, second = (book.get_sheet_by_name(name).to_python() for name in ("A B", "A B, continued"))
    assert first[1][0].endswith(spreadsheets.CUT)
    assert (first[2], second) == (["1601-01-01T00:00:00+00:00"], [["Cell"], [-1.5]])


def test_csv_has_no_formulas_and_numbers_stay_numbers():
    text = content([["a", "b", "c"], ["=1", -1, None]], "csv").decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text))) == [["a", "b", "c"], ["'=1", "-1", ""]]
