import csv
import hashlib
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import product
from threading import Event
from zoneinfo import ZoneInfo

import pytest
from django.core.management import call_command
from django.db import connection
from django.utils import timezone
from python_calamine import CalamineWorkbook

from apps.documents.models import Document
from apps.documents.revising import withdraw_documents
from apps.matters import readings
from apps.matters.audit import chain_faults
from apps.matters.models import Matter
from apps.matters.signals import sweep
from apps.matters.writes import writing
from apps.productions.clawback.sealing import seal
from apps.queues import questions
from apps.queues.side_queues import open_side_queue
from apps.workspace.auditlog import exports
from apps.workspace.auditlog.wording import kind_of

API, PAGES = "/api/v1/matters/acme/", "/matters/acme/"


def log(client, path="audit/", **asked):
    """Every page of it."""
    found, answer = [], client.get(API + path, asked)
    while True:
        assert answer.status_code == 200, answer.content
        found += answer.json()["results"]
        if not answer.json()["next"]:
            return found
        answer = client.get(answer.json()["next"])


def told(client, path="audit/", **asked):
    return [entry["sentence"] for entry in log(client, path, **asked)]


def download(client, ending, **asked):
    return b"".join(client.get(f"{API}audit/export.{ending}", asked).streaming_content)


def recomputed(chain):
    """By the file's own recipe, with nothing of ours."""
    about, *entries = map(json.loads, chain.splitlines())
    digest = ""
    for entry in entries:
        if entry["details"] is not None:
            assert hashlib.sha256(entry["details"].encode()).hexdigest() == entry["details_sha256"]
        link = [digest, *(entry[name] for name in ("position", "at", "actor", "event", "details_sha256"))]
        digest = hashlib.sha256(json.dumps(link).encode()).hexdigest()
    assert (digest, len(entries)) == (about["head"], about["entries"])
    return entries


def test_reading_is_recorded_once_and_told_in_sentences(matter, review, desk, supervisor, reviewer, pages_as):
    sam, rae, pages = desk(supervisor), desk(reviewer), pages_as(supervisor)
    before = matter.audit_entries.count()
    [given] = rae.next(1)
    assert rae.next(1) == [given]
    rae.decide(given)
    document = Document.objects.get(identifier=given)
    for _ in range(2):
        viewer = pages.get(document.get_absolute_url()).text
        sam.client.get(f"{API}documents/{given}/text/")
        sam.client.get(f"{API}search/", {"q": 'soup OR "<b>"'})
    sam.client.get(f"{API}documents/", {"limit": 5})
    pages.get(f"{PAGES}preparation/history.csv")
    call_command("search", "acme", "golf", "--count", stdout=io.StringIO())
    *said, ran, searched = told(sam.client, after=before)
    assert said == [
        f"rae was given {given} to read in the review Leaks.",
        f"rae coded {given} (Responsive: Yes).",
        f"sam viewed {given}.",
        f"sam viewed more of the text of {given}.",
        'sam searched for “soup OR "<b>"” and found 10.',
        "sam fetched the text of pipe0, pipe1, pipe2 and 2 more through the API.",
        "sam downloaded the file “text-preparation.csv”.",
    ]
    assert ran.startswith("The system ran the command search as ")
    assert searched == "The system searched for “golf” (command line) and found 10."

    page = pages.get(f"{PAGES}audit/").text
    assert f'<a href="{document.get_absolute_url()}">{given}</a>' in page
    assert "<b>" not in page
    history = re.search(r'href="([^"]+)"[^>]*>History<', viewer)[1]
    assert all(
        words in pages.get(history).text for words in ("loaded this document and 59 more", "sam</strong> viewed")
    )
    assert told(rae.client, f"documents/{given}/history/") == [
        "The system loaded this document and 59 more.",
        f"rae was given {given} to read in the review Leaks.",
        f"rae coded {given} (Responsive: Yes).",
    ]
    for asked, words in ({"document": "nope"}, "No document has or had"), ({"since": "soon"}, "Enter a valid date"):
        assert words in pages.get(f"{PAGES}audit/", asked).text
        assert sam.client.get(f"{API}audit/", asked).status_code == 400


def test_filters_and_pages_find_what_a_scan_would(matter, add_texts, supervisor, reviewer, api_as, monkeypatch):
    Matter.objects.update(time_zone="Pacific/Auckland")
    add_texts(a="one", b="two")
    sam, made = api_as(supervisor), []
    start = datetime.combine(timezone.now() + timedelta(days=2), datetime.min.time(), UTC)
    events = ["document.viewed", "documents.leased", "document.downloaded", "thing.polished"]
    with monkeypatch.context() as patch:
        for hour, (event, who, number) in enumerate(product(events, [supervisor, reviewer, None], [0, 1])):
            patch.setattr(timezone, "now", lambda hour=hour: start + timedelta(hours=2 * hour))
            with writing(matter, who) as write:
                write.audit(event, **{"numbers": [number]} if "leased" in event else {"document": "ab"[number]})
            day = timezone.localdate(timezone.now(), ZoneInfo("Pacific/Auckland"))
            facts = {"person": who.username if who else "(system)", "kind": kind_of(event), "document": "ab"[number]}
            made.append((write.counters.audit, facts | {"since": day, "until": day}))
    first, middle = made[0][0], made[9][1]
    assert middle["kind"] == "viewed"
    for names in ("person", "kind", "document", "since until", "person kind", "person since until", " ".join(middle)):
        asked = {name: middle[name] for name in names.split()}
        wanted = [position for position, facts in made if asked.items() <= facts.items()]
        assert [each["position"] for each in log(sam, after=first - 1, limit=4, **asked)] == wanted
        falling = [each["position"] for each in log(sam, before=999, limit=7, **asked) if each["position"] >= first]
        assert falling == wanted[::-1]
    assert told(sam, person="(system)", kind="changed", document="b") == ["The system polished the thing of b."]

    header, *rows = csv.reader(io.StringIO(download(sam, "csv", person="rae", kind="exported").decode("utf-8-sig")))
    assert header[1] == "When (Pacific/Auckland)"
    assert [row[4] for row in rows] == [f"rae downloaded the original file of {name}." for name in "ab"]
    monkeypatch.setattr(exports, "MOST_IN_WORKBOOK", 8)
    book = CalamineWorkbook.from_filelike(io.BytesIO(download(sam, "xlsx", person="rae")))
    assert len(book.get_sheet_by_index(0, load_merged_cells=False).to_python()) == 1 + 8
    assert "Narrow the filter" in sam.get(f"{API}audit/export.xlsx").json()["detail"]
    assert [entry["event"] for entry in recomputed(download(sam, "jsonl"))[-2:]] == ["audit.exported"] * 2


def test_the_log_tells_nothing_of_what_is_blind_or_gone(matter, review, desk, supervisor, reviewer, admin, pages_as):
    sam, ada = desk(supervisor), desk(admin)
    for name in ("pipe0", "golf0"):
        ada.decide(name)
    ada.client.get(f"{API}search/", {"q": "id:pipe0 AND Responsive:yes"})
    gone = list(Document.objects.filter(identifier__in=["tax0", "tax1"]).order_by("pk"))
    for document in gone:
        questions.answer(questions.ask(review, document, admin, text="Quokka?"), text="A quokka.", actor=admin)
    assert json.dumps(log(sam.client)).lower().count("quokka") >= 4
    with writing(matter, admin) as write:
        withdraw_documents(write, [gone[0].number])
        seal(write, matter.sequestrations.create(number=1, created_by=admin), [gone[1].number])
        open_side_queue(write, review, numbers=[0], name="Again", purpose="blind", blind=True, members=[supervisor])

    def everything(user):
        client = desk(user).client
        return json.dumps(log(client)) + download(client, "csv").decode() + pages_as(user).get(f"{PAGES}audit/").text

    seen, hidden = everything(admin), everything(supervisor)
    assert "ada coded pipe0 (Responsive: Yes)" in seen
    assert "ada coded golf0 (Responsive: Yes)" in hidden
    assert "pipe0" not in hidden
    for path in ("audit/?document=pipe0", "documents/pipe0/history/", "audit/export.jsonl"):
        assert sam.client.get(API + path).status_code == 409
    assert "to code blind" in pages_as(supervisor).get(f"{PAGES}documents/0/history/").text

    chain = download(ada.client, "jsonl")
    assert "quokka" not in (seen + hidden + chain.decode()).lower()
    assert sum(entry["details"] is None for entry in recomputed(chain)) == 4
    assert told(ada.client, document="tax1")[-1].startswith("ada sequestered withdrawn document number")


@pytest.mark.django_db(transaction=True)
def test_a_reader_does_not_wait_for_the_lock_and_is_recorded_later(matter, reviewer):
    holding, done = Event(), Event()

    def load():
        with writing(matter, None):
            holding.set()
            done.wait(60)
        connection.close()

    with ThreadPoolExecutor() as pool:
        loading = pool.submit(load)
        holding.wait(60)
        readings.record(matter, reviewer, "search.run", query="gas")
        assert not loading.done()
        done.set()
    [waiting] = readings.waiting_entries(matter)
    content = waiting.read_text()
    sweep.send(None)
    waiting.write_text(content)  # As if that worker had died before it removed the file.
    sweep.send(None)
    entry = matter.audit_entries.get(event="search.run")
    assert (entry.actor, entry.details["query"], readings.waiting_entries(matter)) == ("rae", "gas", [])
    assert datetime.fromisoformat(entry.details["happened_at"]) < entry.at
    assert list(chain_faults(matter)) == []
