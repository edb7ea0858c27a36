import csv
import io
import json
import re
from datetime import UTC, datetime
from html import unescape

import pytest
from django.core.management import CommandError, call_command
from python_calamine import CalamineWorkbook

from apps.documents.adding import NewCopy, NewDocument, add_copies, add_documents
from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.matters.jobs import create_job, run_job
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.rounds import run_round
from apps.search.listing import exports
from apps.search.models import SavedSearch

PAGE, API = "/matters/acme/search/", "/api/v1/matters/acme/search/"
HOSTILE = "<script>alert(1)</script>"
pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")


def add(matter, *documents):
    with writing(matter, None) as write:
        return add_documents(
            write, [each if isinstance(each, NewDocument) else NewDocument(each) for each in documents]
        )


@pytest.fixture
def mail(matter):
    def email(name, text, day, **more):
        return Content("email", name, text=text, date=day and datetime(*day, 3, tzinfo=UTC), **more)

    matter.time_zone = "America/Chicago"
    matter.save()
    key = add(
        matter,
        email("A", "the price of gas went up again today", (2001, 6, 1), subject="=1+1", sender="ken@enron.com"),
        NewDocument(Content("pdf", "B", name="chart.pdf", text="a chart", metadata={"Doc Type": "Chart"}), 0),
        email("C", "gas gas prices", (2001, 9, 5), subject=f"Gas {HOSTILE}", sender="jo@hq.enron.com"),
        email("D", f"priceless {HOSTILE} gasoline", (2000, 1, 9)),
    )
    add_copies(
        [NewCopy(key + n, name, "", "", None, None, 0) for n, name in [(0, 'Ken "K" Lay'), (0, "or"), (2, "or")]]
    )
    build_derived(matter, silent)


@pytest.fixture
def search(api_as, reviewer):
    api = api_as(reviewer)
    return lambda q="", route="", **more: api.get(API + route, {"q": q, **more}).json()


@pytest.fixture
def client(pages_as, reviewer):
    return pages_as(reviewer)


def ids(answer):
    return "".join(result["id"] for result in answer["results"])


def listed(page):
    return "".join(re.findall(r'<tr data-id="(.*?)"', page.text))


def marks(page):
    return re.findall(r'<mark data-hit="(\d+)">(.*?)</mark>', page.text)


@pytest.mark.usefixtures("unconfined")
def test_results_come_in_each_order_and_a_family_stays_together(mail, search):
    orders = {sort: ids(search(sort=sort)) for sort in ("", "newest", "oldest")}
    assert orders == {"": "ABCD", "newest": "CADB", "oldest": "DACB"}
    assert [ids(search("gas")), ids(search("gas", sort="loaded")), ids(search("gas", offset=1))] == ["CA", "AC", "A"]
    assert ids(search(sort="oldest", families=True)) == "DABC"
    answer = search("chart OR gasoline OR prices", families=True)
    assert (ids(answer)[:2], answer["count"], answer["hits"], answer["results"][0]["hit"]) == ("AB", 4, 3, False)


@pytest.mark.usefixtures("unconfined")
def test_one_call_gives_reading_expansions_and_snippets_and_is_audited(mail, matter, search):
    answer = search("pric! w/3 gas", columns=["custodians", "date"])
    assert (answer["count"], answer["reading"]) == (2, "pric* w/3 gas")
    assert answer["expansions"] == [
        {"pattern": "pric*", "total": 3, "words": {"price": 1, "priceless": 1, "prices": 1}}
    ]
    last = answer["results"][-1]
    assert [last["snippet"]["text"][start:end] for start, end in last["snippet"]["hits"]] == ["price", "gas"]
    assert last["values"] == {"custodians": ['Ken "K" Lay', "or"], "date": "2001-05-31T22:00:00-05:00"}
    entry = matter.audit_entries.latest("position")
    assert (entry.event, entry.actor, entry.details["query"]) == ("search.run", "rae", "pric! w/3 gas")
    assert search("pric!", "expansions/", offset=2)["expansions"][0]["words"] == {"prices": 1}


@pytest.mark.usefixtures("unconfined")
def test_every_facet_and_period_counts_what_a_click_on_it_finds(mail, client, search, api_as, reviewer):
    def code(name, **values):
        url = f"/api/v1/matters/acme/documents/{name}/coding/"
        answer = api_as(reviewer).post(url, {"values": values, "key": f"{name}{len(values)}"})
        assert answer.status_code < 300, answer.text

    code("A", Responsive=False)
    search()
    code("A", Responsive=True, Privilege="Withhold", Basis=["Work product", "Attorney-client"])
    answer = search(q := "gas* OR chart")
    facets = {facet["name"]: {v["value"]: v["count"] for v in facet["values"]} for facet in answer["facets"]}
    assert facets["Responsive"] == {"Yes": 1, "Not coded": 3}
    assert facets["domain"] == {"enron.com": 1, "hq.enron.com": 1}
    assert list(facets) == ["custodian", "type", "domain", "Responsive", "Privilege", "Basis"]
    periods = [period for period in answer["timeline"]["periods"] if period["count"]]
    assert [period["value"] for period in periods] == ["Jan 2000", "May 2001", "Sep 2001"]
    for share in [*periods, *answer["timeline"]["outside"], *(v for each in answer["facets"] for v in each["values"])]:
        assert len(listed(client.get(PAGE, {"q": q, "add": share["filter"]}, follow=True))) == share["count"], share


@pytest.mark.usefixtures("unconfined")
def test_stray_dates_do_not_flatten_the_timeline(matter, search):
    days = [datetime(1, 1, 5, tzinfo=UTC), *[datetime(2001, 5, 3, tzinfo=UTC)] * 200, datetime(9999, 1, 1, tzinfo=UTC)]
    add(matter, *(Content("text", date=day) for day in days))
    build_derived(matter, silent)
    timeline = search()["timeline"]
    shares = timeline["periods"] + timeline["outside"]
    assert [(share["count"], search(share["filter"])["count"]) for share in shares] == [(200, 200), (1, 1), (1, 1)]


def test_a_mistake_is_pointed_at(mail, client, search):
    assert {"start": 8, "end": 9}.items() <= search("gas AND (oil").items()
    assert "gas AND <mark>(</mark>oil" in client.get(PAGE, {"q": "gas AND (oil"}).text
    assert client.get(f"{PAGE}expansions/", {"q": "(gas"}).text == "At character 1: This parenthesis is never closed."
    assert "no column named" in search(columns=["nothing"])["detail"]


@pytest.mark.usefixtures("unconfined")
def test_a_very_long_query_works_on_the_page_with_short_links_and_by_post(mail, client, api_as, reviewer):
    query = " OR ".join([*(f'"other word{n}"' for n in range(1100)), "gas"])
    page = client.post(PAGE, {"q": query}, follow=True)
    assert (len(query) > 20_000, listed(page)) == (True, "CA")
    links = [unescape(link) for link in re.findall(rf'href="({PAGE}[^"]*long=[^"]*)"', page.text)]
    assert max(map(len, links)) < 200
    assert marks(client.get(next(link for link in links if "results/0/" in link))) == [("0", "gas")]
    assert ids(api_as(reviewer).post(API, {"q": query}).json()) == "CA"


@pytest.mark.usefixtures("unconfined")
def test_a_reviewer_reaches_no_score_and_no_export(review, client, search, api_as, pages_as, reviewer, supervisor):
    run_round(review)
    score = f"score{review.pk}"
    results = api_as(supervisor).get(API, {"sort": score, "columns": [score], "limit": 60}).json()["results"]
    scores = [result["values"][score] for result in results]
    assert (scores, results[0]["id"][:4]) == (sorted(scores, reverse=True), "pipe")
    assert score in pages_as(supervisor).get(PAGE).text

    assert not any(score in client.get(PAGE + path).text for path in ("", "columns/", "help/"))
    refused = [search(sort=score), search(columns=[score]), search("", "hits/", id="pipe0", sort=score)]
    assert [list(answer) for answer in refused] == [["detail"]] * 3
    assert api_as(reviewer).put(f"{API}columns/", {"chosen": [score]}).status_code == 400
    assert listed(client.get(PAGE, {"sort": score})) == ""
    assert client.get(f"{PAGE}results/0/", {"sort": score}).status_code == 302
    assert {client.post(f"{PAGE}exports/").status_code, api_as(reviewer).post(f"{API}exports/").status_code} == {404}


@pytest.mark.usefixtures("unconfined")
def test_columns_are_remembered_for_the_person_who_chose_them(mail, client, pages_as, supervisor):
    client.post(f"{PAGE}columns/", {"columns": ["size", "column:Doc Type", "coding:Hot"]})
    assert "<span>Chart</span>" in client.get(PAGE).text
    assert "<span>Chart</span>" not in pages_as(supervisor).get(PAGE).text


@pytest.mark.parametrize("size", [2, 60])
@pytest.mark.usefixtures("unconfined")
def test_a_page_takes_the_same_queries_however_many_it_finds(add_texts, client, django_assert_num_queries, size):
    add_texts(**{f"d{n}": "gas" for n in range(size)})
    with django_assert_num_queries(19):
        assert "d1" in listed(client.get(PAGE, {"q": "gas"}))


@pytest.mark.usefixtures("unconfined")
def test_a_page_past_the_end_is_the_last(add_texts, client):
    add_texts(**{f"d{n}": "gas" for n in range(26)})
    assert listed(client.get(PAGE, {"page": 9}, follow=True)) == "d25"


def test_the_page_says_when_a_load_is_not_yet_indexed(mail, matter, client):
    add(matter, Content("text", text="gas"))
    with writing(matter, None) as write:
        create_job(write, "load", title="More", arguments={}, send=False)
    assert "1 of its documents cannot be found yet" in client.get(PAGE, {"q": "gas"}).text


@pytest.mark.usefixtures("unconfined")
def test_a_document_opens_by_its_id_and_the_old_list_leads_to_search(mail, client):
    assert client.get("/matters/acme/documents/", {"id": "C"}).url == "/matters/acme/documents/2/"
    assert "No document has the id" in client.get("/matters/acme/documents/", {"id": "Z"}, follow=True).text


@pytest.mark.usefixtures("unconfined")
def test_users_text_stays_text_around_hits(mail, client):
    for path in ("", "results/2/", "results/3/", "results/3/snippet/", "results/3/text/0/"):
        text = client.get(PAGE + path, {"q": f'"{HOSTILE}" OR gas'}).text
        assert ("<mark" in text, "<script>" in text, "\0" in text) == (True, False, False)


@pytest.mark.usefixtures("unconfined")
def test_the_viewer_marks_the_exact_hits_and_leads_to_the_next_result(mail, client, search):
    assert marks(client.get(f"{PAGE}results/2/", {"q": "text:(gas pre/1 pric*)"})) == [("0", "gas"), ("1", "prices")]
    assert marks(client.get(f"{PAGE}results/1/", {"q": '"Doc Type":chart'})) == [("0", "Chart")]
    page = client.get(f"{PAGE}results/2/", {"q": "gas AND NOT (prices AND oil)"})
    assert marks(page) == [("0", "Gas"), ("1", "gas"), ("2", "gas")]
    assert f'rel="next" href="{PAGE}results/0/' in page.text
    answer = search("gas", "hits/", id="C")
    assert (answer["hits"], answer["previous"], answer["next"]) == ({"subject": 1, "text": 2}, None, "A")


@pytest.mark.usefixtures("unconfined")
def test_the_words_of_a_saved_search_are_marked_and_ranked(mail, matter, client, search):
    SavedSearch.objects.create(matter=matter, name="Fuel", key="fuel", query="gas AND NOT chart")
    assert (ids(search("saved:fuel")), search("saved:fuel")["reading"]) == ("CA", "saved:fuel")
    assert marks(client.get(f"{PAGE}results/0/", {"q": "saved:fuel"})) == [("0", "gas")]


@pytest.mark.parametrize(("kind", "filler"), [("text", "cafe\u0301 au lait "), ("spreadsheet", "hay\t12\n")])
@pytest.mark.usefixtures("unconfined")
def test_hits_are_found_far_into_a_long_text(matter, client, search, kind, filler):
    add(matter, Content(kind, "long", text=f"Sheet\nrusty\n{filler * 30_000}rusty\tneedle\n{filler * 99}needle"))
    build_derived(matter, silent)
    q, hit = {"q": "rusty needle"}, [("0", "rusty"), ("0", "needle")]
    assert not search(**q)["results"][0]["snippet_is_final"]
    assert "<mark>rusty needle</mark>" in client.get(f"{PAGE}results/0/snippet/", q).text
    assert marks(client.get(f"{PAGE}results/0/", q)) == hit

    parts = [client.get(f"{PAGE}results/0/", {**q, "top": ""})]
    while more := re.search(r'hx-get="([^"]*/text/[^"]*)"', parts[-1].text):
        parts.append(client.get(unescape(more[1])))
    assert (len(parts) > 2, [mark for part in parts for mark in marks(part)]) == (True, hit)


@pytest.mark.parametrize("at_once", [10, 1])
def test_an_export_has_the_lists_order_and_columns(mail, matter, api_as, supervisor, monkeypatch, at_once):
    monkeypatch.setattr(exports, "AT_ONCE", at_once)
    api = api_as(supervisor)

    def export(format):
        answer = api.post(f"{API}exports/", {"q": "gas", "format": format, "columns": ["custodians"]})
        assert answer.status_code == (202 if at_once == 1 else 200)
        if answer.status_code == 202:
            url = f"{API}exports/{answer.json()['id']}/"
            assert api.get(url).status_code == 409
            run_job(matter.jobs.latest("pk"))
            answer = api.get(url)
        return b"".join(answer.streaming_content)

    rows = [["Id", "Subject or name", "Custodians"], ["C", f"Gas {HOSTILE}", "or"], ["A", "=1+1", 'Ken "K" Lay; or']]
    assert CalamineWorkbook.from_filelike(io.BytesIO(export("xlsx"))).get_sheet_by_index(0).to_python() == rows
    rows[2][1] = "'=1+1"
    assert list(csv.reader(io.StringIO(export("csv").decode("utf-8-sig")))) == rows
    assert [entry.details["count"] for entry in matter.audit_entries.filter(event="search.exported")] == [2, 2]


def test_the_export_command_takes_a_query(mail, matter):
    call_command("export", "acme", "--query", "price w/2 gas", "--families", stdout=(out := io.StringIO()))
    assert [json.loads(line)["id"] for line in out.getvalue().splitlines()] == ["A", "B"]
    assert matter.audit_entries.latest("position").details["query"] == "price w/2 gas"
    with pytest.raises(CommandError, match="At character 1"):
        call_command("export", "acme", "--query", "(gas")


@pytest.mark.usefixtures("unconfined")
def test_every_word_of_a_wildcard_can_be_reached(add_texts, client):
    add_texts(one=" ".join(f"w{n:04}" for n in range(1001)))
    assert "All 1,001 words" in client.get(f"{PAGE}expansions/", {"q": "w*"}).text
    pages = [client.get(f"{PAGE}expansions/0/", {"q": "w*", "page": page}).text for page in (1, 2)]
    assert len(set(re.findall(r"<span>(w\d+)", "".join(pages)))) == 1001


@pytest.mark.usefixtures("unconfined")
def test_an_empty_matter_says_so(client):
    assert all("No documents yet" in client.get(PAGE, asked).text for asked in ({}, {"q": "gas*", "sort": "newest"}))
