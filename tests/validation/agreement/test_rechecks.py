from datetime import datetime

import pytest

from apps.matters.jobs import run_job
from apps.matters.models import Job
from apps.validation.agreement import imports


@pytest.mark.usefixtures("unconfined")
def test_a_reviewers_work_is_requeued_by_the_matters_days(matter, sam, desks, key, coded):
    matter.time_zone = "America/New_York"
    matter.save()
    # The clocks went forward on the 8th, so it began at 05:00 UTC and ended at 04:00.
    moments = ["2026-03-08T04:59Z", "2026-03-08T05:00Z", "2026-03-09T03:59Z", "2026-03-09T04:00Z", "2026-03-08T12:00Z"]
    for position, moment in enumerate(moments, 1):
        matter.decisions.filter(position=position).update(made_at=datetime.fromisoformat(moment))
    day = {"of": key["ann"], "since": "2026-03-08", "until": "2026-03-08"}
    queue = sam.post("agreement/requeues/", 201, **day)["queue"]
    assert desks["ann"].next(queue=queue) == []
    assert desks["bob"].next(queue=queue) == ["pipe1", "pipe2"]
    desks["bob"].decide("pipe1", False, queue=queue)
    sam.post("agreement/requeues/", 400, **day)
    always = {"of": key["ann"], "since": "0001-01-01", "until": "9999-12-31"}
    assert sam.next(queue=sam.post("agreement/requeues/", 201, **always, relevant=False)["queue"]) == ["lunch0"]

    ann, bob = sam.get("agreement/overturns/")["reviewers"]
    assert (ann["reviewer"], ann["coded"], ann["to_not_relevant"], ann["all_checks"]["rate"]) == ("ann", 4, 1, 1)
    assert ann["random_checks"]["rate"] is bob["all_checks"]["rate"] is None


def test_the_model_doubts_planted_errors_and_is_compared_out_of_fold(sam, desks, cells, import_values):
    truth = {f"{topic}{n}": topic in ("pipe", "weld") for topic in ("pipe", "weld", "tax", "golf") for n in range(10)}
    import_values(truth | {"pipe3": False, "golf4": True})
    assert sam.client.get(f"{sam.url}agreement/comparison/?first=in-force&second=model").status_code == 409
    job = sam.post("agreement/scores/", 202)["id"]
    assert sam.post("agreement/scores/", 202)["id"] == job
    run_job(Job.objects.get(pk=job))
    assert sam.get("agreement/scores/")["in_use"]["result"]["trained_on"] == 40
    assert cells("in-force", "model") == [19, 1, 1, 19]
    doubted = [each["document"] for each in sam.get("agreement/doubts/")["results"]]
    assert sorted(doubted) == ["golf4", "pipe3"]

    queue = sam.post("agreement/doubts/", 201, size=1)["queue"]
    assert desks["ann"].next(queue=queue) == doubted[:1]
    assert sam.get("agreement/doubts/")["count"] == 1
    desks["ann"].decide(doubted[0], not truth[doubted[0]], queue=queue)
    assert [each["document"] for each in sam.get("agreement/doubts/")["results"]] == doubted[1:]


@pytest.mark.usefixtures("unconfined")
def test_an_import_is_compared_by_all_that_its_file_says(sam, coded, cells, import_values, monkeypatch):
    # Only tax0 enters the ledger: the others were read here.
    old = import_values({"pipe0": "yes", "pipe1": "no", "weld0": "yes", "golf0": "no", "tax0": "no", "none": "no"})
    assert cells(old, "first") == [1, 1, 1, 1]

    monkeypatch.setattr(imports, "ROWS_AT_ONCE", 1)
    longer = import_values({"pipe1": "yes", "tax0": "no"})
    assert sam.client.get(f"{sam.url}agreement/comparison/?first={old}&second={longer}").status_code == 409
    run_job(Job.objects.get(state="waiting"))
    assert cells(old, longer) == [0, 0, 1, 1]
