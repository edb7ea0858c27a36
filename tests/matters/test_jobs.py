from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from apps.matters import jobs
from apps.matters.errors import Refusal
from apps.matters.models import Heartbeat, Job
from apps.matters.workers import DEAD_AFTER, worker_is_alive
from apps.matters.writes import writing

steps = []


def handler(job, progress):
    return steps.pop(0)(job, progress)


def raising(error):
    def step(job, progress):
        raise error

    return step


@pytest.fixture
def job(matter):
    """Each run of it takes the next of `steps`."""
    steps.clear()
    jobs.register_job("scripted", f"{__name__}.handler")
    with writing(matter, None) as write:
        return jobs.create_job(write, "scripted", title="Count", arguments={}, send=False)


@pytest.fixture
def sweep(django_capture_on_commit_callbacks):
    """Returns how many jobs it sent."""

    def run(*, overdue):
        if overdue:
            Job.objects.update(sent_at=timezone.now() - 2 * jobs.RESEND_AFTER)
        with django_capture_on_commit_callbacks() as sent:
            jobs.resend_lapsed_jobs()
        return len(sent)

    return run


@pytest.mark.django_db(transaction=True)
def test_progress_under_an_open_read_does_not_fail_a_job_while_others_write(job, matter):
    def step(job, progress):
        rows = matter.audit_entries.iterator(1)
        next(rows)
        other = connection.copy()
        with other.cursor() as cursor:
            cursor.execute("UPDATE matters_matter SET name = 'Renamed'")
        other.close()
        progress("Reading", 1)
        return {"read": 1 + len(list(rows))}

    with writing(matter, None) as write:
        for _ in range(5):
            write.audit("job.retried", job=job.pk)
    entries = matter.audit_entries.count()
    steps.append(step)
    ended = jobs.run_job(job)
    assert (ended.error, ended.result) == ("", {"read": entries})


def test_a_job_delivered_twice_runs_once(job):
    steps.extend([lambda job, progress: {"answer": 1}, lambda job, progress: {"answer": 2}])
    stale = Job.objects.get()
    jobs.run_job(job)
    jobs.run_job(stale)
    assert (stale.state, stale.result, stale.attempts) == ("done", {"answer": 1}, 1)


def test_a_running_job_shows_progress_and_is_neither_sent_nor_run_again(job, sweep, supervisor, pages_as):
    def step(job, progress):
        progress("Counting", 4120, 9800, 3)
        jobs.run_job(Job.objects.get(), wait=False)
        return {"sent": sweep(overdue=True), "page": pages_as(supervisor).get(f"/matters/acme/jobs/{job.pk}/").text}

    steps.append(step)
    result = jobs.run_job(job).result
    assert (result["sent"], Job.objects.get().attempts) == (0, 1)
    assert "Counting: 4,120 of 9,800; 3 failed" in result["page"]


@pytest.mark.parametrize(("state", "sent"), [("waiting", 1), ("running", 1), ("done", 0), ("failed", 0)])
def test_the_sweeper_sends_once_what_nobody_is_running(job, sweep, state, sent):
    Job.objects.update(state=state)
    assert [sweep(overdue=False), sweep(overdue=True), sweep(overdue=False)] == [0, sent, 0]


@pytest.mark.parametrize(("error", "shown"), [(Refusal("No room."), "No room."), (KeyError("x"), "KeyError: 'x'")])
def test_a_failed_job_says_why_and_can_be_retried(job, supervisor, api_as, error, shown):
    steps.extend([raising(error), lambda job, progress: None])
    api, url = api_as(supervisor), f"/api/v1/matters/acme/jobs/{job.pk}/"
    jobs.run_job(job)
    assert [api.get(url).json()[name] for name in ("state", "error")] == ["failed", shown]
    assert [api.post(url).status_code, api.post(url).status_code] == [200, 409]
    assert jobs.run_job(job).state == "done"


def test_a_job_that_keeps_killing_its_worker_is_given_up(job):
    steps.extend([raising(SystemExit())] * jobs.MAX_ATTEMPTS)
    for _ in range(jobs.MAX_ATTEMPTS):
        with pytest.raises(SystemExit):
            jobs.run_job(job)
    assert jobs.run_job(job).state == "failed"
    assert "interrupted 10 times" in job.error


def test_a_worker_counts_as_alive_only_while_it_beats(db):
    Heartbeat.objects.create(queue="jobs", seen_at=timezone.now())
    Heartbeat.objects.create(queue="training", seen_at=timezone.now() - DEAD_AFTER - timedelta(seconds=1))
    assert [worker_is_alive(queue) for queue in ("jobs", "training", "other")] == [True, False, False]
