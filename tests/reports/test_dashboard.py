from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.coding.models import Decision
from apps.matters.models import Heartbeat
from apps.modeling.rounds import run_round
from apps.reports.downloads import TABLES


@pytest.fixture
def review(review):
    review.certify = True
    review.save(update_fields=["certify"])
    return review


@pytest.fixture
def sam(desk, supervisor):
    return desk(supervisor)


def test_the_curve_and_batches_follow_the_order_of_reading(sam):
    for n in range(10):
        sam.decide(f"weld{n}", n < 7)
    for n in range(10):
        sam.decide(f"pipe{n}", n < 2)
    sam.decide("golf0", False)
    figures = sam.get("dashboard/")
    assert (figures["read"], figures["found"]) == (21, 9)
    assert [figures["gain"][read] for read in (0, 7, 10, 12, 21)] == [[0, 0], [7, 7], [10, 7], [12, 9], [21, 9]]
    assert [batch["precision"] for batch in figures["batches"]] == [0.7, 0.2]


def test_an_overturned_or_undone_decision_is_not_a_find(sam):
    sam.decide("pipe0", True)
    sam.decide("pipe0", False)
    sam.decide("pipe1", True, key="slip")
    sam.post("undo/", key="slip")
    assert sam.get("dashboard/")["gain"] == [[0, 0], [1, 0]]


def test_pace_leaves_out_breaks(sam):
    start = timezone.now() - timedelta(days=1)
    for n, minutes in enumerate([0, 2, 4, 6, 100, 102, 104]):
        position = sam.decide(f"pipe{n}")["position"]
        Decision.objects.filter(position=position).update(made_at=start + timedelta(minutes=minutes))
    (pace,) = sam.get("dashboard/")["reviewers"]
    assert (pace["reviewer"], pace["decisions"], pace["per_hour"]) == ("sam", 7, 30)


def test_a_script_has_no_pace_and_does_not_raise_the_teams(sam, desk, admin):
    start = timezone.now() - timedelta(days=1)
    for coder, word, seconds in ((sam, "pipe", 120), (desk(admin), "weld", 0.02)):
        for n in range(7):
            position = coder.decide(f"{word}{n}")["position"]
            Decision.objects.filter(position=position).update(made_at=start + timedelta(seconds=n * seconds))
    figures = sam.get("dashboard/")
    assert {pace["reviewer"]: pace["per_hour"] for pace in figures["reviewers"]} == {"sam": 30, str(admin): None}
    assert figures["per_hour"] == 30


def test_it_counts_the_decisions_that_the_model_has_not_seen(review, sam):
    sam.decide("pipe0")
    run_round(review)
    sam.decide("pipe1")
    assert sam.get("dashboard/")["untrained"] == 1


@pytest.mark.parametrize(("silence", "warned"), [(1, False), (60, True)])
def test_it_warns_when_no_worker_is_alive(review, pages_as, supervisor, silence, warned):
    Heartbeat.objects.create(queue="training", seen_at=timezone.now() - timedelta(seconds=silence))
    assert ("No worker is running" in pages_as(supervisor).get(review.get_absolute_url()).text) is warned


@pytest.mark.usefixtures("unconfined")
def test_its_cost_does_not_grow_with_reviewers_or_decisions(sam, desk, member):
    costs = []
    sam.get("")  # A token's first use is written down.
    for people in (["ann"], ["bea", "cy", "di", "ed"]):
        for n, name in enumerate(people):
            desk(member(name)).decide(f"pipe{n}")
        with CaptureQueriesContext(connection) as queries:
            sam.get("dashboard/")
        costs.append(len(queries))
    assert costs[0] == costs[1]


def test_it_shows_no_figure_before_there_is_evidence(review, sam, pages_as, supervisor):
    sam.decide("pipe0")
    figures = sam.get("dashboard/")
    unknown = ("bound", "estimate", "relevant", "left", "richness", "forecast", "per_hour", "hourly_rate", "recent")
    assert ({figures[name] for name in unknown}, figures["recall"], figures["results"]) == ({None}, [], [])
    assert pages_as(supervisor).get(review.get_absolute_url()).text.count("Not known") == 2


def read_twenty(sam, review):
    """One a minute."""
    start = timezone.now() - timedelta(days=1)
    for minute, name in enumerate(f"{kind}{n}" for kind in ("pipe", "golf") for n in range(10)):
        position = sam.decide(name, name.startswith("pipe"))["position"]
        Decision.objects.filter(position=position).update(made_at=start + timedelta(minutes=minute))
    run_round(review)


def test_the_forecast_is_priced_at_the_teams_pace_and_frozen_by_closing(review, sam, pages_as, supervisor):
    read_twenty(sam, review)
    effort = sam.get("dashboard/")["forecast"]["to_certify"]
    assert (effort["hours"]["high"], effort["cost"]) == (pytest.approx(effort["documents"]["high"] / 60), None)
    assert sam.client.patch(sam.url, {"hourly_rate": -1}).status_code == 400
    assert "hourly_rate" not in sam.client.patch(sam.url, {"hourly_rate": 90.5, "currency": "<b>"}).json()
    before, pages, page = sam.get("dashboard/"), pages_as(supervisor), review.get_absolute_url()
    assert before["forecast"]["to_certify"]["cost"]["high"] == pytest.approx(effort["hours"]["high"] * 90.5)
    assert [sum(each[kind] for each in before["scores"]) for kind in ("unread", "relevant")] == [40, 10]
    assert "and &lt;b&gt;90.50 an hour" in pages.get(page).text

    for table in TABLES:
        lines = sam.client.get(f"{sam.url}dashboard/{table}.csv").getvalue().decode().splitlines()
        assert len(lines) > 1 or table == "recall"
    assert sam.client.get(f"{sam.url}dashboard/all.xlsx").getvalue().startswith(b"PK")
    assert "There are: summary" in sam.client.get(f"{sam.url}dashboard/nothing.csv").json()["detail"]
    assert review.matter.audit_entries.filter(event="dashboard.downloaded").count() == len(TABLES) + 1

    assert "Reopen the review" in pages.post(f"{page}close/?dashboard", follow=True).text
    sam.decide("weld0")
    run_round(review)
    closed, frozen = sam.get("dashboard/"), ("read", "found", "gain", "scores", "forecast", "reviewers", "batches")
    assert [closed[name] for name in frozen] == [before[name] for name in frozen]
    assert "have read 21 of 60" in pages.post(f"{page}reopen/?dashboard", follow=True).text


def test_a_review_runs_until_the_dashboard_says_that_it_may_stop(review, sam, pages_as, supervisor):
    pages, page = pages_as(supervisor), review.get_absolute_url()
    assert "The collection is complete</button>" in pages.get(page).text
    said = pages.post(f"{page}certificate/complete/", headers={"Referer": page}, follow=True).text
    assert 'id="verdict"' in said and "complete</button>" not in said
    while not (figures := sam.get("dashboard/"))["may_stop"]:
        for name in sam.next():
            sam.decide(name, name.startswith(("pipe", "weld")))
    assert figures["recall"][-1]["low"] == figures["bound"] >= 0.8
    assert figures["left"]["high"] == figures["relevant"]["high"] - figures["found"]
    assert "You may stop." in pages.get(page).text
    assert sam.get("missed/")["basis"] == "bound"


def test_it_lists_the_latest_sample_and_audit(review, sam, member):
    sam.decide("pipe0")
    sam.post("samples/", 201, kind="elusion", size=5)
    sam.post("audits/", 201, auditors=[member("ann").username])
    results = sam.get("dashboard/")["results"]
    assert ["unfinished" in result["sentence"] for result in results] == [True, True]
    assert all(result["page"].startswith(review.get_absolute_url()) for result in results)


def test_pace_follows_decisions_that_are_added_or_undone_later(sam):
    sam.decide("pipe0", key="slip")
    assert sam.get("dashboard/")["reviewers"][0]["decisions"] == 1
    sam.post("undo/", key="slip")
    assert sam.get("dashboard/")["reviewers"] == []
    sam.decide("pipe1")
    sam.decide("pipe2")
    assert sam.get("dashboard/")["reviewers"][0]["decisions"] == 2


def test_a_bound_reached_by_narrowing_the_scope_says_what_is_culled(sam):
    sam.decide("pipe0", True)
    search = sam.client.post(f"{sam.matter_url}saved-searches/", {"name": "One", "query": "id:pipe0"}).json()["id"]
    assert sam.client.put(f"{sam.url}scope/", {"search": search, "reason": "Agreed"}).status_code == 200
    figures = sam.get("dashboard/")
    assert figures["may_stop"] and "That is within the scope, and says nothing of" in figures["sentence"]
