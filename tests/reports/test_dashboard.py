from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.coding.models import Decision
from apps.matters.models import Heartbeat
from apps.modeling.rounds import run_round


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


def test_it_counts_the_decisions_that_the_model_has_not_seen(review, sam):
    sam.decide("pipe0")
    run_round(review)
    sam.decide("pipe1")
    assert sam.get("dashboard/")["untrained"] == 1


@pytest.mark.parametrize(("silence", "warned"), [(1, False), (60, True)])
def test_it_warns_when_no_worker_is_alive(review, pages_as, supervisor, silence, warned):
    Heartbeat.objects.create(queue="training", seen_at=timezone.now() - timedelta(seconds=silence))
    assert ("No worker is running" in pages_as(supervisor).get(review.get_absolute_url()).text) is warned


def test_its_cost_does_not_grow_with_reviewers_or_decisions(sam, desk, member):
    costs = []
    for people in (["ann"], ["bea", "cy", "di", "ed"]):
        for n, name in enumerate(people):
            desk(member(name)).decide(f"pipe{n}")
        with CaptureQueriesContext(connection) as queries:
            sam.get("dashboard/")
        costs.append(len(queries))
    assert costs[0] == costs[1]
