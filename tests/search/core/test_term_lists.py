import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xlsxwriter import Workbook

from apps.ingest.core.tables import UnreadableTable
from apps.search.core.term_lists import read_term_file, read_terms

TERMS = ['"price cap" AND gas', "Smith, John", "s. 1415", "“café society”", '"research and development"', "3 mile isl*"]


def saved_as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    file = io.BytesIO()
    with Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(rows):
                sheet.write_row(place, 1, row)
    return file.getvalue()


@pytest.mark.parametrize("marker", ["", "{n}. ", "({n}) ", "{n})\t", "{n}\t", "{n} ", "{a}. ", "• ", "\uf0b7\t", "- "])
@pytest.mark.parametrize("top", ["", "Search terms:\n", "Exhibit A\nPlaintiffs' Proposed Search Terms\n\n"])
def test_a_pasted_list_loses_its_numbers_and_titles(marker, top):
    lines = [marker.format(n=n, a=chr(96 + n)) + term for n, term in enumerate(TERMS, 1)]
    found = read_terms(top + "\r\n\r\n".join(lines))
    assert found.terms == TERMS
    assert all(line in " ".join(found.notes) for line in top.splitlines())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("dialect", [{}, {"delimiter": ";"}, {"delimiter": "\t"}, {"quoting": csv.QUOTE_ALL}])
def test_a_table_gives_its_column_of_terms(encoding, dialect):
    numbered = [[n, term] for n, term in enumerate(TERMS, 1)]
    for rows in (
        [[term] for term in TERMS],
        [["Term"], *([term] for term in TERMS)],
        numbered,
        [["Search terms", "", ""], [], ["No.", "Search Term", "Notes"], *([*row, "ours, agreed"] for row in numbered)],
    ):
        assert read_term_file(saved_as_csv(rows, **dialect).encode(encoding), "list.CSV").terms == TERMS


@pytest.mark.parametrize(
    "terms",
    [
        TERMS,
        ["Lay, Ken", "Skilling, Jeff"],
        ["fraud", "price, terms", "Smith, John", "keywords"],
        ["1,000", "2,500"],
        ["j. smith"],
    ],
)
def test_a_typed_list_is_not_cut_whatever_its_file_is_called(terms):
    for name in ("list.csv", "list.txt"):
        assert read_term_file("\n".join(terms).encode(), name).terms == terms


def test_a_workbook_gives_the_sheet_with_the_terms():
    rows = [["Acme v. Brill"], [], ["#", "Search string", "Party"], *([1, term, "us"] for term in [*TERMS, 1415])]
    found = read_term_file(workbook(Cover=[["Confidential"]], List=rows), "list.xlsx")
    assert found.terms == [*TERMS, "1415"]
    assert "only “List”" in found.notes[-1] and "Acme v. Brill" in found.notes[1]
    assert read_term_file(workbook(List=[[term] for term in TERMS]), "list.xlsx").terms == TERMS


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b" \n", "empty"),
        (b"Search terms\n", "no terms"),
        (b"PK\3\4broken", "not a workbook"),
        (b"%PDF-1.7", "paste them"),
        (b"fraud\tours\nbribe\ttheirs", "several columns"),
        (b"Term,Party\nSmith, John,us\n", "Row 2"),
        (b"gas\n" * 2001, "up to 2,000"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_refused_with_the_cause(content, reason):
    with pytest.raises(UnreadableTable, match=reason):
        read_term_file(content, "list.csv")


@given(st.lists(st.from_regex(r'[a-z"“][a-z ,;"*()/]{0,12}[a-z]', fullmatch=True), min_size=1, max_size=6))
def test_any_terms_survive_a_csv_with_a_header(terms):
    text = saved_as_csv([["No.", "Term", "Party"], *([n, term, "us"] for n, term in enumerate(terms))])
    assert read_terms(text, is_csv=True).terms == [" ".join(term.split()) for term in terms]


@given(st.text('a1.,;|"\t\n •Term', max_size=30), st.booleans())
def test_any_text_gives_terms_or_a_reason(text, is_csv):
    try:
        assert all(term and term == term.strip() for term in read_terms(text, is_csv=is_csv).terms)
    except UnreadableTable as error:
        assert str(error)
