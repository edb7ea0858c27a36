import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.documents.adding import NewCopy, NewDocument, add_copies, add_documents
from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.documents.models import Copy, DocumentSet, document_key
from apps.documents.sets import set_faults
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.rounds import run_round
from apps.search.rankings import RANKINGS, Ranking

API = "/api/v1/matters/acme/"


def ten(*topics):
    return {f"{topic}{n}" for topic in topics for n in range(10)}


@pytest.fixture
def family(matter, review):
    contents = [
        Content("email", "cover", text="see attached"),
        Content("pdf", "locked", exception="encrypted: it needs a password"),
        Content("text", "report", text="pipeline leak"),
    ]
    with writing(matter, None) as write:
        add_documents(write, [NewDocument(content, 0 if n else None) for n, content in enumerate(contents)])
    build_derived(matter, silent)


@pytest.mark.parametrize("head_size", [3, 3000])
def test_only_the_scope_is_served_likeliest_first(family, scope_to, desk, reviewer, monkeypatch, head_size):
    monkeypatch.setattr("apps.modeling.rounds.HEAD_SIZE", head_size)
    scope_to("golf OR id:report")
    rae = desk(reviewer)
    served = rae.next(200)
    assert (served[0], set(served[1:])) == ("report", ten("golf"))
    assert rae.next(queue="no-text") == []


def test_a_scope_with_families_serves_them_whole(family, scope_to, desk, reviewer):
    scope_to("id:report", families=True)
    assert desk(reviewer).next(200) == ["report", "cover", "locked"]


def test_nothing_held_skipped_asked_or_undone_returns_once_culled(scope_to, desk, reviewer, sam):
    rae = desk(reviewer)
    coded, skipped, asked, _held = rae.next(4)
    key = rae.decide(coded)["key"]
    rae.post("skips/", document=skipped)
    question = rae.post("questions/", 201, document=asked, text="Is it?")["id"]
    scope_to("golf")

    left = rae.get("remaining/")
    assert (left["uncoded"], left["asked"], left["skipped_by_you"]) == (10, 0, 0)
    rae.post("undo/", key=key)
    rae.post("skips/undo/", document=skipped)
    sam.put(f"{API}questions/{question}/answer/", {"text": "Yes"})
    assert set(rae.next(200)) == ten("golf")


def test_counts_are_of_the_scope_and_decisions_outside_it_train(review, scope_to, desk, supervisor):
    scope_to("golf OR cracked")
    sam = desk(supervisor)
    for name in ("pipe0", "pipe1", "pipe2", "golf0"):
        sam.decide(name, name != "golf0")
    run_round(review)
    status, board, culling = sam.get(), sam.get("dashboard/"), sam.get("scope/")
    assert [status[name] for name in ("collected", "documents", "culled", "coded", "relevant")] == [60, 20, 40, 1, 0]
    assert (board["read"], board["found"], board["reviewers"][0]["decisions"]) == (1, 0, 1)
    assert (status["trained_on"], culling["relevant_outside"]) == (4, 3)
    assert set(sam.next(10)) == ten("weld")


def test_loads_follow_the_search_as_chosen_not_as_edited(review, save, scope_to, sam, add_texts, found, desk, reviewer):
    inner = save("games", "golf")
    scope_to("saved:games")
    url = f"{API}reviews/{review.pk}/scope/"
    sam.patch(f"{API}saved-searches/{inner}/", {"query": "tax"})
    add_texts(late_golf="more golf", late_tax="more tax")
    add_texts(other="nothing of note")
    assert set(desk(reviewer).next(200)) == ten("golf") | {"late_golf"}
    culling = sam.get(url).json()
    assert culling["search_edited"]
    assert found(culling["culled_query"]) == found("NOT golf")

    again = {"search": culling["scope"]["search"], "reason": "Agreed"}
    assert not sam.put(url, again).json()["search_edited"]
    assert "already" in sam.put(url, again).json()["detail"]
    assert sam.put(url, {"search": None}).json()["culled"] == 0
    versions = [(v["cause"], v["size"], v["added"], v["removed"]) for v in sam.get(url + "versions/").json()["results"]]
    assert versions == [("chosen", 63, 52, 0), ("chosen", 11, 11, 11), ("loaded", 11, 1, 0), ("chosen", 10, 0, 50)]
    assert (found("scope:leaks@1"), found("scope:leaks@3")) == (ten("golf"), ten("tax") | {"late_tax"})


@pytest.mark.usefixtures("unconfined")
def test_coding_moves_a_scope_neither_way(review, scope_to, desk, reviewer, add_texts, found):
    rae = desk(reviewer)
    rae.decide("golf0")
    scope_to("(golf AND NOT Responsive:*) OR (tax AND Responsive:yes)")
    for name in ("golf1", "tax1"):
        rae.decide(name)
    review.matter.fields.filter(name="Responsive").update(name="Renamed")
    add_texts(late="golf again")
    assert found(f"scope:{review.pk}") == ten("golf") - {"golf0"} | {"late"}


def test_a_duplicate_brings_its_document_in_and_a_broken_scope_is_shown(review, matter, scope_to, found, sam):
    def add_copy(number):
        add_copies([NewCopy(document_key(matter.pk, number), "Ames", "", "", None, None, 0)])
        build_derived(matter, silent)

    add_copy(0)
    scope_to("custodian:ames")
    add_copy(1)
    assert found("scope:leaks") == {"pipe0", "pipe1"}
    Copy.objects.all().delete()
    build_derived(matter, silent)
    culling = sam.get(f"{API}reviews/{review.pk}/scope/").json()
    assert culling["in_scope"] == 2 and "as its custodian" in culling["trouble"]


def test_next_makes_as_many_queries_with_a_scope_as_without(review, scope_to, desk, reviewer):
    def queries():
        run_round(review)
        rae.post("release/")
        with CaptureQueriesContext(connection) as made:
            assert len(rae.next(5)) == 5
        return len(made)

    rae = desk(reviewer)
    whole = queries()
    scope_to("weld")
    assert queries() == whole


def test_a_search_seeds_a_review_within_its_scope(review, save, scope_to, desk, reviewer, supervisor):
    scope_to("NOT id:weld0")
    sam, rae = desk(supervisor), desk(reviewer)
    queue = sam.post("queues/", 201, search=save("Seeds", "cracked"))["queue"]
    assert "finds nothing" in sam.post("queues/", 400, search=save("None", "id:weld0"))["detail"]
    rae.next(200)
    assert rae.next(200, queue=queue) == [f"weld{n}" for n in range(1, 10)]
    rae.decide("weld1")
    run_round(review)
    assert sam.get()["trained_on"] == 1
    scope_to("id:weld2")
    assert rae.next(200, queue=queue) == ["weld2"]


def test_plain_order_and_keywords_drive_a_queue(family, review, save, sam, desk, reviewer, add_texts, matter):
    def new(**settings):
        answer = sam.post(API + "reviews/", {"name": "Other", "request": "anything", "certify": False, **settings})
        assert answer.status_code == 201, answer.content
        return desk(reviewer, matter.reviews.get(pk=answer.json()["id"]))

    linear = new(order="plain", scope=save("Some", "id:report OR golfxz OR soup AND lunchx", families=True))
    assert linear.next(200) == ["lunch0", "golf1", "cover", "locked", "report"]

    ranked = new(order="bm25", order_argument="golfxz OR soup")
    add_texts(late="golfxz golfxz golfxz soup")
    for path in (matter.folder / "orders").iterdir():
        path.write_bytes(b"")
    served = ranked.next(200)
    assert (served[:2], set(served[2:12]), len(served)) == (["late", "golf1"], ten("lunch"), 64)

    assert sam.patch(ranked.url, {"order": "model"}).json()["order_argument"] == ""
    for settings, reason in [
        ({"order": "bm25", "order_argument": "NOT golf"}, "words to look for"),
        ({"order": "best"}, "no order named"),
        ({"scope": 10**15}, "no saved search"),
    ]:
        assert reason in sam.post(API + "reviews/", {"name": "Bad", "request": "x", **settings}).json()["detail"]


def odd_ones(searcher, argument):
    scores = np.arange(searcher.index.size, dtype=np.float32)
    return np.where(scores % 2, scores, -np.inf)


def test_a_registered_ranking_is_chosen_on_the_page_and_may_leave_some_out(
    review, scope_to, desk, supervisor, pages_as, monkeypatch
):
    monkeypatch.setitem(RANKINGS, "odd", Ranking(f"{__name__}.odd_ones", "Odd ones", ""))
    scope_to("golf")
    settings = {"name": "Leaks", "batch": 1, "order": "odd"}
    page = pages_as(supervisor).post(f"/matters/acme/reviews/{review.pk}/settings/", settings, follow=True)
    assert "Odd ones" in page.text and "leaves out 5 uncoded" in page.text
    assert desk(supervisor).next(200) == ["golf9", "golf7", "golf5", "golf3", "golf1"]


def test_an_altered_set_is_found(matter, scope_to):
    scope_to("golf")
    assert list(set_faults(matter)) == []
    DocumentSet.objects.update(bitmap=b"junk")
    assert "was altered" in next(set_faults(matter))


def test_the_scope_page_warns_of_unreadable_files_that_a_search_drops(review, family, scope_to, pages_as, supervisor):
    pages, path = pages_as(supervisor), f"/matters/acme/reviews/{review.pk}/scope/"
    scope_to("pipeline")
    assert "1 file that could not be read" in pages.get(path).text
    scope_to("pipeline OR exception:*")
    assert "could not be read" not in pages.get(path).text
