import io
from contextlib import suppress
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xlsxwriter import Workbook

from apps.ingest.core.tables import UnreadableTable
from apps.productions.core.privilege_bound import bound_in_words, most_left, size_needed
from apps.productions.core.screen_entries import STARTER_TERMS, Kind
from apps.productions.core.screen_lists import read_list, read_list_file
from apps.search.core.parsing import parse

TWO = {'"doe" w/2 "jane"', '"jd acme com"', '"jose" w/2 "muller"'}


def queries(found):
    return {query for entry in found.entries for query in entry.queries}


def test_a_list_of_attorneys_reads_the_same_however_it_was_saved():
    for text in [
        "Jane Doe <jd@acme.com>\nJosé Müller",
        "Attorney list\n\n1. DOE, Jane Q., Esq. - General Counsel, jd@acme.com\n2. Müller José (Houston)",
        '"Doe, Jane" <JD@acme.com>; "Müller, José"',
        "Jane Doe <jd@acme.com>, José Müller",
        "jd@acme.com\tJane\tDoe\n\tJosé\tMüller",
        "sep=;\r\nPrivilege screen;;\r\nLast Name;First Name;E-mail\r\nDoe;Jane;jd@acme.com\r\n;;\r\nMüller;José;\r\n",
        'Name,Title,Firm,Email\n"Doe, Jane",Counsel,Acme,jd@acme.com\nJosé Müller,Partner,Hale & Marsh,',
        "Who,E-mail\nJane Doe,jd@acme.com\nJosé Müller,",
    ]:
        for encoding in ("utf-8-sig", "utf-16", "cp1252"):
            found = read_list_file(Kind.ATTORNEY, text.encode(encoding), "list.csv")
            assert queries(found) == TWO, text
        assert read_list(Kind.ATTORNEY, "\n".join(entry.text for entry in found.entries)).entries == found.entries

    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        for row in (["Jane Doe", "jd@acme.com"], ["José Müller"]):
            sheet = book.add_worksheet()
            sheet.write_row(1, 0, ["Attorney", "Email"])
            sheet.write_row(2, 0, row)
    assert queries(read_list_file(Kind.ATTORNEY, file.getvalue(), "list.xlsx")) == TWO


def test_what_cannot_be_read_or_is_left_out_is_named():
    assert "“Firm”" in read_list(Kind.ATTORNEY, "Name,Firm\nJane Doe,Acme").notes[0]
    for text, why in [("Name,Email\nDoe, Jane,jd@acme.com", "Row 2 has more cells"), ("Name\n", "It has no attorneys")]:
        with pytest.raises(UnreadableTable, match=why):
            read_list(Kind.ATTORNEY, text)


def test_firms_are_known_by_two_names_or_a_domain():
    found = read_list(Kind.FIRM, "Hale, Marsh & Orr L.L.P. (https://www.hmo.com/en)\n@orr.co.uk\nK&L Gates LLP")
    assert queries(found) == {'"hale" pre/2 "marsh"', '"hmo com"', '"orr co uk"', '"k l gates"'}
    assert [entry.text for entry in read_list(Kind.TERM, "\n".join(STARTER_TERMS)).entries] == list(STARTER_TERMS)


@settings(max_examples=80)
@given(st.sampled_from([Kind.ATTORNEY, Kind.FIRM]), st.text("ab É,;.@<>\"'()-&*/\t\n山", max_size=30))
def test_any_list_gives_queries_that_parse_or_a_refusal(kind, text):
    with suppress(UnreadableTable):
        for query in queries(read_list(kind, text)):
            assert parse(query, None)


@settings(max_examples=15)
@given(st.integers(1, 60), st.integers(1, 60), st.integers(0, 4), st.sampled_from([0.9, 0.95, 0.99]))
def test_the_bound_is_the_most_that_the_sample_does_not_rule_out(frame, sample, found, confidence):
    sample = min(sample, frame)
    found = min(found, sample)

    def chance(privileged):
        ways = sum(comb(privileged, k) * comb(frame - privileged, sample - k) for k in range(found + 1))
        return ways / comb(frame, sample)

    most = most_left(frame=frame, sample=sample, found=found, confidence=confidence) + found
    assert chance(most) > 1 - confidence - 1e-9
    assert most == frame - sample + found or chance(most + 1) < 1 - confidence + 1e-9


def test_the_planned_size_is_the_least_that_gives_the_bound():
    size = size_needed(frame=10_000, share=0.01, found=0, confidence=0.95)
    left = [most_left(frame=10_000, sample=each, found=0, confidence=0.95) for each in (size - 1, size)]
    assert left[0] > 100 >= left[1]
    sentence = bound_in_words(frame=10_000, sample=size, found=0, confidence=0.95)
    assert "none was found privileged. With 95% confidence, at most 100 privileged documents (1%" in sentence
