import io
import logging
import shutil
import sys
import threading
import warnings
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.test import Client, override_settings
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from apps.matters import jobs
from apps.matters.accounts import create_user
from apps.matters.models import Heartbeat, User
from apps.matters.writes import writing
from apps.modeling.rounds import run_round
from apps.search.listing import results
from apps.workspace.watching import probes
from benchmarks.site import free_port
from reviewplatform import logs
from reviewplatform.celery import app

PLANTED = "quokka"


def fail(job, progress):
    """On a constraint, which makes PostgreSQL quote the row."""
    with transaction.atomic():
        for _ in range(2):
            User.objects.create(username=PLANTED)


@pytest.fixture
def failed_job(matter, monkeypatch):
    def run():
        with writing(matter, None) as write:
            job = jobs.create_job(write, "doomed", title="A doomed job", arguments={}, send=False)
        return jobs.run_job(job)

    monkeypatch.setitem(jobs._handlers, "doomed", f"{__name__}.fail")
    return run


def test_readiness_and_the_status_page_follow_each_fault(db, pages_as, monkeypatch, tmp_path):
    root = create_user("root")
    User.objects.update(is_superuser=True)
    probe, pages = Client(headers={"Host": "10.1.2.3:8000"}), pages_as(root)

    def expect(code, status, words):
        assert probe.get("/health/").json() == {"status": "ok"}
        answer = probe.get("/ready/")
        assert (answer.status_code, answer.json()) == (code, {"status": status})
        assert words in pages.get("/status/").text
        assert pages.get("/api/v1/status/").json()["status"] == status

    expect(200, "degraded", "reviewplatform worker training")
    for queue in ("training", "jobs"):
        Heartbeat.objects.create(queue=queue, seen_at=timezone.now() + timedelta(hours=1))
    expect(200, "ok", "1 is alive")
    with monkeypatch.context() as patch:
        stopped = f"redis://127.0.0.1:{free_port()}/0"
        connect = app.connection_for_write
        patch.setattr(app, "connection_for_write", lambda: connect(stopped, transport="redis", transport_options={}))
        expect(200, "degraded", "does not answer. People can code")
    with monkeypatch.context() as patch:
        patch.setattr(probes, "FULL_BELOW", shutil.disk_usage(tmp_path).total << 10)
        expect(503, "down", "It is full")
    with override_settings(DATA_FOLDER=tmp_path / "unmounted"):
        expect(503, "down", "cannot be written to")
    connection.cursor().execute("DELETE FROM django_migrations WHERE app = 'sessions'")
    expect(503, "down", "It lacks 1 migration")


def test_metrics_need_the_token_and_name_nothing(review, desk, supervisor, settings, client, failed_job, pages_as):
    def scrape():
        text = client.get("/metrics", headers={"Authorization": "Bearer s3cret"}).text
        assert not any(name in text.lower() for name in ("acme", "leaks", "doomed", PLANTED))
        samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
        return {"/".join([s.name.removeprefix("reviewplatform_"), *s.labels.values()]): s.value for s in samples}

    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "s3cret"
    for given in ("", "Bearer wrong", "Bearer é"):
        assert client.get("/metrics", headers={"Authorization": given}).status_code == 401

    run_round(review)
    for name in ("pipe0", "pipe1"):
        desk(supervisor).decide(name)
    review.matter.decisions.filter(position=1).update(made_at=timezone.now() - timedelta(hours=5))
    for worker, silence in (("a:1", -1), ("b:1", -1), ("b:2", 1)):
        Heartbeat.objects.create(queue="jobs", worker=worker, seen_at=timezone.now() - timedelta(hours=silence))
    jobs.retry_job(job := failed_job(), actor=None, send=False)
    jobs.run_job(job)
    found = scrape()
    wanted = {"workers_alive/jobs": 2, "workers_alive/training": 0, "job_failures_total": 2, "jobs/failed": 1}
    assert (wanted | {"decisions_total": 2, "rounds_owed": 1, "database_up": 1}).items() <= found.items()
    assert found["model_age_seconds"] // 3600 == 5
    assert found["round_seconds/max"] == pytest.approx(sum(review.rounds.get().timings.values()) / 1000)
    assert "queue_depth/training" in found
    assert found["disk_free_bytes"] > 0

    assert pages_as(supervisor).get("/status/").status_code == 404
    User.objects.update(is_superuser=True)
    assert all(words in pages_as(supervisor).get("/status/").text for words in ("waited 5 hours", "A doomed job"))
    run_round(review)
    assert scrape()["model_age_seconds"] == 0


def test_planted_words_never_reach_the_log(matter, supervisor, pages_as, failed_job, monkeypatch):
    [handler] = [each for each in logging.root.handlers if isinstance(each, logs.Handler)]
    monkeypatch.setattr(handler, "stream", written := io.StringIO())
    for module, hook in ((sys, "excepthook"), (sys, "unraisablehook"), (threading, "excepthook")):
        monkeypatch.setattr(module, hook, getattr(module, hook))

    def broken(*_, **__):
        try:
            (matter.folder / f"{PLANTED}.eml").read_text()
        except OSError as error:
            raise ValueError(f"Cannot read {PLANTED}") from error

    failed_job()
    pages = pages_as(supervisor)
    pages.raise_request_exception = False
    monkeypatch.setattr(results, "order_of", broken)
    assert pages.get("/matters/acme/search/", {"q": PLANTED}).status_code == 500
    assert Client(enforce_csrf_checks=True).post(f"/welcome/{PLANTED}/").status_code == 403
    assert Client().get(f"/welcome/{PLANTED}/", headers={"Host": f"{PLANTED}.example"}).status_code == 400
    app.task(broken, name="broken", shared=False).apply(args=[PLANTED])
    del app.tasks["broken"]
    logging.getLogger("apps.any").warning("Round %s failed: %s", 7, KeyError(PLANTED))
    logging.getLogger("library").warning(f"Odd header {PLANTED}")
    logging.getLogger("_granian").error(f'It raised\n  File "a.py", line 3, in f\nValueError: {PLANTED}')
    with warnings.catch_warnings(action="always"):
        logs.log_uncaught()
        warnings.warn(PLANTED, stacklevel=1)
        (thread := threading.Thread(target=broken)).start()
        thread.join()
        logging.captureWarnings(False)

    log = written.getvalue()
    assert PLANTED not in log
    useful = ["(doomed) failed", "IntegrityError (SQL", "500 for GET /matters/<slug:matter>/search/", "in broken"]
    useful += ["FileNotFoundError (No such file or directory)", "403 for POST /welcome/<slug:token>/", "DisallowedHost"]
    useful += ["Task broken[", "Round 7 failed: KeyError", "library: at", "line 3, in f", "UserWarning", "not caught"]
    assert [words for words in useful if words not in log] == []
