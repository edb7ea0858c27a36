import html
import io
import re
from urllib.parse import parse_qs

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from python_calamine import CalamineWorkbook

from apps.coding.decisions import VIEWER, code_document
from apps.documents.adding import NewDocument, add_documents
from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.documents.models import Document
from apps.matters.jobs import create_job, run_job
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.search.searching import BadQuery, Searcher

API, PAGES = "/api/v1/matters/acme/term-reports/", "/matters/acme/term-reports/"
TERMS = ["gas", "price cap*", "(gas OR", "GAS", "=golf", "custodian:nobody"]


@pytest.fixture
def field(matter, supervisor):
    rows = [
        ("gas price caps", None, True),
        ("a chart", 0, None),
        ("gas bill", None, False),
        ("price cap memo", 2, None),
        ("gas leak", None, None),
        ("a photo", 4, None),
        ("raptor hedge", None, True),
        ("the raptor vehicle", None, True),
        ("hedge trimming raptor", None, False),
    ]
    with writing(matter, None) as write:
        add_documents(write, [NewDocument(Content("text", f"D{n}", text=row[0]), row[1]) for n, row in enumerate(rows)])
    build_derived(matter, silent)
    for document, (_, _, value) in zip(Document.objects.of(matter), rows, strict=True):
        if value is not None:
            values = {"Responsive": value}
            code_document(matter, document, values, key=document.identifier, origin=VIEWER, actor=supervisor)
    return matter.fields.get(name="Responsive")


@pytest.fixture
def finish(matter, supervisor, api_as):
    def run_latest():
        report = matter.term_reports.first()
        assert run_job(report.job).error == ""
        return api_as(supervisor).get(f"{API}{report.pk}/").json()

    return run_latest


@pytest.fixture
def report(field, supervisor, api_as, finish):
    answer = api_as(supervisor).post(API, {"terms": TERMS, "field": field.pk}, format="json")
    assert (answer.status_code, answer.json()["totals"]) == (202, None)
    return finish()


def counts(row):
    return [
        row[name] for name in ("hits", "with_families", "unique", "unique_with_families", "relevant", "not_relevant")
    ]


def test_each_term_is_counted_and_a_bad_one_stops_nothing(report):
    gas, caps, unclosed, again, golf, nobody = report["rows"]
    assert counts(gas) == counts(again) == [3, 6, 2, 2, 1, 1]
    assert (counts(caps), caps["reading"]) == ([2, 4, 1, 0, 1, 0], '"price cap*"')
    assert (again["repeats"], golf["hits"]) == (1, 0)
    assert (unclosed["mistake"]["start"], nobody["mistake"]["start"]) == (5, 10)
    assert counts(report["totals"]) == [4, 6, 3, 2, 1, 1]
    assert [report["totals"][name] for name in ("documents", "mistakes", "coded_relevant", "missed")] == [9, 2, 3, 2]
    assert [(row["term"], row["catches"], row["adds"]) for row in report["suggestions"]] == [("raptor", 2, 1)]


@pytest.mark.parametrize("scope", ["", "gas OR raptor OR photo", "gas OR raptor" + " OR photo" * 200], ids=len)
def test_every_count_on_the_page_opens_a_search_that_finds_as_many(matter, field, supervisor, pages_as, finish, scope):
    pages, file = pages_as(supervisor), SimpleUploadedFile("t.txt", "1. gas\n2. “cap” OR chart\n3. (".encode("utf-16"))
    address = pages.post(PAGES + "new/", {"file": file, "scope": scope, "field": field.pk}).url
    assert b"Waiting for a worker" in pages.get(address).content
    assert finish()["totals"]["scope"] == (7 if scope else 9)
    links = re.findall(r'<a href="[^"?]*\?(q=[^"]*)">(\d+)</a>', pages.get(address).text)
    assert len(links) > 15
    for parameters, number in links:
        asked = parse_qs(html.unescape(parameters), keep_blank_values=True)
        assert len(Searcher(matter, True).search(asked["q"][0], families="families" in asked).documents) == int(number)


def test_a_report_stays_as_it_stood_and_a_suggestion_makes_a_new_one(
    report, supervisor, api_as, pages_as, add_texts, finish
):
    add_texts(late="more gas")
    pages_as(supervisor).post(f"{PAGES}{report['id']}/again/", {"add": "raptor"})
    later = finish()
    assert (later["terms"], later["earlier"]) == ([*TERMS, "raptor"], report["id"])
    assert [later["totals"][name] for name in ("documents", "hits", "missed")] == [10, 8, 0]
    assert api_as(supervisor).get(f"{API}{report['id']}/").json() == report
    assert pages_as(supervisor).get(PAGES).text.count("2 not run") == 2


def test_a_report_made_during_a_load_says_what_it_left_out(matter, report, supervisor, pages_as, finish):
    with writing(matter, None) as write:
        create_job(write, "load", title="More mail", arguments={}, send=False)
        add_documents(write, [NewDocument(Content("text", "late", text="gas"))])
    address = pages_as(supervisor).post(f"{PAGES}{report['id']}/again/").url
    assert (report["totals"]["not_indexed"], finish()["totals"]["not_indexed"]) == (0, 1)
    assert "leaves out 1 document " in pages_as(supervisor).get(address).text


def test_an_export_has_work_product_only_on_request(matter, report, supervisor, api_as, pages_as):
    def exported(parameters):
        content = pages_as(supervisor).get(f"{PAGES}{report['id']}/export/?as=xlsx{parameters}").getvalue()
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}

    theirs, ours = exported(""), exported("&work_product=1")
    assert theirs["Terms"][1] == [1, "gas", "gas", 3, 6, 2, 2, ""]
    assert theirs["Terms"][5][1] == "=golf"
    as_csv = api_as(supervisor).get(f"{API}{report['id']}/export.csv").getvalue().decode()
    assert '"7"' not in as_csv and '"All terms","","4","6","3","2"' in as_csv
    for secret in ("Responsive", "raptor", "D6", "No document has"):
        assert secret in str(ours) and secret not in str(theirs) + as_csv
    assert matter.audit_entries.filter(event="term_report.exported").count() == 3


def test_bad_input_is_refused_and_what_was_typed_is_kept(matter, field, supervisor, pages_as, api_as):
    page = pages_as(supervisor).post(PAGES + "new/", {"text": "my term", "scope": "(gas"}).text
    assert "The scope cannot be searched" in page and "my term" in page
    other = matter.fields.exclude(kind="yes_no").first()
    for body in ({}, {"terms": ["a"], "text": "b"}, {"text": "a", "field": other.pk}):
        assert api_as(supervisor).post(API, body, format="json").status_code == 400
    assert not matter.term_reports.exists()


def test_reviewers_reach_no_report(matter, report, reviewer, api_as, pages_as):
    one = f"{report['id']}/"
    assert {api_as(reviewer).get(API + path).status_code for path in ("", one, one + "export.csv")} == {404}
    assert {pages_as(reviewer).get(PAGES + path).status_code for path in ("", "new/", one, one + "export/")} == {404}
    with pytest.raises(BadQuery, match="no field named"):
        Searcher(matter, False).search(f"termreport:{report['id']}")
